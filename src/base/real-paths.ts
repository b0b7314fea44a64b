import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

export function expandHomeDirectory(path: string): string {
  return path.trim().replace(/^~(?=[\\/]|$)/, () => homedir());
}

/**
 * Returns the file that a write to `path` would modify, even if the file, its parents or a link's target do not exist.
 * Throws if that cannot be determined, as in a cycle of links.
 */
export function resolveRealPath(baseDirectory: string, path: string): string {
  // `join` would remove `link/..` before the link is followed.
  const absolutePath = isAbsolute(path) ? path : baseDirectory + sep + path;
  try {
    return realpathSync.native(absolutePath);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
  const parent = resolveRealPath(baseDirectory, dirname(absolutePath));
  const entry = join(parent, basename(absolutePath));
  const isLink = lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolveRealPath(parent, readlinkSync(entry)) : entry;
}

/** Never throws: a path through a regular file or a cycle of links is resolved lexically. */
export function resolveRealPathOrLexical(path: string, baseDirectory = "/"): string {
  try {
    return resolveRealPath(baseDirectory, path);
  } catch {
    return resolve(baseDirectory, path);
  }
}

/** Case-sensitive, because the result grants permissions and `SRC` is not `src` on Linux. */
export function isPathInside(path: string, directory: string): boolean {
  return join(path, sep).startsWith(join(directory, sep));
}

/** Returns whether `path`, resolved from the real directory `root`, is outside `root`. */
export function escapesRoot(root: string, path: string): boolean {
  try {
    return !isPathInside(resolveRealPath(root, path), root);
  } catch {
    // A path that cannot be resolved cannot be written either.
    return false;
  }
}
