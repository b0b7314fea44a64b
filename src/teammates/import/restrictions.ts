// Recognizes the settings of an agent file that may restrict the agent, among those that the importer does not read.
import { isRecord } from "../../base/values";
import { findClosestKey, normalizeKey } from "../../team-file/keys";

const RESTRICTION_KEYS = [
  "tools",
  "allowedTools",
  "disallowedTools",
  "permissionMode",
  "sandbox_mode",
  "readonly",
];
/** Matches a normalized key. */
const RESTRICTION_KEY_PATTERN =
  /sandbox|permission|readonly|authority|approval|writ(e|able)|^profile$|^(file|filesystem)?access|^(allow|can|deny|disable|no)?(file)?edit(s|ing|able)?$/;
const READ_ONLY_VALUE_PATTERN = /^:?(readonly|plan)$/;
/** These keys configure other programs, or additional permissions of a sandbox that can already write. */
const UNRELATED_KEYS = ["mcpservers", "hooks", "sandboxworkspacewrite"];
/** Codex edits its workspace without asking under these values of `approval_policy`. */
const EDITING_APPROVAL_POLICIES = ["never", "onrequest", "onfailure"];

/** Captures the key of a restriction at the start of a line, at any indentation and under any table. */
export const RESTRICTION_LINE_PATTERN =
  /^[ \t]*(tools(?=:)|disallowedTools|[Pp]ermission[ _-]?[Mm]ode|permissions?(?=:)|sandbox_mode|default_permissions|[Rr]ead[ _-]?[Oo]nly(?=[ \t]*[:=][ \t]*(?:true|yes)))[ \t]*[:=]/gm;

function containsRestriction(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(containsRestriction);
  if (!isRecord(value)) return READ_ONLY_VALUE_PATTERN.test(normalizeKey(String(value)));
  return Object.entries(value).some(([key, nestedValue]) => mayRestrictAgent(key, nestedValue));
}

/** Returns whether `key`, a key nested in `value`, or a value such as "read-only" may forbid edits. */
export function mayRestrictAgent(key: string, value: unknown): boolean {
  const normalizedKey = normalizeKey(key);
  if (UNRELATED_KEYS.includes(normalizedKey)) return false;
  if (normalizedKey === "approvalpolicy") {
    return typeof value !== "string" || !EDITING_APPROVAL_POLICIES.includes(normalizeKey(value));
  }
  const isRestrictionKey =
    findClosestKey(key, RESTRICTION_KEYS) !== undefined || RESTRICTION_KEY_PATTERN.test(normalizedKey);
  return isRestrictionKey || containsRestriction(value);
}
