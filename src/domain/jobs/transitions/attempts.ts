// The cases of `transitionJob` that follow an attempt from its start to its result.
import { createMessage } from "../../../i18n/message";
import { mayHaveLeftChanges } from "../../change-set";
import type { AttemptEvent, AttemptFinished, AttemptStarted } from "../events";
import { listRunningTasks, type RunningTask } from "../job";
import type { Attempt, EndedStatus, Job, Task } from "../model";
import { isCancelRequested } from "../task";
import type { TurnOutcome } from "../verdict";
import { createEndedStatus, requeueTask, updateTasks } from "./updates";

export function startAttempt(job: Job, event: AttemptStarted, now: number): Job {
  const { taskId, attemptId, kind, writePaths, checkBaseline, startedAt = now } = event;
  function start(task: Task): Task {
    const attempt: Attempt = {
      id: attemptId,
      tryId: task.tryId,
      kind,
      checkout: job.workspace,
      writePaths,
      startedAt,
      delivery: { status: "pending" },
    };
    return {
      ...task,
      status: { state: "running", isCancelRequested: false, isStalled: false },
      startedAt: task.startedAt ?? startedAt,
      checkBaseline: checkBaseline ?? task.checkBaseline,
      attempts: [...task.attempts, attempt],
    };
  }
  return updateTasks(job, (task) => task.id === taskId && task.status.state === "queued", start);
}

export function applyAttemptEvent(job: Job, event: AttemptEvent, now: number): Job {
  const running = listRunningTasks([job]).find(({ attempt }) => attempt.id === event.attemptId);
  if (!running) return job;
  return updateTasks(
    job,
    (task) => task === running.task,
    () => updateRunningTask(running, event, now),
  );
}

function updateRunningTask(running: RunningTask, event: AttemptEvent, now: number): Task {
  const { task, attempt } = running;
  switch (event.type) {
    case "attemptWithdrawn":
      // A task that is being cancelled must not return to the queue.
      return isCancelRequested(task) ? task : requeueTask({ ...task, attempts: task.attempts.slice(0, -1) });
    case "promptSending": {
      const { agentId, model, baseSnapshot } = event;
      return updateAttempt(running, { delivery: { status: "sending", agentId }, model, baseSnapshot });
    }
    case "promptSent":
      if (attempt.delivery.status !== "sending") return task;
      return updateAttempt(running, { delivery: { ...attempt.delivery, status: "sent" } });
    case "baseSnapshotTaken":
      return updateAttempt(running, { baseSnapshot: event.baseSnapshot });
    case "stallChanged":
      if (task.status.state !== "running" || task.status.isStalled === event.isStalled) return task;
      return { ...task, status: { ...task.status, isStalled: event.isStalled } };
    case "attemptFinished":
      return finishAttempt(running, event, now);
  }
}

function updateAttempt({ task, attempt }: RunningTask, fields: Partial<Attempt>): Task {
  return { ...task, attempts: [...task.attempts.slice(0, -1), { ...attempt, ...fields }] };
}

/** A turn that went well may be only one step: a plan waits for the user, and edits wait for their checks. */
function finishAttempt(running: RunningTask, event: AttemptFinished, now: number): Task {
  const { job, attempt } = running;
  const outcome: TurnOutcome = isCancelRequested(running.task) ? { type: "cancelled" } : event.outcome;
  const task: Task = {
    ...updateAttempt(running, { result: { ...event.result, outcome: outcome.type, endedAt: now } }),
    changeSet: event.changeSet ?? running.task.changeSet,
  };
  if (attempt.kind === "plan" && (outcome.type === "done" || outcome.type === "noVerdict")) {
    if (!event.planText) {
      return { ...task, status: createEndedStatus("blocked", now, createMessage("jobs.noPlan")) };
    }
    const plan = { id: attempt.id, text: event.planText, isApproved: false, feedback: "" };
    return { ...task, plan, status: { state: "planned" } };
  }
  if (outcome.type === "done" && event.hasChecks && needsChecks({ job, task, attempt })) {
    return { ...task, status: { state: "checking" } };
  }
  // The user has watched their own typed turn fail.
  const isDismissed = job.origin === "chat" && attempt.kind === "work";
  return { ...task, status: { ...toEndedStatus(outcome, now), isDismissed } };
}

/** A typed turn is often only a question, so it is checked only if it may have changed a file. */
function needsChecks({ job, task, attempt }: RunningTask): boolean {
  if (attempt.kind === "repair") return true;
  return job.origin === "chat" ? mayHaveLeftChanges(task.changeSet) : attempt.writePaths.length > 0;
}

function toEndedStatus(outcome: TurnOutcome, now: number): EndedStatus {
  if (outcome.type === "noVerdict") return createEndedStatus("blocked", now, createMessage("jobs.noVerdict"));
  return createEndedStatus(outcome.type, now, "reason" in outcome ? outcome.reason : undefined);
}
