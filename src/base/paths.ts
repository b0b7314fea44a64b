// Path comparison without Node, so that the domain and the app can use it.

/** Ignores case and Unicode form, as macOS and Windows do, so that no overlap is missed. */
export function toComparablePath(path: string): string {
  return `${path.normalize("NFC").toLowerCase().replace(/\\/g, "/").replace(/\/+$/, "")}/`;
}

/**
 * Returns whether `path` is `directory` or is inside it; `src-tauri` is not inside `src`. Both are relative, or both
 * absolute. Use it only to detect overlap: a permission needs `isPathInside`.
 */
export function isPathInsideIgnoringCase(path: string, directory: string): boolean {
  return directory === "." || toComparablePath(path).startsWith(toComparablePath(directory));
}

export function mayPathsOverlap(paths: string[], otherPaths: string[]): boolean {
  return paths.some((path) =>
    otherPaths.some(
      (otherPath) => isPathInsideIgnoringCase(path, otherPath) || isPathInsideIgnoringCase(otherPath, path),
    ),
  );
}

/** Returns one spelling of a path that a user typed: `.\src\`, `src/**` and `a/../src` all become `src`. */
export function normalizeTypedPath(typedPath: string): string {
  const path = typedPath.replace(/\\/g, "/").replace(/(^|\/)\*\*(\/\*)?$/, "$1.");
  const segments: string[] = [];
  for (const segment of path.split("/")) {
    const parent = segments.at(-1);
    const canAscend = parent !== undefined && !/^(\.\.|~|[a-z]:)$/i.test(parent);
    if (segment === ".." && canAscend) segments.pop();
    else if (segment && segment !== ".") segments.push(segment);
  }
  const leadingSlashes = /^\/{1,2}/.exec(path)?.[0] ?? "";
  return leadingSlashes + segments.join("/") || ".";
}

/** Matches a normalized path that starts at a file system root, a drive or the home directory. */
export const ROOTED_PATH_PATTERN = /^(\/|~(\/|$)|[a-z]:)/i;
