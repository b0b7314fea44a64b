// Knows what really happened in a simulation, and checks the plugin's prompts and records against that.
import { listDependencies } from "../../src/domain/jobs/graph";
import { listJobTasks, listRunningTasks } from "../../src/domain/jobs/job";
import { countRepairs, hasEnded, listTries } from "../../src/domain/jobs/task";

function doDirectoriesOverlap(a = "", b = "") {
  return !a || !b || `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
}

function isBlocked(job, task) {
  return listDependencies({ job, task }).some(
    (dependency) =>
      dependency.status.state !== "done" && (hasEnded(dependency) || isBlocked(job, dependency)),
  );
}

export function createOracle(team) {
  const violations = new Set();
  /** As they are on disk. */
  const jobsById = new Map();
  const sentPrompts = new Set();
  const finishedTryIds = new Set();
  /** Task keys for approved tasks, and try ids for approved plans. */
  const approvals = new Set();
  const endStatesByTryId = new Map();
  const deliveredResults: { tryId: string; agentId: string }[] = [];

  function checkInvariant(isSatisfied, violation) {
    if (!isSatisfied) violations.add(violation);
  }

  function listLeadJobs() {
    return [...jobsById.values()].filter(({ origin }) => origin === "lead");
  }

  function recordJob(job) {
    const tries = job.tasks.flatMap(listTries);
    for (const { tryId } of jobsById.get(job.id)?.tasks ?? []) {
      checkInvariant(
        tries.some((taskTry) => taskTry.tryId === tryId),
        "a task was lost",
      );
    }
    jobsById.set(job.id, job);
    for (const taskTry of tries) {
      const { tryId, status } = taskTry;
      checkInvariant((endStatesByTryId.get(tryId) ?? status.state) === status.state, "a task ended twice");
      if (!hasEnded(taskTry) || endStatesByTryId.has(tryId)) continue;
      endStatesByTryId.set(tryId, status.state);
      checkInvariant(
        status.state !== "done" || job.origin !== "lead" || finishedTryIds.has(tryId),
        "a task was falsely done",
      );
    }
  }

  function recordWrite(path, text) {
    if (/^(jobs|history)\//.test(path)) recordJob(JSON.parse(text).value);
    if (!path.startsWith("job-revisions/")) return;
    const { job } = JSON.parse(text).value;
    const tasks = [...jobsById.get(job.id).tasks, ...job.tasks];
    recordJob({ ...job, tasks: [...new Map(tasks.map((task) => [task.id, task])).values()] });
  }

  /** Checks a prompt that reaches a role, while `otherWork` is in progress. Returns the work that it starts. */
  function recordPrompt(agent, messageId, otherWork) {
    const running = listRunningTasks([...jobsById.values()]).find(({ attempt }) => attempt.id === messageId);
    checkInvariant(running, "a prompt went out before it was saved");
    if (!running) return undefined;
    const { task, attempt } = running;
    const promptKey = [
      task.tryId,
      attempt.kind,
      countRepairs(task),
      attempt.kind === "plan" && task.plan?.id,
    ].join();
    checkInvariant(!sentPrompts.has(promptKey), "a task ran twice unasked");
    sentPrompts.add(promptKey);
    finishedTryIds.delete(task.tryId);
    for (const { tryId } of listDependencies(running)) {
      checkInvariant(finishedTryIds.has(tryId), "a task started before its dependency");
    }
    const { authority, folders } = team.roles.find(({ name }) => name === task.role);
    const canWrite = agent.config.modeId === "auto";
    if (canWrite) {
      checkInvariant(
        authority !== "read-only" && task.mode === "complete",
        "a read-only task went to a writer",
      );
      checkInvariant(authority !== "guided" || approvals.has(task.tryId), "a plan ran unapproved");
      const hasOverlap = otherWork.some(
        (work) => work.canWrite && doDirectoriesOverlap(work.directory, folders[0]),
      );
      checkInvariant(!hasOverlap, "overlapping writers ran together");
    }
    checkInvariant(team.delegation.mode !== "manual" || approvals.has(task.key), "a task ran unapproved");
    checkInvariant(otherWork.length < team.delegation.concurrency, "too many tasks ran at once");
    return { tryId: task.tryId, kind: attempt.kind, canWrite, directory: folders[0], turn: agent.turn };
  }

  function recordResultMessage(agent, jobId) {
    for (const tryId of jobsById.get(jobId).pendingNotification.tryIds) {
      deliveredResults.push({ tryId, agentId: agent.id });
    }
  }

  function checkDelivery(task) {
    const agentIds = deliveredResults
      .filter(({ tryId }) => tryId === task.tryId)
      .map(({ agentId }) => agentId);
    checkInvariant(new Set(agentIds).size === agentIds.length, "a result reached its lead twice");
    checkInvariant(
      agentIds.length > 0 || !hasEnded(task) || task.status.state === "cancelled",
      "a result never reached its lead",
    );
  }

  function checkFinalState(graphs, { isKillOnlyFault }) {
    for (const [firstTask] of graphs) {
      const jobs = listLeadJobs().filter(({ tasks }) => tasks[0].key === firstTask.id);
      checkInvariant(jobs.length === 1, "a job was lost or created twice");
    }
    for (const { job, task } of listJobTasks([...jobsById.values()])) {
      const { state } = task.status;
      checkInvariant(hasEnded(task) || isBlocked(job, task), `a task is stuck as ${state}`);
      if (job.origin !== "lead") continue;
      checkDelivery(task);
      checkInvariant(!isKillOnlyFault || state === "done", `a kill alone left a task ${state}`);
    }
  }

  return {
    approvals,
    finishedTryIds,
    violations,
    checkFinalState,
    checkInvariant,
    listLeadJobs,
    recordPrompt,
    recordResultMessage,
    recordWrite,
  };
}
