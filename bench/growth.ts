// Compares the cost per task of a job of 200 tasks with that of a job of 20, through the built plugin.
//
// - Four roles take the tasks in turn. The tasks are independent, and each rewrites one file and ends with a report of
//   about 1,500 characters. Both jobs run in the same project, which has all 200 files from the start.
// - The lead creates a job in one turn, with one `delegate` call for every 50 tasks.
// - A measurement runs from the user's message until the lead has received the results and the job is archived. The
//   benchmark calls no RPC until the lead has the results, and no app is connected.
// - Start-up, JIT compilation, the roles' agents and the first snapshot are one-time costs that would inflate the small
//   job's figures. So an unmeasured job of 200 tasks runs first, in the same process, and each measurement starts only
//   after the previous job's background work has ended.
// - Bytes are all that the plugin's process writes to its data directory, including files that it later replaces or
//   removes. CPU time is that process's user and system time. Neither includes its git child processes.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { listOpenJobsRpc } from "../src/contracts/jobs";
import { buildRole, buildTaskInput, parseJobId, startTeamFixture } from "../test/support/team-fixture";
import { BACKGROUND_WORK_DELAY_MS, createProbe } from "./support/probe";
import { roundTo } from "./support/statistics";

const SMALL_JOB_TASK_COUNT = 20;
const LARGE_JOB_TASK_COUNT = 200;
const MAX_TASKS_PER_CALL = 50;
const JOB_TIMEOUT_MS = 900_000;
const ROLE_NAMES = ["api", "web", "docs", "tests"];
const REPORT = "I changed the handler, kept its public interface, and ran the module tests. ".repeat(20);
const OBJECTIVE_DETAILS =
  "Validate its input, keep its public interface, and say which tests you ran. ".repeat(3);

const TASKS = Array.from({ length: LARGE_JOB_TASK_COUNT }, (_, index) => {
  const role = ROLE_NAMES[index % ROLE_NAMES.length];
  return { key: `t${index}`, role, path: `${role}/module-${index}.js` };
});

function createTaskScript(path) {
  return async (turn) => {
    await turn.write(path, `export const revision = "${randomUUID()}";\n`);
    return `${REPORT}\ndone`;
  };
}

/** The lead's script. The first call creates the job, and each further call adds to it. */
async function delegateInBatches(turn, tasks) {
  let jobId;
  for (let offset = 0; offset < tasks.length; offset += MAX_TASKS_PER_CALL) {
    const taskInputs = tasks
      .slice(offset, offset + MAX_TASKS_PER_CALL)
      .map(({ key, role, path }) =>
        buildTaskInput(key, role, { objective: `Edit ${path}. ${OBJECTIVE_DETAILS}` }),
      );
    const { isError, text } = await turn.tool("delegate", { job: jobId, tasks: taskInputs });
    if (isError) throw new Error(text);
    jobId = parseJobId(text);
  }
  return "Waiting.";
}

async function verifyJob(fixture, resultMessage, expectedTaskCount) {
  const [, jobId] = /^Job (\S+) has gone as far/m.exec(resultMessage);
  const tasks = Object.values(await fixture.getTasks(jobId));
  const doneCount = tasks.filter(({ state, changes }) => state === "done" && changes?.length === 1).length;
  if (doneCount !== expectedTaskCount) {
    throw new Error(
      `Expected ${expectedTaskCount} done tasks with one changed file each, but found ${doneCount}`,
    );
  }
}

async function measureJob(fixture, probe, taskCount) {
  const { agentId } = await fixture.getLead();
  const notificationIndex = fixture.listLeadNotifications().length;

  const startSample = await probe.readSample();
  await fixture.sendUserMessage(agentId, (turn) => delegateInBatches(turn, TASKS.slice(0, taskCount)));
  await fixture.waitUntil(() => fixture.listLeadNotifications()[notificationIndex]?.endedAt, JOB_TIMEOUT_MS);
  await fixture.waitUntil(async () => (await fixture.call(listOpenJobsRpc)).length === 0);
  const endSample = await probe.readSample();

  const resultMessage = fixture.listLeadNotifications()[notificationIndex].prompt;
  await verifyJob(fixture, resultMessage, taskCount);
  return {
    tasks: taskCount,
    bytesPerTask: Math.round((endSample.writtenBytes - startSample.writtenBytes) / taskCount),
    cpuMsPerTask: roundTo((endSample.cpuMs - startSample.cpuMs) / taskCount, 1),
    resultMessageLength: resultMessage.length,
  };
}

export default async function runGrowthBenchmark() {
  const probe = createProbe();
  const fixture = await startTeamFixture({
    ...probe.hostOptions,
    roles: ROLE_NAMES.map((name) => buildRole(name)),
    files: Object.fromEntries(TASKS.map(({ path }) => [path, "export {};\n"])),
    agentScripts: Object.fromEntries(TASKS.map(({ key, path }) => [key, createTaskScript(path)])),
    shouldStopAfterTest: false,
  });
  try {
    // The warm-up, whose figures are discarded.
    await measureJob(fixture, probe, LARGE_JOB_TASK_COUNT);
    await sleep(BACKGROUND_WORK_DELAY_MS);
    const small = await measureJob(fixture, probe, SMALL_JOB_TASK_COUNT);
    await sleep(BACKGROUND_WORK_DELAY_MS);
    const large = await measureJob(fixture, probe, LARGE_JOB_TASK_COUNT);
    return {
      small,
      large,
      bytesRatio: roundTo(large.bytesPerTask / small.bytesPerTask, 2),
      cpuRatio: roundTo(large.cpuMsPerTask / small.cpuMsPerTask, 2),
    };
  } finally {
    await fixture.stop();
  }
}
