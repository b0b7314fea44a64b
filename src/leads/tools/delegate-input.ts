import { z } from "zod";
import { isSameName } from "../../base/names";
import type { TaskInput } from "../../domain/jobs/events";
import { findBlockedTaskKeys, findCycle } from "../../domain/jobs/graph";
import { listOpenTasks } from "../../domain/jobs/job";
import { MAX_OBJECTIVE_LENGTH, taskModeSchema, type Job, type Task } from "../../domain/jobs/model";
import { canRetry } from "../../domain/jobs/task";
import type { Member } from "../../domain/member";
import { findModelChoiceProblem, type Provider } from "../../domain/provider";
import { renderMessage } from "../../i18n/render";
import { formatNames, InvalidToolCallError } from "./tool";

const MAX_TASKS_PER_CALL = 50;
const MAX_OPEN_TASKS = 200;

const taskKeySchema = z.string().regex(/^[\p{L}\p{N}_.:-]{1,40}$/u, "Use 1 to 40 letters, digits or _ . : -");

// Strict, because ignoring a misspelt `after` would run tasks out of order.
const requestedTaskSchema = z.strictObject({
  id: z.string().pipe(taskKeySchema),
  role: z.string(),
  objective: z.string().trim().min(1).max(MAX_OBJECTIVE_LENGTH),
  evidence: z.string().max(2000).optional().describe("What the report must show"),
  mode: taskModeSchema
    .default("complete")
    .describe("review and explore only read; harden runs and repairs tests"),
  after: z
    .array(z.string())
    .max(MAX_OPEN_TASKS)
    .optional()
    .describe("ids to wait for; it gets their reports"),
});
export type RequestedTask = z.infer<typeof requestedTaskSchema>;

export const delegateInputSchema = z.strictObject({
  tasks: z.array(requestedTaskSchema).min(1).max(MAX_TASKS_PER_CALL),
  title: z.string().max(200).optional(),
  job: z.string().optional().describe("Add to this job; the id of a task that is not done redoes it"),
});
export type DelegateInput = z.infer<typeof delegateInputSchema>;

export function getMemberByName(roster: Member[], name: string): Member {
  const member = roster.find(({ teammate }) => isSameName(teammate.name, name));
  if (member) return member;
  const names = roster.map(({ teammate }) => JSON.stringify(teammate.name));
  throw new InvalidToolCallError(
    `There is no role ${JSON.stringify(name)}. The roles: ${formatNames(names)}.`,
  );
}

/** A provider that is still loading is accepted, and its tasks wait for it. */
export function validateModelChoices(members: Member[], providers: Provider[]): void {
  for (const { teammate } of members) {
    const problem = findModelChoiceProblem(providers, teammate);
    if (!problem || problem.code === "providerLoading") continue;
    throw new InvalidToolCallError(
      `Role ${JSON.stringify(teammate.name)} cannot start. ${renderMessage(problem.message)}`,
    );
  }
}

export function validateTaskCount(job: Job, openJobs: Job[], requestedTasks: RequestedTask[]): void {
  const openCount = openJobs.flatMap(listOpenTasks).length + requestedTasks.length;
  const jobSize = new Set([...job.tasks.map(({ key }) => key), ...requestedTasks.map(({ id }) => id)]).size;
  if (Math.max(openCount, jobSize) <= MAX_OPEN_TASKS) return;
  throw new InvalidToolCallError(`A job, and all your open work, may have at most ${MAX_OPEN_TASKS} tasks.`);
}

/** Throws unless `job` with `requestedTasks` has unique keys, known dependencies and no cycle. */
export function validateGraph(job: Job, requestedTasks: RequestedTask[]): void {
  const newTasks = requestedTasks.map(({ id, after = [] }) => ({ key: id, dependsOn: after }));
  const isRetried = (task: Task): boolean => canRetry(task) && newTasks.some(({ key }) => key === task.key);
  const tasks = [...job.tasks.filter((task) => !isRetried(task)), ...newTasks];
  const keys = tasks.map(({ key }) => key);
  const duplicateKey = keys.find((key, index) => keys.indexOf(key) !== index);
  if (duplicateKey) {
    throw new InvalidToolCallError(
      `The id "${duplicateKey}" is taken. Only a task that has ended without being done can be redone.`,
    );
  }
  const unknownKey = tasks.flatMap(({ dependsOn }) => dependsOn).find((key) => !keys.includes(key));
  if (unknownKey !== undefined) {
    throw new InvalidToolCallError(
      `"after" names ${JSON.stringify(unknownKey)}, which is no task of this job. Its ids: ${keys.join(", ")}.`,
    );
  }
  const cycle = findCycle(tasks);
  if (cycle) throw new InvalidToolCallError(`These tasks wait for each other: ${cycle.join(" -> ")}.`);
}

/** `job` already has `newTasks`. */
export function validateTasksCanStart(job: Job, newTasks: TaskInput[]): void {
  const blockedKeys = findBlockedTaskKeys(job);
  const blockedTask = newTasks.find(({ key }) => blockedKeys.has(key));
  if (!blockedTask) return;
  throw new InvalidToolCallError(
    `"${blockedTask.key}" would never start: it waits for ${JSON.stringify(blockedTask.dependsOn)}, and one of those is not done. Redo that in the same call, or leave it out of "after".`,
  );
}
