import { expect, test } from "vitest";
import { planTeamRpc } from "../../src/contracts/planner";
import { deleteTeamRpc, reviewDeletionRpc } from "../../src/contracts/teams";
import { blockUntilCancelled } from "../support/async";
import { buildRole } from "../support/team-fixture";
import {
  buildTeam,
  LEGACY_TEAM_FILE,
  OTHER_TEAM_FILE,
  PARENT_LABEL,
  startWithTeamFiles,
  TEAM_FILE,
} from "../support/teams";

function toSortedIds(agents) {
  return agents.map(({ id }) => id).sort();
}

test("Delete removes exactly what it listed, and the files last", async () => {
  const roles = [buildRole("api"), buildRole("ui", { provider: "codex", model: "", confined: true })];
  const fixture = await startWithTeamFiles({
    [LEGACY_TEAM_FILE]: buildTeam("Main", roles),
    [TEAM_FILE]: buildTeam(),
    [OTHER_TEAM_FILE]: buildTeam("Zoo"),
  });
  const teamRef = { ...fixture.teamRef, file: LEGACY_TEAM_FILE };
  const { agentId: leadAgentId } = await fixture.applyDraft();
  const apiAgentId = await fixture.runRoleTask("api");
  const uiAgentId = await fixture.runRoleTask("ui");
  const { agentId: otherLeadAgentId } = await fixture.applyDraft({ ...teamRef, file: OTHER_TEAM_FILE });
  const userAgentIds = [
    await fixture.createExternalAgent("Mine", { role: "poet" }),
    await fixture.createExternalAgent("Helper", { [PARENT_LABEL]: apiAgentId }),
  ];
  fixture.script(blockUntilCancelled);
  await fixture.call(planTeamRpc, { target: fixture.mainTarget, kind: "edit", request: "Add tests." });
  const [planner] = await fixture.listAgentsOfKind("planner");

  const preview = await fixture.call(reviewDeletionRpc, teamRef);
  expect(toSortedIds(preview.agents)).toEqual([leadAgentId, apiAgentId, uiAgentId, planner.id].sort());
  expect(preview).toMatchObject({ workspaces: ["ui"], files: [TEAM_FILE, LEGACY_TEAM_FILE] });
  for (const method of ["agents.archive", "workspaces.archive"]) {
    fixture.failNext(method, "Busy");
    await expect(fixture.call(deleteTeamRpc, teamRef)).rejects.toThrow("Busy");
    expect(fixture.hasFile(LEGACY_TEAM_FILE)).toBe(true);
    expect(fixture.hasFile(TEAM_FILE)).toBe(true);
  }
  await Promise.all([fixture.call(deleteTeamRpc, teamRef), fixture.call(deleteTeamRpc, teamRef)]);
  expect(toSortedIds(await fixture.listAgents())).toEqual([otherLeadAgentId, ...userAgentIds].sort());
  expect(await fixture.listWorkspaceTitles()).toEqual(["Main", "Zoo"]);
  expect(fixture.hasFile(LEGACY_TEAM_FILE)).toBe(false);
  expect(fixture.hasFile(TEAM_FILE)).toBe(false);
  expect((await fixture.getProjectRow()).teams).toMatchObject([{ file: OTHER_TEAM_FILE, state: "applied" }]);
});
