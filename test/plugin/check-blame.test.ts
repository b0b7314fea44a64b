// Which task is at fault for a failing check when several authors share the checkout.
import { join } from "node:path";
import { expect, test } from "vitest";
import { listOpenJobsRpc, listPastJobsRpc } from "../../src/contracts/jobs";
import { createWriteScript, doNothing, waitForLeadSnapshot } from "../support/agent-scripts";
import { getAttributions, startEditorTeam } from "../support/editor-team";
import { readDirectoryTree } from "../support/files";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

const GREP_CHECK = "if grep -r BROKEN ui api; then exit 7; fi";
const TEST_HEADER = 'const test = require("node:test");\nconst { equal } = require("node:assert");\n';
const PRICE_TEST = `${TEST_HEADER}test("totals", () => equal(require("shop")(2, 3), 6));\n`;
const CORRECT_SOURCE = "module.exports = (a, b) => a * b;\n";
const BROKEN_SOURCE = "module.exports = (a, b) => a + b;\n";

/**
 * Returns a project with two tests. One imports `sourcePath` through an ignored, installed package, so that its output
 * names no source file. The other already fails.
 */
function buildProject(sourcePath) {
  return {
    checks: ["node --test ui/*.test.js"],
    files: {
      ".gitignore": "node_modules/\n",
      [sourcePath]: CORRECT_SOURCE,
      "node_modules/shop/index.js": `module.exports = require(process.cwd() + "/${sourcePath}");\n`,
      "ui/price.test.js": PRICE_TEST,
      "ui/legacy.test.js": `${TEST_HEADER}test("legacy", () => equal(1, 2));\n`,
    },
  };
}

function extendPriceTest(turn) {
  return turn.write("ui/price.test.js", `${PRICE_TEST}test("more", () => equal(1, 1));\n`);
}

async function findChatJob(fixture) {
  const openJobs = await fixture.call(listOpenJobsRpc);
  const { jobs: pastJobs } = await fixture.call(listPastJobsRpc);
  return [...openJobs, ...pastJobs].find(({ origin }) => origin === "chat");
}

test("only the task at fault gets repair turns, and a parallel task is done", async () => {
  const fixture = await startEditorTeam({ checks: [GREP_CHECK] });
  const { api, ui, report } = await fixture.runJob({
    api: (turn) => turn.write("api/c.txt", "correct\n"),
    ui: (turn) => turn.write("ui/a.txt", "BROKEN\n"),
  });
  expect(ui).toMatchObject({ state: "failed", repairCount: 2 });
  expect(api).toMatchObject({ state: "done", repairCount: 0 });
  expect(report).toContain("exit 7. Its new failures trace to task ui");
});

test("a task is not blamed for a failure that an earlier blocked task caused", async () => {
  const fixture = await startTeamFixture({
    team: { checks: [GREP_CHECK], delegation: { writers: "one" } },
    files: { "api/keep.txt": "x\n", "ui/keep.txt": "x\n" },
    agentScripts: {
      a: createWriteScript("api/a.txt", "BROKEN\n", "blocked"),
      b: createWriteScript("ui/b.txt", "fine\n"),
    },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "ui"));
  expect(await fixture.waitForTaskEnd(jobId, "b")).toMatchObject({ state: "done", repairCount: 0 });
});

test("a failure in a file that the user is editing blocks a task without a repair, until a recheck", async () => {
  const fixture = await startEditorTeam({ checks: [GREP_CHECK] });
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.write("ui/a.txt", "correct\n");
      await fixture.editAsUser({ "ui/b.txt": "BROKEN\n" });
    },
  });
  expect(ui).toMatchObject({ state: "blocked", repairCount: 0, reason: { values: { paths: "ui/b.txt" } } });

  await fixture.editAsUser({ "ui/b.txt": "finished\n" });
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "recheck" });
  expect(await fixture.waitForLeadNotification(2)).toContain('## ui ("ui"): done');
  expect(fixture.listTaskTurns("ui")).toHaveLength(1);
});

test("a trial run finds the task that broke a test in another task's file, and does not change the checkout", async () => {
  const fixture = await startEditorTeam(buildProject("api/multiply.js"));
  const packagesDirectory = join(fixture.root, "node_modules");
  const originalPackages = readDirectoryTree(packagesDirectory);
  const { ui, api, report } = await fixture.runJob({
    ui: extendPriceTest,
    api: (turn) => turn.write("api/multiply.js", BROKEN_SOURCE),
  });
  expect(api).toMatchObject({ state: "failed", repairCount: 2 });
  expect(ui).toMatchObject({ state: "done", repairCount: 0, checks: [{ causedBy: "api" }] });
  expect(report).toMatch(/## api [^]*Repair turns: 2[^]*the new failures">\n.*totals/);
  expect(report).not.toContain("unknown author");
  expect(readDirectoryTree(packagesDirectory)).toEqual(originalPackages);
});

test("a trial run blames no task for a failure that the user caused, and one recheck covers all tasks", async () => {
  const fixture = await startEditorTeam(buildProject("multiply.js"));
  const { ui, api } = await fixture.runJob({
    async ui(turn) {
      await extendPriceTest(turn);
      await fixture.editAsUser({ "multiply.js": BROKEN_SOURCE });
    },
    api: (turn) => turn.write("api/c.txt", "correct\n"),
  });
  const expectedTask = { state: "blocked", repairCount: 0, reason: { key: "jobs.checksFailWithoutIt" } };
  expect(ui).toMatchObject(expectedTask);
  expect(api).toMatchObject(expectedTask);

  await fixture.editAsUser({ "multiply.js": CORRECT_SOURCE });
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "recheck" });
  const secondNotification = await fixture.waitForLeadNotification(2);
  expect(secondNotification.match(/^## .*: done$/gm)).toHaveLength(2);
  expect(secondNotification).toContain("The person had its checks run again.");
  expect(secondNotification).not.toContain("multiply.js");
});

test("a lead that breaks a check and then delegates is compared with the run before its turn", async () => {
  const fixture = await startEditorTeam({ checks: [GREP_CHECK] });
  await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "fine\n") });
  await fixture.sendUserMessage((await fixture.getLead()).agentId, async (turn) => {
    await waitForLeadSnapshot(turn);
    await turn.write("api/c.txt", "BROKEN\n");
    await turn.tool("delegate", { tasks: [buildTaskInput("next", "ui")] });
    await fixture.waitUntil(() => fixture.listTaskTurns("next").length > 0);
    return "Delegated.";
  });
  const chatJob = await fixture.waitUntil(() => findChatJob(fixture));
  const leadTask = await fixture.waitForTaskEnd(chatJob.id);
  expect(leadTask).toMatchObject({ state: "failed", checks: [{ isPreexistingFailure: false }] });
});

test("a typed turn that changes no file is not checked for what the user saves during it", async () => {
  const fixture = await startEditorTeam({ checks: [GREP_CHECK] });
  const { ui } = await fixture.runJob({ ui: doNothing });
  const jobId = await fixture.startTypedTurn(ui.lastAttempt.agentId, () =>
    fixture.editAsUser({ "ui/a.txt": "BROKEN\n" }),
  );
  expect(await fixture.waitForTaskState(jobId, "ui", "done")).toMatchObject({
    repairCount: 0,
    checks: [],
    changes: [],
  });
});

test("a typed turn during a check that fixes files is listed once, the fix is kept, and the check runs again", async () => {
  const fixScript = `
    if grep -q role ui/a.txt; then
      sed -i 's/  */ /' ui/a.txt
      echo ran >> ../runs
      until test -e ../go; do sleep 0.05; done
    fi`;
  const fixture = await startEditorTeam({ checks: ["sh fix.sh"], files: { "fix.sh": fixScript } });
  const { api } = await fixture.runJob({ api: doNothing });
  const pendingJob = fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role   edit\n") });
  await fixture.waitUntil(() => fixture.hasFile("../runs"));
  const chatJobId = await fixture.startTypedTurn(api.lastAttempt.agentId, (turn) =>
    turn.write("api/c.txt", "typed\n"),
  );
  await fixture.waitForTaskState(chatJobId, "api", "checking");
  await fixture.editAsUser({ "../go": "" });

  const { ui, report } = await pendingJob;
  expect(ui.changes).toMatchObject([{ path: "ui/a.txt", attribution: "certain", isChangedByChecks: true }]);
  const typedTask = await fixture.waitForTaskState(chatJobId, "api", "done");
  expect(getAttributions(typedTask)).toEqual({ "api/c.txt": "certain" });
  expect(report).not.toContain("unknown author");
  expect(fixture.readFile("../runs")).toBe("ran\nran\n");
});
