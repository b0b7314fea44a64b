// What the lead's model and the user do in a simulation.
import { listJobTasks } from "../../src/domain/jobs/job";
import { listTries } from "../../src/domain/jobs/task";

const DELEGATE_RETRY_INTERVAL_MS = 700;

const getLead = ({ process }) => process.services.leads.list()[0];

/** A call may fail for any injected fault. The caller repeats it later, or gives up. */
async function tryCall({ process }, call) {
  if (!process.isAlive) return undefined;
  try {
    return await call(process.services);
  } catch {
    return undefined;
  }
}

/** A call that gets no answer is repeated, as a model would, until the lead has the job's results. */
export function delegateUntilAnswered(world, tasks) {
  let isAnswered = false;
  async function delegate() {
    const job = world.oracle.listLeadJobs().find((candidate) => candidate.tasks[0].key === tasks[0].id);
    if (isAnswered || job?.tasks.flatMap(listTries).some(({ isReported }) => isReported)) return;
    world.clock.schedule(DELEGATE_RETRY_INTERVAL_MS, delegate);
    const result = await tryCall(world, ({ toolRouter }) =>
      toolRouter.callTool(getLead(world), "delegate", { tasks }),
    );
    if (result && !result.isError) isAnswered = true;
  }
  delegate();
}

/** Returns the user's action on `task`, if any, and what that action approves. */
function pickUserAction({ random, shouldInjectFault, isFaultInjectionActive }, task) {
  if (shouldInjectFault("userInterference") && random.nextBoolean(0.04)) {
    return { action: { type: random.pickItem(["cancel", "retry", "retry"]) }, approval: task.key };
  }
  if (task.status.state === "proposed") return { action: { type: "approve" }, approval: task.key };
  if (task.status.state !== "planned") return undefined;
  const planId = task.plan.id;
  if (isFaultInjectionActive && random.nextBoolean(0.2)) {
    return { action: { type: "change-plan", planId, feedback: "Again." } };
  }
  return { action: { type: "approve-plan", planId }, approval: task.tryId };
}

/** The user looks at the dashboard, acts on tasks, and resets a lead that has no agent. */
export function simulateUserDecisions(world) {
  if (!world.process.isAlive) return;
  for (const { job, task } of listJobTasks(world.process.services.jobs.listActive())) {
    const { action, approval } = pickUserAction(world, task) ?? {};
    if (!action) continue;
    tryCall(world, ({ taskService }) => {
      world.oracle.approvals.add(approval);
      taskService.runAction({ jobId: job.id, taskId: task.id }, action);
    });
  }
  const lead = getLead(world);
  const agent = world.host.agents.get(lead.session.agentId);
  if (!agent || agent.archivedAt) tryCall(world, ({ leadLifecycle }) => leadLifecycle.resetLead(lead.id));
}

/** Types into, stops or archives a random agent, restarts the daemon, or fills the disk for a while. */
export function simulateInterference(world) {
  const { clock, counters, host, random } = world;
  const agent = random.pickItem(host.listActiveAgents());
  const interference = random.pickItem(["type", "type", "stop", "archive", "restart", "fillDisk"]);
  if (interference === "type" && agent) {
    counters.typedMessages += 1;
    host.sendUserMessage(agent, "And this too.");
  } else if (interference === "stop" && agent) {
    host.stopTurn(agent);
  } else if (interference === "archive" && agent) {
    counters.archivedAgents += 1;
    host.api.archiveAgent(agent.id);
  } else if (interference === "restart" && world.process.isAlive) {
    counters.restarts += 1;
    world.killPlugin();
    host.restart({ isHard: random.nextBoolean(0.5) });
  } else if (interference === "fillDisk") {
    world.isDiskFull = true;
    clock.schedule(random.nextInteger(4000), () => {
      world.isDiskFull = false;
    });
  }
}
