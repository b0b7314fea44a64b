type Replacement = [pattern: RegExp, replacement: string];

/** What differs between two runs even in the name of a test or the message of a diagnostic. */
const VOLATILE_VALUES: Replacement[] = [
  [/\s+/g, " "],
  [/\b\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[:_-]\d\d[:_-]\d\d(?:[.,_]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?/g, "<time>"],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<uuid>"],
  [/\b0x[\da-f]{7,16}\b/gi, "<address>"],
  // Only the first segment is random. The project itself can be below it.
  [/(\/tmp|\/var\/folders\/[\w+-]+\/[\w+-]+\/T|\\Temp)[/\\][\w.-]+(?:\/pytest-\d+)?/g, "$1/<name>"],
  [/(\blocalhost|\b127\.0\.0\.1|\[::1?\]):\d+/g, "$1:<port>"],
  [/(\.[A-Za-z]\w{0,9}|\bMakefile)(?::\d+(?::\d+)?|\(\d+,\d+\))/g, "$1"],
  [/\b(line|col|column)[ =]\d+/gi, "$1"],
];

/** What is also noise in a line of unknown format, but can distinguish two tests. */
const VOLATILE_MEASUREMENTS: Replacement[] = [
  [/\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\w{3} \d\d?|\d\d? \w{3})\b|\b\d{4}-\d\d-\d\d\b/g, "<date>"],
  [/\b\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?: [AP]M)?|\b1\d{9}(?:\d{3})?\b/g, "<time>"],
  [
    /\b(?:\d{1,4}m ?)?\d{1,9}(?:\.\d{1,9})? ?(?:[nµμum]?s|secs?|(?:milli)?seconds?|minutes?)\b/g,
    "<duration>",
  ],
  [/\(cached\)/g, "<duration>"],
  [/\b(pid|process|thread|goroutine|port|seed)([ :=#]{1,3})\d+/gi, "$1$2<id>"],
  [/\(node:\d+\)|\[\d{3,7}\](?=:)|==\d+==/g, "<id>"],
  [/-[\da-f]{16}\b/g, "-<hash>"],
  [/\b\d{1,9}(?: \w{1,10})? (?:pass(?:ed|ing|es)|skipped|total|assertions?)\b/gi, "<passes>"],
  [/\b(?:ran|checked|passed|pass|total):? \d+(?: \w{1,10})?/gi, "<passes>"],
  [/^ ?(?:\d+:\d+ |\d+:|\d+[).] |\[\d+\/\d+\])/, ""],
];

function applyReplacements(text: string, replacements: Replacement[]): string {
  return replacements
    .reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text)
    .trim();
}

export function normalizeTestName(name: string): string {
  return applyReplacements(name, VOLATILE_VALUES);
}

export function normalizeLine(line: string): string {
  return applyReplacements(normalizeTestName(line), VOLATILE_MEASUREMENTS);
}
