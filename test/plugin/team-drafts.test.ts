import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  applyTeamRpc,
  copyTeamRpc,
  discardDraftRpc,
  keepDraftRpc,
  startDraftRpc,
} from "../../src/contracts/teams";
import { buildRole } from "../support/team-fixture";
import { buildExpectedError, buildTeam, startWithTeamFiles, TEAM_FILE } from "../support/teams";

const COMMENTED_YAML = `# Our shop
version: 1
orchestrator: { workspace: Main, provider: claude }
roles:
  - name: api # talks to the database
    provider: claude
    x-owner: backend
  - name: ui
    provider: codex
`;

test("an invalid draft survives a restart", async () => {
  const fixture = await startWithTeamFiles();
  const draft = await fixture.editDraft((team) => {
    Object.assign(team.roles[0], { name: "", folders: ["", "../"] });
    team.delegation.concurrency = 0;
  });
  await fixture.restartDaemon();
  expect(await fixture.openTeam()).toMatchObject({ draft, edited: true, savedBy: "test" });
  expect((await fixture.reviewTeam()).plan).toBe(null);
  await fixture.call(discardDraftRpc, { target: fixture.mainTarget });
  expect((await fixture.openTeam()).draft.team.roles[0].name).toBe("api");
});

test("renamed roles keep their ids and comments, also when they swap names and Apply is repeated", async () => {
  const file = ".agents/teams/shop.yaml";
  const fixture = await startWithTeamFiles({ [file]: COMMENTED_YAML });
  await fixture.applyDraft();
  const [apiMember, uiMember] = (await fixture.getLead()).members;
  await fixture.editDraft(({ roles }) => {
    roles[0].name = "ui";
    roles[1].name = "api";
  });
  const { plan, input } = await fixture.reviewTeam();
  expect(plan.changes).toMatchObject([{ field: "name", before: "api", after: "ui" }, { field: "name" }]);
  await fixture.call(applyTeamRpc, input);
  await fixture.call(applyTeamRpc, input);
  expect((await fixture.getLead()).members).toMatchObject([
    { id: apiMember.id, name: "ui" },
    { id: uiMember.id, name: "api" },
  ]);
  expect(fixture.readFile(file)).toMatch(
    /^# Our shop[^]*name: ui # talks to the database\n.*claude\n.*x-owner: backend/,
  );
});

test("a changed file grants nothing until it is applied, and the difference is listed", async () => {
  const fixture = await startWithTeamFiles({
    [TEAM_FILE]: buildTeam("Main", [buildRole("api", { authority: "read-only" }), buildRole("ui")]),
  });
  await fixture.applyDraft();
  fixture.writeFiles({
    [TEAM_FILE]: buildTeam("Main", [buildRole("api"), buildRole("ops")], { checks: ["make"] }),
  });
  const { row, unapplied } = await fixture.openTeam();
  expect(row.state).toBe("changed");
  expect(unapplied).toEqual([
    { kind: "changed", of: "team", field: "checks", before: [], after: ["make"] },
    { kind: "changed", of: "role", role: "api", field: "authority", before: "read-only", after: "edit" },
    { kind: "added", role: "ops" },
    { kind: "removed", role: "ui" },
  ]);
  expect((await fixture.getLead()).members).toMatchObject([{ authority: "read-only" }, { name: "ui" }]);
});

test("a draft overwrites a newer file only after the user has kept the draft", async () => {
  const fixture = await startWithTeamFiles();
  await fixture.editDraft((team) => Object.assign(team, { goal: "Mine" }));
  const { input } = await fixture.reviewTeam();
  fixture.writeFiles({ [TEAM_FILE]: buildTeam("Main", undefined, { goal: "Theirs" }) });
  await expect(fixture.call(applyTeamRpc, input)).rejects.toMatchObject(buildExpectedError("teams.stale"));
  expect((await fixture.openTeam()).conflict).toMatchObject([
    { field: "goal", before: "Theirs", after: "Mine" },
  ]);
  expect(fixture.readFile(TEAM_FILE)).toContain("Theirs");
  await fixture.call(keepDraftRpc, { target: fixture.mainTarget });
  await fixture.applyDraft();
  expect(JSON.parse(fixture.readFile(TEAM_FILE)).goal).toBe("Mine");
});

test("creating a team for a workspace that has one overwrites nothing", async () => {
  const fixture = await startWithTeamFiles({});
  const projectTarget = { projectId: fixture.projectId };
  await fixture.call(startDraftRpc, { target: fixture.mainTarget });
  fixture.writeFiles({ [TEAM_FILE]: buildTeam() });
  const initialText = fixture.readFile(TEAM_FILE);
  await expect(fixture.applyDraft()).rejects.toMatchObject(buildExpectedError("teams.stale"));
  await fixture.call(startDraftRpc, { target: projectTarget });
  await fixture.editDraft((team) => Object.assign(team.orchestrator, { workspace: " MAIN " }), projectTarget);
  await expect(fixture.applyDraft(projectTarget)).rejects.toMatchObject(buildExpectedError("teams.taken"));
  expect(fixture.readFile(TEAM_FILE)).toBe(initialText);
  expect(readdirSync(join(fixture.root, ".agents/teams"))).toEqual(["shop.json"]);
});

test("an applied team survives when its file is moved, made invalid or deleted", async () => {
  const fixture = await startWithTeamFiles();
  const { agentId } = await fixture.applyDraft();
  const movedFile = ".agents/teams/moved.json";
  renameSync(join(fixture.root, TEAM_FILE), join(fixture.root, movedFile));
  expect((await fixture.getProjectRow()).teams).toMatchObject([{ file: movedFile, state: "applied" }]);
  await fixture.applyDraft();
  fixture.writeFiles({ [movedFile]: '{ "version": 1, ' });
  expect(await fixture.openTeam()).toMatchObject({
    row: { state: "broken" },
    warnings: [{ severity: "error" }],
  });
  await expect(fixture.applyDraft()).rejects.toMatchObject(buildExpectedError("teams.broken"));
  rmSync(join(fixture.root, movedFile));
  expect((await fixture.openTeam()).row.state).toBe("unfiled");
  expect((await fixture.applyDraft()).agentId).toBe(agentId);
  expect(JSON.parse(fixture.readFile(movedFile)).roles).toHaveLength(2);
});

test("a copy is a draft in another workspace or project, and replaces no team or edited draft", async () => {
  const fixture = await startWithTeamFiles({
    [TEAM_FILE]: buildTeam("Main", [buildRole("api", { workspace: "Api" })]),
  });
  const secondTarget = await fixture.createWorkspace("Second");
  const copyTeam = (to) => fixture.call(copyTeamRpc, { ...fixture.teamRef, to });
  await expect(copyTeam(fixture.mainTarget)).rejects.toMatchObject(buildExpectedError("teams.taken"));
  await copyTeam(secondTarget);
  await copyTeam(secondTarget);
  expect(await fixture.listAgents()).toEqual([]);
  expect((await fixture.getProjectRow()).unfinished).toEqual([{ target: secondTarget, title: "Second" }]);
  await fixture.editDraft((team) => Object.assign(team, { goal: "Edited" }), secondTarget);
  await expect(copyTeam(secondTarget)).rejects.toMatchObject(buildExpectedError("teams.draftInTheWay"));
  await fixture.applyDraft(secondTarget);
  const { teams } = await fixture.getProjectRow();
  expect(teams.map(({ home }) => home.title).sort()).toEqual(["Main", "Second"]);

  const otherRoot = join(fixture.tempDirectory, "blog");
  mkdirSync(otherRoot);
  const { projectId } = await fixture.openTeam(await fixture.createWorkspace("Notes", otherRoot, null));
  await copyTeam({ projectId });
  await fixture.applyDraft({ projectId });
  expect(fixture.readFile("../blog/.agents/teams/blog.yaml")).toContain("workspace: Api");
});
