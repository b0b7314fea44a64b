import { createHash } from "node:crypto";
import { customAlphabet } from "nanoid";

/** Lower case only, because ids become file names, also on file systems that ignore case. */
export const createId = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 10);

/** The hash depends on property names and their order, so renaming a property invalidates a stored hash. */
export function hashJson(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

/** Returns `timestamp` as a fixed-width string, so that ids which start with it sort by time. */
export function formatSortableTime(timestamp: number): string {
  return timestamp.toString(36).padStart(9, "0");
}
