import { isPathInsideIgnoringCase, mayPathsOverlap } from "../../base/paths";
import type { DelegationSettings } from "../team";
import { findBlockedTaskKeys } from "./graph";
import { isInCheckout, listJobTasks, listOpenTasks, listRunningTasks } from "./job";
import type { Attempt, CheckBaseline, Job, JobTask, Task } from "./model";
import { countRepairs, getWritePaths, hasEnded, hasWriteAccess, isAwaitingRepair } from "./task";

/** The attempt that a task would get next. */
export interface AttemptPlan {
  kind: Attempt["kind"];
  writePaths: string[];
  checkCommands: string[];
}

/** Why an open task is not running. `subject` names the tasks, the role or the path that it waits for. */
export interface WaitReason {
  type:
    "dependency" | "failedDependency" | "slot" | "path" | "role" | "checks" | "repair" | "paused" | "user";
  subject?: string;
}

export interface SchedulerInput {
  getLeadSettings(job: Job): Pick<DelegationSettings, "concurrency" | "writers"> & { isPaused: boolean };
  planAttempt(jobTask: JobTask): AttemptPlan;
  /** The checkouts in which checks are running. */
  checkingDirectories: string[];
  /** By checkout, a baseline that has just been taken. */
  baselines: Map<string, CheckBaseline>;
}

export interface TaskStart extends JobTask {
  plan: AttemptPlan;
  checkBaseline?: CheckBaseline;
}

export interface Schedule {
  starts: TaskStart[];
  /** By task id. */
  waitReasons: Map<string, WaitReason>;
  /** By checkout, the tasks that need checks: those that have edited, and those that need a baseline to start. */
  checkRequests: Map<string, JobTask[]>;
}

/** A task that occupies its conversation and its write paths. */
interface ActiveTask extends JobTask {
  writePaths: string[];
  checkBaseline?: CheckBaseline;
}

interface SchedulerPass {
  input: SchedulerInput;
  schedule: Schedule;
  /** Includes the tasks that this pass starts. */
  runningTasks: ActiveTask[];
  /** Between its work, its checks and its repairs, a task keeps its conversation and its write paths. */
  tasksBetweenAttempts: ActiveTask[];
  repairingTasks: JobTask[];
}

/** Decides which tasks start now, and what every other open task waits for. */
export function computeSchedule(jobs: Job[], input: SchedulerInput): Schedule {
  const openTasks = listJobTasks(jobs).filter(({ task }) => !hasEnded(task));
  const tasksBetweenAttempts = openTasks.filter(
    ({ task }) => task.status.state === "checking" || isAwaitingRepair(task),
  );
  const pass: SchedulerPass = {
    input,
    schedule: { starts: [], waitReasons: new Map(), checkRequests: new Map() },
    runningTasks: listRunningTasks(jobs).map(toActiveTask),
    tasksBetweenAttempts: tasksBetweenAttempts.map(toActiveTask),
    repairingTasks: openTasks.filter(({ task }) => isRepairing(task)),
  };
  const dependencyWaits = new Map(jobs.flatMap(listDependencyWaits));
  // Work in progress goes first, so that a new task cannot take the slot of a repair.
  for (const jobTask of new Set([...tasksBetweenAttempts, ...openTasks])) {
    const waitReason = scheduleTask(pass, jobTask, dependencyWaits.get(jobTask.task.id));
    if (waitReason) pass.schedule.waitReasons.set(jobTask.task.id, waitReason);
  }
  return pass.schedule;
}

function toActiveTask({ job, task }: JobTask): ActiveTask {
  return { job, task, writePaths: getWritePaths(task), checkBaseline: task.checkBaseline };
}

function isRepairing(task: Task): boolean {
  return (
    isAwaitingRepair(task) ||
    (task.status.state === "running" && countRepairs(task) > 0 && hasWriteAccess(task))
  );
}

/** Returns the id and the wait reason of each open task of `job` whose dependencies are not all done. */
function listDependencyWaits(job: Job): [string, WaitReason][] {
  const doneKeys = new Set(job.tasks.filter(({ status }) => status.state === "done").map(({ key }) => key));
  const blockedKeys = findBlockedTaskKeys(job);
  return listOpenTasks(job).flatMap(({ id, key, dependsOn }): [string, WaitReason][] => {
    const subject = dependsOn.filter((dependencyKey) => !doneKeys.has(dependencyKey)).join(", ");
    return subject ? [[id, { type: blockedKeys.has(key) ? "failedDependency" : "dependency", subject }]] : [];
  });
}

/** Returns what the task waits for, or undefined if it runs. */
function scheduleTask(
  pass: SchedulerPass,
  jobTask: JobTask,
  dependencyWait?: WaitReason,
): WaitReason | undefined {
  switch (jobTask.task.status.state) {
    case "proposed":
      return dependencyWait?.type === "failedDependency" ? dependencyWait : { type: "user" };
    case "planned":
      return { type: "user" };
    case "checking":
      return requestChecks(pass, jobTask);
    case "queued":
      return dependencyWait ?? tryStartTask(pass, jobTask);
    default:
      return undefined;
  }
}

function requestChecks(pass: SchedulerPass, jobTask: JobTask): WaitReason {
  const repairWait = findRepairWait(pass, jobTask.job);
  if (repairWait) return repairWait;
  const { directory } = jobTask.job.workspace;
  const waitingTasks = pass.schedule.checkRequests.get(directory) ?? [];
  waitingTasks.push(jobTask);
  pass.schedule.checkRequests.set(directory, waitingTasks);
  return { type: "checks" };
}

function tryStartTask(pass: SchedulerPass, { job, task }: JobTask): WaitReason | undefined {
  const { input, schedule, runningTasks } = pass;
  const { isPaused, concurrency } = input.getLeadSettings(job);
  if (isPaused) return { type: "paused" };
  const isRepair = isAwaitingRepair(task);
  const activeTasks = isRepair ? runningTasks : [...runningTasks, ...pass.tasksBetweenAttempts];
  if (activeTasks.some((other) => other.task.conversationId === task.conversationId)) {
    return { type: "role", subject: task.role };
  }
  const slotHolders = runningTasks.filter(
    (other) => other.job.leadId === job.leadId && other.job.origin !== "chat",
  );
  if (job.leadId && slotHolders.length >= concurrency) return { type: "slot" };

  const plan = input.planAttempt({ job, task });
  const needsBaseline = !isRepair && plan.checkCommands.length > 0;
  const checkBaseline = needsBaseline ? findBaseline(pass, job, plan.checkCommands) : undefined;
  if (plan.writePaths.length > 0) {
    const pathWait = findPathWait(pass, job, plan.writePaths, activeTasks);
    if (pathWait) return pathWait;
    const repairWait = isRepair ? undefined : findRepairWait(pass, job);
    if (repairWait) return repairWait;
    if (needsBaseline && !checkBaseline) return requestChecks(pass, { job, task });
    // Checks need a checkout without a writer, so no new writer starts while any are due.
    const checkingDirectories = [...input.checkingDirectories, ...schedule.checkRequests.keys()];
    if (mayPathsOverlap([job.workspace.directory], checkingDirectories)) return { type: "checks" };
  }
  schedule.starts.push({ job, task, plan, checkBaseline });
  runningTasks.push({ job, task, writePaths: plan.writePaths, checkBaseline });
  return undefined;
}

/**
 * Returns a baseline with a run of each of `commands`. No check can run beside a writer, so a second writer shares the
 * first's.
 */
function findBaseline(
  { input, runningTasks }: SchedulerPass,
  job: Job,
  commands: string[],
): CheckBaseline | undefined {
  const { directory } = job.workspace;
  const sharedBaselines = runningTasks
    .filter((other) => other.job.workspace.directory === directory && other.job.origin !== "chat")
    .map(({ checkBaseline }) => checkBaseline);
  return [input.baselines.get(directory), ...sharedBaselines].find(
    (baseline) => baseline && commands.every((command) => Object.hasOwn(baseline, command)),
  );
}

/**
 * Until a repair is made, the checkout has a known failure that must not enter a baseline. A repair that waits for its
 * team to resume delays only the tasks of its own job.
 */
function findRepairWait({ input, repairingTasks }: SchedulerPass, job: Job): WaitReason | undefined {
  const isSuspended = (repair: JobTask): boolean =>
    isAwaitingRepair(repair.task) && input.getLeadSettings(repair.job).isPaused;
  const pendingRepair = repairingTasks.find(
    (repair) =>
      isInCheckout(repair.job, job.workspace.directory) && (repair.job === job || !isSuspended(repair)),
  );
  return pendingRepair && { type: "repair", subject: pendingRepair.task.key };
}

function findPathWait(
  { input }: SchedulerPass,
  job: Job,
  writePaths: string[],
  activeTasks: ActiveTask[],
): WaitReason | undefined {
  const { directory } = job.workspace;
  const allowsOneWriter = (ownerJob: Job): boolean =>
    ownerJob.leadId !== null && input.getLeadSettings(ownerJob).writers === "one";
  for (const writer of activeTasks.filter((other) => other.writePaths.length > 0)) {
    const overlappingPath = writePaths.find((path) => mayPathsOverlap([path], writer.writePaths));
    if (overlappingPath) {
      const narrowerPath = writer.writePaths.find((path) => isPathInsideIgnoringCase(path, overlappingPath));
      return {
        type: "path",
        subject: (narrowerPath ?? overlappingPath).slice(directory.length + 1) || ".",
      };
    }
    const needsExclusiveAccess = allowsOneWriter(job) || allowsOneWriter(writer.job);
    if (needsExclusiveAccess && isInCheckout(writer.job, directory)) return { type: "path", subject: "." };
  }
  return undefined;
}
