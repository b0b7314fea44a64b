// A limit is a field that restricts agents. Ignoring a mistyped one would grant more than the user meant.
import { isBlank, isRecord } from "../base/values";
import type { FieldPath, FieldProblem } from "../domain/team";
import type { MessageKey, MessageValues } from "../i18n/message";
import { findClosestKey, normalizeKey } from "./keys";

/** The default `severity` is "error". */
export type ReportProblem = (
  path: FieldPath,
  messageKey: MessageKey,
  values?: MessageValues,
  severity?: FieldProblem["severity"],
) => void;

/** The value that replaces an unreadable limit. */
export const STRICTEST_VALUES: Record<string, unknown> = {
  authority: "read-only",
  ceiling: "read-only",
  ceilingConnectors: [],
  confined: true,
  mode: "manual",
  writers: "one",
};

const LIMIT_KEYS = [
  ...Object.keys(STRICTEST_VALUES),
  "folders",
  "ceilingFolders",
  "delegation",
  "maxTasks",
  "maxCostUsd",
];

/** Keywords that can only be meant as a limit, under whichever key they appear. */
const LIMITS_BY_KEYWORD = new Map([
  ["readonly", "authority"],
  ["guided", "authority"],
  ["manual", "delegation.mode"],
]);

const USER_KEY_PATTERN = /^(x-|\$)/;
const OVERINDENTED_LIMIT_PATTERN =
  /(?:^[ \t]*| (?=\w+:\S))(authority|ceiling|confined): *["']?(?:read.?only|guided|true)["']? *(?:#.*)?$/im;

/** Returns the key of a limit that was indented too far, and so became part of the text `value`. */
export function findOverindentedLimit(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  return OVERINDENTED_LIMIT_PATTERN.exec(value)?.[1]?.toLowerCase();
}

interface UnknownKey {
  key: string;
  value: unknown;
  /** Ends with `key`. */
  path: FieldPath;
  /** The keys that the schema has at this level. */
  knownKeys: string[];
}

function findIntendedKey({ key, value, knownKeys }: UnknownKey): string | undefined {
  const closestKey = findClosestKey(key, knownKeys);
  if (closestKey || !isBlank(value)) return closestKey;
  // Inside braces, `authority:read-only` with no space is one key with no value.
  const [firstWord] = key.split(/[\s:=]/, 1);
  return firstWord ? findClosestKey(firstWord, knownKeys) : undefined;
}

/** Reports a key that the schema lacks. Returns the limit that the key seems to be a misspelling of. */
export function reportUnknownKey(unknownKey: UnknownKey, report: ReportProblem): string | undefined {
  const { key, value, path, knownKeys } = unknownKey;
  if (USER_KEY_PATTERN.test(key)) return undefined;
  const intendedKey = findIntendedKey(unknownKey);
  const keyword = typeof value === "string" ? normalizeKey(value) : "";
  const intendedLimit =
    LIMIT_KEYS.find((limitKey) => limitKey === intendedKey) ??
    LIMITS_BY_KEYWORD.get(keyword) ??
    LIMITS_BY_KEYWORD.get(normalizeKey(key));
  if (intendedLimit) {
    report(path, "files.misspeltLimit", { likely: intendedLimit });
    return intendedLimit;
  }
  const misplacedLimit = findClosestKey(key, LIMIT_KEYS);
  const nestedLimit =
    isRecord(value) && LIMIT_KEYS.find((limitKey) => knownKeys.includes(limitKey) && limitKey in value);
  if (misplacedLimit && (misplacedLimit !== "mode" || keyword === "none")) {
    report(path, "files.misplacedLimit");
  } else if (nestedLimit) {
    report([...path, nestedLimit], "files.misplacedLimit");
  } else {
    const messageKey = intendedKey ? "files.misspeltKey" : "files.unknownKey";
    report(path, messageKey, { likely: intendedKey ?? "" }, "warning");
  }
  return undefined;
}
