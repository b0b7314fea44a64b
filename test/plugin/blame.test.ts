import { expect, test } from "vitest";
import { decideAfterChecks } from "../../src/checks/blame";
import { decideVerdicts } from "../../src/checks/trials";

/**
 * Returns the decision for each of `tasks`, as text. By default a task has certainly changed its `paths`, and its
 * new failures are `failureTexts`. `userPaths` are the files that the user changed.
 */
function listDecisions(failureTexts, tasks, userPaths) {
  const changedPaths = [...tasks.flatMap(({ paths }) => paths), ...userPaths];
  const regressions = failureTexts.length > 0 ? [{ command: "test", texts: failureTexts }] : [];
  const defaults = {
    directory: "/home/shop",
    verdicts: {},
    repairCount: 0,
    canRepair: true,
    hasSetupProblem: false,
    hasBaseline: true,
  };
  const decisions = decideAfterChecks(
    tasks.map((task) => ({ ...defaults, regressions, changedPaths, certainPaths: task.paths, ...task })),
  );
  return decisions.map(({ type, causes }) => (causes ? `${type} by ${causes.test}` : type));
}

const API_TASK = { key: "api", paths: ["api/cart.js"] };
const UI_TASK = { key: "ui", paths: ["web/src/page.tsx"] };
const withRepairCount = (task, repairCount) => ({ ...task, repairCount });
const withVerdict = (task, verdict) => ({ ...task, verdicts: { test: verdict } });
const TWO_REGRESSIONS = [
  { command: "lint", texts: ["api/cart.js:3 error"] },
  { command: "test", texts: ["the page is blank"] },
];

test.each([
  ["no new failure", [], [UI_TASK, API_TASK], [], ["done", "done"]],
  [
    "output that names a changed file",
    ["at /home/shop/api/cart.js:3:1"],
    [UI_TASK, API_TASK],
    [],
    ["wait", "repair"],
  ],
  [
    "a path that is relative to its package",
    ["src/page.tsx(3,1): error"],
    [API_TASK, UI_TASK],
    [],
    ["wait", "repair"],
  ],
  ["a Windows path", ["C:\\shop\\api\\cart.js:3"], [UI_TASK, API_TASK], [], ["wait", "repair"]],
  [
    "a failing test that is named after a changed file",
    ["FAIL test/cart.test.js > adds"],
    [UI_TASK, API_TASK],
    [],
    ["wait", "repair"],
  ],
  ["output without a path", ["assertion failed"], [UI_TASK, API_TASK], [], ["repair", "wait"]],
  [
    "output without a path, after one repair",
    ["assertion failed"],
    [withRepairCount(UI_TASK, 1), API_TASK],
    [],
    ["wait", "repair"],
  ],
  [
    "output without a path, after all repairs",
    ["assertion failed"],
    [withRepairCount(UI_TASK, 1), withRepairCount(API_TASK, 1)],
    [],
    ["unproven", "unproven"],
  ],
  [
    "a responsible task with no repairs left",
    ["api/cart.js:3 error", "1 problem"],
    [UI_TASK, withRepairCount(API_TASK, 2)],
    [],
    ["done by api", "failed"],
  ],
  [
    "a responsible task and a failure that its changes do not explain",
    ["api/cart.js:3 error", "FAIL test/other.test.js"],
    [UI_TASK, withRepairCount(API_TASK, 2)],
    [],
    ["repair", "wait"],
  ],
  ["the only task that changed files", ["assertion failed"], [withRepairCount(API_TASK, 2)], [], ["failed"]],
  [
    "the user's unrelated edit",
    ["assertion failed"],
    [withRepairCount(API_TASK, 2)],
    ["notes.md"],
    ["unproven"],
  ],
  [
    "a syntax error in the user's file",
    ["lib/draft.js:1 Unexpected token"],
    [API_TASK],
    ["lib/draft.js"],
    ["unproven"],
  ],
  [
    "a file with a similar name",
    ["lib/api/cart.json:1 error"],
    [API_TASK],
    ["lib/api/cart.json"],
    ["unproven"],
  ],
  [
    "a file that the task only probably changed",
    ["api/cart.js:3"],
    [{ ...API_TASK, certainPaths: [], repairCount: 2 }],
    [],
    ["unproven"],
  ],
  ["a task that changed nothing", ["assertion failed"], [{ key: "idle", paths: [] }], [], ["unproven"]],
  [
    "a path that shares only a suffix with a changed file",
    ["packages/api/src/index.ts:1 error", "at node_modules/express/src/index.ts"],
    [
      { key: "root", paths: ["src/index.ts"] },
      { key: "api", paths: ["packages/api/src/index.ts"] },
    ],
    [],
    ["wait", "repair"],
  ],
  [
    "a failing test file that a task has extended",
    ["FAIL test/cart.test.js > adds"],
    [{ key: "tests", paths: ["test/cart.test.js"], repairCount: 2 }, withRepairCount(UI_TASK, 1)],
    [],
    ["unproven", "unproven"],
  ],
  [
    "a second check that prints no file",
    [],
    [withRepairCount(API_TASK, 2), UI_TASK].map((task) => ({ ...task, regressions: TWO_REGRESSIONS })),
    [],
    ["wait", "repair"],
  ],
  [
    "a declined repair",
    ["assertion failed"],
    [{ ...API_TASK, repairCount: 1, hasDeclinedRepair: true }],
    ["notes.md"],
    ["unproven"],
  ],
  [
    "a trial that identifies the responsible task",
    ["assertion failed"],
    [withVerdict(UI_TASK, "cleared"), withVerdict(API_TASK, "cause")],
    [],
    ["wait", "repair"],
  ],
  [
    "a trial after all repairs",
    ["assertion failed"],
    [withVerdict(UI_TASK, "cleared"), withVerdict(withRepairCount(API_TASK, 2), "cause")],
    [],
    ["done by api", "failed"],
  ],
  [
    "a trial that clears the only task",
    ["assertion failed"],
    [withVerdict(API_TASK, "cleared")],
    ["lib/draft.js"],
    ["cleared"],
  ],
  ["no baseline", ["assertion failed"], [{ ...API_TASK, hasBaseline: false }], [], ["noBaseline"]],
  [
    "no baseline, and output that names a changed file",
    ["api/cart.js:3"],
    [{ ...API_TASK, hasBaseline: false }],
    [],
    ["repair"],
  ],
  [
    "no baseline, and a failing test that is named after a changed file",
    ["FAIL test/cart.test.js"],
    [{ ...API_TASK, hasBaseline: false }],
    [],
    ["repair"],
  ],
  ["a setup problem", [], [{ ...API_TASK, hasSetupProblem: true }, UI_TASK], [], ["setupProblem", "done"]],
])("decideAfterChecks handles %s", (_, failureTexts, tasks, userPaths, expected) => {
  expect(listDecisions(failureTexts, tasks, userPaths)).toEqual(expected);
});

const NEW_FAILURE_COUNT = 3;

// `removedCounts` has, for each author, the number of new failures that disappear without that author's changes.
test.each([
  { removedCounts: [3, 0], expected: ["cause", "cleared"] },
  { removedCounts: [3, 1], expected: ["cause", "cleared"] },
  { removedCounts: [3, 3, 0], expected: ["joint", "joint", "cleared"] },
  { removedCounts: [2, 1, 0], expected: ["cause", "cause", "cleared"] },
  { removedCounts: [3, undefined], expected: ["joint", undefined] },
  { removedCounts: [0, 0], expected: ["cleared", "cleared"] },
])(
  "decideVerdicts returns $expected for the removed counts $removedCounts",
  ({ removedCounts, expected }) => {
    expect(decideVerdicts(removedCounts, NEW_FAILURE_COUNT)).toEqual(expected);
  },
);
