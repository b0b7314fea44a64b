import { expect, test } from "vitest";
import { EMPTY_CHANGE_SET } from "../../src/domain/change-set";
import { buildLeadBrief, buildResultMessage } from "../../src/leads/prompts";
import { applyEvents, buildAssignment, buildAttemptEvents, buildCheckEvent, buildJob } from "../support/jobs";

const MAX_MESSAGE_LENGTH = 40_000;
/** The lead instructions, which a provider without system prompts gets with every result. */
const REMINDER_LENGTH = buildLeadBrief("fenced", "", false).length;

function buildChangeSet(key, pathLength) {
  const listChanges = (prefix) =>
    Array.from({ length: 40 }, (_, index) => ({
      path: `${prefix}/${"p".repeat(pathLength)}${index}`,
      kind: "added",
      added: 1,
      removed: 0,
      attribution: "folder",
    }));
  const headChange = {
    repository: key,
    before: { branch: "main", commit: "1" },
    after: { branch: key, commit: "2" },
  };
  return {
    ...EMPTY_CHANGE_SET,
    changes: listChanges(key),
    unattributedChanges: listChanges(`other-${key}`),
    headChanges: [headChange],
  };
}

/** Every task is done, apart from those for which `isFailed` returns true. */
function buildMessage({
  taskCount,
  nameLength = 5,
  pathLength = 20,
  report = "r".repeat(4000),
  isFailed = (_index) => false,
}) {
  const keys = Array.from({ length: taskCount }, (_, index) =>
    `t${index}`.padEnd(Math.min(nameLength, 40), "x"),
  );
  const assignments = keys.map((key) =>
    buildAssignment(key, { role: "R".repeat(nameLength), evidence: "e".repeat(nameLength) }),
  );
  const events = keys.flatMap((key, index) =>
    buildAttemptEvents(key, {
      report,
      outcome: isFailed(index) ? "blocked" : "done",
      changeSet: buildChangeSet(key, pathLength),
    }),
  );
  const job = applyEvents(buildJob(assignments), events);
  return buildResultMessage(job, job.tasks);
}

test.for([
  { taskCount: 1, pathLength: 4000 },
  { taskCount: 10 },
  { taskCount: 50, report: "<quoted".repeat(570) },
  { taskCount: 200 },
  { taskCount: 200, nameLength: 200, pathLength: 300, isFailed: () => true },
])("the results of $taskCount tasks stay under 40,000 characters, with every quotation closed", (options) => {
  const message = buildMessage(options);
  expect(message.length + REMINDER_LENGTH).toBeLessThan(MAX_MESSAGE_LENGTH);
  expect(message.match(/<quoted /g).length).toBe(message.match(/<\/quoted>/g).length);
});

test("a large job names every task, keeps the details of a failure, and points to status for the rest", () => {
  const message = buildMessage({ taskCount: 200, isFailed: (index) => index === 199 });
  expect(message.match(/^## /gm)).toHaveLength(200);
  expect(message).toMatch(
    /## t199x .*: blocked\nEvidence asked for: .*\nChanged files: .*\n<quoted source="report of/,
  );
  expect(message).toContain("Of these 200 tasks, 199 are done. Not every result fits here: status");
});

test("a small job omits nothing", () => {
  const report = "r".repeat(2500);
  const message = buildMessage({ taskCount: 5, report });
  expect(message.split(report)).toHaveLength(6);
  expect(message).not.toContain("status with");
});

test("a large job names a change outside a role's folders, although its task is done", () => {
  const keys = Array.from({ length: 200 }, (_, index) => `t${index}`);
  const changeSet = {
    ...EMPTY_CHANGE_SET,
    changes: [
      { path: "ci.yaml", kind: "deleted", added: 0, removed: 9, attribution: "certain", isOutOfScope: true },
    ],
  };
  const events = keys.flatMap((key) =>
    buildAttemptEvents(key, {
      report: "r".repeat(1000),
      changeSet: key === "t0" ? changeSet : buildChangeSet(key, 20),
    }),
  );
  const job = applyEvents(buildJob(keys.map((key) => buildAssignment(key))), events);
  expect(buildResultMessage(job, job.tasks)).toContain('"ci.yaml" deleted +0 -9 [outside its folders]');
});

test("a task with more check output than fits still has the status of every check", () => {
  const checks = Array.from({ length: 30 }, (_, index) => ({
    command: `check-${index}`,
    exitCode: 1,
    output: "o".repeat(4000),
  }));
  const checksCompleted = { ...buildCheckEvent("a", { type: "done" }), checks };
  const job = applyEvents(
    buildJob([buildAssignment("a")]),
    buildAttemptEvents("a", { hasChecks: true }),
    checksCompleted,
  );
  expect(buildResultMessage(job, job.tasks).match(/^Check "check-\d+": exit 1/gm)).toHaveLength(30);
});
