import { join } from "node:path";
import { expect, test } from "vitest";
import { deleteTeammateRpc } from "../../src/contracts/library";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { startLibraryFixture } from "../support/library";
import { buildRole, buildTaskInput, startStrictTeamFixture } from "../support/team-fixture";

/**
 * Returns a script that writes to `path` with an edit tool and with a command, and reports whether each was allowed.
 */
function createWriteProbe(path) {
  return async (turn) => {
    const isEditAllowed = await turn.write(path, "x\n");
    const isCommandAllowed = await turn.shell(`echo x > ${path}`);
    return `${isEditAllowed} ${isCommandAllowed}\ndone`;
  };
}

test("Review and Explore tasks run in a read-only agent", async () => {
  const fixture = await startStrictTeamFixture({
    agentScripts: {
      a: createWriteProbe("api/a.txt"),
      b: createWriteProbe("api/b.txt"),
      c: createWriteProbe("api/c.txt"),
    },
  });
  await fixture.delegateTasks(
    buildTaskInput("a", "api", { mode: "harden" }),
    buildTaskInput("b", "api", { mode: "review" }),
    buildTaskInput("c", "api", { mode: "explore" }),
  );
  await fixture.waitForLeadNotification();
  expect(["a", "b", "c"].map((key) => fixture.hasFile(`api/${key}.txt`))).toEqual([true, false, false]);
  expect(fixture.listTaskTurns("a")[0].prompt).toContain("Never loosen, skip or delete a test");
  expect(fixture.listTaskTurns("b")[0].prompt).toMatch(
    /worst first[^]*earlier in this conversation[^]*true true/,
  );
});

test("a lead's `ceilingFolders` limit the write paths of its roles", async () => {
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("all", { folders: [], confined: true }), buildRole("ui")],
    lead: { ceilingFolders: ["api"] },
    agentScripts: { b: createWriteProbe("ui/b.txt") },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "all"), buildTaskInput("b", "ui"));
  await fixture.waitForLeadNotification();
  expect((await fixture.getTasks(jobId)).a.lastAttempt.writePaths).toEqual([join(fixture.root, "api")]);
  expect(fixture.hasFile("ui/b.txt")).toBe(false);
});

test("a lead's read-only `ceiling` denies the writes of its roles", async () => {
  const fixture = await startStrictTeamFixture({
    lead: { ceiling: "read-only" },
    agentScripts: { a: createWriteProbe("api/a.txt") },
  });
  await fixture.delegateTasks(buildTaskInput("a", "api"));
  expect(await fixture.waitForLeadNotification()).toContain("false false");
  expect(fixture.hasFile("api/a.txt")).toBe(false);
});

test("a role's permission request waits for the user, not the lead, and its task then continues", async () => {
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("api", { provider: "opencode", model: "", confined: true })],
    files: { "api/old.txt": "" },
  });
  fixture.agentScripts.a = async (turn) => {
    const isAllowed = await turn.shell(`touch ${fixture.root}/api/made.txt`);
    return isAllowed ? "done" : "blocked";
  };
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { agentId } = (await fixture.waitForTaskState(jobId, "a", "running")).lastAttempt;
  const request = await fixture.waitUntil(
    async () => (await fixture.getAgent(agentId)).pendingPermissions[0],
  );
  expect((await fixture.callLeadTool("status")).text).toContain('a ("api") running');
  expect(fixture.hasFile("api/made.txt")).toBe(false);
  expect(fixture.listLeadNotifications()).toEqual([]);

  await fixture.paseo.agents
    .ref(agentId)
    .respondToPermission({ requestId: request.id, response: { behavior: "allow" } });
  expect(await fixture.waitForLeadNotification()).toContain(
    '## a ("api"): done\nChanged files: "api/made.txt" added',
  );
});

test("making a role read-only archives its agent that can write", async () => {
  const fixture = await startStrictTeamFixture();
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { agentId } = (await fixture.waitForTaskState(jobId, "a", "done")).lastAttempt;
  await fixture.waitForLeadNotification();
  await fixture.applyTeamFile((team) => {
    team.roles[0].authority = "read-only";
  });
  await fixture.waitUntil(async () => (await fixture.getAgent(agentId)).archivedAt, SHORT_TIMEOUT_MS);
});

test("the chat of a deleted read-only OpenCode teammate keeps its restrictions after a daemon restart", async () => {
  const fixture = await startLibraryFixture();
  const { id } = await fixture.addTeammate("Reader", { provider: "opencode", authority: "read-only" });
  const { agentId } = await fixture.runConversation(id, "Look around.");
  const originalConfig = fixture.inspect(agentId).env.OPENCODE_CONFIG_CONTENT;
  expect(originalConfig).toBeDefined();
  await fixture.call(deleteTeammateRpc, { id });
  await fixture.restartDaemon();
  await fixture.paseo.agents.ref(agentId).timeline.refetch({ limit: 1 });
  expect(fixture.inspect(agentId).env.OPENCODE_CONFIG_CONTENT).toBe(originalConfig);
});

test("a shell write that the provider cannot deny is reported as made during a read-only task", async () => {
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("reader", { provider: "pi", model: "", authority: "read-only" })],
    agentScripts: {
      async a(turn) {
        await turn.shell("echo x > leak.txt");
        return "done";
      },
    },
  });
  await fixture.delegateTasks(buildTaskInput("a", "reader"));
  expect(await fixture.waitForLeadNotification()).toContain(
    '"leak.txt" added +1 -0 [during a read-only task]',
  );
  expect(fixture.hasFile("leak.txt")).toBe(true);
});
