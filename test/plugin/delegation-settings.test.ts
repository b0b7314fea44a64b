import { expect, test } from "vitest";
import { createDeferred } from "../support/async";
import { buildTaskInput, startStrictTeamFixture } from "../support/team-fixture";

const AWAITING_APPROVAL = { state: "proposed", wait: { type: "user" } };

test("in manual mode the user edits, approves or rejects each task, and the lead is notified at the end", async () => {
  const fixture = await startStrictTeamFixture({ team: { delegation: { mode: "manual" } } });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "ui"));
  expect((await fixture.getTasks(jobId)).a).toMatchObject(AWAITING_APPROVAL);
  await fixture.runTaskAction(jobId, "a", { type: "approve", objective: "Do it my way." });
  await fixture.waitForTaskState(jobId, "a", "done");
  await expect(fixture.runTaskAction(jobId, "a", { type: "approve" })).rejects.toThrow("taskMovedOn");
  expect(fixture.listTaskTurns("a")[0].prompt).toContain("Do it my way.");
  expect(fixture.listLeadNotifications()).toEqual([]);

  await fixture.runTaskAction(jobId, "b", { type: "reject" });
  expect(await fixture.waitForLeadNotification()).toMatch(/## b .*: cancelled\n.*\nThe person rejected it/);
  expect(fixture.listTaskTurns("b")).toEqual([]);
});

test.for(["manual", "none"])(
  "switching to the mode %s makes queued tasks wait for approval",
  async (mode) => {
    const release = createDeferred();
    const fixture = await startStrictTeamFixture({ agentScripts: { a: () => release } });
    const jobId = await fixture.delegateTasks(
      buildTaskInput("a", "api"),
      buildTaskInput("b", "ui", { after: ["a"] }),
    );
    await fixture.waitForTaskState(jobId, "a", "running");
    await fixture.updateDelegationSettings({ mode });
    release.resolve();
    await fixture.waitForTaskState(jobId, "a", "done");
    expect((await fixture.getTasks(jobId)).b).toMatchObject(AWAITING_APPROVAL);

    await fixture.runTaskAction(jobId, "b", { type: "approve" });
    await fixture.waitForTaskState(jobId, "b", "done");
  },
);

test("switching delegation off informs the lead and rejects its tasks, but not the user's", async () => {
  const fixture = await startStrictTeamFixture();
  await fixture.updateDelegationSettings({ mode: "none" });
  await fixture.waitUntil(() => fixture.turns[0]?.prompt.includes("Delegation is switched off"));
  await expect(fixture.delegateTasks(buildTaskInput("a", "api"))).rejects.toThrow("switched delegation off");

  const jobId = await fixture.assignTask("api", "Clean up.");
  await fixture.waitForTaskState(jobId, "api", "done");
  expect(fixture.listLeadNotifications()).toEqual([]);
});

test("a lead that delegates in a loop is paused at `maxTasks`, and a new user message resets the count", async () => {
  const maxTasks = 2;
  const fixture = await startStrictTeamFixture({ team: { delegation: { maxTasks } } });
  let round = 0;
  fixture.agentScripts.lead = async (turn) => {
    round += 1;
    if (round <= maxTasks) await turn.tool("delegate", { tasks: [buildTaskInput(`r${round}`, "api")] });
    return "Again.";
  };
  await fixture.delegateTasks(buildTaskInput("r0", "api"));
  await fixture.waitUntil(async () => (await fixture.getLead()).pauseReason === "budget");
  expect(fixture.listTaskTurns("r2")).toEqual([]);

  await fixture.runLeadAction("resume");
  await fixture.waitForLeadNotification(3);
  await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "ui"));
  expect((await fixture.waitForLeadNotification(4)).match(/: done$/gm)).toHaveLength(2);
});
