import { existsSync, readFileSync } from "node:fs";
import { listOpenJobsRpc, listPastJobsRpc, readJobRpc, runTaskActionRpc } from "../../src/contracts/jobs";
import { jobSchema } from "../../src/domain/jobs/model";
import type { TestHost } from "./host";

const LEAD_NOTIFICATION_PATTERN = /^Job \S+ has gone as far/m;

/** Returns the team fixture's methods that observe and control the jobs of `host`. */
export function createJobMethods(host: TestHost) {
  /** Returns the job's tasks by key, which is the id that the lead chose. */
  async function getTasks(jobId) {
    const job = await host.call(readJobRpc, { jobId });
    if (!job) throw new Error(`Job ${jobId} does not exist.`);
    return Object.fromEntries(job.tasks.map((task) => [task.key, task]));
  }

  /** Returns the task once it is in `state`. A running task must also have received its prompt. */
  function waitForTaskState(jobId, key, state) {
    return host.waitUntil(async () => {
      const task = (await getTasks(jobId))[key];
      const isPromptPending = task.state === "running" && !task.lastAttempt?.isPromptSent;
      return task.state === state && !isPromptPending ? task : undefined;
    });
  }

  /** Returns the task once it has ended. Without `key`, returns the first task of the job that has ended. */
  function waitForTaskEnd(jobId, key?, timeoutMs?) {
    return host.waitUntil(async () => {
      const tasks = Object.values(await getTasks(jobId));
      return tasks.find((task) => task.endedAt && (key === undefined || task.key === key));
    }, timeoutMs);
  }

  async function runTaskAction(jobId, key, action) {
    const tasks = await getTasks(jobId);
    return host.call(runTaskActionRpc, { jobId, taskId: tasks[key].id, action });
  }

  function listTaskTurns(key) {
    return host.turns.filter(({ prompt }) => prompt.includes(`\nTask ${key}:`));
  }

  /** Returns the turns in which a lead was notified of a job's results. */
  function listLeadNotifications() {
    return host.turns.filter(({ prompt }) => LEAD_NOTIFICATION_PATTERN.test(prompt));
  }

  /** Waits for the turn of notification number `ordinal`, counted from 1, to end, and returns its prompt. */
  async function waitForLeadNotification(ordinal = 1) {
    await host.waitUntil(() => listLeadNotifications()[ordinal - 1]?.endedAt);
    return listLeadNotifications()[ordinal - 1].prompt;
  }

  async function waitForJobsToClose() {
    await host.waitUntil(async () => (await host.call(listOpenJobsRpc)).length === 0);
  }

  /** No RPC exposes an attempt's base snapshot, so this reads the stored job. */
  function hasBaseSnapshot(jobId) {
    const jobFile = host.getDataPath("jobs", `${jobId}.json`);
    if (!existsSync(jobFile)) return false;
    const job = jobSchema.parse(JSON.parse(readFileSync(jobFile, "utf8")).value);
    return job.tasks[0].attempts[0].baseSnapshot !== undefined;
  }

  /** Returns the job of a running turn that the plugin did not start, once that turn has its base snapshot. */
  function waitForChatJob() {
    return host.waitUntil(async () => {
      const jobs = await host.call(listOpenJobsRpc);
      return jobs.find(
        ({ id, origin, tasks }) => origin === "chat" && tasks[0].state === "running" && hasBaseSnapshot(id),
      );
    });
  }

  /** Returns the newest closed job, once there is one. */
  function waitForPastJob() {
    return host.waitUntil(async () => (await host.call(listPastJobsRpc)).jobs[0]);
  }

  return {
    getTasks,
    waitForTaskState,
    waitForTaskEnd,
    runTaskAction,
    listTaskTurns,
    listLeadNotifications,
    waitForLeadNotification,
    waitForJobsToClose,
    waitForChatJob,
    waitForPastJob,
  };
}
