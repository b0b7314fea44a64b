// What the records of format 1 become. Each fixture in format-1-jobs was written by a real build, and its tasks.json
// has what that build's RPCs returned for each task.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toJobView } from "../../src/app/views/jobs";
import { listTries } from "../../src/domain/jobs/task";
import type { Format1Session } from "../../src/storage/migrations/format-1/record-schemas";
import { migrateStorage } from "../../src/storage/migrations/migrate";
import {
  createMemoryStorage,
  FIXTURES_DIRECTORY,
  openRepositories,
  readFixtureData,
} from "../support/stored-data";

const RELEASE_FIXTURE = "format-1-jobs/release-0.2.0";
const LATER_FIXTURE = "format-1-jobs/after-0.2.0";

/**
 * Returns the repositories after a migration. `editors` has, by directory, a function that first mutates each record.
 */
function migrateFixture(fixtureName, editors = {}) {
  const { files, texts } = createMemoryStorage(readFixtureData(fixtureName));
  for (const [path, text] of Object.entries(texts)) {
    const envelope = JSON.parse(text);
    editors[path.split("/")[0]]?.(envelope.value);
    files.write(path, JSON.stringify(envelope));
  }
  migrateStorage(files);
  return openRepositories(files);
}

function listAllJobs({ jobs }) {
  return [...jobs.listActive(), ...jobs.listArchived({}).jobs];
}

function findTask(repositories, key) {
  return listAllJobs(repositories)
    .flatMap(({ tasks }) => tasks)
    .find((task) => task.key === key);
}

/** Returns the migrated task `running` of 0.2.0, with `fields` set on its format 1 record. */
function migrateTask(fields) {
  function editJob({ tasks }) {
    for (const task of tasks.filter(({ key }) => key === "running")) Object.assign(task, fields);
  }
  return findTask(migrateFixture(RELEASE_FIXTURE, { jobs: editJob }), "running");
}

function buildTurn(purpose, sent = "yes") {
  return { ref: "turn", sent, agentId: "agent", purpose, at: 1 };
}

test.each([RELEASE_FIXTURE, LATER_FIXTURE])("every task of %s reads as it did before", (fixtureName) => {
  const repositories = migrateFixture(fixtureName);
  const { jobs, taskResults, unreadableRecords } = repositories;
  const expectedTasks = JSON.parse(readFileSync(join(FIXTURES_DIRECTORY, fixtureName, "tasks.json"), "utf8"));
  for (const { jobId, tryId, view, attemptId, fullReport, changedPaths } of expectedTasks) {
    const job = jobs.find(jobId)!;
    const views = toJobView(job).tasks.flatMap((task) => [...task.earlierTries, task]);
    const actualView = views.find((task) => task.tryId === tryId)!;
    expect(actualView).toMatchObject(view);
    expect(actualView.usage).toEqual(view.usage);
    expect(actualView.lastAttempt?.id).toBe(attemptId);
    const taskTry = job.tasks.flatMap(listTries).find((task) => task.tryId === tryId)!;
    expect(taskResults.loadFullReport(taskTry)).toBe(fullReport);
    const { changes = [] } = taskResults.loadFullChangeSet(taskTry);
    expect(changes.map(({ path }) => path).sort()).toEqual(changedPaths.sort());
  }
  expect(new Set(expectedTasks.map(({ view }) => view.state)).size).toBe(10);
  expect(unreadableRecords.size).toBe(0);
});

test("a retried task has the id of its first try, and each try keeps its undo record", () => {
  const repositories = migrateFixture(RELEASE_FIXTURE);
  const { id, tryId, earlierTries, attempts } = findTask(repositories, "retried");
  expect(earlierTries).toMatchObject([{ tryId: id, status: { state: "blocked" }, isReported: true }]);
  expect(attempts.map((attempt) => attempt.tryId)).toEqual([id, tryId]);
  expect(repositories.rewindUndoRecords.find(id)?.moves).toMatchObject([{ path: "docs/try.txt" }]);
});

test("a running task of 0.2.0 keeps its agent and its first snapshot", () => {
  const task = migrateTask({ before: "snapshot", turn: buildTurn("work"), startedAt: 5, stopping: true });
  expect(task.status).toEqual({ state: "running", isCancelRequested: true, isStalled: false });
  expect(task.attempts).toMatchObject([
    {
      id: "turn",
      delivery: { status: "sent", agentId: "agent" },
      baseSnapshot: { id: "snapshot", takenAt: 5 },
    },
  ]);
  expect(task.attempts[0].result).toBeUndefined();
});

const PLAN = { id: "plan", text: "Steps.", approved: true, feedback: "" };

test.each([
  ["a queued first repair", { state: "queued", repairs: 1, turn: buildTurn("work") }, ["work"]],
  ["a queued second repair", { state: "queued", repairs: 2, turn: buildTurn("repair") }, ["work", "repair"]],
  ["a running second repair", { repairs: 2, turn: buildTurn("repair") }, ["work", "repair", "repair"]],
  ["a withdrawn repair", { state: "queued", repairs: 1, turn: buildTurn("repair", "no") }, ["work"]],
  ["a cancelled queued repair", { state: "cancelled", repairs: 1, turn: buildTurn("work") }, ["work"]],
  ["an approved plan", { state: "queued", plan: PLAN, turn: buildTurn("plan") }, ["plan"]],
  ["work after a plan", { plan: PLAN, turn: buildTurn("work") }, ["plan", "work"]],
  ["a running second plan", { plan: PLAN, turn: buildTurn("plan", "maybe") }, ["plan", "plan"]],
])("a task with %s has its attempts, and its report and usage once", (_name, fields, expectedKinds) => {
  const { attempts } = migrateTask({ ...fields, report: "Report.", usage: { tokens: 7 } });
  expect(attempts.map(({ kind }) => kind)).toEqual(expectedKinds);
  const results = attempts.flatMap(({ result }) => result ?? []);
  expect(results.filter(({ report, usage }) => report || usage.tokens)).toEqual([results.at(-1)]);
  expect(results.at(-1)).toMatchObject({ outcome: "done", report: "Report.", usage: { tokens: 7 } });
});

test("a stored approval is kept, and none is assumed for a queued task of 0.2.0, which stored none", () => {
  expect(findTask(migrateFixture(LATER_FIXTURE), "approved").isApproved).toBe(true);
  expect(findTask(migrateFixture(RELEASE_FIXTURE), "approved").isApproved).toBe(false);
});

test("the fields that were added after 0.2.0 are kept", () => {
  const repositories = migrateFixture(LATER_FIXTURE);
  expect(findTask(repositories, "broken")).toMatchObject({
    status: { state: "failed", isHeldByChecks: true },
    checkBaseline: { "node check.cjs": expect.any(String) },
    checks: [{ exitCode: 1, isPreexistingFailure: false }],
  });
  expect(findTask(repositories, "rewound").changeSet).toMatchObject({
    directory: "/projects/shop",
    changes: [{ path: "ui/a.txt", attribution: "certain", isOutOfScope: false }],
    hasToolCalls: true,
    rewound: "all",
  });
});

test("a pending notification, a typed turn and a lead's own edits are kept", () => {
  const jobs = listAllJobs(migrateFixture(RELEASE_FIXTURE));
  const { tasks, pendingNotification, originAgentId } = jobs.find((job) => job.pendingNotification);
  expect(pendingNotification).toMatchObject({ agentId: originAgentId, tryIds: [tasks[0].tryId] });
  expect(tasks[0].isReported).toBe(false);
  const chatTasks = jobs.filter(({ origin }) => origin === "chat").flatMap((job) => job.tasks);
  expect(chatTasks).toMatchObject([
    { objective: "Edit it yourself.", conversationId: null },
    { objective: "Write a file.", conversationId: expect.any(String) },
  ]);
});

test("a lead keeps its pending messages with their ids, its pause and its budget", () => {
  function editLead(lead) {
    lead.paused = "cap";
    lead.seat.fingerprint = "";
    lead.request = { id: "", tasks: 2, costUsd: 1 };
    lead.notes = [
      { ref: "hello-a", sent: "maybe", text: "A" },
      { ref: "team-b", sent: "no", text: "B" },
      { ref: "reply3-c", sent: "no", text: "C" },
    ];
  }
  expect(migrateFixture(RELEASE_FIXTURE, { leads: editLead }).leads.list()).toMatchObject([
    {
      pauseReason: "budget",
      session: { configHash: null },
      budgetUsage: { requestId: null, taskCount: 2, costUsd: 1 },
      pendingMessages: [
        { messageId: "hello-a", kind: "greeting", status: "sending", text: "A" },
        { messageId: "team-b", kind: "teamUpdate", status: "pending", text: "B" },
        { messageId: "reply3-c", kind: "toolReply", status: "pending", text: "C" },
      ],
      lastToolReply: { messageId: "reply3-c", count: 3 },
    },
  ]);
});

test("every session keeps its agent and its config hash", () => {
  const oldSessions: Format1Session[] = [];
  const { conversations } = migrateFixture(RELEASE_FIXTURE, {
    conversations: (conversation) => oldSessions.push(...conversation.seats),
  });
  expect(oldSessions.length).toBeGreaterThan(5);
  for (const { agentId, fingerprint, rights } of oldSessions) {
    expect(conversations.findSession(agentId)).toMatchObject({
      configHash: fingerprint,
      permissions: { canWrite: rights.edits, writePaths: rights.folders },
    });
  }
});

test("the results of proposals have the fields of format 2", () => {
  const proposals = migrateFixture(RELEASE_FIXTURE).proposals.list();
  expect(Object.fromEntries(proposals.map(({ kind, result }) => [kind, result]))).toMatchObject({
    teammate: { teammate: { name: "QA" }, projectDirectories: ["/projects/shop"] },
    facts: { facts: [{ content: "Use pnpm" }], read: 1, of: 1 },
    edit: [{ kind: "changed", of: "team", field: "goal" }],
  });
});
