// When a team's checks run, and which earlier run serves as their baseline.
import { expect, test } from "vitest";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { createSequentialWriter, createWriteScript, doNothing } from "../support/agent-scripts";
import { createDeferred } from "../support/async";
import { startEditorTeam } from "../support/editor-team";
import { buildTaskInput } from "../support/team-fixture";

const CHECK = "if grep -r BROKEN ui api; then exit 7; fi";
/** Also appends a line to `../runs` in each run. */
const COUNTED_CHECK = `echo ran >> ../runs; ${CHECK}`;
const writeValidFile = (turn) => turn.write("ui/a.txt", "fine\n");

test("a passing check is reported with its exit status", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const { ui, reader, report } = await fixture.runJob({ ui: writeValidFile, reader: doNothing });
  expect(ui).toMatchObject({ state: "done", repairCount: 0, checks: [{ command: CHECK, exitCode: 0 }] });
  expect(reader.checks).toEqual([]);
  expect(report).toContain("exit 0");
});

test("a failure from before the job is reported, not repaired", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK], files: { "api/old.txt": "BROKEN\n" } });
  const { prompts, script } = createSequentialWriter("ui/a.txt", "fine\n");
  const { ui, report } = await fixture.runJob({ ui: script });
  expect(prompts).toHaveLength(1);
  expect(ui).toMatchObject({ state: "done", checks: [{ exitCode: 7, isPreexistingFailure: true }] });
  expect(report).toContain("exit 7 (it failed before this task too)");
});

test("checks wait for other writing tasks, so that their unfinished work fails no task", async () => {
  const fixture = await startEditorTeam({ checks: [`${CHECK} >> ../runs; echo ran >> ../runs`] });
  async function isUiTaskChecking() {
    const [job] = await fixture.call(listOpenJobsRpc);
    return job.tasks.find(({ key }) => key === "ui").state === "checking";
  }
  const { ui, api } = await fixture.runJob({
    async ui(turn) {
      await fixture.waitUntil(() => fixture.hasFile("api/unfinished"));
      await writeValidFile(turn);
    },
    async api(turn) {
      await turn.write("api/unfinished", "BROKEN\n");
      await fixture.waitUntil(isUiTaskChecking);
      // Leaves time for a check that would wrongly start now.
      await turn.sleep(300);
      await turn.write("api/unfinished", "finished\n");
    },
  });
  expect(ui).toMatchObject({ state: "done", repairCount: 0 });
  expect(api).toMatchObject({ state: "done", repairCount: 0 });
  // One run before the job, and one for both tasks.
  expect(fixture.readFile("../runs")).toBe("ran\nran\n");
});

test("a check that is in the team file but not applied never runs", async () => {
  const fixture = await startEditorTeam();
  const team = JSON.parse(fixture.readFile(fixture.teamFile));
  await fixture.editAsUser({ [fixture.teamFile]: JSON.stringify({ ...team, checks: ["touch ran"] }) });
  const { ui } = await fixture.runJob({ ui: writeValidFile });
  expect(ui.checks).toEqual([]);
  expect(fixture.hasFile("ran")).toBe(false);
});

test.for([
  ["missing-test-runner", "notRunnable"],
  ["echo stopping; kill -9 $$", "killed"],
])("the check %j blocks a task until it is corrected", async ([command, setupProblem]) => {
  const fixture = await startEditorTeam({ checks: [command] });
  const { prompts, script } = createSequentialWriter("ui/a.txt", "fine\n");
  const { ui, report } = await fixture.runJob({ ui: script });
  expect(ui).toMatchObject({ state: "blocked", checks: [{ setupProblem, isPreexistingFailure: false }] });
  expect(report).toMatch(/check output">\n.*(not found|stopping)/);
  expect(prompts).toEqual([]);

  await fixture.applyTeamFile((team) => {
    team.checks = [CHECK];
  });
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "recheck" });
  expect(await fixture.waitForLeadNotification(2)).toMatch(/: done\n[^]*exit 0/);
});

test("the retry of a task that a missing check blocked may create that check", async () => {
  const fixture = await startEditorTeam({ checks: ["./ui/test"] });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.shell("echo true > ui/test; chmod +x ui/test") });
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "retry" });
  const retriedTask = await fixture.waitForTaskState(ui.ref.jobId, "ui", "done");
  expect(retriedTask.checks).toMatchObject([{ exitCode: 0 }]);
});

test("a check that was removed from the team does not run in a retry", async () => {
  const fixture = await startEditorTeam({ checks: [COUNTED_CHECK] });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "BROKEN\n") });
  const runsBeforeRetry = fixture.readFile("../runs");
  await fixture.applyTeamFile((team) => {
    team.checks = [];
  });
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "retry" });
  expect(await fixture.waitForTaskState(ui.ref.jobId, "ui", "done")).toMatchObject({ checks: [] });
  expect(fixture.readFile("../runs")).toBe(runsBeforeRetry);
});

test.for([
  ["removed", (team) => team.roles.shift()],
  ["made guided", (team) => Object.assign(team.roles[0], { authority: "guided" })],
] as const)("checks are not skipped for a role that is %s during its task", async ([, mutateTeam]) => {
  const fixture = await startEditorTeam({ checks: [CHECK] });
  const report = createDeferred<string>();
  fixture.agentScripts.a = createWriteScript("ui/a.txt", "BROKEN\n", report);
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "ui"));
  await fixture.waitForTaskState(jobId, "a", "running");
  await fixture.applyTeamFile(mutateTeam);
  report.resolve("done");

  const { state } = await fixture.waitUntil(async () => {
    const { a: task } = await fixture.getTasks(jobId);
    return task.endedAt || task.state === "planned" ? task : undefined;
  });
  expect(state).not.toBe("done");
});

test("a run serves as a baseline only while the files are unchanged", async () => {
  const fixture = await startEditorTeam({ checks: [COUNTED_CHECK], files: { "ui/b.txt": "BROKEN\n" } });
  await fixture.runJob({ api: (turn) => turn.write("api/c.txt", "first\n") });
  await fixture.runJob({ api: (turn) => turn.write("api/c.txt", "second\n") });
  expect(fixture.readFile("../runs")).toBe("ran\nran\nran\n");

  await fixture.editAsUser({ "ui/b.txt": "fixed by the user\n" });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/b.txt", "BROKEN\n") });
  expect(ui).toMatchObject({ state: "failed", checks: [{ isPreexistingFailure: false }] });
});

test("a notification has one exit status for each check", async () => {
  const fixture = await startEditorTeam({ checks: [CHECK], files: { "api/c.txt": "BROKEN\n" } });
  const { report } = await fixture.runJob(
    { ui: writeValidFile, api: (turn) => turn.write("api/c.txt", "fixed\n") },
    { api: ["ui"] },
  );
  expect(report).toContain("did not pass right after this task. The job's latest run: exit 0.");
  expect(report.replaceAll(JSON.stringify(CHECK), "")).not.toContain("exit 7");
});
