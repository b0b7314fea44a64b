import { expect, test } from "vitest";
import { listFailures } from "../../src/checks/failures";
import { findNewFailureTexts } from "../fixtures/check-output/compare";

const FILLER_LENGTH = 1_000_000;

function buildLines(lineCount, buildLine) {
  return Array.from({ length: lineCount }, (_, index) => buildLine(index)).join("\n");
}

test.each([
  ["a different line order", "api/a.js:FAIL\nui/b.js:FAIL", "ui/b.js:FAIL\napi/a.js:FAIL"],
  ["a removed line", "api/a.js:FAIL\nui/b.js:FAIL", "ui/b.js:FAIL"],
  ["a different position", "a.py:3:1: F401 unused", "a.py:14:9: F401 unused"],
  ["a different line number", 'File "a.py", line 3', 'File "a.py", line 30'],
  [
    "a different source excerpt",
    "a.c:3: error: x\n  3 | int x;\n    |     ^",
    "a.c:10: error: x\n 10 | long x;\n    |      ^",
  ],
  ["a different duration", "broke after 980ms", "broke after 1.2 s"],
  ["a different timestamp", "2027-01-07T12:00:01.123Z broke", "2027-01-08T09:10:11.000Z broke"],
  ["a different time of day", "[12:00:01] broke", "[09:10:11] broke"],
  ["a different temporary path", "cannot open /tmp/run-a1B2/x.db", "cannot open /tmp/run-Zz91/x.db"],
  ["a different process id", "(node:123) pid 123 broke", "(node:4567) pid 4567 broke"],
  ["a different address", "0x7f0be4cc5630 on 127.0.0.1:4100", "0x7f11aa000010 on 127.0.0.1:39000"],
  ["a different count of passes", "3 passed, 1 failed", "14 passed, 1 failed"],
  ["a lower count of failures", "Found 3 errors", "Found 1 error"],
  ["a new passing test", "broke: a", "✓ b\nPASS c\nbroke: a"],
  [
    "a different coverage row",
    " errors.js |   85.7 |  50 | 100 | 85.7 | 3",
    " errors.js |   90 |  75 | 100 | 90 | 12",
  ],
  ["a different progress line", "..F.\nFAIL: test_a", ".F......\nFAIL: test_a"],
])("in an unrecognized format, %s is not a new failure", (_, baseline, output) => {
  expect(findNewFailureTexts(baseline, output)).toEqual([]);
});

test.each([
  ["another file", "api/a.js:FAIL", "api/a.js:FAIL\nui/b.js:FAIL", "ui/b.js:FAIL"],
  ["a repeated line", "api/a.js:FAIL", "api/a.js:FAIL\napi/a.js:FAIL", "api/a.js:FAIL"],
  ["a bare path", "api/a.go", "api/a.go\nui/b.go", "ui/b.go"],
  ["a numbered name", "case 1 broke", "case 2 broke", "case 2 broke"],
  ["a higher count", "banner\n1 error", "banner\n2 errors", "2 errors"],
  ["a higher large count", "700 errors", "701 errors", "701 errors"],
  ["a file below /tmp", "/tmp/p/a.js broke", "/tmp/p/b.js broke", "/tmp/p/b.js broke"],
  ["a line below another path", "a.css\n  1:1 x", "b.css\n  1:1 x", "b.css\n  1:1 x"],
  ["a failure after a pass", "OK a, FAILED b", "OK a, FAILED c", "OK a, FAILED c"],
  ["a failing line that starts like a pass", "PASS: 3 FAIL: 1", "PASS: 3 FAIL: 2", "PASS: 3 FAIL: 2"],
])("in an unrecognized format, %s is a new failure", (_, baseline, output, expected) => {
  expect(findNewFailureTexts(baseline, output)).toEqual([expected]);
});

test("tests whose names differ only in a duration are different tests", () => {
  expect(findNewFailureTexts("not ok 1 - waits 5s", "not ok 1 - waits 9s")).toHaveLength(1);
});

test("a preexisting failure is new if its error type changes, but not if only its message changes", () => {
  const buildOutput = (error) => ` FAIL  a.test.js > adds [ 1 ]\n${error}\n\n⎯⎯⎯⎯[1/1]⎯\n`;
  const baseline = buildOutput("AssertionError: expected 2 to be 1");
  expect(findNewFailureTexts(baseline, buildOutput("AssertionError: expected 3 to be 1"))).toEqual([]);
  expect(findNewFailureTexts(baseline, buildOutput("TypeError: add is not a function"))).toHaveLength(1);
});

test("tests that vitest groups under one error each include that error's stack", () => {
  const output = " FAIL  a.test.js > one\n FAIL  b.test.js > two\nError: x\n ❯ src/c.js:1:1\n\n⎯⎯⎯⎯[1/2]⎯\n";
  expect(listFailures(output).map((failure) => failure.text)).toEqual([
    "FAIL  a.test.js > one\nError: x\n ❯ src/c.js:1:1",
    "FAIL  b.test.js > two\nError: x\n ❯ src/c.js:1:1",
  ]);
});

test("a type error that vitest reports is one failure, identified by its file", () => {
  const buildOutput = (path) =>
    `Type Errors  no errors\n⎯⎯⎯ Unhandled Source Error ⎯⎯⎯\nTypeCheckError: x\n ❯ ${path}:2:1\n\n⎯⎯⎯⎯⎯\n`;
  expect(listFailures(buildOutput("src/a.ts"))).toHaveLength(1);
  expect(findNewFailureTexts(buildOutput("src/a.ts"), buildOutput("src/b.ts"))).toHaveLength(1);
});

test("the title of a new passing suite is not a new failure", () => {
  const failureOutput = "\n  1 failing\n\n  1) adds:\n     Error: x\n\n\n";
  const suiteOutput = "  error handling\n    when a.js is missing\n      ✔ throws\n";
  expect(findNewFailureTexts(failureOutput, suiteOutput + failureOutput)).toEqual([]);
});

test("a new lint warning is a new failure only if the linter failed", () => {
  const warning = "src/a.js\n  1:1  warning  Unexpected console  no-console\n\n";
  const error = "src/b.js\n  1:1  error  Unexpected debugger  no-debugger\n\n";
  expect(findNewFailureTexts("not ok 1 - old", `${warning}not ok 1 - old`)).toEqual([]);
  expect(findNewFailureTexts(error, warning + error)).toHaveLength(1);
  expect(findNewFailureTexts(warning, warning + warning)).toHaveLength(1);
});

test("separates the interleaved output of workspace packages", () => {
  const buildOutput = (lines) => ["api test$ eslint .", "ui test$ eslint .", ...lines].join("\n");
  const apiLines = ["api test: src/a.js", "api test:   1:1  error  Bad  rule"];
  const uiLines = ["ui test: src/b.js", "ui test:   2:1  error  Bad  rule"];
  const interleavedOutput = buildOutput([apiLines[0], uiLines[0], apiLines[1], uiLines[1]]);
  expect(findNewFailureTexts(buildOutput(apiLines), interleavedOutput)).toEqual([
    "ui test\nsrc/b.js\n  2:1  error  Bad  rule",
  ]);
});

test("a truncated failure text keeps the project paths from the omitted lines", () => {
  const diff = buildLines(500, (index) => `  + row ${index}`);
  const stack = "  at run (/project/node_modules/x/index.js:1:1)\n  at parse (/project/src/deep.js:1:1)";
  const [failure] = listFailures(`not ok 1 - compares rows\n${diff}\n${stack}`);
  expect(failure.text.length).toBeLessThan(2000);
  expect(failure.text).toMatch(/compares rows[^]*\/project\/src\/deep\.js/);
  expect(failure.text).not.toContain("node_modules");
});

test.each([
  ["failures", buildLines(3000, (index) => `not ok ${index} - test ${index}`)],
  ["lines", `not ok 1 - old\n${"ok 1\n".repeat(250_000)}`],
  ["packages", buildLines(3000, (index) => `p${index} test$ run\np${index} test: not ok 1`)],
])("finds a new failure in output that exceeds the limit on %s", (_, baseline) => {
  expect(listFailures(baseline).length).toBeLessThan(2100);
  expect(findNewFailureTexts(baseline, baseline)).toEqual([]);
  expect(findNewFailureTexts(baseline, `${baseline}\nnot ok 1 - new`)).not.toEqual([]);
});

// A regular expression with quadratic cost would exceed the test's timeout on these inputs.
test.each([" ", "\n", "⎯", "_", "E", "1", "a.", "a/", " > ", "___ a ___\n", " FAIL  a > b\n", "=== RUN a\n"])(
  "finds a new failure after a megabyte of %j",
  (repeatedText) => {
    const filler = repeatedText.repeat(FILLER_LENGTH / repeatedText.length);
    const baseline = `not ok 1 - old\n ${filler}!\n${filler}!\n`;
    expect(findNewFailureTexts(baseline, `${baseline}not ok 2 - new`)).not.toEqual([]);
  },
);
