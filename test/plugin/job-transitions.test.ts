import { describe, expect, test } from "vitest";
import { AppError } from "../../src/base/errors";
import { EMPTY_CHANGE_SET } from "../../src/domain/change-set";
import { isJobClosed, needsLeadNotification } from "../../src/domain/jobs/job";
import { jobSchema } from "../../src/domain/jobs/model";
import { countRepairs, getReport, sumUsage } from "../../src/domain/jobs/task";
import {
  applyEvents,
  buildAssignment,
  buildAttemptEvents,
  buildCheckEvent,
  buildFinishEvent,
  buildJob,
  buildStartEvents,
  buildUserEvent,
  NOW,
  WORKSPACE,
} from "../support/jobs";

const HELD = { type: "held", state: "blocked", reason: { key: "jobs.checksUnproven" } };
const retry = buildUserEvent("a", "retry", { tryId: "a-retry", workspace: WORKSPACE });
const planEvents = [
  ...buildStartEvents("a", { kind: "plan", writePaths: [] }),
  buildFinishEvent("a-1", { planText: "Steps." }),
];

const queued = buildJob([buildAssignment("a")]);
const running = applyEvents(queued, buildStartEvents("a"));
const checking = applyEvents(running, buildFinishEvent("a-1", { hasChecks: true }));

/** A job whose one task, `a`, is in each state. */
const JOBS = {
  proposed: buildJob([buildAssignment("a")], { needsApproval: true }),
  queued,
  running,
  cancelling: applyEvents(running, buildUserEvent("a", "cancel")),
  planned: applyEvents(queued, planEvents),
  checking,
  awaitingRepair: applyEvents(checking, buildCheckEvent("a", { type: "repair" })),
  held: applyEvents(checking, buildCheckEvent("a", HELD)),
  done: applyEvents(running, buildFinishEvent("a-1")),
  failed: applyEvents(running, buildFinishEvent("a-1", { outcome: "failed" })),
  cancelled: applyEvents(queued, buildUserEvent("a", "cancel")),
};

const getTask = (job) => job.tasks[0];

describe("a user action", () => {
  const ACTIONS = {
    approve: buildUserEvent("a", "approve"),
    "approve-plan": buildUserEvent("a", "approve-plan", { planId: "a-1" }),
    "change-plan": buildUserEvent("a", "change-plan", { planId: "a-1", feedback: "Less." }),
    reject: buildUserEvent("a", "reject"),
    cancel: buildUserEvent("a", "cancel"),
    dismiss: buildUserEvent("a", "dismiss"),
    recheck: buildUserEvent("a", "recheck"),
    retry,
  };
  /** The state after each action that is allowed. Every other action must throw. */
  const NEXT_STATES = {
    proposed: { approve: "queued", reject: "cancelled", cancel: "cancelled" },
    queued: { cancel: "cancelled" },
    running: { cancel: "running" },
    cancelling: { cancel: "running" },
    planned: { "approve-plan": "queued", "change-plan": "queued", reject: "cancelled", cancel: "cancelled" },
    checking: { cancel: "cancelled" },
    awaitingRepair: { cancel: "cancelled" },
    held: { dismiss: "blocked", recheck: "checking", retry: "queued" },
    done: {},
    failed: { dismiss: "failed", retry: "queued" },
    cancelled: { retry: "queued" },
  };

  test.for(Object.keys(JOBS))("on a task that is %s", (name) => {
    for (const [action, event] of Object.entries(ACTIONS)) {
      const getNextState = () => getTask(applyEvents(JOBS[name], event)).status.state;
      const expectedState = NEXT_STATES[name][action];
      if (expectedState) expect(getNextState(), action).toBe(expectedState);
      else expect(getNextState, action).toThrow(AppError);
    }
  });

  test("names the task and its state when it is out of date", () => {
    const expectedError = {
      code: "taskStateChanged",
      localizedMessage: expect.objectContaining({ values: { taskId: "a", state: "done" } }),
    };
    expect(() => applyEvents(JOBS.done, retry)).toThrow(expect.objectContaining(expectedError));
  });

  test("cannot approve a plan that the user has not seen", () => {
    const event = buildUserEvent("a", "approve-plan", { planId: "earlier" });
    expect(() => applyEvents(JOBS.planned, event)).toThrow(expect.objectContaining({ code: "planChanged" }));
  });

  test("does not apply to a later try than the one that the user saw", () => {
    const event = { ...ACTIONS.cancel, tryId: "a" };
    expect(() => applyEvents(JOBS.failed, retry, event)).toThrow(
      expect.objectContaining({ code: "taskStateChanged" }),
    );
  });

  test("to run the checks again queues the work of a task that has only planned", () => {
    const baselineFailed = { type: "baselineFailed", tryId: "a", checks: [], reason: HELD.reason };
    const job = applyEvents(JOBS.planned, ACTIONS["approve-plan"], baselineFailed, ACTIONS.recheck);
    expect(getTask(job).status).toEqual({ state: "queued", nextAttemptKind: "work" });
  });

  test("cannot run the checks again while the result is being sent", () => {
    const sending = {
      type: "notificationSending",
      notification: { messageId: "m", agentId: "lead", tryIds: ["a"] },
    };
    expect(() => applyEvents(JOBS.held, sending, ACTIONS.recheck)).toThrow(AppError);
  });
});

describe("an engine event", () => {
  const [attemptStarted] = buildStartEvents("a", { attemptId: "a-2" });
  const EVENTS = {
    attemptStarted,
    approvalRequired: { type: "approvalRequired" },
    attemptWithdrawn: { type: "attemptWithdrawn", attemptId: "a-1" },
    attemptFinished: buildFinishEvent("a-1"),
    staleAttemptFinished: buildFinishEvent("a-0"),
    checksPassed: buildCheckEvent("a", { type: "done" }),
    staleChecksPassed: buildCheckEvent("earlier-try", { type: "done" }),
    baselineFailed: { type: "baselineFailed", tryId: "a", checks: [], reason: HELD.reason },
  };
  /** The state after each event that applies. Every other event must return the same job. */
  const NEXT_STATES = {
    queued: { attemptStarted: "running", approvalRequired: "proposed", baselineFailed: "blocked" },
    running: { attemptWithdrawn: "queued", attemptFinished: "done" },
    cancelling: { attemptFinished: "cancelled" },
    checking: { checksPassed: "done" },
    awaitingRepair: { attemptStarted: "running", baselineFailed: "blocked" },
  };

  test.for(Object.keys(JOBS))("on a task that is %s", (name) => {
    for (const [eventName, event] of Object.entries(EVENTS)) {
      const job = applyEvents(JOBS[name], event);
      const expectedState = NEXT_STATES[name]?.[eventName];
      if (expectedState) expect(getTask(job).status.state, eventName).toBe(expectedState);
      else expect(job, eventName).toBe(JOBS[name]);
    }
  });
});

describe("a finished attempt", () => {
  const changeSet = { ...EMPTY_CHANGE_SET, changes: [{ path: "a/file" }] };
  const readOnly = { writePaths: [] };
  const plan = { kind: "plan", writePaths: [] };

  test.for([
    ["done", "lead", {}, {}, { state: "done" }],
    ["done with checks", "lead", {}, { hasChecks: true }, { state: "checking" }],
    ["read-only with checks", "lead", readOnly, { hasChecks: true }, { state: "done" }],
    [
      "blocked with checks",
      "lead",
      {},
      { outcome: "blocked", hasChecks: true },
      { state: "blocked", isDismissed: false },
    ],
    [
      "without a verdict",
      "lead",
      {},
      { outcome: "noVerdict" },
      { state: "blocked", reason: { key: "jobs.noVerdict" } },
    ],
    ["interrupted", "lead", {}, { outcome: "interrupted" }, { state: "interrupted", endedAt: NOW }],
    ["a plan", "lead", plan, { planText: "Steps." }, { state: "planned" }],
    [
      "a plan without a verdict",
      "lead",
      plan,
      { outcome: "noVerdict", planText: "Steps." },
      { state: "planned" },
    ],
    ["an empty plan", "lead", plan, {}, { state: "blocked", reason: { key: "jobs.noPlan" } }],
    ["a failed plan", "lead", plan, { outcome: "failed", planText: "Error." }, { state: "failed" }],
    ["a typed question", "chat", {}, { hasChecks: true }, { state: "done" }],
    ["a typed edit", "chat", {}, { hasChecks: true, changeSet }, { state: "checking" }],
    ["a failed typed turn", "chat", {}, { outcome: "failed" }, { state: "failed", isDismissed: true }],
    [
      "a failed repair of a typed turn",
      "chat",
      { kind: "repair" },
      { outcome: "failed" },
      { isDismissed: false },
    ],
  ])("that is %s", ([, origin, start, finish, expectedStatus]) => {
    const job = applyEvents(
      buildJob([buildAssignment("a")], { origin }),
      buildStartEvents("a", start),
      buildFinishEvent("a-1", finish),
    );
    expect(getTask(job).status).toMatchObject(expectedStatus);
  });

  test("adds its report and usage to those of the work that it repairs", () => {
    const job = applyEvents(
      running,
      buildFinishEvent("a-1", { report: "Built.", usage: { tokens: 10 }, hasChecks: true }),
      buildCheckEvent("a", { type: "repair" }),
      buildStartEvents("a", { attemptId: "a-2", kind: "repair" }),
      buildFinishEvent("a-2", { report: "Repaired.", usage: { tokens: 5 } }),
    );
    expect(getReport(getTask(job))).toBe("Built.\n\nRepaired.");
    expect(sumUsage(getTask(job))).toEqual({ tokens: 15, costUsd: undefined });
    expect(countRepairs(getTask(job))).toBe(1);
  });
});

describe("a retry", () => {
  const redo = {
    type: "tasksAdded",
    tasks: [buildAssignment("a", { tryId: "a-retry", objective: "Again." })],
    workspace: WORKSPACE,
  };

  test.for([
    ["the user", retry, "Work."],
    ["the lead", redo, "Again."],
  ])("by %s is a new attempt of the same task", ([, event, objective]) => {
    const job = applyEvents(JOBS.failed, event, buildStartEvents("a", { attemptId: "a-2" }));
    expect(job.tasks).toMatchObject([
      {
        id: "a",
        tryId: "a-retry",
        objective,
        attempts: [
          {
            id: "a-1",
            checkout: WORKSPACE,
            model: "claude/model",
            result: { outcome: "failed", report: "Report." },
          },
          { id: "a-2", tryId: "a-retry" },
        ],
        earlierTries: [{ tryId: "a", objective: "Work.", status: { state: "failed" } }],
      },
    ]);
    expect(getReport(getTask(job))).toBe("");
    expect(jobSchema.parse(job)).toEqual(job);
  });

  test("by the lead cannot replace a task that is done or open", () => {
    expect(() => applyEvents(JOBS.done, redo)).toThrow(AppError);
    expect(() => applyEvents(running, redo)).toThrow(AppError);
  });

  test("is reported, although the result of the earlier try was sent meanwhile", () => {
    const job = applyEvents(
      JOBS.failed,
      retry,
      { type: "notificationSent", tryIds: ["a"] },
      buildStartEvents("a", { attemptId: "a-2" }),
      buildFinishEvent("a-2"),
    );
    expect(needsLeadNotification(job)).toBe(true);
  });
});

describe("a job", () => {
  const reported = { type: "notificationSent", tryIds: ["a"] };
  const chain = buildJob([buildAssignment("a"), buildAssignment("b", { dependsOn: ["a"] })]);
  const failedChain = applyEvents(chain, buildAttemptEvents("a", { outcome: "failed" }));

  test.for([
    ["a running task", running, false, false],
    ["a plan that waits for the user", JOBS.planned, false, false],
    ["an unreported result", JOBS.done, true, false],
    ["a reported result", applyEvents(JOBS.done, reported), false, true],
    ["a reported failure", applyEvents(JOBS.failed, reported), false, false],
    ["a dismissed failure", applyEvents(JOBS.failed, reported, buildUserEvent("a", "dismiss")), false, true],
    ["a task that can start", applyEvents(chain, buildAttemptEvents("a")), false, false],
    ["a task that a failure blocks", failedChain, true, false],
    [
      "a blocked task that the user cancels",
      applyEvents(failedChain, reported, buildUserEvent("b", "cancel")),
      false,
      false,
    ],
    ["no lead any more", applyEvents(failedChain, { type: "leadRemoved" }), false, true],
  ])("with %s", ([, job, needsNotification, isClosed]) => {
    expect([needsLeadNotification(job), isJobClosed(job)]).toEqual([needsNotification, isClosed]);
  });
});
