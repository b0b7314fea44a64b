// Compatibility with the plugin `paseo-agent-team`.
import { expect, test } from "vitest";
import { applyTeamRpc } from "../../src/contracts/teams";
import { buildRole } from "../support/team-fixture";
import { buildTeam, PARENT_LABEL, startWithTeamFiles, TEAM_FILE } from "../support/teams";

test("a JSON file that is rewritten names every model", async () => {
  const fixture = await startWithTeamFiles();
  await fixture.editDraft((team) => Object.assign(team.roles[0], { model: "" }));
  const { input } = await fixture.reviewTeam();
  await fixture.call(applyTeamRpc, input);
  await fixture.call(applyTeamRpc, input);
  expect(JSON.parse(fixture.readFile(TEAM_FILE)).roles[0].model).toBe("claude-opus-5-5");
});

test("the other plugin's agents are adopted where they match a role, and Apply archives none", async () => {
  const roles = [buildRole("api"), buildRole("ui"), buildRole("qa", { authority: "read-only" })];
  const fixture = await startWithTeamFiles({ [TEAM_FILE]: buildTeam("Main", roles) });
  const orchestratorId = await fixture.createExternalAgent("Orchestrator", {
    "workspace-agents": "orchestrator",
  });
  const createRoleAgent = (title, role, provider?) =>
    fixture.createExternalAgent(
      title,
      { role, [PARENT_LABEL]: orchestratorId },
      fixture.mainTarget,
      provider,
    );
  const olderApiId = await createRoleAgent("api#0001", "api");
  const apiId = await createRoleAgent("api#0002", "API");
  const uiId = await createRoleAgent("ui#0003", "ui", "codex/gpt-6.1-sol");
  const qaId = await createRoleAgent("qa#0004", "qa");
  const otherTarget = await fixture.createWorkspace("Other");
  const otherWorkspaceApiId = await fixture.createExternalAgent("api#0005", { role: "api" }, otherTarget);

  const { inherited } = (await fixture.reviewTeam()).plan;
  expect(Object.fromEntries(inherited.map(({ agentId, role }) => [agentId, role]))).toEqual({
    [orchestratorId]: null,
    [olderApiId]: null,
    [apiId]: "api",
    [uiId]: null,
    [qaId]: null,
  });
  await fixture.applyDraft();
  expect(await fixture.runRoleTask("api")).toBe(apiId);
  expect(await fixture.runRoleTask("ui")).not.toBe(uiId);
  await fixture.editDraft((team) => Object.assign(team.orchestrator, { model: "claude-haiku-5-5" }));
  expect((await fixture.reviewTeam()).plan.inherited.filter(({ role }) => role)).toEqual([]);
  await fixture.applyDraft();
  for (const agentId of [orchestratorId, olderApiId, apiId, uiId, qaId, otherWorkspaceApiId]) {
    expect(await fixture.isAgentActive(agentId)).toBe(true);
  }
  await fixture.paseo.agents.ref(orchestratorId).archive();
  expect(await fixture.isAgentActive(apiId)).toBe(true);
});
