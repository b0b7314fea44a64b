// Facts that are derived from one task.
import { joinParagraphs } from "../../base/text";
import { mayHaveLeftChanges } from "../change-set";
import {
  TERMINAL_STATES,
  type Attempt,
  type AttemptResult,
  type EndedStatus,
  type Job,
  type JobTask,
  type Task,
  type TaskState,
  type TaskTry,
  type Usage,
} from "./model";

export function isTerminalState(state: TaskState): state is EndedStatus["state"] {
  return (TERMINAL_STATES as readonly string[]).includes(state);
}

export function findEndedStatus({ status }: TaskTry): EndedStatus | undefined {
  return "endedAt" in status ? status : undefined;
}

export function hasEnded({ status }: TaskTry): boolean {
  return isTerminalState(status.state);
}

export function isCancelRequested({ status }: Task): boolean {
  return status.state === "running" && status.isCancelRequested;
}

/** Returns whether the task ended in a failure that the user has yet to retry or dismiss. */
export function isUnresolvedFailure(task: Task): boolean {
  const status = findEndedStatus(task);
  return (
    status !== undefined && status.state !== "done" && status.state !== "cancelled" && !status.isDismissed
  );
}

export function canRetry(task: Task): boolean {
  return hasEnded(task) && task.status.state !== "done" && task.conversationId !== null;
}

/** Returns whether running the checks again can finish the task. */
export function canRecheck({ job, task }: JobTask): boolean {
  const isHeldByChecks = findEndedStatus(task)?.isHeldByChecks ?? false;
  return isHeldByChecks && getTaskDirectory({ job, task }) === job.workspace.directory;
}

/** Returns the task as it was at the end of each earlier try, oldest first. */
export function listEarlierTries({ id, key, attempts, earlierTries }: Task): Task[] {
  return earlierTries.map((earlierTry, index) => ({
    ...earlierTry,
    id,
    key,
    attempts,
    earlierTries: earlierTries.slice(0, index),
  }));
}

export function listTries(task: Task): Task[] {
  return [...listEarlierTries(task), task];
}

/** Returns the earlier tries whose changes may still be in the job's checkout. */
export function listTriesThatLeftChanges({ job, task }: JobTask): Task[] {
  return listEarlierTries(task).filter(
    (earlierTry) =>
      mayHaveLeftChanges(earlierTry.changeSet) &&
      getTaskDirectory({ job, task: earlierTry }) === job.workspace.directory,
  );
}

/** Returns the tries whose changes the task has to repair: its current try, after the same member's earlier ones. */
export function listAccountableTries({ job, task }: JobTask): Task[] {
  const earlierTries = listTriesThatLeftChanges({ job, task }).filter(
    ({ memberId }) => memberId === task.memberId,
  );
  return [...earlierTries, task];
}

export function listCurrentAttempts(task: Task): Attempt[] {
  return task.attempts.filter(({ tryId }) => tryId === task.tryId);
}

export function findLastAttempt(task: Task): Attempt | undefined {
  return listCurrentAttempts(task).at(-1);
}

export function findAgentId({ delivery }: Attempt): string | undefined {
  return delivery.status === "pending" ? undefined : delivery.agentId;
}

/** Returns the absolute paths that the task's last attempt may edit. */
export function getWritePaths(task: Task): string[] {
  return findLastAttempt(task)?.writePaths ?? [];
}

export function hasWriteAccess(task: Task): boolean {
  return getWritePaths(task).length > 0;
}

/** Returns whether the task has had an attempt other than a plan. */
export function hasStartedWork(task: Task): boolean {
  return listCurrentAttempts(task).some(({ kind }) => kind !== "plan");
}

export function countRepairs(task: Task): number {
  return listCurrentAttempts(task).filter(({ kind }) => kind === "repair").length;
}

export function isAwaitingRepair({ status }: Task): boolean {
  return status.state === "queued" && status.nextAttemptKind === "repair";
}

/** Returns the checkout that the task ran in, or else the one that it will run in. */
export function getTaskDirectory({ job, task }: JobTask): string {
  return task.changeSet.directory ?? findLastAttempt(task)?.checkout.directory ?? job.workspace.directory;
}

/** Returns the id of the message that started `attempt`, or undefined if the user typed that message. */
export function findPromptMessageId(job: Job, attempt: Attempt): string | undefined {
  return job.origin === "chat" && attempt.kind === "work" ? undefined : attempt.id;
}

/** Returns the attempts whose reports form the task's report: the last plan or work, and the repairs after it. */
export function listReportingAttempts(task: Task): (Attempt & { result: AttemptResult })[] {
  const finishedAttempts = listCurrentAttempts(task).flatMap((attempt) =>
    attempt.result ? { ...attempt, result: attempt.result } : [],
  );
  const firstIndex = finishedAttempts.map(({ kind }) => kind !== "repair").lastIndexOf(true);
  return finishedAttempts.slice(Math.max(0, firstIndex));
}

/** Returns the report as the job holds it, which may be truncated. */
export function getReport(task: Task): string {
  return joinParagraphs(...listReportingAttempts(task).map(({ result }) => result.report));
}

export function isReportTruncated(task: Task): boolean {
  return listReportingAttempts(task).some(({ result }) => result.isReportTruncated);
}

/** Adds the usage that the task's attempts reported. A total is absent only if no attempt reported it. */
export function sumUsage(task: Task): Usage {
  function sumField(field: keyof Usage): number | undefined {
    const values = listCurrentAttempts(task).flatMap(({ result }) => result?.usage[field] ?? []);
    return values.length > 0 ? values.reduce((sum, value) => sum + value) : undefined;
  }
  return { tokens: sumField("tokens"), costUsd: sumField("costUsd") };
}
