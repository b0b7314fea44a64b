import { join, relative, sep } from "node:path";
import { normalizeUnicodePath } from "../git/paths";

export function toAbsolutePath(directory: string, path: string): string {
  return normalizeUnicodePath(join(directory, path));
}

/** Returns the absolute `path` as a snapshot of `directory` spells it. */
export function toRelativePath(directory: string, path: string): string {
  return relative(normalizeUnicodePath(directory), normalizeUnicodePath(path)).split(sep).join("/");
}
