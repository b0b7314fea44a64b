import { expect, test } from "vitest";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { buildRole, buildTaskInput, startStrictTeamFixture } from "../support/team-fixture";

test("a busy role's second task is queued, and runs in the same agent", async () => {
  const firstReport = createDeferred<string>();
  const fixture = await startStrictTeamFixture({ agentScripts: { a: () => firstReport } });
  const firstJobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForTaskState(firstJobId, "a", "running");
  const secondJobId = await fixture.delegateTasks(buildTaskInput("b", "api"));
  expect((await fixture.getTasks(secondJobId)).b.wait).toEqual({ type: "role", subject: "api" });

  firstReport.resolve("Finished.\ndone");
  await fixture.waitForLeadNotification(2);
  const [{ agentId }] = fixture.listTaskTurns("b");
  expect(fixture.listTaskTurns("a")).toMatchObject([{ outcome: "completed", agentId }]);
  expect(await fixture.listRoleAgents()).toHaveLength(1);
});

test("an idle role runs its next task in the same agent", async () => {
  const fixture = await startStrictTeamFixture();
  await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForLeadNotification();
  await fixture.waitForJobsToClose();
  await fixture.delegateTasks(buildTaskInput("b", "api"));
  expect(await fixture.waitForLeadNotification(2)).toContain('## b ("api"): done');

  const [{ agentId }] = fixture.listTaskTurns("a");
  expect(fixture.listTaskTurns("b")[0].agentId).toBe(agentId);
  expect(await fixture.listRoleAgents({ includeArchived: true })).toMatchObject([{ id: agentId }]);
});

test("tasks with overlapping write paths run in sequence, while read-only and disjoint tasks run", async () => {
  const firstReport = createDeferred<string>();
  const fixture = await startStrictTeamFixture({
    roles: [
      buildRole("src"),
      buildRole("inner", { folders: ["src/ui"] }),
      buildRole("src-tauri"),
      buildRole("reader", { folders: [], authority: "read-only" }),
    ],
    agentScripts: { a: () => firstReport },
  });
  const jobId = await fixture.delegateTasks(
    buildTaskInput("a", "src"),
    buildTaskInput("b", "inner"),
    buildTaskInput("c", "src-tauri"),
    buildTaskInput("d", "reader"),
  );
  await fixture.waitForTaskState(jobId, "c", "done");
  await fixture.waitForTaskState(jobId, "d", "done");
  expect((await fixture.getTasks(jobId)).b.wait).toEqual({ type: "path", subject: "src/ui" });

  firstReport.resolve("Finished.\ndone");
  await fixture.waitForLeadNotification();
  const [firstTurn] = fixture.listTaskTurns("a");
  expect(fixture.listTaskTurns("b")[0].startedAt).toBeGreaterThanOrEqual(firstTurn.endedAt);
});

test.for([
  [{ concurrency: 1 }, "slot"],
  [{ writers: "one" }, "path"],
])("the limit %o delays a task until the running one is cancelled", async ([delegation, waitType]) => {
  const fixture = await startStrictTeamFixture({
    team: { delegation },
    agentScripts: { a: blockUntilCancelled },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "ui"));
  const { agentId } = (await fixture.waitForTaskState(jobId, "a", "running")).lastAttempt;
  expect((await fixture.getTasks(jobId)).b.wait.type).toBe(waitType);
  await fixture.runTaskAction(jobId, "a", { type: "cancel" });
  expect(await fixture.waitForLeadNotification()).toMatch(/## a .*: cancelled[^]*## b .*: done/);
  expect((await fixture.getAgent(agentId)).archivedAt).toBeTruthy();

  await fixture.delegateTasks(buildTaskInput("c", "api"));
  await fixture.waitForLeadNotification(2);
  expect(fixture.listTaskTurns("c")[0].agentId).toBe(agentId);
});

test("only a role that has a task gets an agent", async () => {
  const roles = Array.from({ length: 9 }, (_, index) => buildRole(`r${index}`));
  const fixture = await startStrictTeamFixture({ roles });
  await fixture.delegateTasks(buildTaskInput("a", "r4"));
  await fixture.waitForLeadNotification();
  expect(await fixture.listRoleAgents()).toMatchObject([{ title: "r4" }]);
});

test("a changed role runs its next task with the new settings and its recent messages", async () => {
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("api", { instructions: "Old way.", effort: "low" })],
  });
  await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForLeadNotification();
  await fixture.applyTeamFile((team) => {
    Object.assign(team.roles[0], { instructions: "New way.", model: "claude-haiku-5-5", effort: "high" });
  });
  await fixture.waitUntil(() => fixture.turns.at(-1).prompt.includes("The team has changed"));
  await fixture.delegateTasks(buildTaskInput("b", "api"));
  await fixture.waitForLeadNotification(2);

  const [{ agentId, prompt }] = fixture.listTaskTurns("b");
  expect(await fixture.listRoleAgents()).toMatchObject([
    { id: agentId, model: "claude-haiku-5-5", thinkingOptionId: "high" },
  ]);
  expect(fixture.inspect(agentId).config.systemPrompt).toContain("New way.");
  expect(prompt).toContain("Report of a.");
});

test("a task waits for a provider that is still loading", async () => {
  const expectedPollCount = 3;
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("api", { provider: "codex", model: "" })],
  });
  fixture.setProvider("codex", { status: "loading" });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const countPolls = () => fixture.requests.plugin["providers.snapshot"];
  const initialPollCount = countPolls();
  await fixture.waitUntil(() => countPolls() >= initialPollCount + expectedPollCount);
  expect((await fixture.getTasks(jobId)).a.state).toBe("running");

  fixture.setProvider("codex", { status: "ready" });
  expect(await fixture.waitForLeadNotification()).toMatch(/## a .*: done/);
});
