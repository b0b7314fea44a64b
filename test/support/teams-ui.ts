// Helpers for the browser tests of the Agent team panel and the Agent teams screen.
import { parse } from "yaml";
import { openTeamRpc } from "../../src/contracts/teams";
import { openPage, runCommand } from "./browser";
import { clickButton, closeDialogWith } from "./controls";
import { startTeamFixture } from "./team-fixture";

export const TEAM_FILE_PATH = ".agents/teams/main.yaml";
export const TEAM_YAML = `# Kept by hand.
version: 1
goal: Keep the shop working.
orchestrator:
  workspace: Main
  provider: claude
  model: claude-opus-5-5
roles:
  - name: api
    provider: codex
    model: gpt-6.1-sol
    folders: [server]
  - name: ui
    provider: claude
    model: claude-sonnet-5-5
    folders: [web]
    handoff: [api]
`;

/** Starts the team fixture with `files` and no applied team, runs `setUp` on it, and runs `command` in a new page. */
export async function openTeamEditor({
  files = { [TEAM_FILE_PATH]: TEAM_YAML },
  command = "Agent team",
  setUp,
  pageOptions,
  ...fixtureOptions
} = {}) {
  const fixture = await startTeamFixture({
    ...fixtureOptions,
    teamFile: null,
    files: { "server/a.js": "", "web/a.js": "", ...files },
  });
  await setUp?.(fixture);
  const page = await openPage(fixture, pageOptions);
  await runCommand(page, command);
  return { fixture, page };
}

/** Takes the options of `openTeamEditor`. */
export function openTeamList(options = {}) {
  return openTeamEditor({ ...options, command: "Agent teams" });
}

export async function reviewAndApply(page) {
  await clickButton(page, "Review and apply");
  await closeDialogWith(page, "Apply");
}

export function parseTeamYaml(fixture, path = TEAM_FILE_PATH) {
  return parse(fixture.readFile(path));
}

export function getTeamView(fixture, workspaceId = fixture.workspaceId) {
  return fixture.call(openTeamRpc, { target: { workspaceId } });
}

export async function listUnarchivedAgents(fixture) {
  const { entries } = await fixture.paseo.agents.list({});
  return entries.map(({ agent }) => agent);
}

/** Returns the new workspace's id. */
export async function createWorkspace(fixture, title, path = fixture.root) {
  const workspace = await fixture.paseo.workspaces.create({ title, source: { kind: "directory", path } });
  return workspace.id;
}
