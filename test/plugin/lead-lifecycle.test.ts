import { expect, test } from "vitest";
import { watchFeedRpc } from "../../src/contracts/change-feed";
import { deleteTeamRpc, listTeamsRpc } from "../../src/contracts/teams";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { buildRole, buildTaskInput, startStrictTeamFixture, startTeamFixture } from "../support/team-fixture";

const DEPENDENT_TASKS = [buildTaskInput("a", "api"), buildTaskInput("b", "ui", { after: ["a"] })];

test("Stop cancels every task and archives every role agent, in all workspaces", async () => {
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("api"), buildRole("ui", { confined: true }), buildRole("docs", { workspace: "Docs" })],
    agentScripts: { a: blockUntilCancelled, b: blockUntilCancelled, c: blockUntilCancelled },
  });
  const jobId = await fixture.delegateTasks(
    buildTaskInput("a", "api"),
    buildTaskInput("b", "ui"),
    buildTaskInput("c", "docs"),
    buildTaskInput("d", "api"),
  );
  const runningTasks = await Promise.all(
    ["a", "b", "c"].map((key) => fixture.waitForTaskState(jobId, key, "running")),
  );
  await fixture.runLeadAction("stop");

  const agents = await Promise.all(
    runningTasks.map(({ lastAttempt }) => fixture.getAgent(lastAttempt.agentId)),
  );
  expect(agents.map((agent) => Boolean(agent.archivedAt))).toEqual([true, true, true]);
  expect(agents[2].workspaceId).not.toBe(fixture.workspaceId);
  await fixture.waitForJobsToClose();
  const tasks = Object.values(await fixture.getTasks(jobId));
  expect(tasks.map(({ state }) => state)).toEqual(["cancelled", "cancelled", "cancelled", "cancelled"]);
  expect(fixture.listLeadNotifications()).toEqual([]);
});

test("Reset of an archived lead starts a new agent, which is told of the open tasks", async () => {
  const fixture = await startTeamFixture({ agentScripts: { a: blockUntilCancelled } });
  const jobId = await fixture.delegateTasks(...DEPENDENT_TASKS);
  await fixture.waitForTaskState(jobId, "a", "running");
  const { agentId } = await fixture.getLead();
  await fixture.paseo.agents.ref(agentId).archive();
  await fixture.waitForTaskState(jobId, "a", "interrupted");
  expect((await fixture.getAgent(agentId)).archivedAt).toBeTruthy();

  await fixture.runLeadAction("reset");
  expect(await fixture.waitForLeadNotification()).toContain(
    "Held until you redo or cancel what they wait for: b.",
  );
  expect(fixture.listLeadNotifications()[0].agentId).toBe((await fixture.getLead()).agentId);
});

test("Reset keeps a running task, and the new agent receives its result", async () => {
  const report = createDeferred<string>();
  const fixture = await startTeamFixture({ agentScripts: { a: () => report } });
  const jobId = await fixture.delegateTasks(...DEPENDENT_TASKS);
  await fixture.waitForTaskState(jobId, "a", "running");
  const { agentId: previousAgentId } = await fixture.getLead();
  await fixture.runLeadAction("reset");
  report.resolve("done");
  expect((await fixture.waitForLeadNotification()).match(/: done$/gm)).toHaveLength(2);
  expect(fixture.listLeadNotifications()[0].agentId).not.toBe(previousAgentId);
});

test("Delete succeeds when another client archives the lead's agent at the same time", async () => {
  const fixture = await startTeamFixture();
  const { agentId } = await fixture.getLead();
  const [{ projectId, teams }] = await fixture.call(listTeamsRpc);
  fixture.failNext("agents.archive", `Unknown agent '${agentId}'`, { after: true });
  await fixture.call(deleteTeamRpc, { projectId, file: teams[0].file });
  expect((await fixture.getAgent(agentId)).archivedAt).toBeTruthy();
  expect(await fixture.getLead()).toBeUndefined();
});

test("a lead's agent is titled in the app's language", async () => {
  const fixture = await startTeamFixture();
  async function getLeadTitle() {
    const { agentId } = await fixture.getLead();
    return (await fixture.getAgent(agentId)).title;
  }
  expect(await getLeadTitle()).toBe("Orchestrator");
  await fixture.call(watchFeedRpc, { cursor: null, language: "ko" });
  await fixture.runLeadAction("reset");
  expect(await getLeadTitle()).toBe("오케스트레이터");
});
