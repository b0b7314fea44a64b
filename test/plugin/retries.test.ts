import { expect, test } from "vitest";
import { listChangesRpc, readJobRpc, readReportRpc } from "../../src/contracts/jobs";
import { reconnectTeamRpc } from "../../src/contracts/teams";
import { createWriteScript } from "../support/agent-scripts";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { rewindDefaultSelection } from "../support/editor-team";
import { buildTaskInput, startStrictTeamFixture, startTeamFixture } from "../support/team-fixture";

test("a retry by the user or the lead keeps the task's id and its earlier tries, which can be rewound", async () => {
  const fixture = await startStrictTeamFixture({
    agentScripts: { a: createWriteScript("api/first.txt", "1\n", "First try.\nblocked") },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForLeadNotification();
  const { id: taskId, tryId: firstTryId } = (await fixture.getTasks(jobId)).a;

  fixture.agentScripts.a = createWriteScript("api/second.txt", "2\n", "Second try.\nblocked");
  await fixture.runTaskAction(jobId, "a", { type: "retry" });
  await fixture.waitForLeadNotification(2);
  const { tryId: secondTryId } = (await fixture.getTasks(jobId)).a;

  await fixture.applyTeamFile((team) => {
    team.roles[0].model = "claude-haiku-5-5";
  });
  fixture.agentScripts.a = createWriteScript("api/third.txt", "3\n", "Third try.\ndone");
  await fixture.callLeadTool("delegate", {
    job: jobId,
    tasks: [buildTaskInput("a", "api", { objective: "Redo a." })],
  });
  await fixture.waitForLeadNotification(3);
  await fixture.waitForJobsToClose();

  const { tasks } = await fixture.call(readJobRpc, { jobId });
  expect(tasks).toMatchObject([{ id: taskId, state: "done", objective: "Redo a.", isRetried: false }]);
  const [task] = tasks;
  expect(task.earlierTries).toMatchObject([
    { id: taskId, tryId: firstTryId, state: "blocked", objective: "Do a.", isRetried: true },
    { id: taskId, tryId: secondTryId, state: "blocked", objective: "Do a.", isRetried: true },
  ]);
  const tries = [...task.earlierTries, task];
  expect(new Set(tries.map(({ tryId }) => tryId)).size).toBe(3);
  const attempts = tries.flatMap((taskTry) => taskTry.attempts);
  expect(attempts).toMatchObject([
    { outcome: "blocked", model: "claude/claude-sonnet-5-5" },
    { outcome: "blocked", model: "claude/claude-sonnet-5-5" },
    { outcome: "done", model: "claude/claude-haiku-5-5" },
  ]);
  for (const { usage } of attempts) {
    expect(usage.tokens).toBeGreaterThan(0);
    expect(usage.costUsd).toBeGreaterThan(0);
  }
  expect(tries.map(({ usage }) => usage)).toEqual(attempts.map(({ usage }) => usage));

  const firstTryRef = { jobId, taskId, tryId: firstTryId };
  expect(await fixture.call(readReportRpc, firstTryRef)).toBe("First try.\nblocked");
  expect(await fixture.call(listChangesRpc, firstTryRef)).toMatchObject([{ path: "api/first.txt" }]);
  await rewindDefaultSelection(fixture, firstTryRef);
  const paths = ["api/first.txt", "api/second.txt", "api/third.txt"];
  expect(paths.filter((path) => fixture.hasFile(path))).toEqual(["api/second.txt", "api/third.txt"]);
  const { a: rewoundTask } = await fixture.getTasks(jobId);
  const rewoundStates = [...rewoundTask.earlierTries, rewoundTask].map(({ rewound }) => rewound);
  expect(rewoundStates).toEqual(["all", undefined, undefined]);
});

test("a task whose agent cannot be created fails with the cause, and can be retried", async () => {
  const fixture = await startTeamFixture();
  fixture.failNext("agents.create", "spawn claude ENOENT");
  const jobId = await fixture.delegateTasks(
    buildTaskInput("a", "api"),
    buildTaskInput("b", "ui", { after: ["a"] }),
  );
  expect(await fixture.waitForLeadNotification()).toMatch(/## a .*: failed\n.*\n.*spawn claude ENOENT/);
  await fixture.runTaskAction(jobId, "a", { type: "retry" });
  expect((await fixture.waitForLeadNotification(2)).match(/: done$/gm)).toHaveLength(2);
});

test("a task can be retried after its team was reconnected to another checkout", async () => {
  const fixture = await startTeamFixture({ agentScripts: { a: () => "No.\nblocked" } });
  const { projectId, teamFile } = fixture;
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForLeadNotification();
  const { id: workspaceId } = await fixture.paseo.workspaces.create({
    title: "Next",
    source: { kind: "worktree", projectId, branchName: "next" },
  });
  await fixture.paseo.workspaces.archive(fixture.workspaceId);
  await fixture.call(reconnectTeamRpc, { projectId, file: teamFile, workspaceId });

  delete fixture.agentScripts.a;
  await fixture.runTaskAction(jobId, "a", { type: "retry" });
  expect((await fixture.waitForTaskEnd(jobId, "a", SHORT_TIMEOUT_MS)).state).toBe("done");
});
