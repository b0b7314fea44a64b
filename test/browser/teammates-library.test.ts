import { join } from "node:path";
import { expect, test } from "vitest";
import { listConnectorsRpc } from "../../src/contracts/connectors";
import { createConversationRpc } from "../../src/contracts/conversations";
import { dropConnection, openPage, openWorkspace, restoreConnection, runCommand } from "../support/browser";
import {
  clickButton,
  clickRadio,
  closeDialogWith,
  getButton,
  getDialog,
  getTextbox,
  selectOption,
  waitForText,
} from "../support/controls";
import { REPOSITORY_ROOT } from "../support/host";
import { clickListItem, findSavedTeammate, openTeammatesScreen, saveTeammate } from "../support/teammates-ui";
import { parseTeamYaml, reviewAndApply, TEAM_FILE_PATH, TEAM_YAML } from "../support/teams-ui";

function openWithQuinn(options = {}) {
  return openTeammatesScreen({ setUp: (fixture) => saveTeammate(fixture, "Quinn"), ...options });
}

async function editSettings(page, prefix, labels) {
  await clickRadio(page, "Settings");
  for (const label of labels) await getTextbox(page, label).fill(`${prefix}: ${label}`);
}

test("quick create needs only a name, and the form completes it with a live brief", async () => {
  const { fixture, page } = await openTeammatesScreen({
    files: { ".claude/skills/e2e/SKILL.md": "Use the page objects." },
  });
  await clickButton(page, /^Quick create/);
  await getTextbox(getDialog(page), "Name").fill("Quinn");
  await closeDialogWith(page, "Save");
  await waitForText(page.getByTestId("teammates"), "Incomplete");
  await waitForText(page, "Fill in before it runs: Title, Description, Instructions, Working rules.");

  for (const field of ["Title", "Description", "Instructions", "Working rules"]) {
    await getTextbox(page, field).fill(`My ${field}`);
  }
  await selectOption(page, "Effort", "max");
  await clickButton(page, /^More/);
  await clickButton(page, /^Skills/);
  await getDialog(page).getByRole("checkbox", { name: /e2e/ }).click();
  await closeDialogWith(page, "Done");
  await waitForText(page, /## Rules\s+My Working rules[^]*Use the page objects/);
  await getTextbox(page, "Places").fill(join(fixture.root, "missing"));
  await clickButton(page, "Save");
  await waitForText(page.getByRole("alert"), /missing/);
  await getTextbox(page, "Places").fill("");
  await waitForText(page, /You have no project/);
  await clickButton(page, "Add a project");
  await getDialog(page).getByRole("radio").click();
  await page.getByRole("switch", { name: "Enabled" }).click();
  await clickButton(page, "Save");
  await waitForText(page.getByTestId("teammates"), "Disabled");
  expect(await findSavedTeammate(fixture, "Quinn")).toMatchObject({
    enabled: false,
    projectDirectories: [fixture.root],
    teammate: { rules: "My Working rules", effort: "max", authority: "guided", skills: ["e2e"] },
  });
  expect(fixture.turns).toEqual([]);

  await clickButton(page, "Copy path");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(fixture.root);
  await clickButton(page, "project");
  await page.getByTestId("teammate").waitFor({ state: "detached" });
});

test("drafts and the selection persist after leaving the screen and losing the connection", async () => {
  const { page } = await openWithQuinn();
  await getTextbox(page, "First message").fill("Half a thought");
  await clickButton(page, "New teammate");
  await clickButton(page, /^Fill in yourself/);
  await getTextbox(page, "Name").fill("Unfinished");
  await clickListItem(page, "Quinn");
  await clickRadio(page, "Settings");
  await getTextbox(page, "Title").fill("Unsaved");
  await openWorkspace(page, "Main");
  await dropConnection(page);
  await restoreConnection(page);
  await page.getByTestId("sidebar").getByText("Teammates").click();
  expect(await getTextbox(page, "Title").inputValue()).toBe("Unsaved");
  await clickRadio(page, "Conversations");
  expect(await getTextbox(page, "First message").inputValue()).toBe("Half a thought");
  await clickButton(page, "New teammate");
  expect(await getTextbox(page, "Name").inputValue()).toBe("Unfinished");
});

test("concurrent edits of one teammate on two devices are merged without loss", async () => {
  const { fixture, page } = await openWithQuinn();
  const otherPage = await openPage(fixture);
  await runCommand(otherPage, "Teammates");
  await editSettings(page, "Mine", ["Title", "Instructions", "Working rules"]);
  await editSettings(otherPage, "Theirs", ["Description", "Instructions", "Working rules"]);
  await clickButton(otherPage, "Save");
  await waitForText(page.getByRole("alert"), "Theirs: Instructions");
  expect(await getButton(page, "Save").isDisabled()).toBe(true);
  await getButton(page, "Keep mine").first().click();
  await clickButton(page, "Use theirs");
  await clickButton(page, "Save");
  await expect.poll(() => getTextbox(otherPage, "Title").inputValue()).toBe("Mine: Title");
  expect((await findSavedTeammate(fixture, "Quinn")).teammate).toMatchObject({
    title: "Mine: Title",
    description: "Theirs: Description",
    instructions: "Mine: Instructions",
    rules: "Theirs: Working rules",
  });

  await getTextbox(page, "Title").fill("Typed as it was deleted");
  await clickButton(otherPage, "Delete Quinn");
  await closeDialogWith(otherPage, "Delete");
  await waitForText(page, "deleted on another device");
  await clickButton(page, "Save");
  await expect
    .poll(() => findSavedTeammate(fixture, "Quinn"))
    .toMatchObject({
      teammate: { title: "Typed as it was deleted" },
    });
});

test("an imported agent is reviewed with its notes, and can join a team", async () => {
  const agentFile =
    "---\nname: auditor\ndescription: Audits.\ntools: Read, Grep\ncolor: red\n---\nLook for holes.\n";
  const { fixture, page } = await openTeammatesScreen({
    files: {
      ".claude/agents/auditor.md": agentFile,
      [TEAM_FILE_PATH]: TEAM_YAML,
      "server/a.js": "",
      "web/a.js": "",
    },
  });
  await clickButton(page, /^Import an agent/);
  await clickButton(page, /^Agent files found/);
  await page.getByRole("radio", { name: /auditor/ }).click();
  await closeDialogWith(page, "Review draft");
  await waitForText(page, /Its tools \(Read, Grep\) were not carried over/);
  await waitForText(page, "Fill in before it runs: Title, Working rules.");
  expect(await page.getByText(/title, rules/).count()).toBe(0);
  expect(await findSavedTeammate(fixture, "auditor")).toBeUndefined();
  await clickButton(page, "Save");
  await clickButton(page, "Add to a team");
  await closeDialogWith(page, "Add to a team");
  await reviewAndApply(page);
  expect(parseTeamYaml(fixture).roles[2]).toMatchObject({ name: "auditor", authority: "read-only" });
});

const MCP_SDK_DIRECTORY = `${REPOSITORY_ROOT}/node_modules/@modelcontextprotocol/sdk/dist/esm/server`;
const MCP_SERVER_SOURCE = `const { McpServer } = await import("${MCP_SDK_DIRECTORY}/mcp.js");
const { StdioServerTransport } = await import("${MCP_SDK_DIRECTORY}/stdio.js");
const server = new McpServer({ name: "tracker", version: "1" });
for (const name of ["read_issue", "close_issue"])
  server.registerTool(name, { description: "Uses " + process.env.TOKEN }, () => ({ content: [] }));
await server.connect(new StdioServerTransport());`;

test("a connector's secret is write-only, and its selected tools are pre-approved", async () => {
  const secret = "s3cret-of-the-tracker";
  const { fixture, page } = await openWithQuinn({ files: { "tracker.mjs": MCP_SERVER_SOURCE } });
  await clickListItem(page, "Connectors");
  await clickButton(page, "Add connector");
  await getTextbox(getDialog(page), "Name").fill("tracker");
  await getTextbox(page, "Command").fill(`"${process.execPath}" "${fixture.root}/tracker.mjs"`);
  await getTextbox(page, "Environment variable").fill("TOKEN");
  await page.getByLabel("Secret value").first().fill(secret);
  await closeDialogWith(page, "Save");
  await clickButton(page, "Tools");
  await page.getByRole("checkbox", { name: "read_issue" }).click();
  expect(await page.content()).not.toContain(secret);
  await closeDialogWith(page, "Save");
  await waitForText(page, "1 pre-approved");
  await clickButton(page, "Edit tracker");
  expect(await page.getByLabel("Secret value").first().inputValue()).toBe("");
  await closeDialogWith(page, "Cancel");

  await clickListItem(page, "Quinn");
  await clickRadio(page, "Settings");
  await clickButton(page, /^More/);
  await clickButton(page, /^Connectors: /);
  await getDialog(page)
    .getByRole("checkbox", { name: /tracker/ })
    .click();
  await closeDialogWith(page, "Done");
  await clickButton(page, "Save");
  await waitForText(page, "Saved");
  await expect
    .poll(async () => (await findSavedTeammate(fixture, "Quinn")).teammate.connectors)
    .toEqual(["tracker"]);
  expect(await fixture.call(listConnectorsRpc)).toMatchObject([{ preapproved: ["read_issue"] }]);
  expect((await page.content()) + fixture.logs.join("\n")).not.toContain(secret);

  await clickListItem(page, "Connectors");
  await clickButton(page, "Delete tracker");
  await closeDialogWith(page, "Delete");
  await waitForText(page, "No connectors yet");
});

test("a handoff with no target links to the setting, which explains why it has no options", async () => {
  async function setUp(fixture) {
    const { id: memberId } = await saveTeammate(fixture, "Quinn");
    await fixture.call(createConversationRpc, { memberId });
  }
  const { page } = await openTeammatesScreen({ setUp });
  await clickButton(page, /^Actions for /);
  await clickButton(page, "Hand off");
  await closeDialogWith(page, "Open settings");
  await clickButton(page, /^More /);
  await clickButton(page, "May hand off to: None");
  await waitForText(getDialog(page), "There is nobody else yet.");
});
