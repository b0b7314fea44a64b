import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createDeferred } from "../support/async";
import { findSeriousAxeViolations, saveScreenshot } from "../support/browser";
import {
  clickButton,
  closeDialogWith,
  getButton,
  getContent,
  getDialog,
  getTextbox,
  waitForText,
} from "../support/controls";
import { createAgent } from "../support/dashboard";
import { writeFiles } from "../support/files";
import {
  createWorkspace,
  getTeamView,
  listUnarchivedAgents,
  openTeamEditor,
  openTeamList,
  parseTeamYaml,
  reviewAndApply,
  TEAM_FILE_PATH,
  TEAM_YAML,
} from "../support/teams-ui";

function getTeamActions(page, homeTitle) {
  return page.getByRole("group", { name: homeTitle });
}

test("invalid and foreign files do not hide a team, and Delete removes only what its confirmation lists", async () => {
  const foreignJson = '{"members":["a"]}';
  const files = {
    [TEAM_FILE_PATH]: TEAM_YAML,
    ".agents/team.json": foreignJson,
    ".agents/teams/bad.yaml": "roles: [",
  };
  const { fixture, page } = await openTeamEditor({ files });
  await reviewAndApply(page);
  const userAgent = await createAgent(fixture, "Mine");
  await clickButton(page.getByTestId("sidebar"), "Agent teams");
  for (const text of ["Applied", "Roles: api, ui", ".agents/teams/bad.yaml", ".agents/team.json"]) {
    await waitForText(getContent(page), text);
  }
  await saveScreenshot(page, "teams-list");
  expect(await findSeriousAxeViolations(page)).toEqual([]);

  await clickButton(getTeamActions(page, "Main"), "Delete");
  for (const text of [TEAM_FILE_PATH, "The agent will be archived", "memory is deleted"]) {
    await waitForText(getDialog(page), text);
  }
  await saveScreenshot(page, "teams-delete");
  await closeDialogWith(page, "Delete");
  await waitForText(page, "No team yet");
  expect(existsSync(join(fixture.root, TEAM_FILE_PATH))).toBe(false);
  expect(fixture.readFile(".agents/team.json")).toBe(foreignJson);
  expect((await listUnarchivedAgents(fixture)).map(({ id }) => id)).toEqual([userAgent.id]);
});

test("a team is created in a new workspace, and Apply opens its panel", async () => {
  const { fixture, page } = await openTeamList();
  await clickButton(page, "New team");
  await closeDialogWith(page, /^A new workspace/);
  await clickButton(page, "Start with an empty team");
  await clickButton(page, /^Orchestrator /);
  await getTextbox(page, "Home workspace").fill("Research");
  await reviewAndApply(page);
  await getContent(page).getByRole("heading", { name: "Research" }).waitFor();
  await getButton(page, "Open orchestrator").waitFor();
  expect(parseTeamYaml(fixture, ".agents/teams/research.yaml").orchestrator.workspace).toBe("Research");
  expect(fixture.readFile(TEAM_FILE_PATH)).toBe(TEAM_YAML);
});

test("a team is copied to another project as a draft", async () => {
  const getBlogDirectory = ({ tempDirectory }) => join(tempDirectory, "blog");
  const { fixture, page } = await openTeamList({
    setUp: (host) => createWorkspace(host, "Blog", writeFiles(getBlogDirectory(host), {})),
  });
  const blogDirectory = getBlogDirectory(fixture);
  await clickButton(getTeamActions(page, "Main"), "Copy");
  await saveScreenshot(page, "teams-copy");
  await closeDialogWith(page, /^Blog /);
  await getContent(page).getByRole("heading", { name: "Blog" }).waitFor();
  expect(existsSync(join(blogDirectory, ".agents"))).toBe(false);
  await reviewAndApply(page);
  expect(readFileSync(join(blogDirectory, ".agents/teams/blog.yaml"), "utf8")).toContain(
    "Keep the shop working.",
  );
});

test("a team is shared, unshared, and reconnected after its home is archived", async () => {
  const { fixture, page } = await openTeamEditor();
  await reviewAndApply(page);
  const spareWorkspaceId = await createWorkspace(fixture, "Spare");
  await clickButton(page, "All teams");
  await clickButton(getTeamActions(page, "Main"), "Share");
  await closeDialogWith(page, /^Spare /);
  await waitForText(page, "Shared with Spare");
  expect(parseTeamYaml(fixture).orchestrator.sharedWorkspaces).toEqual(["Spare"]);

  await clickButton(getTeamActions(page, "Main"), "Share");
  await clickButton(getDialog(page), "Stop sharing");
  await getButton(getDialog(page), "Stop sharing").waitFor({ state: "detached" });
  await page.keyboard.press("Escape");
  expect((await getTeamView(fixture, spareWorkspaceId)).row).toBe(null);

  await fixture.paseo.workspaces.archive(fixture.workspaceId);
  await clickButton(page, "Refresh");
  await waitForText(page, "Disconnected");
  await clickButton(getTeamActions(page, "Main"), "Reconnect");
  await closeDialogWith(page, /^Spare /);
  await clickButton(getContent(page), /^Spare Applied/);
  await getButton(page, "Open orchestrator").waitFor();
  expect(parseTeamYaml(fixture).orchestrator.workspace).toBe("Spare");
});

test("a failure is shown in a toast if its dialog has been closed", async () => {
  const { fixture, page } = await openTeamEditor();
  // The page's messages wait for this promise, once it is set.
  let resumeSignal = null;
  await page.routeWebSocket(/./, (socket) => {
    const daemon = socket.connectToServer();
    socket.onMessage(async (message) => {
      await resumeSignal;
      daemon.send(message);
    });
  });
  await page.reload();
  await reviewAndApply(page);
  await clickButton(page.getByTestId("sidebar"), "Agent teams");
  await clickButton(getTeamActions(page, "Main"), "Delete");
  await waitForText(getDialog(page), TEAM_FILE_PATH);
  fixture.failNext("agents.archive", "The daemon is busy");
  resumeSignal = createDeferred();
  await clickButton(getDialog(page), "Delete");
  await closeDialogWith(page, "Cancel");
  resumeSignal.resolve();
  await waitForText(page.getByTestId("toast"), "The daemon is busy");
  expect(fixture.readFile(TEAM_FILE_PATH)).toBe(TEAM_YAML);
});
