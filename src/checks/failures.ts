import { createHash } from "node:crypto";
import type { CheckFailure } from "../domain/checks";
import { parseEntries, type OutputEntry } from "./parsing/entries";
import { createExcerpt } from "./parsing/excerpt";
import type { LineRole } from "./parsing/formats";
import { normalizeLine, normalizeTestName } from "./parsing/normalize";
import { splitByPackage } from "./parsing/workspace-output";

const KEY_LENGTH = 12;
const MAX_FAILURE_COUNT = 2000;
/** A line that counts more failures than this has a single identity. */
const MAX_EXPANDED_COUNT = 50;

/** Beside failures in a known format, other lines are mostly logs. Only those with one of these count. */
const FAILURE_PATTERNS = [
  /error|fail|fatal|panic|abort|crash|exception|killed|\bfault|timed out|denied|violat|mismatch|[✗✖✘×]/i,
  /\b(?:cannot|can't|could not|not (?:found|ok|met)|missing|invalid|unexpected|must|too many|warn|SIG[A-Z]+)\b/i,
  /[\w-]\.[a-z]{1,4}(?:[:(]|$)|[/\\][\w-]+\.[a-z]/,
];
const FAILURE_COUNT_PATTERN =
  /\b(\d{1,9}) (?:\w{1,10} )?(error|warning|problem|issue|fail(?:ure|ed|ing)?)s?\b/gi;

function computeKey(identity: string): string {
  return createHash("sha256").update(identity).digest("base64url").slice(0, KEY_LENGTH);
}

export function createFailure(identity: string, text: string): CheckFailure {
  return { key: computeKey(identity), text };
}

function countByTool(entries: OutputEntry[], role: LineRole): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { format } of entries) {
    if (format?.role === role) counts.set(format.tool, (counts.get(format.tool) ?? 0) + 1);
  }
  return counts;
}

/** Returns the entries that report a failure. If none has a known format, that is every line but known noise. */
function selectFailureEntries(entries: OutputEntry[]): OutputEntry[] {
  const failureCounts = countByTool(entries, "failure");
  const listedCounts = countByTool(entries, "listed");
  const isUnknownTool = failureCounts.size === 0;
  return entries.filter(({ format, title }) => {
    if (!format) return isUnknownTool || FAILURE_PATTERNS.some((pattern) => pattern.test(title));
    const failureCount = failureCounts.get(format.tool) ?? 0;
    if (format.role === "listed") return failureCount < (listedCounts.get(format.tool) ?? 0);
    if (format.role === "summary") return failureCount === 0;
    if (format.role === "warning") return isUnknownTool || failureCount > 0;
    return format.role === "failure";
  });
}

/** A line that counts failures has one more identity for each, so only a higher count is new. */
function listLineIdentities(line: string): string[] {
  const template = line.replace(FAILURE_COUNT_PATTERN, "<count> $2");
  const counts = [...line.matchAll(FAILURE_COUNT_PATTERN)].map((match) => Number(match[1]));
  if (counts.reduce((sum, count) => sum + count, 0) > MAX_EXPANDED_COUNT) return [line];
  return [template, ...counts.flatMap((count, index) => Array<string>(count).fill(`${template} ${index}`))];
}

function listIdentities({ format, identity, body }: OutputEntry): string[] {
  if (!format) return listLineIdentities(normalizeLine(identity));
  const details = (format.details ?? []).map((detail) => normalizeLine(detail.exec(body)?.[1] ?? ""));
  return [[format.tool, format.role, normalizeTestName(identity), ...details].join("\n")];
}

/** Returns the failures in the output of a command that failed. */
export function listFailures(output: string): CheckFailure[] {
  const failures: CheckFailure[] = [];
  const omittedParts: string[] = [];
  for (const [prefix, text] of splitByPackage(output)) {
    const { entries, unparsedText } = parseEntries(text);
    if (unparsedText !== "") omittedParts.push(unparsedText);
    for (const entry of selectFailureEntries(entries)) {
      const context = [prefix, entry.heading].filter((part) => part !== "");
      const scope = normalizeTestName(context.join("\n"));
      const identities = listIdentities(entry).map((identity) => `${scope}\n${identity}`);
      if (failures.length >= MAX_FAILURE_COUNT) {
        omittedParts.push(computeKey(identities.join("\n")));
        continue;
      }
      const excerpt = createExcerpt([...context, entry.title, entry.body].join("\n"));
      failures.push(...identities.map((identity) => createFailure(identity, excerpt)));
    }
  }
  if (omittedParts.length === 0) return failures;
  return [...failures, createFailure(omittedParts.sort().join("\n"), "More failures than can be listed.")];
}

/** Returns whether a test runner, compiler or linter of a known format ran and reported a failure. */
export function hasKnownFailure(output: string): boolean {
  const texts = [...splitByPackage(output).values()];
  return texts.some((text) => parseEntries(text).entries.some(({ format }) => format?.role === "failure"));
}

/** Returns the `failures` that `baselineKeys` does not account for. Each baseline key accounts for one. */
export function findNewFailures(baselineKeys: string[], failures: CheckFailure[]): CheckFailure[] {
  const remainingCounts = new Map<string, number>();
  for (const key of baselineKeys) remainingCounts.set(key, (remainingCounts.get(key) ?? 0) + 1);
  const newFailures: CheckFailure[] = [];
  for (const failure of failures) {
    const remainingCount = remainingCounts.get(failure.key) ?? 0;
    if (remainingCount === 0) newFailures.push(failure);
    else remainingCounts.set(failure.key, remainingCount - 1);
  }
  return newFailures;
}
