/**
 * - `failure`: a failing test or a diagnostic.
 * - `summary`: a mention of failures. It counts unless its tool also printed a `failure`.
 * - `listed`: the name of one failing test. These count if their tool printed fewer of `failure`.
 * - `warning`: counts if its tool printed a `failure`, or if no tool did.
 * - `heading`: opens a section, such as the diagnostics of one file.
 * - `totals`: closes the section, and never counts.
 * - `passed`, `noise`: never count.
 */
export type LineRole =
  "failure" | "summary" | "listed" | "warning" | "heading" | "totals" | "passed" | "noise";

export interface OutputFormat {
  tool: string;
  role: LineRole;
  /** Matched at the start of a line. Its groups are the identity, so they omit timings and numbering. */
  start: RegExp;
  /** The body is the lines indented below the start, or extends to this pattern. Without a match it is empty. */
  end?: "dedent" | RegExp;
  /** The first match of each in the body adds its first group to the identity. */
  details?: RegExp[];
  /** Applies only below a heading of the same tool. */
  needsHeading?: true;
}

type FormatOptions = Pick<OutputFormat, "end" | "details" | "needsHeading">;
type FormatRow = [role: LineRole, start: RegExp, options?: FormatOptions];

/** The tool whose heading is a file path, with that file's diagnostics indented below it. */
export const FILE_LIST_TOOL = "eslint";

const ERROR_TYPE_PATTERN = /^E? *(?:name: ')?(\w*(?:Error|Exception))\b/m;
const FIRST_LINE_PATTERN = /(\S.*)/;
const RUST_LOCATION_PATTERN = /^ *--> (.+)/m;
const RUSTC_END = /^$|^(?:error|warning)\b|^ +(?:Finished|Running) /;
const INDENTED = { end: "dedent" } satisfies FormatOptions;
const INDENTED_TEST = { end: "dedent", details: [ERROR_TYPE_PATTERN] } satisfies FormatOptions;
const VITEST_END = /^⎯{3}|^ FAIL {2}/;
const PYTEST_END = /^_+ \S.*[^_ ] _+$|^={3,} .* ={3,}$/;
const CARGO_END = /^---- .* ----$|^failures:$/;

/**
 * The first row that matches applies. Patterns run on the whole output with the multiline flag. To stay
 * linear, none has two unbounded repetitions in a row that accept the same characters.
 */
const ROWS_BY_TOOL: Record<string, FormatRow[]> = {
  vitest: [
    ["failure", / FAIL {2}(?!.* > )(.*) \[ \S+ \]$/, { end: VITEST_END, details: [FIRST_LINE_PATTERN] }],
    ["failure", / FAIL {2}(?=.* > )(.*)/, { end: VITEST_END, details: [ERROR_TYPE_PATTERN] }],
    ["noise", /⎯+ Unhandled Errors ⎯/, { end: VITEST_END }],
    [
      "failure",
      /⎯+ (Unhandled [\w ]+|Uncaught Exception) ⎯/,
      { end: VITEST_END, details: [FIRST_LINE_PATTERN, /^ ❯ (.*)/m] },
    ],
    ["noise", /⎯+(?:(?: Failed \w+ \d+ |\[\d+\/\d+\])⎯+)?$| RUN {2}v\d| {3}(?:Start at|Duration) /],
    ["noise", /std(?:out|err) \| /, { end: /^$|^⎯{3}|^ Test Files / }],
    ["noise", / [❯↓] .* \(\d+ tests?[ )]/],
    ["listed", / +× (.*?)(?: \d+ms)?$(?:\n +→ .*){0,20}/],
    ["totals", / +(?:Test Files|Tests|Errors|Snapshots) {2}\d|Type Errors {2}/],
  ],
  tap: [
    ["passed", / *(?:ok \d|not ok .* # (?:TODO|SKIP)\b)/, INDENTED],
    [
      "failure",
      / *not ok\b(?: \d+)?(.*)/,
      { ...INDENTED, details: [ERROR_TYPE_PATTERN, /^ +location: (.*)/m] },
    ],
    ["noise", / *(?:# Subtest: |TAP version \d+$|1\.\.\d+$)/],
    ["totals", /[#ℹ] (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) +[\d.]+$/],
  ],
  node: [
    ["failure", /test at (.*)\n✖ (.*?)(?: \([\d.]+ms\))?$/, INDENTED_TEST],
    ["summary", / *✖ (.*) \([\d.]+ms\)$/, INDENTED_TEST],
    ["noise", / *▶ |✖ failing tests:$/],
  ],
  jest: [
    ["heading", / ?FAIL {1,2}(\S.*?)(?: \([\d.]+ m?s\))?$/],
    ["noise", /Summary of all failing tests$/, { end: /^Test Suites: / }],
    ["noise", / {2}(?:● Console|console\.\w+)$/, INDENTED],
    ["failure", / {2}● {2}(process\.exit .*)/, INDENTED],
    [
      "failure",
      / {2}● (Test suite failed to run)/,
      { ...INDENTED, details: [FIRST_LINE_PATTERN], needsHeading: true },
    ],
    ["failure", / {2}● (.*)/, { ...INDENTED_TEST, needsHeading: true }],
    ["listed", / +✕ (.*?)(?: \(\d+ m?s\))?$/],
    ["totals", / ?PASS (?!.*\bFAIL)|(?:Test Suites|Tests|Snapshots|Time): +\d|Ran all test suites/],
    ["noise", /Snapshot Summary$| › \d+ snapshots? /],
  ],
  mocha: [
    ["heading", / {2}\d+ failing$/],
    [
      "failure",
      / {2}\d+\) ((?:.*[^:\n]\n {5,}(?=\S)){0,20}.*):$/,
      { end: /^ {2}\d+(?:\) | passing)|^\n\n|^Failed$/, details: [ERROR_TYPE_PATTERN], needsHeading: true },
    ],
    ["listed", / {2,}\d+\) (.*)/],
    ["totals", / {2}\d+ (?:passing|pending)\b/],
  ],
  ava: [
    ["listed", / {2}✘ \[fail\]: (.*)/],
    ["heading", / {2}─$/],
    ["totals", / {2}\d+ (?:tests? (?:failed|passed|skipped|todo)|known failures?)$/],
    [
      "failure",
      / {2}(\S.*)(?=\n\n)/,
      { end: /^\n\n\n|^ {2}─$/, details: [ERROR_TYPE_PATTERN], needsHeading: true },
    ],
  ],
  pytest: [
    ["failure", /_+ (ERROR collecting .*) _+$/, { end: PYTEST_END, details: [/^E +(\S.*)/m] }],
    [
      "failure",
      /_+ (\S.*[^_ ]) _+$/,
      { end: PYTEST_END, details: [ERROR_TYPE_PATTERN, /^(\S+\.py):\d+: /m] },
    ],
    ["listed", /((?:FAILED|ERROR) \S+\.py\b.*?)(?: - |$)/],
    ["noise", /=+ warnings summary =/, { end: PYTEST_END }],
    ["noise", /=+ test session starts =/, { end: /^collect(?:ed|ing) |^$/ }],
    ["noise", /=+ (?:FAILURES|ERRORS|short test summary info) =|collect(?:ed \d+ item|ing \.\.\.)/],
    ["noise", /(?:\S+\.py )?[.FEsxX]+ +\[ *\d+%\]$|(?=\S+\.py::).* (?:PASSED|SKIPPED|XFAIL|FAILED)\b/],
    ["totals", /(?:=+ )?\d+ (?:failed|passed|errors?)\b.* in [\d.]+s\b/],
  ],
  cargo: [
    ["failure", /---- (.*) stdout ----$/, { end: CARGO_END, details: [/ panicked at (\S+)/] }],
    ["listed", /test (.*) \.\.\. FAILED$/],
    ["passed", /test .* \.\.\. (?:ok$|ignored)/],
    ["noise", /failures:$|error: \d+ targets? failed:$/, INDENTED],
    ["noise", /running \d+ tests?$| +(?:Compiling|Checking|Finished|Running|Doc-tests|Blocking) /],
    ["noise", / +(?:Downloading|Downloaded|Updating|Locking|Adding) |warning: (?:build failed|`\S+` \()/],
    ["totals", /test result: |all doctests ran in /],
  ],
  // A warning that fails the build is printed as an error.
  rustcWarning: [
    ["warning", /(warning: .*)(?=\n +--> )/, { end: RUSTC_END, details: [RUST_LOCATION_PATTERN] }],
  ],
  rustc: [
    ["failure", /(\S.*)(?=\n +--> )/, { end: RUSTC_END, details: [RUST_LOCATION_PATTERN] }],
    ["summary", /(error: could not compile `\S+`)/],
    ["noise", /(?:For more information about (?:this|an) error|Some errors have detailed explanations)/],
  ],
  go: [
    ["failure", /(?:=== RUN .*\n(?: {4}.*\n){0,200})? *--- FAIL: (\S+)/, INDENTED],
    ["passed", / *--- (?:PASS|SKIP): |ok {2}\t|\? {3}\t/],
    ["noise", /=== (?:RUN|PAUSE|CONT|NAME) /, INDENTED],
    ["noise", /(?:PASS|FAIL)$/],
  ],
  tsc: [
    ["failure", /(\S.*\(\d+,\d+\): error TS\d+: .*)/, INDENTED],
    ["failure", /(\S.*:\d+:\d+ - error TS\d+: .*)/, { end: /^(?=\S)(?:.* - error TS\d|Found \d+ error)/ }],
    ["totals", /Found \d+ errors? in (?:\d+ files\.$|the same file, |\S+:\d+$)|Errors {2}Files$/, INDENTED],
  ],
  [FILE_LIST_TOOL]: [
    ["heading", /((?:[A-Z]:\\|\/)[^:\n]*\.\w+|[\w.@/\\-]+\.\w+)$(?=\n +\S)/],
    ["failure", / +\d+:\d+ +(error .*)/, { needsHeading: true }],
    ["warning", / +\d+:\d+ +(warning .*)/, { needsHeading: true }],
    ["totals", /✖ \d+ problems? \(| {2}\d+ errors? and \d+ warnings? potentially fixable/],
  ],
  packageManager: [
    ["noise", /npm (?:notice|warn|WARN)\b|npm (?:error|ERR!) (?:code \d+$|A complete log)/],
    [
      "noise",
      /> \S+@\S+ .*\n> |\W{0,3}ELIFECYCLE\b|error Command failed with exit code|info Visit |Exit status \d+$/,
    ],
  ],
  anyTestRunner: [
    ["passed", / *[✓✔√↓○﹣] |(?:PASS(?:ED)?|OK|ok)\b(?!.*(?:FAIL|ERROR|\d (?:fail|error)))/],
    // A progress line, and a row of a coverage table.
    ["noise", /(?=.*\.)[.FEsx]+$|[^|\n]+(?:\| +[\d.]+ ){4}\||\S+(?: +\d+){2,4} +[\d.]+%/],
  ],
};

export const OUTPUT_FORMATS: OutputFormat[] = Object.entries(ROWS_BY_TOOL).flatMap(([tool, rows]) =>
  rows.map(([role, start, options = {}]) => ({
    ...options,
    tool,
    role,
    start: new RegExp(start, "my"),
    end: options.end instanceof RegExp ? new RegExp(options.end, "gm") : options.end,
  })),
);
