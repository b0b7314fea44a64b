import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { resolveRealPath } from "../base/real-paths";
import { listAncestors, readSettingsFile } from "./settings-file";

export interface GitLayout {
  /** The root of the working tree. */
  rootDirectory: string;
  /** Contains the refs and objects. In a linked worktree or a submodule it is outside `rootDirectory`. */
  commonDirectory: string;
}

/** Returns the path in a `.git` or `commondir` file. */
function readPointerFile(file: string): string | undefined {
  return readSettingsFile(file, (text) => text.replace(/^gitdir:/, "").trim());
}

/** Reads the layout from disk, so that it does not depend on git's ownership checks or on the daemon's PATH. */
export function findGitLayout(directory: string): GitLayout | undefined {
  const rootDirectory = listAncestors(directory).find((ancestor) => existsSync(join(ancestor, ".git")));
  if (!rootDirectory) return undefined;
  const dotGitPath = join(rootDirectory, ".git");

  const linkedPath = statSync(dotGitPath).isFile() ? readPointerFile(dotGitPath) : undefined;
  const gitDirectory = resolve(rootDirectory, linkedPath ?? dotGitPath);
  const commonPath = readPointerFile(join(gitDirectory, "commondir")) ?? ".";
  return { rootDirectory, commonDirectory: resolveRealPath(gitDirectory, commonPath) };
}
