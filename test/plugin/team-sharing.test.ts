import { expect, test } from "vitest";
import { reconnectTeamRpc, shareTeamRpc, unshareTeamRpc } from "../../src/contracts/teams";
import { buildRole } from "../support/team-fixture";
import {
  buildExpectedError,
  buildTeam,
  LEGACY_TEAM_FILE,
  OTHER_TEAM_FILE,
  startWithTeamFiles,
  TEAM_FILE,
} from "../support/teams";

function buildUnreviewedTeam() {
  return buildTeam("Main", [buildRole("api"), buildRole("ui"), buildRole("intruder")], {
    checks: ["make clean"],
  });
}

test("sharing starts an orchestrator and applies nothing else of the file; unsharing archives it", async () => {
  const fixture = await startWithTeamFiles({ [TEAM_FILE]: buildTeam(), [OTHER_TEAM_FILE]: buildTeam("Zoo") });
  const secondTarget = await fixture.createWorkspace("Second");
  const zooTarget = await fixture.createWorkspace("Zoo");
  const shareTeam = (target) => fixture.call(shareTeamRpc, { ...fixture.teamRef, ...target });
  const { agentId } = await fixture.applyDraft();
  fixture.writeFiles({ [TEAM_FILE]: buildUnreviewedTeam() });
  await fixture.editDraft((team) => Object.assign(team, { goal: "Half done" }));
  await expect(shareTeam(zooTarget)).rejects.toMatchObject(buildExpectedError("teams.taken"));
  await Promise.all([shareTeam(secondTarget), shareTeam(secondTarget)]);

  const view = await fixture.openTeam(secondTarget);
  const orchestrator = { sharedWorkspaces: ["Second"] };
  expect(view).toMatchObject({
    relation: "shared",
    row: { state: "changed" },
    lead: secondTarget,
    conflict: null,
  });
  expect(view.applied).toMatchObject({ checks: [], roles: [{}, {}], orchestrator });
  expect(view.draft.team).toMatchObject({ goal: "Half done", orchestrator });
  expect(JSON.parse(fixture.readFile(TEAM_FILE))).toMatchObject({ checks: ["make clean"], orchestrator });
  expect(await fixture.listAgentsOfKind("lead")).toHaveLength(2);

  await fixture.runRoleTask("api", 1);
  await fixture.paseo.workspaces.ref(secondTarget.workspaceId).setTitle("Renamed");
  await fixture.call(unshareTeamRpc, { ...fixture.teamRef, title: "Renamed" });
  expect(await fixture.listAgents()).toMatchObject([{ id: agentId }]);
  expect(fixture.readFile(TEAM_FILE)).not.toContain("Second");
  expect((await fixture.openTeam(secondTarget)).row).toBe(null);
});

test("Reconnect moves a team whose workspace is gone, as it was applied", async () => {
  const fixture = await startWithTeamFiles();
  const nextTarget = await fixture.createWorkspace("Next");
  await fixture.applyDraft();
  const lead = await fixture.getLead();
  await fixture.runRoleTask("api");
  fixture.writeFiles({ [TEAM_FILE]: buildUnreviewedTeam() });
  await fixture.editDraft((team) => Object.assign(team, { goal: "Half done" }));
  await fixture.paseo.workspaces.archive(fixture.workspaceId);
  expect((await fixture.getProjectRow()).teams).toMatchObject([{ state: "disconnected" }]);
  await fixture.call(reconnectTeamRpc, { ...fixture.teamRef, ...nextTarget });
  expect(await fixture.openTeam(nextTarget)).toMatchObject({
    row: { state: "changed" },
    applied: { checks: [] },
    draft: { team: { goal: "Half done" } },
    lead: { id: lead.id, closed: false },
  });
  expect(JSON.parse(fixture.readFile(TEAM_FILE)).orchestrator.workspace).toBe("Next");
  const apiAgentId = await fixture.runRoleTask("api");
  expect((await fixture.listAgents()).find(({ id }) => id === apiAgentId)).toMatchObject(nextTarget);
});

test("sharing or reconnecting a team that was never applied changes its files and starts nothing", async () => {
  const fixture = await startWithTeamFiles({
    [LEGACY_TEAM_FILE]: buildTeam("Lost"),
    [TEAM_FILE]: buildTeam("lost"),
  });
  const teamRef = { ...fixture.teamRef, file: LEGACY_TEAM_FILE };
  await fixture.call(reconnectTeamRpc, { ...teamRef, ...fixture.mainTarget });
  const secondTarget = await fixture.createWorkspace("Second");
  await fixture.call(shareTeamRpc, { ...teamRef, ...secondTarget });
  for (const file of [LEGACY_TEAM_FILE, TEAM_FILE]) {
    expect(JSON.parse(fixture.readFile(file)).orchestrator).toMatchObject({
      workspace: "Main",
      sharedWorkspaces: ["Second"],
    });
  }
  expect((await fixture.getProjectRow()).teams).toHaveLength(1);
  expect(await fixture.listAgents()).toEqual([]);
});
