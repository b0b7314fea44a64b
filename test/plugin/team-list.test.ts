import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watchFeedRpc } from "../../src/contracts/change-feed";
import { deleteTeamRpc, listTeamsRpc } from "../../src/contracts/teams";
import {
  buildTeam,
  LEGACY_TEAM_FILE,
  OTHER_TEAM_FILE,
  startWithTeamFiles,
  TEAM_FILE,
} from "../support/teams";

test("invalid files, foreign files and missing projects hide no team, and a foreign file is never changed", async () => {
  const foreignText = '{ "project": "Other tool", "agents": [] }';
  const fixture = await startWithTeamFiles({
    [LEGACY_TEAM_FILE]: foreignText,
    ".agents/teams/broken.json": "{ nope",
    ".agents/teams/x.json/notes.md": "",
    [TEAM_FILE]: buildTeam(),
    [OTHER_TEAM_FILE]: buildTeam("main"),
  });
  const deletedRoot = join(fixture.tempDirectory, "deleted");
  mkdirSync(deletedRoot);
  await fixture.createWorkspace("Deleted", deletedRoot, null);
  rmSync(deletedRoot, { recursive: true });
  const spareTarget = await fixture.createWorkspace("Spare");
  const projectRow = await fixture.getProjectRow();
  expect(projectRow.teams).toMatchObject([
    { file: TEAM_FILE, state: "new", home: { id: fixture.workspaceId }, roles: ["api", "ui"] },
    { file: OTHER_TEAM_FILE, state: "shadowed", home: { id: null } },
  ]);
  expect(projectRow.unread.map(({ kind }) => kind)).toEqual(["foreign", "invalid", "foreign"]);
  expect(projectRow.free).toEqual([{ id: spareTarget.workspaceId, title: "Spare" }]);
  const { agentId } = await fixture.applyDraft();
  await fixture.call(deleteTeamRpc, { ...fixture.teamRef, file: OTHER_TEAM_FILE });
  expect(await fixture.isAgentActive(agentId)).toBe(true);
  await fixture.call(deleteTeamRpc, { ...fixture.teamRef, file: LEGACY_TEAM_FILE });
  await fixture.call(deleteTeamRpc, fixture.teamRef);
  expect(fixture.readFile(LEGACY_TEAM_FILE)).toBe(foreignText);
});

test("a renamed workspace stays connected, even when another takes its old title", async () => {
  const fixture = await startWithTeamFiles();
  const { agentId } = await fixture.applyDraft();
  await fixture.paseo.workspaces.ref(fixture.workspaceId).setTitle("Shop");
  const oldTitleTarget = await fixture.createWorkspace("Main");
  expect((await fixture.openTeam()).row).toMatchObject({ state: "applied", home: { title: "Shop" } });
  expect((await fixture.openTeam(oldTitleTarget)).row).toBe(null);
  expect(await fixture.applyDraft()).toMatchObject({ agentId, workspaceId: fixture.workspaceId });
});

test("a team that lost its workspace does not take another team's that is renamed to match", async () => {
  const fixture = await startWithTeamFiles({ [TEAM_FILE]: buildTeam(), [OTHER_TEAM_FILE]: buildTeam("Zoo") });
  await fixture.applyDraft();
  const { workspaceId } = await fixture.applyDraft({ ...fixture.teamRef, file: OTHER_TEAM_FILE });
  await fixture.paseo.workspaces.archive(fixture.workspaceId);
  await fixture.paseo.workspaces.ref(workspaceId).setTitle("Main");
  expect((await fixture.getProjectRow()).teams).toMatchObject([
    { state: "disconnected" },
    { state: "applied" },
  ]);
});

test("the list makes as many host requests for 50 projects and 200 teams as for one", async () => {
  const fixture = await startWithTeamFiles();
  const countRequests = () =>
    fixture.requests.plugin["projects.list"] + fixture.requests.plugin["workspaces.list"];
  async function measureList() {
    await fixture.call(listTeamsRpc);
    const initialRequestCount = countRequests();
    const projectRows = await fixture.call(listTeamsRpc);
    const teamCount = projectRows.flatMap(({ teams }) => teams).length;
    return { teamCount, requestCount: countRequests() - initialRequestCount };
  }
  const { requestCount } = await measureList();
  for (let index = 0; index < 50; index++) {
    for (const name of ["a", "b", "c", "d"]) {
      fixture.writeFiles({ [`../p${index}/.agents/teams/${name}.json`]: buildTeam(name) });
    }
    await fixture.createWorkspace("a", join(fixture.tempDirectory, `p${index}`), null);
  }
  expect(await measureList()).toEqual({ teamCount: 201, requestCount });
});

test("an open view is notified when a team file is added, changed, or replaced with its directory", async () => {
  const fixture = await startWithTeamFiles({ "README.md": "" });
  const agentsDirectory = join(fixture.root, ".agents");
  let batch = await fixture.call(watchFeedRpc, { cursor: null });
  async function listGoalsAfterNotification(changeFiles) {
    await fixture.getProjectRow();
    changeFiles();
    do {
      batch = await fixture.call(watchFeedRpc, { cursor: batch.cursor });
    } while (!batch.topics.includes("teams"));
    const { teams } = await fixture.getProjectRow();
    return teams.map(({ goal }) => goal);
  }
  async function expectNotificationOfWrite(goal) {
    const writeTeam = () => fixture.writeFiles({ [TEAM_FILE]: { ...buildTeam(), goal } });
    expect(await listGoalsAfterNotification(writeTeam)).toEqual([goal]);
  }
  await expectNotificationOfWrite("First");
  await expectNotificationOfWrite("Second");
  expect(await listGoalsAfterNotification(() => rmSync(agentsDirectory, { recursive: true }))).toEqual([]);
  await expectNotificationOfWrite("Third");
  expect(
    await listGoalsAfterNotification(() => renameSync(agentsDirectory, join(fixture.root, "old"))),
  ).toEqual([]);
  await expectNotificationOfWrite("Fourth");
  await expectNotificationOfWrite("Fifth");
});
