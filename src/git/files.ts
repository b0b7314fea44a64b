// File system access that tolerates missing and concurrently changing paths.
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, type Stats } from "node:fs";
import { join } from "node:path";
import { listParentPaths } from "./paths";

/** Returns undefined for every error, such as ENOTDIR and ELOOP. Follows a link only if `readStats` does. */
export function tryStat(path: string, readStats: typeof lstatSync = lstatSync): Stats | undefined {
  try {
    return readStats(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Follows links. */
export function isRegularFile(path: string): boolean {
  return tryStat(path, statSync)?.isFile() ?? false;
}

/** Returns "" if `path` is not a regular file or cannot be read. */
export function tryReadText(path: string): string {
  try {
    return isRegularFile(path) ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

/** Returns the first ancestor of `path` that is a link or a file. Following a link could leave `directory`. */
export function findBlockingAncestor(directory: string, path: string): string | undefined {
  return listParentPaths(path).find((parent) => tryStat(join(directory, parent))?.isDirectory() === false);
}

/** Returns no names if `directory` does not exist. */
export function listEntryNames(directory: string): string[] {
  return existsSync(directory) ? readdirSync(directory) : [];
}

export function removeMatchingFiles(directory: string, isMatch: (name: string) => boolean): void {
  for (const name of listEntryNames(directory).filter(isMatch)) {
    rmSync(join(directory, name), { force: true });
  }
}
