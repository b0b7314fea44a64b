import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listRosterRpc } from "../../src/contracts/leads";
import { listFactsRpc, saveFactRpc } from "../../src/contracts/memory";
import { createDeferred } from "../support/async";
import { buildRole } from "../support/team-fixture";
import { buildTeam, PARENT_LABEL, startWithTeamFiles, TEAM_FILE } from "../support/teams";

/** Such a role runs in a background workspace that has its name. */
const CONFINED = { provider: "codex", model: "", confined: true };

/** Applies a team whose roles `api` and `ui` each have an agent, a background workspace and a fact. */
async function startWithUsedRoles() {
  const fixture = await startWithTeamFiles({
    [TEAM_FILE]: buildTeam("Main", [buildRole("api", CONFINED), buildRole("ui", CONFINED)]),
  });
  await fixture.applyDraft();
  const roles: Record<string, { memberId: string; agentId: string }> = {};
  for (const { id: memberId, name } of (await fixture.getLead()).members) {
    await fixture.call(saveFactRpc, { memberId, key: "Port", content: "8080" });
    roles[name] = { memberId, agentId: await fixture.runRoleTask(name) };
  }

  async function removeApiRole() {
    await fixture.editDraft((team) => team.roles.shift());
    return fixture.applyDraft();
  }

  /** Returns what exists of a role. */
  async function inspectRole(name) {
    const { memberId, agentId } = roles[name];
    const { sessions } = await fixture.call(listRosterRpc);
    return {
      hasAgent: await fixture.isAgentActive(agentId),
      hasConversation: sessions.some((session) => session.memberId === memberId),
      hasMemory: existsSync(join(fixture.home, "plugin-data/agent-teams/memory", `${memberId}.json`)),
      hasWorkspace: (await fixture.listWorkspaceTitles()).includes(name),
    };
  }

  return Object.assign(fixture, { roles, removeApiRole, inspectRole });
}

const INTACT = { hasAgent: true, hasConversation: true, hasMemory: true, hasWorkspace: true };
const CLEANED_UP = { hasAgent: false, hasConversation: false, hasMemory: false, hasWorkspace: false };

test("Apply cleans up a removed role, and leaves a renamed role and the user's agents alone", async () => {
  const fixture = await startWithUsedRoles();
  const userAgentId = await fixture.createExternalAgent("Helper", {
    [PARENT_LABEL]: fixture.roles.api.agentId,
  });
  await fixture.editDraft((team) => {
    team.roles.shift();
    team.roles[0].name = "web";
  });
  expect((await fixture.reviewTeam()).plan.changes).toContainEqual({ kind: "removed", role: "api" });
  expect(await fixture.inspectRole("api")).toEqual(INTACT);

  expect((await fixture.applyDraft()).warnings).toEqual([]);
  expect(await fixture.inspectRole("api")).toEqual(CLEANED_UP);
  expect(await fixture.inspectRole("ui")).toEqual(INTACT);
  const { facts } = await fixture.call(listFactsRpc, { memberId: fixture.roles.ui.memberId, limit: 10 });
  expect(facts).toMatchObject([{ key: "Port" }]);
  expect(await fixture.isAgentActive(userAgentId)).toBe(true);
});

test("a removed role's background workspace is kept while another agent is in it", async () => {
  const fixture = await startWithUsedRoles();
  const { workspaceId } = await fixture.getAgent(fixture.roles.api.agentId);
  const userAgentId = await fixture.createExternalAgent("Mine", {}, { workspaceId });
  await fixture.removeApiRole();
  expect(await fixture.inspectRole("api")).toEqual({ ...CLEANED_UP, hasWorkspace: true });
  expect(await fixture.isAgentActive(userAgentId)).toBe(true);
});

test("a failed cleanup is a warning, and the next Apply completes it after a reload", async () => {
  const fixture = await startWithUsedRoles();
  fixture.failNext("workspaces.archive", "Busy");
  const { warnings } = await fixture.removeApiRole();
  expect(warnings).toEqual([{ key: "teams.roleCleanUpFailed", values: { cause: "Busy" } }]);
  expect((await fixture.openTeam()).row.state).toBe("applied");
  await fixture.reloadPlugin();
  expect((await fixture.applyDraft()).warnings).toEqual([]);
  expect(await fixture.inspectRole("api")).toEqual(CLEANED_UP);
});

test("a removed role finishes its running task, and is cleaned up afterwards", async () => {
  const fixture = await startWithUsedRoles();
  const report = createDeferred<string>();
  fixture.script((turn) => (turn.agent.id === fixture.roles.api.agentId ? report : "Noted."));
  const jobId = await fixture.assignTask("api", "Finish this.");
  await fixture.waitForTaskState(jobId, "api", "running");
  await fixture.removeApiRole();
  expect(await fixture.inspectRole("api")).toEqual(INTACT);

  report.resolve("Finished.\ndone");
  expect((await fixture.waitForTaskEnd(jobId)).state).toBe("done");
  await expect.poll(() => fixture.inspectRole("api"), { timeout: 20_000 }).toEqual(CLEANED_UP);
});
