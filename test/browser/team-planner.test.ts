import { expect, test } from "vitest";
import { listProvidersRpc } from "../../src/contracts/host";
import { planTeamRpc } from "../../src/contracts/planner";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { runCommand, saveScreenshot } from "../support/browser";
import {
  clickButton,
  closeDialogWith,
  getButton,
  getDialog,
  getTextbox,
  waitForText,
} from "../support/controls";
import { buildRole } from "../support/team-fixture";
import {
  getTeamView,
  listUnarchivedAgents,
  openTeamEditor,
  openTeamList,
  parseTeamYaml,
  reviewAndApply,
} from "../support/teams-ui";

test("a goal becomes a proposal that persists across a reload, and then a running team", async () => {
  const { fixture, page } = await openTeamEditor({ files: {} });
  const resumeSignal = createDeferred();
  fixture.script(async ({ prompt }) => {
    if (!prompt.includes("Plan a team")) return;
    await resumeSignal;
    return JSON.stringify({
      roles: [buildRole("api", { folders: ["server"] }), buildRole("ui", { folders: ["web"] })],
    });
  });
  await getTextbox(page, "Goal").fill("Add discount codes");
  await clickButton(page, "Plan team");
  await waitForText(page, "The planner is working");
  await saveScreenshot(page, "team-planning");
  await page.reload();
  await clickButton(page, "Open planner");
  await waitForText(page.getByTestId("timeline"), "Add discount codes");
  resumeSignal.resolve();

  await runCommand(page, "Agent team");
  await clickButton(page, /^ui /);
  await getTextbox(page, "Title").fill("Storefront");
  await fixture.waitUntil(async () => (await getTeamView(fixture)).draft.team.roles[1].title);
  await page.reload();
  await getButton(page, /^ui Storefront/).waitFor();
  await reviewAndApply(page);
  expect(parseTeamYaml(fixture)).toMatchObject({
    goal: "Add discount codes",
    roles: [{ name: "api" }, { title: "Storefront" }],
  });
  expect((await listUnarchivedAgents(fixture)).map(({ id }) => id)).toEqual([
    (await getTeamView(fixture)).lead.agentId,
  ]);
});

test("Cancel archives the planner, a failure shows its cause, and the goal is retained", async () => {
  const { fixture, page } = await openTeamEditor({ files: {} });
  fixture.script(blockUntilCancelled);
  await getTextbox(page, "Goal").fill("Add discount codes");
  await clickButton(page, "Plan team");
  await clickButton(page, "Cancel");
  await fixture.waitUntil(async () => (await listUnarchivedAgents(fixture)).length === 0);

  fixture.script((turn) => turn.fail("Out of credit"));
  await clickButton(page, "Plan team");
  await waitForText(page, "Out of credit");
  expect(await getTextbox(page, "Goal").inputValue()).toBe("Add discount codes");
});

test("with no ready provider, the panel shows a notice and disables planning", async () => {
  async function setUp(fixture) {
    const providers = await fixture.call(listProvidersRpc);
    for (const { id } of providers) fixture.setProvider(id, { status: "unavailable" });
  }
  const { page } = await openTeamEditor({ files: {}, setUp });
  await getTextbox(page, "Goal").fill("Anything");
  await waitForText(page, "No provider is ready");
  expect(await getButton(page, "Plan team").isDisabled()).toBe(true);
});

test("the planner adds a role and edits the draft, lists its changes, and can be undone", async () => {
  const { fixture, page } = await openTeamEditor();
  fixture.script(({ prompt }) => {
    if (prompt.includes("Add one role")) return JSON.stringify(buildRole("docs"));
    if (prompt.includes("Edit a team")) {
      return JSON.stringify({ roles: [{ name: "api", authority: "guided" }], remove: ["docs"] });
    }
  });
  async function askPlanner(buttonName, request) {
    await clickButton(page, buttonName);
    await getDialog(page).getByRole("textbox").fill(request);
    await closeDialogWith(page, "Ask the planner");
  }
  await getTextbox(page, "Goal").fill("Sell more tea.");
  await askPlanner("Add role with AI", "Someone for the manual");
  await getButton(page, /^docs /).waitFor();
  await askPlanner("Edit with AI", "Be careful with the API, and drop the manual");
  for (const text of ["api · Authority", "→ Guided", "Role removed: docs"]) await waitForText(page, text);
  await getButton(page, /^api Guided/).waitFor();
  await saveScreenshot(page, "team-edited-by-ai");

  await clickButton(page, "Undo");
  await reviewAndApply(page);
  const { goal, roles } = parseTeamYaml(fixture);
  expect(goal).toBe("Sell more tea.");
  expect(roles.map(({ name }) => name)).toEqual(["api", "ui", "docs"]);
  expect(roles[0].authority).toBeUndefined();
});

test("a planner whose read-only limit is not enforced needs the user's consent, which is requested once", async () => {
  async function setUp(fixture) {
    const providers = await fixture.call(listProvidersRpc);
    for (const { id } of providers) {
      if (id !== "cursor") fixture.setProvider(id, { status: "unavailable" });
    }
  }
  const { fixture, page } = await openTeamEditor({ files: {}, setUp });
  fixture.script(blockUntilCancelled);
  await getTextbox(page, "Goal").fill("Add discount codes");
  await clickButton(page, "Plan team");
  const consent = page.getByRole("checkbox", { name: /nothing stops it from writing/ });
  await consent.waitFor();
  expect(await getButton(page, "Plan team").isDisabled()).toBe(true);
  expect(await listUnarchivedAgents(fixture)).toEqual([]);
  await consent.click();
  await clickButton(page, "Plan team");
  await clickButton(page, "Cancel");
  await clickButton(page, "Plan team");
  await waitForText(page, "The planner is working");
});

test("the planner's own workspace is not offered as a team's home", async () => {
  const setUp = (fixture) =>
    fixture.call(planTeamRpc, {
      target: { projectId: fixture.projectId },
      kind: "team",
      request: "Sell tea",
    });
  const { page } = await openTeamList({ files: {}, setUp });
  await waitForText(page.getByTestId("sidebar"), "Team planner");
  await clickButton(page, "New team");
  await waitForText(getDialog(page), "Main");
  expect(await getDialog(page).innerText()).not.toContain("Team planner");
});
