/**
 * Returns the form in which to compare a snapshot's path with one from another source; apply it to both.
 * On macOS git reports composed names, while a name on disk or in a tool call may be decomposed.
 */
export function normalizeUnicodePath(path: string): string {
  return path.normalize("NFC");
}

/** Returns a file system path as git reports it. Only on macOS do both Unicode forms name the same file. */
export function toGitPath(path: string): string {
  return process.platform === "darwin" ? normalizeUnicodePath(path) : path;
}

/** Returns the ancestor directories of the relative `path`, outermost first, without trailing slashes. */
export function listParentPaths(path: string): string[] {
  return [...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index));
}
