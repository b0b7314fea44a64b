// Builds jobs for the pure tests, only through `transitionJob`.
import { transitionJob } from "../../src/domain/jobs/transition";

export const NOW = 1000;
export const WORKSPACE = { projectId: "project", workspaceId: "workspace", directory: "/repo" };

export function applyEvents(job, ...events) {
  return events.flat().reduce((currentJob, event) => transitionJob(currentJob, event, NOW), job);
}

/** By default the task's id, key, role and conversation are all `key`. */
export function buildAssignment(key, overrides = {}) {
  const assignee = { memberId: key, role: key, conversationId: key };
  return {
    key,
    tryId: key,
    ...assignee,
    objective: "Work.",
    evidence: "",
    mode: "complete",
    dependsOn: [],
    ...overrides,
  };
}

export function buildJob(tasks, { needsApproval = false, ...overrides } = {}) {
  const emptyJob = {
    id: "job",
    origin: "lead",
    leadId: "lead",
    title: "Job",
    originAgentId: null,
    createdAt: NOW,
    requestHashes: [],
    tasks: [],
    ...overrides,
  };
  return applyEvents(emptyJob, {
    type: "tasksAdded",
    tasks,
    workspace: overrides.workspace ?? WORKSPACE,
    needsApproval,
  });
}

/** Returns the events that start an attempt and send its prompt. */
export function buildStartEvents(
  taskId,
  { attemptId = `${taskId}-1`, kind = "work", writePaths = [`/repo/${taskId}`], ...overrides } = {},
) {
  return [
    { type: "attemptStarted", taskId, attemptId, kind, writePaths, ...overrides },
    { type: "promptSending", attemptId, agentId: `agent-${taskId}`, model: "claude/model" },
    { type: "promptSent", attemptId },
  ];
}

export function buildFinishEvent(
  attemptId,
  { outcome = "done", report = "Report.", usage = {}, ...overrides } = {},
) {
  const result = { report, isReportTruncated: false, usage };
  return {
    type: "attemptFinished",
    attemptId,
    outcome: { type: outcome },
    result,
    hasChecks: false,
    ...overrides,
  };
}

/** Returns the events of a whole first attempt. */
export function buildAttemptEvents(taskId, finishOverrides = {}) {
  return [...buildStartEvents(taskId), buildFinishEvent(`${taskId}-1`, finishOverrides)];
}

export function buildCheckEvent(tryId, outcome) {
  return { type: "checksCompleted", tryId, checks: [], outcome };
}

export function buildUserEvent(taskId, type, fields = {}) {
  return { type: "userActed", taskId, action: { type, ...fields } };
}
