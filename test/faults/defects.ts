// Faulty versions of the engine's dependencies, which show that the simulation can fail.
import { listJobTasks } from "../../src/domain/jobs/job";

/** Replaces a method of `service` with `replacement`, which receives the original first. */
function wrapMethod(service, name, replacement) {
  const original = service[name].bind(service);
  service[name] = (...parameters) => replacement(original, ...parameters);
}

/** The scheduler also starts a task that has to wait for `waitType`. */
export function ignoreWaitReason(waitType) {
  return ({ scheduler }) =>
    wrapMethod(scheduler, "computeSchedule", (computeOriginal, jobs, checkState) => {
      const schedule = computeOriginal(jobs, checkState);
      const waitingTask = listJobTasks(jobs).find(
        ({ task }) => schedule.waitReasons.get(task.id)?.type === waitType,
      );
      if (waitingTask) schedule.starts.push({ ...waitingTask, plan: scheduler.planAttempt(waitingTask) });
      return schedule;
    });
}

export function skipPlanApproval({ scheduler }) {
  wrapMethod(scheduler, "planAttempt", (planOriginal, { job, task }) =>
    planOriginal({ job, task: { ...task, plan: { isApproved: true } } }),
  );
}

/** The outbox never finds a message in the timeline of a lead, or else in that of a role. */
export function overlookSentMessages({ isLead }) {
  return ({ leads, outbox }) =>
    wrapMethod(outbox, "hasArrived", async (searchOriginal, agentId, messageId) => {
      const isAffected = Boolean(leads.findByAgentId(agentId)) === isLead;
      return !isAffected && searchOriginal(agentId, messageId);
    });
}

/** The turn monitor takes a verdict for the end of the turn even if a tool call follows it. */
export function acceptEarlyVerdict({ turnMonitor }) {
  wrapMethod(turnMonitor, "inspectTurn", async (inspectOriginal, inspection) => {
    const status = await inspectOriginal(inspection);
    return status.type === "ended"
      ? { ...status, transcript: { ...status.transcript, endsOnAnswer: true } }
      : status;
  });
}
