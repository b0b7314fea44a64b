import { closest, distance } from "fastest-levenshtein";
import type { FieldPath } from "../domain/team";

const MAX_COMPARED_KEY_LENGTH = 40;
/** A key that is shorter than this tolerates one typing error, and a longer one two. */
const LONG_KEY_LENGTH = 5;

/** Returns the form in which keys and keywords are compared: `Read only`, `read_only` and `read-only` are equal. */
export function normalizeKey(key: string): string {
  return key.toLowerCase().replace(/[\s_\-\u2010-\u2015]/g, "");
}

/** Returns the last key of `path`, ignoring list indexes. */
export function getFieldName(path: FieldPath): string {
  return path.findLast((segment) => typeof segment === "string") ?? "team";
}

function sortLetters(word: string): string {
  return [...word].sort().join("");
}

/** Returns the one of `knownKeys` that `key` equals or is a misspelling of. */
export function findClosestKey(key: string, knownKeys: string[]): string | undefined {
  const typedKey = normalizeKey(key).slice(0, MAX_COMPARED_KEY_LENGTH);
  const closestKey = closest(typedKey, knownKeys.map(normalizeKey));
  const maxDistance = closestKey.length < LONG_KEY_LENGTH ? 1 : 2;
  const isMatch =
    distance(typedKey, closestKey) <= maxDistance || sortLetters(typedKey) === sortLetters(closestKey);
  return isMatch ? knownKeys.find((knownKey) => normalizeKey(knownKey) === closestKey) : undefined;
}
