// The repair turns and the retries of a task that made a check fail.
import { expect, test } from "vitest";
import { readReportRpc } from "../../src/contracts/jobs";
import { previewRewindRpc, runRewindRpc } from "../../src/contracts/rewind";
import { createSequentialWriter, createWriteScript, doNothing } from "../support/agent-scripts";
import { createDeferred } from "../support/async";
import { startEditorTeam } from "../support/editor-team";
import { buildTaskInput } from "../support/team-fixture";

const CHECK = "if grep -r BROKEN ui api; then exit 7; fi";

function isRepairTurn(turn) {
  return turn.prompt.includes("Checks failed");
}

test("a failure goes to the role for repair without notifying the lead, and one rewind covers both turns", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const { prompts, script } = createSequentialWriter("ui/a.txt", "BROKEN here\n", "fixed\n");
  const { ui } = await fixture.runJob({ ui: script });
  expect(prompts).toHaveLength(2);
  expect(prompts[1]).toMatch(/exit 7[^]*ui\/a.txt:BROKEN here/);
  expect(ui).toMatchObject({ state: "done", repairCount: 1, checks: [{ exitCode: 0 }] });
  expect(fixture.listLeadNotifications()).toHaveLength(1);

  const { files } = await fixture.call(previewRewindRpc, { ...ui.ref, isUndo: false });
  await fixture.call(runRewindRpc, { ...ui.ref, isUndo: false, files });
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
});

test("a task fails after two repairs, and its dependent stays queued", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const { prompts, script } = createSequentialWriter("ui/a.txt", "BROKEN\n");
  const { ui, api, report } = await fixture.runJob({ ui: script, api: doNothing }, { api: ["ui"] });
  expect(prompts).toHaveLength(3);
  expect(ui).toMatchObject({ state: "failed", checks: [{ exitCode: 7 }] });
  expect(api.state).toBe("queued");
  expect(report).toContain("exit 7");
});

test("a repair prompt has only the new failure when the check also has an old one", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK], files: { "api/old.txt": "BROKEN long ago\n" } });
  const { prompts, script } = createSequentialWriter("ui/a.txt", "BROKEN now\n", "fixed\n");
  const { ui, report } = await fixture.runJob({ ui: script });
  expect(prompts[1]).toContain("BROKEN now");
  expect(prompts[1]).not.toContain("long ago");
  expect(ui).toMatchObject({
    state: "done",
    repairCount: 1,
    checks: [{ exitCode: 7, isPreexistingFailure: true }],
  });
  expect(report).toContain("BROKEN long ago");
});

test("a long report is kept in full after a repair", async () => {
  const longReport = `${"a".repeat(5000)} MIDDLE ${"b".repeat(5000)}\ndone`;
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const workScript = createWriteScript("api/a", "BROKEN", longReport);
  const repairScript = createWriteScript("api/a", "fine");
  fixture.agentScripts.a = (turn) => (isRepairTurn(turn) ? repairScript(turn) : workScript(turn));
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { id: taskId } = await fixture.waitForTaskState(jobId, "a", "done");
  expect(await fixture.call(readReportRpc, { jobId, taskId })).toContain("MIDDLE");
});

test("a second job takes no baseline while a repair is pending", async () => {
  const repairStarted = createDeferred();
  const repairRelease = createDeferred();
  const fixture = await startEditorTeam({ checks: [CHECK] });
  fixture.agentScripts.first = async (turn) => {
    if (isRepairTurn(turn)) {
      repairStarted.resolve();
      await repairRelease;
      await turn.write("ui/a.txt", "fixed\n");
    } else {
      await turn.write("ui/a.txt", "BROKEN\n");
    }
  };
  fixture.agentScripts.second = createWriteScript("api/c.txt", "BROKEN\n");
  const firstJobId = await fixture.delegateTasks(buildTaskInput("first", "ui"));
  await repairStarted;
  const secondJobId = await fixture.delegateTasks(buildTaskInput("second", "api"));
  expect((await fixture.getTasks(secondJobId)).second.wait).toEqual({ type: "repair", subject: "first" });

  repairRelease.resolve();
  await fixture.waitForTaskState(secondJobId, "second", "failed");
  expect((await fixture.getTasks(firstJobId)).first).toMatchObject({ state: "done", repairCount: 1 });
});

test("a paused team's pending repair does not delay a typed turn's checks", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const { api } = await fixture.runJob({ api: doNothing });
  fixture.agentScripts.broken = async (turn) => {
    await turn.write("ui/a.txt", "BROKEN\n");
    await fixture.runLeadAction("pause");
  };
  const jobId = await fixture.delegateTasks(buildTaskInput("broken", "ui"));
  await fixture.waitUntil(async () => (await fixture.getTasks(jobId)).broken.repairCount === 1);

  const chatJobId = await fixture.startTypedTurn(api.lastAttempt.agentId, (turn) =>
    turn.write("api/c.txt", "typed\n"),
  );
  const { checks } = await fixture.waitForTaskState(chatJobId, "api", "done");
  expect(checks).toMatchObject([{ isPreexistingFailure: true }]);
});

test("a typed turn is checked and repaired only if it changed a file", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "fine\n") });
  async function runTypedTurn(script) {
    const jobId = await fixture.startTypedTurn(ui.lastAttempt.agentId, script);
    const task = await fixture.waitForTaskState(jobId, "ui", "done");
    await fixture.waitForJobsToClose();
    return task;
  }
  expect(await runTypedTurn(doNothing)).toMatchObject({ checks: [] });
  const repairedTask = await runTypedTurn((turn) => turn.write("ui/a.txt", "BROKEN\n"));
  expect(repairedTask).toMatchObject({ repairCount: 1, checks: [{ exitCode: 0 }] });
});

test("a check that a task broke also fails its retry", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "BROKEN\n") });
  expect(ui.state).toBe("failed");
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "retry" });
  expect((await fixture.waitForTaskEnd(ui.ref.jobId, "ui")).state).toBe("failed");
});

test("a retry is told what failed, and fails if it breaks what the user has fixed since", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK], files: { "api/c.txt": "BROKEN\n" } });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "BROKEN first\n") });
  await fixture.editAsUser({ "api/c.txt": "fixed\n" });
  fixture.agentScripts.ui = async (turn) => {
    await turn.shell("echo fine > ui/a.txt; echo BROKEN > api/c.txt");
  };
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "retry" });
  expect(await fixture.waitForLeadNotification(2)).toContain(": failed");
  expect(fixture.listTaskTurns("ui")[1].prompt).toMatch(/This is a retry[^]*BROKEN first/);
});
