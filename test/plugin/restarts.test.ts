import { expect, test } from "vitest";
import { blockUntilCancelled, createDeferred, SHORT_TIMEOUT_MS } from "../support/async";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

const DEPENDENT_TASKS = [buildTaskInput("a", "api"), buildTaskInput("b", "ui", { after: ["a"] })];

/** Each reloads the plugin and calls `finishTurn`. An RPC or a hook must follow a reload, or the plugin stays idle. */
const RELOAD_SEQUENCES = {
  async "before the reload"(fixture, finishTurn) {
    await finishTurn();
    await fixture.reloadPlugin();
    await fixture.getLead();
  },
  async "during the reload"(fixture, finishTurn) {
    await fixture.reloadPlugin(finishTurn);
    await fixture.getLead();
  },
  async "after a crash and a reload"(fixture, finishTurn) {
    await fixture.killPlugin();
    await fixture.reloadPlugin();
    await finishTurn();
  },
};

test.for(Object.keys(RELOAD_SEQUENCES))(
  "a job survives a plugin reload when its task ends %s",
  async (sequenceName) => {
    const report = createDeferred<string>();
    const fixture = await startTeamFixture({ agentScripts: { a: () => report } });
    const jobId = await fixture.delegateTasks(...DEPENDENT_TASKS);
    await fixture.waitForTaskState(jobId, "a", "running");
    await RELOAD_SEQUENCES[sequenceName](fixture, async () => {
      report.resolve("Finished.\ndone");
      await fixture.waitUntil(() => fixture.listTaskTurns("a")[0].endedAt);
    });

    expect(await fixture.waitForLeadNotification()).toMatch(/## a .*: done[^]*## b .*: done/);
    await fixture.waitForJobsToClose();
    expect(fixture.listTaskTurns("a")).toHaveLength(1);
    expect(fixture.listTaskTurns("b")).toHaveLength(1);
    expect(fixture.listLeadNotifications()).toHaveLength(1);
  },
);

test("an assigned task that finishes during a plugin reload is done", async () => {
  const release = createDeferred();
  const fixture = await startTeamFixture({
    agentScripts: {
      async other({ prompt }) {
        await release;
        return prompt.includes("one word done") ? "Cleaned up.\ndone" : "Cleaned up.";
      },
    },
  });
  const jobId = await fixture.assignTask("api", "Clean up.");
  await fixture.waitForTaskState(jobId, "api", "running");
  await fixture.reloadPlugin(async () => {
    release.resolve();
    await fixture.waitUntil(() => fixture.turns.at(-1).endedAt);
  });
  expect((await fixture.waitForTaskEnd(jobId, "api", SHORT_TIMEOUT_MS)).state).toBe("done");
});

test.for([false, true])(
  "a daemon restart interrupts a task and notifies the lead, and the task can be retried (hard: %s)",
  async (isHardRestart) => {
    const fixture = await startTeamFixture({
      agentScripts: {
        a(turn) {
          turn.say("Nearly\ndone");
          return blockUntilCancelled(turn);
        },
      },
    });
    const jobId = await fixture.delegateTasks(...DEPENDENT_TASKS);
    await fixture.waitForTaskState(jobId, "a", "running");
    await fixture.restartDaemon({ hard: isHardRestart });
    await fixture.getLead();
    expect(await fixture.waitForLeadNotification()).toMatch(/## a .*: interrupted[^]*Held .*: b/);

    delete fixture.agentScripts.a;
    await fixture.runTaskAction(jobId, "a", { type: "retry" });
    expect((await fixture.waitForLeadNotification(2)).match(/: done$/gm)).toHaveLength(2);
    expect((await fixture.callLeadTool("status")).isError).toBe(false);
  },
);
