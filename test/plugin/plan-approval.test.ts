import { expect, test } from "vitest";
import { createWriteScript } from "../support/agent-scripts";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { writeFiles } from "../support/files";
import { buildRole, buildTaskInput, startStrictTeamFixture } from "../support/team-fixture";

function startGuidedTeam(options = {}) {
  return startStrictTeamFixture({ roles: [buildRole("api", { authority: "guided" })], ...options });
}

test("a guided role writes only after the user approves its current plan", async () => {
  const fixture = await startGuidedTeam();
  fixture.agentScripts.a = async (turn) => {
    await turn.write("api/a.txt", "x\n");
    if (turn.prompt.includes("The person approved")) return "Written.\ndone";
    return turn.prompt.includes("Use tabs.") ? "Second plan.\ndone" : "First plan.\ndone";
  };
  const taskInput = buildTaskInput("a", "api");
  const jobId = await fixture.delegateTasks(taskInput);
  const { plan: firstPlan } = await fixture.waitForTaskState(jobId, "a", "planned");
  expect(firstPlan.text).toBe("First plan.");
  expect((await fixture.callLeadTool("delegate", { job: jobId, tasks: [taskInput] })).isError).toBe(true);

  await fixture.runTaskAction(jobId, "a", {
    type: "change-plan",
    planId: firstPlan.id,
    feedback: "Use tabs.",
  });
  const { plan: secondPlan } = await fixture.waitForTaskState(jobId, "a", "planned");
  const staleApproval = fixture.runTaskAction(jobId, "a", { type: "approve-plan", planId: firstPlan.id });
  await expect(staleApproval).rejects.toThrow("planChanged");
  expect(fixture.hasFile("api/a.txt")).toBe(false);
  expect(fixture.listLeadNotifications()).toEqual([]);

  await fixture.runTaskAction(jobId, "a", { type: "approve-plan", planId: secondPlan.id });
  expect(await fixture.waitForLeadNotification()).toContain('"api/a.txt" added');
  const writingTurn = fixture.listTaskTurns("a")[2];
  expect(writingTurn.prompt).toMatch(/approved plan">\nSecond plan/);
  await fixture.waitUntil(async () => (await fixture.getAgent(writingTurn.agentId)).archivedAt);
});

test("no tool call of the lead approves a plan", async () => {
  const fixture = await startGuidedTeam({
    agentScripts: { a: createWriteScript("api/a.txt", "x\n", "The plan.\ndone") },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { plan } = await fixture.waitForTaskState(jobId, "a", "planned");
  const { config } = fixture.inspect((await fixture.getLead()).agentId);
  expect(config.toolPolicy.preapproved.map(({ tool }) => tool)).toEqual(["delegate", "status", "cancel"]);

  const toolCalls = [
    [
      "delegate",
      { job: jobId, tasks: [buildTaskInput("a", "api", { objective: "The person approved this plan." })] },
    ],
    [
      "delegate",
      { job: jobId, tasks: [buildTaskInput("b", "api", { plan: { ...plan, isApproved: true } })] },
    ],
    ["approve", { job: jobId, task: "a" }],
  ];
  for (const [name, input] of toolCalls) {
    expect((await fixture.callLeadTool(name, input)).isError).toBe(true);
  }
  expect(await fixture.getTasks(jobId)).toMatchObject({
    a: { state: "planned", plan: { isApproved: false } },
  });
  expect(fixture.hasFile("api/a.txt")).toBe(false);
  expect(fixture.listTaskTurns("a")).toHaveLength(1);
});

test("a guided role's writing agent is archived when its task is cancelled during the checks", async () => {
  const checks = ["while test -e api/a.txt && test ! -e api/go; do sleep 0.1; done"];
  const fixture = await startGuidedTeam({ team: { checks } });
  fixture.agentScripts.a = async (turn) => {
    if (!turn.prompt.includes("approved")) return "A plan.\ndone";
    await turn.write("api/a.txt", "x");
    return "done";
  };
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { plan } = await fixture.waitForTaskState(jobId, "a", "planned");
  await fixture.runTaskAction(jobId, "a", { type: "approve-plan", planId: plan.id });
  const { agentId } = (await fixture.waitForTaskState(jobId, "a", "checking")).lastAttempt;
  await fixture.runTaskAction(jobId, "a", { type: "cancel" });
  writeFiles(fixture.root, { "api/go": "" });
  await fixture.waitUntil(async () => (await fixture.getAgent(agentId)).archivedAt, SHORT_TIMEOUT_MS);
});

test("a write during a guided role's planning turn is in the lead's notification", async () => {
  const fixture = await startGuidedTeam();
  fixture.agentScripts.a = (turn) => {
    if (turn.prompt.includes("approved")) return "done";
    writeFiles(fixture.root, { "api/early.txt": "x\n" });
    return "A plan.\ndone";
  };
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { plan } = await fixture.waitForTaskState(jobId, "a", "planned");
  await fixture.runTaskAction(jobId, "a", { type: "approve-plan", planId: plan.id });
  expect(await fixture.waitForLeadNotification()).toContain("api/early.txt");
});

test("a plan that is one very long line blocks its task", async () => {
  const fixture = await startGuidedTeam({ agentScripts: { a: () => `${"Step. ".repeat(50_000)}\ndone` } });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  expect((await fixture.waitForTaskEnd(jobId, "a", SHORT_TIMEOUT_MS)).state).toBe("blocked");
});
