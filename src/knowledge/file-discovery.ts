import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { escapesRoot } from "../base/real-paths";
import type { DiscoveredFile } from "../contracts/library";

export type NamedFile = Pick<DiscoveredFile, "name" | "path">;

/** Returns the files of one kind under `baseDirectory`, which is in a project or is the user's home directory. */
type ListFiles = (baseDirectory: string) => NamedFile[];

/** Returns sorted relative paths, or none if `directory` is missing or unreadable. */
export function listDirectoryEntries(directory: string, { recursive } = { recursive: false }): string[] {
  try {
    return readdirSync(directory, { recursive, encoding: "utf8" }).sort();
  } catch {
    return [];
  }
}

/** Returns `directory` and its ancestors up to the root of its git checkout, or only `directory` if it is in none. */
function listDirectoriesUpToCheckout(directory: string): string[] {
  const directories = [directory];
  let currentDirectory = directory;
  while (!existsSync(join(currentDirectory, ".git"))) {
    const parentDirectory = dirname(currentDirectory);
    if (parentDirectory === currentDirectory) return [directory];
    directories.push(parentDirectory);
    currentDirectory = parentDirectory;
  }
  return directories;
}

/** Omits links that lead out of the checkout, so that a cloned repository cannot put a private file in a prompt. */
function listProjectFiles(directory: string, listFiles: ListFiles): NamedFile[] {
  // A teammate's home can be a subdirectory, while the files are usually at the root of the checkout.
  const baseDirectories = listDirectoriesUpToCheckout(realpathSync(directory));
  const checkoutRoot = baseDirectories.at(-1) ?? directory;
  return baseDirectories.flatMap(listFiles).filter(({ path }) => !escapesRoot(checkoutRoot, path));
}

/** Returns the files of `projectDirectories`, followed by the user's. */
export function discoverFiles(projectDirectories: string[], listFiles: ListFiles): DiscoveredFile[] {
  const projectFiles = projectDirectories
    .filter(existsSync)
    .flatMap((directory) => listProjectFiles(directory, listFiles));
  return [
    ...projectFiles.map((file): DiscoveredFile => ({ ...file, scope: "project" })),
    ...listFiles(homedir()).map((file): DiscoveredFile => ({ ...file, scope: "user" })),
  ];
}
