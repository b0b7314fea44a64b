// Locates a repository without running git, which finds none where `safe.directory` makes it refuse one.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tryReadText } from "./files";

export interface GitDirectory {
  /** The root of the working tree. */
  rootDirectory: string;
  /** Contains HEAD and the index. */
  path: string;
  /** Contains references, configuration and `info/exclude`. Differs from `path` in a linked worktree. */
  commonPath: string;
}

/** Returns the git directory of the repository whose working tree starts at `rootDirectory`, if there is one. */
export function findGitDirectory(rootDirectory: string): GitDirectory | undefined {
  const dotGitPath = join(rootDirectory, ".git");
  if (!existsSync(dotGitPath)) return undefined;
  const linkedPath = /^gitdir: (.+)/.exec(tryReadText(dotGitPath))?.[1];
  const path = linkedPath ? resolve(rootDirectory, linkedPath) : dotGitPath;
  const commonPath = resolve(path, tryReadText(join(path, "commondir")).trim());
  const requiredPaths = [join(path, "HEAD"), join(commonPath, "objects"), join(commonPath, "refs")];
  const isValid = requiredPaths.every((requiredPath) => existsSync(requiredPath));
  return isValid ? { rootDirectory, path, commonPath } : undefined;
}

export function findEnclosingGitDirectory(directory: string): GitDirectory | undefined {
  const gitDirectory = findGitDirectory(directory);
  const parent = dirname(directory);
  if (gitDirectory || parent === directory) return gitDirectory;
  return findEnclosingGitDirectory(parent);
}
