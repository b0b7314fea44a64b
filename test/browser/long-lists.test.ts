import { join } from "node:path";
import { expect, test } from "vitest";
import { previewPermissionsRpc } from "../../src/contracts/permissions";
import { openPage, recordSentMessages, runCommand } from "../support/browser";
import {
  clickButton,
  closeDialogWith,
  getButton,
  getContent,
  getDialog,
  getTextbox,
  waitForText,
} from "../support/controls";
import { writeFiles } from "../support/files";
import { buildRole, startTeamFixture } from "../support/team-fixture";
import { clickListItem, saveTeammate } from "../support/teammates-ui";
import { createWorkspace, openTeamEditor, openTeamList, TEAM_YAML } from "../support/teams-ui";

test("a long list of roles expands on request, and a role links to its team", async () => {
  const fixture = await startTeamFixture({
    roles: Array.from({ length: 60 }, (_, index) => buildRole(`part${index}`)),
  });
  const page = await openPage(fixture);
  await runCommand(page, "Teammates");
  expect(await page.getByText("part59").count()).toBe(0);
  await clickListItem(page, "Show more");
  await clickListItem(page, "part59");
  await page.getByRole("button", { name: "Edit in its team" }).click();
  expect(await page.getByRole("textbox", { name: "Goal", exact: true }).inputValue()).toBe("Ship it.");
});

test("the Agent teams screen shows a page of teams, and the rest by search or on request", async () => {
  const files = {};
  for (let number = 10; number < 35; number++) {
    const teamYaml = TEAM_YAML.replace("Main", `Part ${number}`).replace("the shop", `section${number}`);
    files[`.agents/teams/${number}.yaml`] = teamYaml;
  }
  const setUp = (fixture) =>
    createWorkspace(fixture, "Notes", writeFiles(join(fixture.tempDirectory, "blog"), {}));
  const { page } = await openTeamList({ files, setUp });
  const countTeams = () => getContent(page).getByRole("group").count();
  const blogHeading = getContent(page).getByRole("heading", { name: "blog" });
  await expect.poll(countTeams).toBe(20);
  expect(await blogHeading.count()).toBe(0);

  const searchBox = getTextbox(page, "Search teams and projects");
  await searchBox.fill("SECTION34 api");
  await expect.poll(countTeams).toBe(1);
  await waitForText(getContent(page), "Part 34");
  await searchBox.fill("blog");
  await blogHeading.waitFor();
  expect(await countTeams()).toBe(0);
  await searchBox.fill("no such team");
  await waitForText(getContent(page), "Nothing matches.");

  await searchBox.fill("");
  await clickButton(page, "Show more");
  await expect.poll(countTeams).toBe(25);
  await blogHeading.waitFor();
  expect(await getButton(page, "Show more").count()).toBe(0);
});

test("a copy's destination is found by search among many workspaces", async () => {
  async function setUp(fixture) {
    for (let number = 10; number < 45; number++) await createWorkspace(fixture, `Spare ${number}`);
  }
  const { page } = await openTeamList({ setUp });
  await clickButton(page, "Copy");
  await getButton(getDialog(page), "Show more").waitFor();
  await getTextbox(getDialog(page), "Search").fill("spare 44");
  await expect.poll(() => getButton(getDialog(page), /^Spare/).count()).toBe(1);
  await closeDialogWith(page, /^Spare 44/);
  await getContent(page).getByRole("heading", { name: "Spare 44" }).waitFor();
});

test("a one-off lead previews equivalent teammates once, and needs the consent for a teammate on a later page", async () => {
  async function setUp(fixture) {
    for (let number = 10; number < 45; number++) await saveTeammate(fixture, `Mate ${number}`);
    await saveTeammate(fixture, "Pia", { provider: "pi", authority: "read-only" });
  }
  const { page } = await openTeamEditor({ setUp });
  const findSentMessages = await recordSentMessages(page);
  await runCommand(page, "Start a one-off lead");
  await page.getByRole("checkbox").first().waitFor();
  expect(await getButton(page, "Start lead").isDisabled()).toBe(true);
  expect(await getButton(page, /^Pia/).count()).toBe(0);
  // One preview for the lead, one for the 35 equivalent teammates, and one for Pia.
  expect(await findSentMessages(previewPermissionsRpc.name)).toHaveLength(3);

  await getTextbox(page, "Search teammates").fill("pia");
  await getButton(page, /^Pia/).waitFor();
  await getTextbox(page, "Search teammates").fill("");
  await clickButton(page, "Show more");
  await expect.poll(() => getButton(page, /^(Mate|Pia)/).count()).toBe(36);
});
