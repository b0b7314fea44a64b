const MAX_CANDIDATE_COUNT = 200;
const OBJECT_START_PATTERN = /\{\s*"/g;
const STRING_OR_BRACE_PATTERN = /"(?:[^"\\\n]|\\.)*"|[{}]/g;

/** Returns the object that opens at the start of `text`, or "" if it never closes. Braces in strings are ignored. */
function sliceLeadingObject(text: string): string {
  let depth = 0;
  for (const match of text.matchAll(STRING_OR_BRACE_PATTERN)) {
    if (match[0] === "{") depth += 1;
    if (match[0] === "}") depth -= 1;
    if (depth === 0) return text.slice(0, match.index + 1);
  }
  return "";
}

/**
 * Returns the longest JSON object in a model's `answer`, whose prose may have braces and short examples of its own.
 * Of two with the same length, the later one counts.
 */
export function extractJsonObject(answer: string): Record<string, unknown> | undefined {
  const candidates = [...answer.matchAll(OBJECT_START_PATTERN)]
    .slice(0, MAX_CANDIDATE_COUNT)
    .map(({ index }) => sliceLeadingObject(answer.slice(index)))
    .reverse()
    .sort((a, b) => b.length - a.length);
  for (const candidate of candidates) {
    try {
      // Models write null for a field that they do not change.
      return JSON.parse(candidate, (_key, value: unknown) => value ?? undefined) as Record<string, unknown>;
    } catch {
      // Prose can look like the start of an object.
    }
  }
  return undefined;
}
