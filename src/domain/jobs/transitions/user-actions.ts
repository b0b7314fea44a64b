// The cases of `transitionJob` for what the user does to a task.
import { throwError } from "../../../base/errors";
import { createMessage, type LocalizedMessage } from "../../../i18n/message";
import type { UserActed } from "../events";
import { isSettled } from "../job";
import type { Job, JobTask, Plan, Task, TaskStatus } from "../model";
import {
  canRecheck,
  canRetry,
  findEndedStatus,
  hasEnded,
  hasStartedWork,
  isUnresolvedFailure,
} from "../task";
import {
  createEndedStatus,
  createTry,
  QUEUED_FOR_WORK,
  requeueTask,
  requireState,
  retryTask,
  updateTasks,
} from "./updates";

/** Throws if the action is out of date, as one from a second device or a double click is. */
export function applyUserAction(job: Job, { taskId, tryId, action }: UserActed, now: number): Job {
  const task = job.tasks.find(({ id }) => id === taskId) ?? throwError("taskNotFound", { taskId });
  requireState(task, tryId === undefined || tryId === task.tryId);
  const { state } = task.status;
  const replaceTask = (updatedTask: Task): Job =>
    updateTasks(
      job,
      ({ id }) => id === taskId,
      () => updatedTask,
    );
  switch (action.type) {
    case "approve": {
      requireState(task, state === "proposed");
      const { objective = task.objective, mode = task.mode } = action;
      return replaceTask({ ...task, status: QUEUED_FOR_WORK, isApproved: true, objective, mode });
    }
    case "approve-plan":
      return replaceTask(answerPlan(task, action.planId, { isApproved: true }));
    case "change-plan":
      return replaceTask(answerPlan(task, action.planId, { feedback: action.feedback }));
    // The lead of a settled job has had its results, and is not notified again for a cancellation.
    case "cancel":
      requireState(task, !hasEnded(task));
      return replaceTask(cancelTask(task, !isSettled(job), now));
    case "reject":
      requireState(task, state === "proposed" || state === "planned");
      return replaceTask(cancelTask(task, !isSettled(job), now, createMessage("jobs.rejected")));
    case "dismiss":
      requireState(task, isUnresolvedFailure(task));
      return replaceTask(dismissTask(task));
    case "retry": {
      requireState(task, canRetry(task));
      const newTry = { ...createTry(task, action.tryId, QUEUED_FOR_WORK, now), isApproved: true };
      const origin = job.origin === "chat" ? "user" : job.origin;
      return { ...replaceTask(retryTask(task, newTry)), origin, workspace: action.workspace };
    }
    case "recheck":
      requireState(task, canRecheckNow({ job, task }));
      return reopenHeldTasks({ job, task }, now);
  }
}

export function cancelTasks(job: Job, taskIds: string[], shouldNotifyLead: boolean, now: number): Job {
  const selectedIds = new Set(taskIds);
  return updateTasks(
    job,
    ({ id }) => selectedIds.has(id),
    (task) => (hasEnded(task) ? dismissTask(task) : cancelTask(task, shouldNotifyLead, now)),
  );
}

/** A running task ends once its agent is archived. Any other ends now. */
function cancelTask(task: Task, shouldNotifyLead: boolean, now: number, reason?: LocalizedMessage): Task {
  const status: TaskStatus =
    task.status.state === "running"
      ? { ...task.status, isCancelRequested: true }
      : createEndedStatus("cancelled", now, reason);
  return { ...task, status, isReported: task.isReported || !shouldNotifyLead };
}

function dismissTask(task: Task): Task {
  const status = findEndedStatus(task);
  return status && !status.isDismissed ? { ...task, status: { ...status, isDismissed: true } } : task;
}

function answerPlan(task: Task, planId: string, answer: Partial<Plan>): Task {
  if (task.status.state !== "planned" || task.plan?.id !== planId) {
    throwError("planChanged", { taskId: task.id, planId });
  }
  return requeueTask({ ...task, plan: { ...task.plan, ...answer } });
}

/** A result that is being sent to the lead would count as the report of the new outcome. */
function canRecheckNow({ job, task }: JobTask): boolean {
  return canRecheck({ job, task }) && !job.pendingNotification?.tryIds.includes(task.tryId);
}

/** Returns `job` with `task`, and every other task that the checks hold, waiting for the checks again. */
function reopenHeldTasks({ job, task: selectedTask }: JobTask, now: number): Job {
  return updateTasks(
    job,
    (task) => task === selectedTask || (canRecheckNow({ job, task }) && isUnresolvedFailure(task)),
    (task) => ({
      ...task,
      status: hasStartedWork(task) ? { state: "checking" } : QUEUED_FOR_WORK,
      checks: [],
      recheckedAt: now,
      isReported: false,
    }),
  );
}
