import { expect, test } from "vitest";
import { listNoticesRpc } from "../../src/contracts/host";
import { createDeferred } from "../support/async";
import {
  buildRole,
  buildTaskInput,
  parseJobId,
  startStrictTeamFixture,
  startTeamFixture,
} from "../support/team-fixture";

const SHORT_STALL_MINUTES = 0.01;

async function listLeadTurns(fixture) {
  const { agentId } = await fixture.getLead();
  return fixture.turns.filter((turn) => turn.agentId === agentId);
}

test.for([1, 4, 12])("a job of %i tasks costs the lead three model requests", async (taskCount) => {
  const fixture = await startStrictTeamFixture();
  const roleNames = ["api", "ui", "docs"];
  const taskInputs = Array.from({ length: taskCount }, (_, index) => {
    const after = index < roleNames.length ? [] : [`t${index - roleNames.length}`];
    return buildTaskInput(`t${index}`, roleNames[index % roleNames.length], { after });
  });
  await fixture.delegateTasks(...taskInputs);
  expect((await fixture.waitForLeadNotification()).match(/: done$/gm)).toHaveLength(taskCount);
  const leadTurns = await listLeadTurns(fixture);
  expect(leadTurns.reduce((sum, turn) => sum + turn.modelRequests, 0)).toBe(3);
});

test("a job that ends during the lead's turn is reported once, after that turn", async () => {
  const fixture = await startStrictTeamFixture();
  const leadAnswer = createDeferred<string>();
  const jobId = createDeferred<string>();
  await fixture.sendUserMessage((await fixture.getLead()).agentId, async (turn) => {
    const { text } = await turn.tool("delegate", { tasks: [buildTaskInput("a", "api")] });
    jobId.resolve(parseJobId(text));
    return leadAnswer;
  });
  await fixture.waitForTaskState(await jobId, "a", "done");
  expect(fixture.listLeadNotifications()).toEqual([]);
  leadAnswer.resolve("Still here.");
  await fixture.waitForLeadNotification();
  expect(fixture.turns.map((turn) => turn.outcome)).toEqual(["completed", "completed", "completed"]);
});

test("a notification says that no file changed when a role only reports done", async () => {
  const fixture = await startStrictTeamFixture();
  await fixture.delegateTasks(buildTaskInput("a", "api"));
  expect(await fixture.waitForLeadNotification()).toContain("done\nChanged files: none.");
});

test("five parallel roles, one of them stalled, notify the lead once and cause no other turn", async () => {
  const roleNames = ["a", "b", "c", "d", "e"];
  const slowReport = createDeferred<string>();
  const fixture = await startStrictTeamFixture({
    roles: roleNames.map((name) => buildRole(name)),
    team: { delegation: { concurrency: roleNames.length, stallMinutes: SHORT_STALL_MINUTES } },
    agentScripts: { a: () => slowReport },
  });
  const jobId = await fixture.delegateTasks(...roleNames.map((name) => buildTaskInput(name, name)));
  for (const name of roleNames.slice(1)) await fixture.waitForTaskState(jobId, name, "done");
  await fixture.waitUntil(async () => (await fixture.getTasks(jobId)).a.isStalled);
  expect(fixture.listLeadNotifications()).toEqual([]);

  slowReport.resolve("done");
  expect((await fixture.waitForLeadNotification()).match(/: done$/gm)).toHaveLength(roleNames.length);
  await fixture.waitForJobsToClose();
  expect(await listLeadTurns(fixture)).toHaveLength(2);
});

test("a task with no output is flagged as stalled while others queue, and the lead is notified once", async () => {
  const slowReport = createDeferred<string>();
  const fixture = await startStrictTeamFixture({
    team: { delegation: { stallMinutes: SHORT_STALL_MINUTES } },
    agentScripts: { a: () => slowReport },
  });
  const jobId = await fixture.delegateTasks(
    buildTaskInput("a", "api"),
    buildTaskInput("b", "ui"),
    buildTaskInput("c", "docs"),
    buildTaskInput("d", "ui"),
    buildTaskInput("e", "docs"),
  );
  await fixture.waitUntil(async () => (await fixture.getTasks(jobId)).a.isStalled);
  slowReport.resolve("done");
  await fixture.waitForLeadNotification();
  expect(await listLeadTurns(fixture)).toHaveLength(2);
});

test("a notification that cannot be sent raises a notice until it is delivered", async () => {
  const failureCount = 3;
  const report = createDeferred<string>();
  const fixture = await startTeamFixture({ agentScripts: { a: () => report } });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForTaskState(jobId, "a", "running");
  for (let index = 0; index < failureCount; index++) fixture.failNext("agents.send", "The provider is down");
  report.resolve("Finished.\ndone");

  const notice = await fixture.waitUntil(async () => (await fixture.call(listNoticesRpc))[0]);
  expect(notice.message).toEqual({
    key: "host.stuck.lead",
    values: { cause: expect.stringContaining("The provider is down") },
  });
  expect(await fixture.waitForLeadNotification()).toMatch(/## a .*: done/);
  await fixture.waitUntil(async () => (await fixture.call(listNoticesRpc)).length === 0);
  expect(fixture.listLeadNotifications()).toHaveLength(1);
});
