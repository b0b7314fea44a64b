// Derives a task's attempts. Format 1 stored only the last turn, the number of repairs, and the totals of all turns.
import type { Attempt, AttemptResult, SnapshotRef } from "../../../domain/jobs/model";
import type { WorkspaceRef } from "../../../domain/workspace";
import type { Format1Task, Format1Turn } from "./job-schemas";

/** Format 1 did not store which agent ran an earlier turn. */
const UNKNOWN_AGENT_ID = "";

/** The reasons with which a task ends after its turn has succeeded. */
const LATER_STEP_REASON_KEYS = ["jobs.checksFailed", "jobs.noPlan", "jobs.rejected"];

const EMPTY_RESULT = { report: "", isReportTruncated: false, usage: {} };

/** Returns undefined for a turn that was withdrawn before its prompt was sent, which is not an attempt. */
function findLastTurn({ state, turn }: Format1Task): Format1Turn | undefined {
  const isWaiting = state === "queued" || state === "proposed";
  return isWaiting && turn?.sent !== "yes" ? undefined : turn;
}

/** Returns the kinds of the turns that are known to have finished before `lastTurn`, oldest first. */
function listEarlierKinds(task: Format1Task, lastTurn: Format1Turn | undefined): Attempt["kind"][] {
  const kinds: Attempt["kind"][] = [];
  const isPlanFromLastTurn = lastTurn?.purpose === "plan" && task.state !== "running";
  if (task.plan && !isPlanFromLastTurn) kinds.push("plan");
  if (task.repairs === 0 || lastTurn?.purpose === "work") return kinds;
  // The last counted repair is either `lastTurn` or has not started.
  const isRepairQueuedAfterRepair = lastTurn?.purpose === "repair" && task.state === "queued";
  const earlierRepairCount = Math.max(0, task.repairs - (isRepairQueuedAfterRepair ? 2 : 1));
  return [...kinds, "work", ...Array.from({ length: earlierRepairCount }, () => "repair" as const)];
}

/**
 * The times of an earlier turn were not stored, so these are its bounds: the starts of the task and of its last turn.
 */
function buildEarlierAttempts(
  task: Format1Task,
  kinds: Attempt["kind"][],
  checkout: WorkspaceRef,
): Attempt[] {
  const startedAt = task.startedAt ?? task.createdAt;
  return kinds.map((kind, index) => ({
    id: `${task.id}-${index + 1}`,
    tryId: task.id,
    kind,
    checkout,
    writePaths: kind === "plan" ? [] : task.claims,
    startedAt,
    delivery: { status: "sent", agentId: UNKNOWN_AGENT_ID },
    result: { ...EMPTY_RESULT, outcome: "done", endedAt: task.turn?.at ?? startedAt },
  }));
}

function convertDelivery({ sent, agentId }: Format1Turn): Attempt["delivery"] {
  if (sent === "no" || agentId === undefined) return { status: "pending" };
  return { status: sent === "yes" ? "sent" : "sending", agentId };
}

/** 0.2.0 stored the first snapshot on the task and none on the turn, and no `recordedAt`. */
function findBaseSnapshot(task: Format1Task, turn: Format1Turn): SnapshotRef | undefined {
  if (turn.base || !task.before || task.recordedAt !== undefined) return turn.base;
  return { id: task.before, takenAt: task.startedAt ?? turn.at };
}

/** A turn has succeeded if its task went on to a later step, even if the task then failed. */
function getOutcome(task: Format1Task, turn: Format1Turn): AttemptResult["outcome"] {
  const { state, reason } = task;
  if (reason?.key === "jobs.noVerdict") return "noVerdict";
  const wasRepairQueued = turn.purpose === "work" && task.repairs > 0;
  const hasLaterStepFailed = task.isHeldByChecks || LATER_STEP_REASON_KEYS.some((key) => key === reason?.key);
  if (wasRepairQueued || hasLaterStepFailed) return "done";
  const isFailure =
    state === "blocked" || state === "failed" || state === "cancelled" || state === "interrupted";
  return isFailure ? state : "done";
}

function convertTurn(task: Format1Task, turn: Format1Turn, checkout: WorkspaceRef): Attempt {
  const attempt: Attempt = {
    id: turn.ref,
    tryId: task.id,
    kind: turn.purpose,
    checkout,
    writePaths: task.claims,
    startedAt: turn.at,
    delivery: convertDelivery(turn),
    baseSnapshot: findBaseSnapshot(task, turn),
  };
  if (task.state === "running") return attempt;
  const result: AttemptResult = {
    ...EMPTY_RESULT,
    outcome: getOutcome(task, turn),
    endedAt: task.endedAt ?? task.recordedAt ?? turn.at,
    resultSnapshotId: turn.sent === "no" ? undefined : task.afterwards,
    hasDeclinedRepair: task.hasDeclinedRepair,
  };
  return { ...attempt, result };
}

/** The report and the usage cannot be divided among the turns, so the last finished attempt holds all of both. */
function addTotals(task: Format1Task, attempts: Attempt[]): Attempt[] {
  const totals = { report: task.report, isReportTruncated: task.reportCut, usage: task.usage };
  const lastFinishedAttempt = attempts.findLast(({ result }) => result);
  const lastSentAttempt = attempts.findLast(({ delivery }) => delivery.status !== "pending");
  return attempts.map((attempt) => ({
    ...attempt,
    model: attempt === lastSentAttempt ? task.model : undefined,
    result: attempt.result && { ...attempt.result, ...(attempt === lastFinishedAttempt ? totals : {}) },
  }));
}

/** Returns the attempts of `task`, oldest first. Only the last one has an id and an agent that format 1 stored. */
export function listAttempts(task: Format1Task, checkout: WorkspaceRef): Attempt[] {
  const lastTurn = findLastTurn(task);
  const earlierAttempts = buildEarlierAttempts(task, listEarlierKinds(task, lastTurn), checkout);
  const lastAttempts = lastTurn ? [convertTurn(task, lastTurn, checkout)] : [];
  return addTotals(task, [...earlierAttempts, ...lastAttempts]);
}
