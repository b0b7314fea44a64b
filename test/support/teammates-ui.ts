// Helpers for the browser tests of the Teammates screen.
import { listTeammatesRpc, saveTeammateRpc } from "../../src/contracts/library";
import { openPage, runCommand } from "./browser";
import { buildTeammate } from "./library";
import { startTeamFixture } from "./team-fixture";

/** Saves a library teammate whose home is the fixture's project, and returns its entry. Grants no consent. */
export async function saveTeammate(fixture, name, overrides = {}) {
  const { entry } = await fixture.call(saveTeammateRpc, {
    projectDirectories: [fixture.root],
    teammate: buildTeammate(name, overrides),
  });
  return entry;
}

export async function findSavedTeammate(fixture, name) {
  const rows = await fixture.call(listTeammatesRpc);
  return rows.find((row) => row.teammate.name === name);
}

/** Starts the team fixture without a team, runs `setUp` on it, and opens the Teammates screen. */
export async function openTeammatesScreen({
  setUp,
  pageOptions,
  command = "Teammates",
  ...fixtureOptions
} = {}) {
  const fixture = await startTeamFixture({
    teamFile: null,
    files: { "cart.js": "old\n" },
    ...fixtureOptions,
  });
  await setUp?.(fixture);
  const page = await openPage(fixture, pageOptions);
  await runCommand(page, command);
  return { fixture, page };
}

/** Clicks an item of the screen's list, such as a teammate. */
export function clickListItem(page, text) {
  return page.getByTestId("teammates").getByText(text, { exact: true }).click();
}
