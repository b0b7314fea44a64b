// Runs twelve tasks in four levels, once through this plugin and once by the procedure of Paseo's own agent tools:
// a tool search, a `create_agent` for each ready task, and a turn for each batch of finish notices.
import { setTimeout as sleep } from "node:timers/promises";
import { createDeferred } from "../test/support/async";
import { buildRole, startTeamFixture } from "../test/support/team-fixture";
import { getPercentile, measureDurationMs } from "./support/statistics";

const MODEL_REQUEST_MS = 3000;
const ROLE_NAMES = ["api", "ui", "tests"];
/** One row for each level, with one task for each role. A task depends on every task of the previous level. */
const TASK_DURATIONS_MS = [
  [500, 1200, 1900],
  [1600, 600, 1100],
  [1000, 2000, 700],
  [800, 1400, 1700],
];
const CRITICAL_PATH_MS = TASK_DURATIONS_MS.reduce((sum, durationsMs) => sum + Math.max(...durationsMs), 0);
const WRITES_PER_TASK = 20;
const LINES_PER_WRITE = 10;
const OBJECTIVE = "o".repeat(200);
const REPORT = "r".repeat(590);
const SUMMARY = "s".repeat(400);

function listTaskIds(level) {
  return ROLE_NAMES.map((_, roleIndex) => `t${level * ROLE_NAMES.length + roleIndex + 1}`);
}

const TASKS = TASK_DURATIONS_MS.flatMap((durationsMs, level) =>
  listTaskIds(level).map((id, roleIndex) => ({
    id,
    role: ROLE_NAMES[roleIndex],
    durationMs: durationsMs[roleIndex],
    dependsOn: level === 0 ? [] : listTaskIds(level - 1),
  })),
);

/** Writes a real file, so that the snapshots have a change to record. */
async function runTaskTurn(turn, { id, role, durationMs }) {
  const startedAt = performance.now();
  for (let writeNumber = 1; writeNumber <= WRITES_PER_TASK; writeNumber++) {
    await turn.write(`${role}/${id}.txt`, `${startedAt} ${writeNumber}\n`.repeat(LINES_PER_WRITE));
    const nextWriteAt = startedAt + (durationMs * writeNumber) / WRITES_PER_TASK;
    await sleep(Math.max(0, nextWriteAt - performance.now()));
  }
  return `${REPORT}\ndone`;
}

/** Simulates the lead's model, and counts its requests. */
class LeadModel {
  requestCount = 0;

  async sendRequest() {
    this.requestCount++;
    await sleep(MODEL_REQUEST_MS);
  }
}

async function runThroughPlugin(fixture, model) {
  const summaryWritten = createDeferred();
  fixture.agentScripts.lead = async () => {
    await model.sendRequest();
    summaryWritten.resolve();
    return SUMMARY;
  };
  const tasks = TASKS.map(({ id, role, dependsOn }) => ({
    id,
    role,
    after: dependsOn,
    objective: OBJECTIVE,
  }));
  const { agentId } = await fixture.getLead();
  await fixture.sendUserMessage(agentId, async (turn) => {
    await model.sendRequest();
    await turn.tool("delegate", { tasks });
    await model.sendRequest();
    return "Waiting.";
  });
  await summaryWritten;
}

/** Notices that arrive during a turn are delivered together, which is the baseline's best case. */
async function runBaseline(fixture, model) {
  const workspace = fixture.paseo.workspaces.ref(fixture.workspaceId);
  const config = { provider: "claude/claude-sonnet-5-5", modeId: "auto" };
  const lead = await workspace.agents.create({ config });
  const startedIds = new Set();
  const finishedIds = new Set();
  let nextNotice = createDeferred();

  async function startTask({ id }) {
    startedIds.add(id);
    const child = await workspace.agents.create({
      config,
      prompt: `\nTask ${id}: ${OBJECTIVE}`,
      parent: lead.id,
    });
    child.waitForFinish().then(() => {
      finishedIds.add(id);
      nextNotice.resolve();
    });
  }

  async function runLeadTurn(reportedIds) {
    const needsToolSearch = startedIds.size === 0;
    if (needsToolSearch) await model.sendRequest();
    const readyTasks = TASKS.filter(
      ({ id, dependsOn }) =>
        !startedIds.has(id) && dependsOn.every((dependencyId) => reportedIds.has(dependencyId)),
    );
    await model.sendRequest();
    await Promise.all(readyTasks.map(startTask));
    if (readyTasks.length > 0) await model.sendRequest();
    return "Waiting.";
  }

  for (;;) {
    const reportedIds = new Set(finishedIds);
    await fixture.sendUserMessage(lead.id, () => runLeadTurn(reportedIds));
    await lead.waitForFinish();
    if (reportedIds.size === TASKS.length) return;
    await nextNotice;
    nextNotice = createDeferred();
  }
}

async function measureProcedure(runProcedure, fixture) {
  const model = new LeadModel();
  const durationMs = await measureDurationMs(() => runProcedure(fixture, model));
  return { requestCount: model.requestCount, overheadMs: Math.round(durationMs - CRITICAL_PATH_MS) };
}

/** Returns, for each task with dependencies, the time from the end of the last one to the task's prompt. */
function listDispatchDelaysMs(fixture) {
  const getTurn = (taskId) => fixture.listTaskTurns(taskId)[0];
  return TASKS.filter(({ dependsOn }) => dependsOn.length > 0).map(({ id, dependsOn }) => {
    const readyAt = Math.max(...dependsOn.map((dependencyId) => getTurn(dependencyId).endedAt));
    return getTurn(id).startedAt - readyAt;
  });
}

function verifyAllTasksDone(fixture) {
  const [{ prompt }] = fixture.listLeadNotifications();
  const doneCount = prompt.match(/: done\nChanged files: "/g)?.length ?? 0;
  if (doneCount !== TASKS.length) {
    throw new Error(`Expected ${TASKS.length} done tasks with changed files, but found ${doneCount}`);
  }
}

export default async function runDelegationBenchmark() {
  const fixture = await startTeamFixture({
    roles: ROLE_NAMES.map((name) => buildRole(name)),
    agentScripts: Object.fromEntries(TASKS.map((task) => [task.id, (turn) => runTaskTurn(turn, task)])),
    shouldStopAfterTest: false,
  });
  try {
    const plugin = await measureProcedure(runThroughPlugin, fixture);
    verifyAllTasksDone(fixture);
    const dispatchP95Ms = getPercentile(listDispatchDelaysMs(fixture), 95);
    const baseline = await measureProcedure(runBaseline, fixture);
    return {
      requests: { ours: plugin.requestCount, baseline: baseline.requestCount },
      overheadMs: { ours: plugin.overheadMs, baseline: baseline.overheadMs },
      dispatchP95Ms,
    };
  } finally {
    await fixture.stop();
  }
}
