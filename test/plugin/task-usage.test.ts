import { expect, test } from "vitest";
import { blockUntilCancelled, SHORT_TIMEOUT_MS } from "../support/async";
import { buildTaskInput, startStrictTeamFixture, startTeamFixture } from "../support/team-fixture";

test("cost is counted once per task, and the team is paused at `maxCostUsd`", async () => {
  const fixture = await startStrictTeamFixture({ team: { delegation: { maxCostUsd: 0.000001 } } });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "api"));
  await fixture.waitUntil(async () => (await fixture.getLead()).pauseReason === "budget");
  expect((await fixture.getTasks(jobId)).b.wait.type).toBe("paused");

  await fixture.runLeadAction("resume");
  await fixture.waitForLeadNotification();
  const tasks = await fixture.getTasks(jobId);
  const { lastUsage } = await fixture.getAgent(tasks.b.lastAttempt.agentId);
  expect(tasks.a.usage.costUsd + tasks.b.usage.costUsd).toBeCloseTo(lastUsage.totalCostUsd, 9);
});

test("a stopped turn is not charged the tokens of the previous turn", async () => {
  const fixture = await startTeamFixture({ agentScripts: { b: blockUntilCancelled } });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "api"));
  const { lastAttempt } = await fixture.waitForTaskState(jobId, "b", "running");
  await fixture.requestAsApp("stopTurn", { agentId: lastAttempt.agentId });
  const { usage } = await fixture.waitForTaskEnd(jobId, "b", SHORT_TIMEOUT_MS);
  expect(usage.tokens).not.toBe((await fixture.getTasks(jobId)).a.usage.tokens);
});

test("a retry after a daemon restart is not charged for its role's earlier tasks", async () => {
  const fixture = await startTeamFixture({ agentScripts: { b: blockUntilCancelled } });
  const jobId = await fixture.delegateTasks(
    buildTaskInput("a", "api"),
    buildTaskInput("b", "api", { after: ["a"] }),
  );
  await fixture.waitForTaskState(jobId, "b", "running");
  await fixture.restartDaemon();
  await fixture.waitForTaskState(jobId, "b", "interrupted");
  delete fixture.agentScripts.b;
  await fixture.runTaskAction(jobId, "b", { type: "retry" });
  await fixture.waitForTaskState(jobId, "b", "done");

  const tasks = await fixture.getTasks(jobId);
  expect(tasks.a.usage.costUsd).toBeGreaterThan(0);
  expect(tasks.b.usage.costUsd).toBeCloseTo(tasks.a.usage.costUsd, 6);
});
