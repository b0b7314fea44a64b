// The immutable updates that the cases of `transitionJob` share.
import { throwError } from "../../../base/errors";
import type { LocalizedMessage } from "../../../i18n/message";
import { EMPTY_CHANGE_SET } from "../../change-set";
import {
  assignmentSchema,
  type Assignment,
  type EndedStatus,
  type Job,
  type Task,
  type TaskStatus,
  type TaskTry,
} from "../model";
import { hasStartedWork } from "../task";

export const QUEUED_FOR_WORK: TaskStatus = { state: "queued", nextAttemptKind: "work" };

/** Returns `job` with each selected task updated, or `job` itself if no task has changed. */
export function updateTasks(
  job: Job,
  isSelected: (task: Task) => boolean,
  update: (task: Task) => Task,
): Job {
  const tasks = job.tasks.map((task) => (isSelected(task) ? update(task) : task));
  return tasks.every((task, index) => task === job.tasks[index]) ? job : { ...job, tasks };
}

/** Returns `job` with new fields on the tries in `tryIds`, whether those are current or earlier tries. */
export function updateTries(
  job: Job,
  tryIds: string[],
  getFields: (taskTry: TaskTry) => Partial<TaskTry>,
): Job {
  const selectedIds = new Set(tryIds);
  const isSelected = ({ tryId }: TaskTry): boolean => selectedIds.has(tryId);
  function update<Try extends TaskTry>(taskTry: Try): Try {
    return isSelected(taskTry) ? { ...taskTry, ...getFields(taskTry) } : taskTry;
  }
  return updateTasks(
    job,
    (task) => isSelected(task) || task.earlierTries.some(isSelected),
    (task) => ({ ...update(task), earlierTries: task.earlierTries.map(update) }),
  );
}

export function requireState(task: Task, isAllowed: boolean): void {
  if (!isAllowed) throwError("taskStateChanged", { taskId: task.id, state: task.status.state });
}

export function createTry(assignment: Assignment, tryId: string, status: TaskStatus, now: number): TaskTry {
  return {
    ...assignmentSchema.parse(assignment),
    tryId,
    status,
    createdAt: now,
    isApproved: false,
    changeSet: EMPTY_CHANGE_SET,
    checks: [],
    isReported: false,
  };
}

/** Returns `task` starting over with `newTry`. It keeps its id, its attempts and the record of the ended try. */
export function retryTask({ id, key, attempts, earlierTries, ...endedTry }: Task, newTry: TaskTry): Task {
  return { ...newTry, id, key, attempts, earlierTries: [...earlierTries, endedTry] };
}

/** Returns `task` back in the queue. Once its work is done, only a repair can follow. */
export function requeueTask(task: Task): Task {
  return { ...task, status: { state: "queued", nextAttemptKind: hasStartedWork(task) ? "repair" : "work" } };
}

export function createEndedStatus(
  state: EndedStatus["state"],
  now: number,
  reason?: LocalizedMessage,
): EndedStatus {
  return { state, endedAt: now, reason, isDismissed: false, isHeldByChecks: false };
}

export function createHeldStatus(
  state: "blocked" | "failed",
  now: number,
  reason: LocalizedMessage,
): EndedStatus {
  return { ...createEndedStatus(state, now, reason), isHeldByChecks: true };
}
