import type { CheckOutcome, JobEvent } from "./events";
import type { Job, Task, TaskStatus } from "./model";
import { canRetry } from "./task";
import { applyAttemptEvent, startAttempt } from "./transitions/attempts";
import {
  createEndedStatus,
  createHeldStatus,
  createTry,
  QUEUED_FOR_WORK,
  requireState,
  retryTask,
  updateTasks,
  updateTries,
} from "./transitions/updates";
import { applyUserAction, cancelTasks } from "./transitions/user-actions";

/**
 * Returns `job` after `event`. This is the only code that changes a job or a task. It has no effects: the reconciler
 * derives those from the stored state, so a crash loses nothing.
 *
 * An engine event that is out of date returns `job` itself. A user action that is out of date throws an `AppError`.
 */
export function transitionJob(job: Job, event: JobEvent, now: number): Job {
  switch (event.type) {
    case "tasksAdded":
      return addTasks(job, event, now);
    case "approvalRequired":
      return updateTasks(job, isUnapproved, (task) => ({ ...task, status: { state: "proposed" } }));
    case "userActed":
      return applyUserAction(job, event, now);
    case "tasksCancelled":
      return cancelTasks(job, event.taskIds, event.shouldNotifyLead, now);
    case "requestHashesCleared":
      return { ...job, requestHashes: [] };
    case "attemptStarted":
      return startAttempt(job, event, now);
    case "attemptWithdrawn":
    case "promptSending":
    case "promptSent":
    case "baseSnapshotTaken":
    case "stallChanged":
    case "attemptFinished":
      return applyAttemptEvent(job, event, now);
    case "changesRecorded":
      return updateTries(job, [event.tryId], (taskTry) => ({
        changeSet: { ...event.changeSet, rewound: taskTry.changeSet.rewound },
      }));
    case "checksCompleted":
      return updateTasks(
        job,
        (task) => task.tryId === event.tryId && task.status.state === "checking",
        (task) => ({ ...task, checks: event.checks, status: getStatusAfterChecks(event.outcome, now) }),
      );
    case "baselineFailed":
      return updateTasks(
        job,
        (task) => task.tryId === event.tryId && task.status.state === "queued",
        (task) => ({ ...task, checks: event.checks, status: createHeldStatus("blocked", now, event.reason) }),
      );
    case "rewindChanged":
      return updateTries(job, [event.tryId], ({ changeSet }) => ({
        changeSet: { ...changeSet, rewound: event.rewound },
      }));
    case "notificationSending":
      return { ...job, pendingNotification: event.notification };
    case "notificationSent":
      return { ...markReported(job, event.tryIds), pendingNotification: undefined };
    case "notificationsSuppressed":
      return markAllReported(job);
    case "leadRemoved": {
      const taskIds = job.tasks.map(({ id }) => id);
      return { ...markAllReported(cancelTasks(job, taskIds, false, now)), pendingNotification: undefined };
    }
  }
}

function addTasks(job: Job, event: Extract<JobEvent, { type: "tasksAdded" }>, now: number): Job {
  const status: TaskStatus = event.needsApproval ? { state: "proposed" } : QUEUED_FOR_WORK;
  const tasksByKey = new Map(job.tasks.map((task) => [task.key, task]));
  for (const { key, tryId, ...assignment } of event.tasks) {
    const newTry = createTry(assignment, tryId, status, now);
    const existingTask = tasksByKey.get(key);
    if (existingTask) {
      requireState(existingTask, canRetry(existingTask));
      tasksByKey.set(key, retryTask(existingTask, newTry));
    } else {
      tasksByKey.set(key, { ...newTry, id: tryId, key, attempts: [], earlierTries: [] });
    }
  }
  const requestHashes = job.requestHashes.concat(event.requestHash ?? []);
  return { ...job, workspace: event.workspace, requestHashes, tasks: [...tasksByKey.values()] };
}

function isUnapproved(task: Task): boolean {
  return task.status.state === "queued" && !task.isApproved && task.startedAt === undefined;
}

function getStatusAfterChecks(outcome: CheckOutcome, now: number): TaskStatus {
  if (outcome.type === "held") return createHeldStatus(outcome.state, now, outcome.reason);
  return outcome.type === "repair"
    ? { state: "queued", nextAttemptKind: "repair" }
    : createEndedStatus("done", now);
}

function markReported(job: Job, tryIds: string[]): Job {
  return updateTries(job, tryIds, () => ({ isReported: true }));
}

function markAllReported(job: Job): Job {
  return updateTasks(
    job,
    ({ isReported }) => !isReported,
    (task) => ({ ...task, isReported: true }),
  );
}
