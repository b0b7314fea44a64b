import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runLeadActionRpc } from "../../src/contracts/leads";
import { applyTeamRpc, saveDraftRpc, startDraftRpc } from "../../src/contracts/teams";
import { REPOSITORY_ROOT } from "../support/host";
import { buildRole } from "../support/team-fixture";
import {
  buildExpectedError,
  buildTeam,
  LEGACY_TEAM_FILE,
  startWithTeamFiles,
  TEAM_FILE,
} from "../support/teams";

const SAMPLES_DIRECTORY = join(REPOSITORY_ROOT, "../shared/samples/teams");

function listSampleNames() {
  if (!existsSync(SAMPLES_DIRECTORY)) return [];
  return readdirSync(SAMPLES_DIRECTORY).filter((name) => !name.startsWith("other"));
}

test("the review lists what Apply will do, and Apply does it", async () => {
  const roles = [
    buildRole("api", {
      provider: "codex",
      model: "",
      confined: true,
      writable: ["build/api"],
      checks: ["true"],
    }),
    buildRole("ui", { workspace: "Front" }),
    buildRole("docs", { workspace: "Docs", authority: "read-only" }),
  ];
  const fixture = await startWithTeamFiles({
    [TEAM_FILE]: buildTeam("Shop", roles, { checks: ["npm test"] }),
    "package.json": { scripts: { test: "true" } },
    "api/a.js": "",
    "sub/a": "",
  });
  await fixture.createWorkspace("front");
  await fixture.createWorkspace("Docs", join(fixture.root, "sub"));
  await fixture.createWorkspace("Shop", join(fixture.root, "sub"));
  const initialTitles = await fixture.listWorkspaceTitles();
  const initialText = fixture.readFile(TEAM_FILE);
  const { plan, input } = await fixture.reviewTeam(fixture.teamRef);
  expect(plan.file).toEqual({ path: TEAM_FILE, action: "keep" });
  expect(plan.workspaces).toEqual([
    { title: "Shop", action: "create", background: false },
    { title: "api", action: "create", background: true },
    { title: "front", action: "reuse", background: false },
    { title: "Docs", action: "create", background: false },
  ]);
  expect(plan.roles[0]).toMatchObject({ model: "gpt-6.1-sol", confined: true });
  expect(plan.roles[1]).toMatchObject({ mode: "Auto mode", hold: { level: "checked" } });
  expect(plan.newFolders).toEqual([join(fixture.root, "build/api")]);
  expect(plan.checks).toEqual(["npm test", "true"]);
  expect(await fixture.listWorkspaceTitles()).toEqual(initialTitles);
  expect(await fixture.listAgents()).toEqual([]);
  expect(fixture.hasFile("build")).toBe(false);

  const { workspaceId, agentId, warnings } = await fixture.call(applyTeamRpc, input);
  const workspaces = await fixture.listWorkspaces();
  expect(await fixture.listWorkspaceTitles()).toEqual([...initialTitles, "Shop", "api", "Docs"].sort());
  expect(workspaces.find(({ name }) => name === "api")).toMatchObject({
    background: true,
    workspaceDirectory: join(fixture.root, "api"),
  });
  expect(await fixture.listAgents()).toMatchObject([{ id: agentId, workspaceId, cwd: fixture.root }]);
  expect(warnings).toEqual([]);
  expect(fixture.readFile(TEAM_FILE)).toBe(initialText);
  expect(fixture.hasFile("build/api")).toBe(true);
  const frontTarget = { workspaceId: workspaces.find(({ name }) => name === "front").id };
  expect(await fixture.openTeam(frontTarget)).toMatchObject({
    relation: "role",
    row: { state: "applied" },
    lead: { agentId },
  });
  await fixture.runRoleTask("api");
  expect(await fixture.listWorkspaces()).toHaveLength(workspaces.length);
});

test("a rejected Apply names its cause, and starts and writes nothing", async () => {
  const fixture = await startWithTeamFiles({});
  await fixture.call(startDraftRpc, { target: fixture.mainTarget });
  await fixture.editDraft((team) =>
    Object.assign(team.roles[0], { provider: "antigravity", workspace: "Extra" }),
  );
  const { input, plan } = await fixture.reviewTeam();
  expect(plan.consents.length).toBeGreaterThan(0);
  const applyWith = (overrides = {}) => fixture.call(applyTeamRpc, { ...input, ...overrides });
  const applyWithTeamFields = (fields) =>
    applyWith({ draft: { ...input.draft, team: { ...input.draft.team, ...fields } } });
  const [role] = input.draft.team.roles;

  await expect(applyWith({ consents: [] })).rejects.toMatchObject(buildExpectedError("teams.consentMissing"));
  const invalidCases = [
    { fields: { checks: ["make clean"] }, messageKey: "teams.reviewAgain" },
    { fields: { roles: [role, role] }, messageKey: "files.duplicateName" },
    { fields: { roles: [{ ...role, folders: ["../x"] }] }, messageKey: "files.folderOutside" },
    { fields: { roles: [{ ...role, model: "gpt-2" }] }, messageKey: "host.modelUnknown" },
  ];
  for (const { fields, messageKey } of invalidCases) {
    await expect(applyWithTeamFields(fields)).rejects.toMatchObject(buildExpectedError(messageKey));
  }
  fixture.setProvider("antigravity", { status: "error", error: "Not signed in" });
  await expect(applyWith()).rejects.toThrow("Not signed in");
  expect((await fixture.reviewTeam()).problems).toMatchObject([{ path: ["roles", 0, "provider"] }]);
  expect(fixture.hasFile(".agents")).toBe(false);
  expect(await fixture.listAgents()).toEqual([]);
  expect(await fixture.listWorkspaceTitles()).toEqual(["Main"]);

  fixture.setProvider("antigravity", { status: "ready" });
  await applyWith();
  expect(fixture.readFile(".agents/teams/main.yaml")).toContain("antigravity");
  expect((await fixture.reviewTeam()).plan.consents).toEqual([]);
});

test("three concurrent requests create one file, one workspace and one orchestrator", async () => {
  const fixture = await startWithTeamFiles({});
  const target = { projectId: fixture.projectId };
  await fixture.call(startDraftRpc, { target });
  await fixture.editDraft((team) => Object.assign(team.orchestrator, { workspace: "웹 소설" }), target);
  const { input } = await fixture.reviewTeam(target);
  const results = await Promise.all([1, 2, 3].map(() => fixture.call(applyTeamRpc, input)));
  expect(new Set(results.map(({ agentId }) => agentId)).size).toBe(1);
  // The editor's last save can arrive after Apply.
  await fixture.call(saveDraftRpc, { target, draft: input.draft, editor: "late" });
  expect(readdirSync(join(fixture.root, ".agents/teams"))).toEqual(["웹-소설.yaml"]);
  expect(await fixture.listWorkspaceTitles()).toEqual(["Main", "웹 소설"]);
  expect(await fixture.listAgents()).toHaveLength(1);
  expect((await fixture.openTeam(target)).draft).toBe(null);
  expect((await fixture.getProjectRow()).unfinished).toEqual([]);
});

test.each([false, true])(
  "Apply can be repeated after a failure at each host call (reply lost: %s)",
  async (isReplyLost) => {
    const fixture = await startWithTeamFiles({});
    let projectCount = 0;
    async function createReviewedProject() {
      projectCount += 1;
      const root = join(fixture.tempDirectory, `project-${projectCount}`);
      mkdirSync(root);
      const { projectId } = await fixture.openTeam(await fixture.createWorkspace("Start", root, null));
      const target = { projectId };
      await fixture.call(startDraftRpc, { target });
      await fixture.editDraft((team) => {
        Object.assign(team.orchestrator, { workspace: "Home", sharedWorkspaces: ["Second"] });
        team.roles[0].workspace = "Role";
      }, target);
      const { input } = await fixture.reviewTeam(target);
      return { root, projectId, input };
    }
    const firstProject = await createReviewedProject();
    const initialCallCounts = { ...fixture.requests.plugin };
    await fixture.call(applyTeamRpc, firstProject.input);
    const hostCalls = Object.entries(fixture.requests.plugin)
      .filter(([method]) => !isReplyLost || method.endsWith(".create"))
      .flatMap(([method, count]) =>
        Array.from({ length: count - (initialCallCounts[method] ?? 0) }, (_, skip) => ({ method, skip })),
      );

    let failureCount = 0;
    for (const { method, skip } of hostCalls) {
      const { root, projectId, input } = await createReviewedProject();
      fixture.failNext(method, "The host failed.", { skip, after: isReplyLost });
      const firstResult = await fixture.rpc(applyTeamRpc, input);
      if (!firstResult.ok) failureCount += 1;
      // Background work shifts the count, so the failure may hit the second request.
      await fixture.call(applyTeamRpc, input).catch(() => fixture.call(applyTeamRpc, input));
      const allWorkspaces = await fixture.listWorkspaces();
      const titles = allWorkspaces
        .filter((workspace) => workspace.projectId === projectId)
        .map(({ name }) => name);
      expect(titles.sort(), `${method} ${skip}`).toEqual(["Home", "Role", "Second", "Start"]);
      expect(await fixture.listAgents({ projectKeys: [projectId] }), `${method} ${skip}`).toHaveLength(2);
      expect(readdirSync(join(root, ".agents/teams"))).toEqual(["home.yaml"]);
    }
    expect(failureCount).toBeGreaterThanOrEqual(5);
  },
);

test("from a worktree, the file goes to the project root and the orchestrator stays in the worktree", async () => {
  const fixture = await startWithTeamFiles({ "a.txt": "a" });
  const source = { kind: "worktree", projectId: fixture.projectId, branchName: "feature" } as const;
  const worktree = await fixture.paseo.workspaces.create({ title: "feat/Login_v2", source });
  const target = { workspaceId: worktree.id };
  await fixture.call(startDraftRpc, { target });
  await fixture.applyDraft(target);
  expect(fixture.hasFile(".agents/teams/feat-login-v2.yaml")).toBe(true);
  expect(existsSync(join(worktree.directory, ".agents"))).toBe(false);
  expect(await fixture.listAgents()).toMatchObject([{ cwd: worktree.directory }]);
});

test("with more than 200 workspaces and agents, none is missed or duplicated", async () => {
  const fixture = await startWithTeamFiles({ [TEAM_FILE]: buildTeam("zz home") }, { git: false });
  for (let index = 0; index < 205; index++) {
    await fixture.createExternalAgent("Mine", {}, await fixture.createWorkspace(`w${index}`));
  }
  const home = await fixture.createWorkspace("zz home");
  const legacyAgentId = await fixture.createExternalAgent("api#1A2B", { role: "api" }, home);
  expect((await fixture.applyDraft(fixture.teamRef)).workspaceId).toBe(home.workspaceId);
  expect(await fixture.listWorkspaces()).toHaveLength(207);
  expect(await fixture.runRoleTask("api")).toBe(legacyAgentId);
});

test("a new orchestrator model leaves one orchestrator, and keeps the roles' conversations", async () => {
  const fixture = await startWithTeamFiles();
  const { agentId } = await fixture.applyDraft();
  await fixture.editDraft((team) => Object.assign(team, { goal: "Sell tea." }));
  expect((await fixture.applyDraft()).agentId).toBe(agentId);
  const apiAgentId = await fixture.runRoleTask("api");
  await fixture.editDraft((team) => Object.assign(team.orchestrator, { model: "claude-haiku-5-5" }));
  await fixture.applyDraft();
  expect(await fixture.listAgentsOfKind("lead")).toMatchObject([{ model: "claude-haiku-5-5" }]);
  expect(await fixture.isAgentActive(apiAgentId)).toBe(true);
  expect(await fixture.runRoleTask("api")).toBe(apiAgentId);
});

test("an archived orchestrator is shown as closed, and a reset reopens it", async () => {
  const fixture = await startWithTeamFiles();
  const { agentId } = await fixture.applyDraft();
  await fixture.paseo.agents.ref(agentId).archive();
  const { lead } = await fixture.openTeam();
  expect(lead.closed).toBe(true);
  await fixture.call(runLeadActionRpc, { leadId: lead.id, action: "reset" });
  expect((await fixture.openTeam()).lead).toMatchObject({ id: lead.id, closed: false });
});

test("a team whose file has a long Korean name can be edited and applied before it has a workspace", async () => {
  const file = `.agents/teams/${"결제".repeat(20)}.json`;
  const fixture = await startWithTeamFiles({ [file]: buildTeam("결제") });
  const target = { ...fixture.teamRef, file };
  await fixture.editDraft((team) => Object.assign(team, { goal: "환불" }), target);
  await fixture.applyDraft(target);
  expect((await fixture.getProjectRow()).teams).toMatchObject([{ file, state: "applied", goal: "환불" }]);
});

test.for(listSampleNames())("the sample %s applies and its file is not changed", async (name) => {
  const text = readFileSync(join(SAMPLES_DIRECTORY, name), "utf8");
  const file = name.endsWith("--team.json") ? LEGACY_TEAM_FILE : TEAM_FILE;
  const fixture = await startWithTeamFiles({ [file]: text });
  await fixture.applyDraft({ ...fixture.teamRef, file });
  const { orchestrator, roles } = JSON.parse(text);
  const expectedTitles = ["Main", orchestrator.workspace, ...roles.flatMap((role) => role.workspace || [])];
  expect(await fixture.listWorkspaceTitles()).toEqual(expectedTitles.sort());
  expect(fixture.readFile(file)).toBe(text);
  expect((await fixture.getProjectRow()).teams[0].state).toBe("applied");
  expect((await fixture.getLead()).members).toHaveLength(roles.length);
});
