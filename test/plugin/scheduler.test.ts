import { expect, test } from "vitest";
import { computeSchedule } from "../../src/domain/jobs/scheduler";
import {
  applyEvents,
  buildAssignment,
  buildAttemptEvents,
  buildCheckEvent,
  buildJob,
  buildStartEvents,
  WORKSPACE,
} from "../support/jobs";

const BASELINE = { test: "run" };

/**
 * Returns, by task id, "starts" or what the task waits for. A task may write the directory of its id, unless `paths`
 * says otherwise.
 */
function summarizeSchedule(
  jobs,
  { paths = {}, checkCommands = [], settings = {}, pausedLeadId = undefined, ...checkState } = {},
) {
  const { starts, waitReasons } = computeSchedule(jobs, {
    getLeadSettings: ({ leadId }) => ({
      concurrency: 4,
      writers: "disjoint",
      isPaused: leadId === pausedLeadId,
      ...settings,
    }),
    planAttempt: ({ task }) => {
      const writePaths = paths[task.id] ?? [`/repo/${task.id}`];
      return { kind: "work", writePaths, checkCommands: writePaths.length > 0 ? checkCommands : [] };
    },
    checkingDirectories: [],
    baselines: new Map(),
    ...checkState,
  });
  return Object.fromEntries([
    ...starts.map(({ task }) => [task.id, "starts"]),
    ...[...waitReasons].map(([taskId, { type, subject }]) => [taskId, subject ? `${type} ${subject}` : type]),
  ]);
}

const taskA = buildAssignment("a");
const pair = buildJob([taskA, buildAssignment("b")]);
const chain = [taskA, buildAssignment("b", { dependsOn: ["a"] }), buildAssignment("c", { dependsOn: ["b"] })];
const sameRole = buildJob([taskA, buildAssignment("b", { role: "a", conversationId: "a" })]);
const otherJob = buildJob([buildAssignment("x")], { id: "other", leadId: "other-lead" });
const otherCheckout = buildJob([buildAssignment("x")], {
  id: "other",
  workspace: { ...WORKSPACE, directory: "/other" },
});
const typedJob = applyEvents(
  buildJob([buildAssignment("x")], { id: "typed", origin: "chat" }),
  buildStartEvents("x", { checkBaseline: BASELINE }),
);
const editEvents = buildAttemptEvents("a", { hasChecks: true });
const failEvents = buildAttemptEvents("a", { outcome: "failed" });
const awaitingRepair = applyEvents(pair, editEvents, buildCheckEvent("a", { type: "repair" }));
const withChecks = { checkCommands: ["test"] };

test.for([
  ["independent tasks start together", [pair], {}, { a: "starts", b: "starts" }],
  [
    "a task waits for its dependency",
    [buildJob(chain)],
    {},
    { a: "starts", b: "dependency a", c: "dependency b" },
  ],
  [
    "a done dependency lets it start",
    [applyEvents(buildJob(chain), buildAttemptEvents("a"))],
    {},
    { b: "starts", c: "dependency b" },
  ],
  [
    "a failure holds all that follows",
    [applyEvents(buildJob(chain), failEvents)],
    {},
    { b: "failedDependency a", c: "failedDependency b" },
  ],
  [
    "proposed tasks wait for the user",
    [buildJob(chain, { needsApproval: true })],
    {},
    { a: "user", b: "user", c: "user" },
  ],
  [
    "a paused lead starts nothing",
    [pair, otherJob],
    { pausedLeadId: "lead" },
    { a: "paused", b: "paused", x: "starts" },
  ],
  [
    "slots are counted per lead",
    [pair, otherJob],
    { settings: { concurrency: 1 } },
    { a: "starts", b: "slot", x: "starts" },
  ],
  [
    "a typed turn takes no slot",
    [typedJob, pair],
    { settings: { concurrency: 1 } },
    { a: "starts", b: "slot" },
  ],
  ["a role has one task at a time", [sameRole], {}, { a: "starts", b: "role a" }],
  [
    "nested paths overlap",
    [pair],
    { paths: { a: ["/repo/src/ui"], b: ["/repo/src"] } },
    { a: "starts", b: "path src/ui" },
  ],
  ["paths overlap whatever their case", [pair], { paths: { b: ["/repo/A"] } }, { a: "starts", b: "path a" }],
  ["a shared prefix is no overlap", [pair], { paths: { b: ["/repo/a-b"] } }, { a: "starts", b: "starts" }],
  [
    "whole checkouts overlap",
    [pair],
    { paths: { a: ["/repo"], b: ["/repo"] } },
    { a: "starts", b: "path ." },
  ],
  ["a reader runs beside a writer", [pair], { paths: { a: ["/repo"], b: [] } }, { a: "starts", b: "starts" }],
  [
    "one writer at a time applies per checkout",
    [pair, otherCheckout],
    { settings: { writers: "one" }, paths: { x: ["/other"] } },
    { a: "starts", b: "path .", x: "starts" },
  ],
  [
    "only a writer waits for a baseline",
    [pair],
    { ...withChecks, paths: { b: [] } },
    { a: "checks", b: "starts" },
  ],
  [
    "a fresh baseline lets writers start",
    [pair],
    { ...withChecks, baselines: new Map([["/repo", BASELINE]]) },
    { a: "starts", b: "starts" },
  ],
  [
    "a baseline must cover every check",
    [pair],
    { checkCommands: ["test", "lint"], baselines: new Map([["/repo", BASELINE]]) },
    { a: "checks", b: "checks" },
  ],
  [
    "a writer shares a running writer's baseline",
    [applyEvents(pair, buildStartEvents("a", { checkBaseline: BASELINE }))],
    withChecks,
    { b: "starts" },
  ],
  ["a typed turn's baseline is not shared", [typedJob, pair], withChecks, { a: "checks", b: "checks" }],
  [
    "no writer starts while checks run",
    [pair],
    { checkingDirectories: ["/repo"], paths: { b: [] } },
    { a: "checks", b: "starts" },
  ],
  [
    "no writer starts while checks are due",
    [applyEvents(pair, editEvents)],
    {},
    { a: "checks", b: "checks" },
  ],
  [
    "a task keeps its role during its checks",
    [applyEvents(sameRole, editEvents)],
    {},
    { a: "checks", b: "role a" },
  ],
  [
    "a repair goes before other writers",
    [otherJob, awaitingRepair],
    withChecks,
    { a: "starts", b: "repair a", x: "repair a" },
  ],
  [
    "a paused repair delays no other job",
    [otherJob, awaitingRepair],
    { pausedLeadId: "lead" },
    { a: "paused", b: "paused", x: "starts" },
  ],
])("%s", ([, jobs, input, expectedSummary]) => {
  expect(summarizeSchedule(jobs, input)).toEqual(expectedSummary);
});
