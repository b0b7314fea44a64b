// Facts that are derived from a whole job, or from several.
import { mayPathsOverlap } from "../../base/paths";
import { findBlockedTaskKeys } from "./graph";
import type { Attempt, Job, JobTask, Task } from "./model";
import { findLastAttempt, hasEnded, hasWriteAccess, isCancelRequested, isUnresolvedFailure } from "./task";

/** A task in the state `running`, with its current attempt. */
export interface RunningTask extends JobTask {
  attempt: Attempt;
}

export function listJobTasks(jobs: Job[]): JobTask[] {
  return jobs.flatMap((job) => job.tasks.map((task) => ({ job, task })));
}

export function listRunningTasks(jobs: Job[]): RunningTask[] {
  return jobs.flatMap((job) =>
    job.tasks
      .filter(({ status }) => status.state === "running")
      .flatMap((task) => {
        const attempt = findLastAttempt(task);
        return attempt ? { job, task, attempt } : [];
      }),
  );
}

export function listOpenTasks(job: Job): Task[] {
  return job.tasks.filter((task) => !hasEnded(task));
}

/** Returns whether nothing more can proceed and nothing waits for the user. */
export function isSettled(job: Job): boolean {
  const blockedKeys = findBlockedTaskKeys(job);
  return job.tasks.every((task) => hasEnded(task) || (blockedKeys.has(task.key) && !isCancelRequested(task)));
}

/** Returns the ended tasks whose results the job's lead has not received. */
export function listUnreportedTasks(job: Job): Task[] {
  if (job.origin !== "lead") return [];
  return job.tasks.filter((task) => hasEnded(task) && !task.isReported);
}

export function needsLeadNotification(job: Job): boolean {
  return job.pendingNotification !== undefined || (isSettled(job) && listUnreportedTasks(job).length > 0);
}

/** Returns whether the job needs nothing more from the engine, the lead or the user. */
export function isJobClosed(job: Job): boolean {
  const isResolved = job.tasks.every((task) => hasEnded(task) && !isUnresolvedFailure(task));
  return isResolved && !needsLeadNotification(job);
}

/** Returns the ids of the conversations whose writer is in the middle of a task. */
export function findEditingConversationIds(jobs: Job[]): Set<string> {
  const editingTasks = jobs.flatMap(listOpenTasks).filter(hasWriteAccess);
  return new Set(editingTasks.flatMap(({ conversationId }) => conversationId ?? []));
}

export function isInCheckout(job: Job, directory: string): boolean {
  return mayPathsOverlap([job.workspace.directory], [directory]);
}

export function hasActiveWriter(jobs: Job[], directory: string): boolean {
  return listRunningTasks(jobs).some(({ job, task }) => isInCheckout(job, directory) && hasWriteAccess(task));
}
