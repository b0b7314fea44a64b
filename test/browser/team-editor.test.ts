import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveConnectorRpc } from "../../src/contracts/connectors";
import {
  expectAccessibleLayout,
  findSeriousAxeViolations,
  openPage,
  runCommand,
  saveScreenshot,
} from "../support/browser";
import {
  clickButton,
  closeDialogWith,
  getButton,
  getContent,
  getDialog,
  getTextbox,
  selectOption,
  waitForText,
} from "../support/controls";
import {
  getTeamView,
  listUnarchivedAgents,
  openTeamEditor,
  parseTeamYaml,
  reviewAndApply,
  TEAM_FILE_PATH,
  TEAM_YAML,
} from "../support/teams-ui";

test("an empty team is filled in, validated field by field, and applied", async () => {
  const { fixture, page } = await openTeamEditor({ files: {} });
  await waitForText(page, "Plan a team");
  await saveScreenshot(page, "team-start");
  await clickButton(page, "Start with an empty team");
  await clickButton(page, "Add role");
  expect(await getTextbox(page, "Name").inputValue()).toMatch(/^role#[0-9A-F]{4}$/);
  await page.keyboard.type("typed");
  expect(await getTextbox(page, "Name").inputValue()).toBe("typed");

  await getTextbox(page, "Name").fill("ROLE");
  await getTextbox(page, "Folders").fill("../elsewhere");
  await page.getByRole("alert").filter({ hasText: "already named" }).filter({ hasText: "ROLE" }).waitFor();
  await page.getByRole("alert").filter({ hasText: "../elsewhere" }).waitFor();
  await saveScreenshot(page, "team-problems");
  await clickButton(page, "Review and apply");
  await waitForText(getDialog(page), "Fix these first");
  expect(await getButton(getDialog(page), "Apply").isDisabled()).toBe(true);
  await clickButton(getDialog(page), "Cancel");

  await getTextbox(page, "Name").fill("api");
  await getTextbox(page, "Folders").fill("server\n\n docs ");
  await selectOption(page, "Provider", "codex");
  await selectOption(page, "Model", "terra");
  await selectOption(page, "Effort", "xhigh");
  await waitForText(page, "Checked afterwards");
  await page.getByRole("switch", { name: "Confine to these folders" }).press("Space");
  await getTextbox(page, "Also writable").fill("build");
  await waitForText(page, /^(Enforced|Partly enforced)$/);
  await saveScreenshot(page, "team-role");
  await clickButton(page, /^Delegation/);
  await page.getByRole("radio", { name: "Manual approval" }).click();
  await getTextbox(page, "Cost per request (USD)").pressSequentially("1.5");
  await clickButton(page, /^Checks None/);
  await getTextbox(page, "Checks").fill("npm test");
  await saveScreenshot(page, "team-settings");
  expect(await findSeriousAxeViolations(page)).toEqual([]);

  await clickButton(page, "Review and apply");
  for (const text of [TEAM_FILE_PATH, "The workspace will be reused", "npm test", "build"]) {
    await waitForText(getDialog(page), text);
  }
  await saveScreenshot(page, "team-review");
  expect(await findSeriousAxeViolations(page)).toEqual([]);
  expect(existsSync(join(fixture.root, TEAM_FILE_PATH))).toBe(false);
  await closeDialogWith(page, "Apply");
  await getButton(page, "Open orchestrator").waitFor();
  await getButton(page, "Review and apply").waitFor({ state: "detached" });
  // The page was scrolled to its end, and must scroll back to the next step.
  await expect
    .poll(async () => (await getButton(page, "Open orchestrator").boundingBox()).y)
    .toBeGreaterThan(0);
  const team = parseTeamYaml(fixture);
  expect(team).toMatchObject({ checks: ["npm test"], delegation: { mode: "manual", maxCostUsd: 1.5 } });
  expect(team.roles[1]).toMatchObject({ name: "api", provider: "codex", model: "gpt-6.1-terra" });
  expect(team.roles[1]).toMatchObject({ effort: "xhigh", folders: ["server", "docs"], confined: true });
});

test("edits can be undone, and persist across navigation, a reload and another device", async () => {
  const { fixture, page } = await openTeamEditor();
  await clickButton(page, /^ui /);
  await getTextbox(page, "Folders").fill("server/views");
  await waitForText(page, /server\/views.*api/);
  await clickButton(page, "Remove role");
  await getButton(page, /^ui /).waitFor({ state: "detached" });
  await clickButton(page, "Undo");
  await getButton(page, /^ui .*server\/views/).waitFor();
  await clickButton(page, "Undo");
  await getButton(page, /^ui .*web/).waitFor();
  await clickButton(page, "Redo");

  await getTextbox(page, "Goal").fill("Sell more tea.");
  await clickButton(page, "All teams");
  await fixture.waitUntil(async () => (await getTeamView(fixture)).draft.team.goal === "Sell more tea.");
  await page.reload();
  await clickButton(getContent(page), /^Main /);
  await getButton(page, /^ui .*server\/views/).waitFor();
  expect(await getTextbox(page, "Goal").inputValue()).toBe("Sell more tea.");

  const phonePage = await openPage(fixture, { width: 390 });
  await runCommand(phonePage, "Agent team");
  await getTextbox(phonePage, "Goal").fill("Sell more mugs.");
  await fixture.waitUntil(async () => (await getTextbox(page, "Goal").inputValue()) === "Sell more mugs.");

  await clickButton(page, "Discard");
  await closeDialogWith(page, "Discard");
  await getButton(page, /^ui .*web/).waitFor();
  expect((await getTeamView(fixture)).edited).toBe(false);
  expect(fixture.readFile(TEAM_FILE_PATH)).toBe(TEAM_YAML);
});

test("handoffs follow a renamed role, even if its name matches another role's while it is typed", async () => {
  const { fixture, page } = await openTeamEditor();
  await clickButton(page, /^api /);
  await getTextbox(page, "Name").fill("");
  await getTextbox(page, "Name").pressSequentially("ui-data");
  await reviewAndApply(page);
  expect(parseTeamYaml(fixture).roles).toMatchObject([
    { name: "ui-data" },
    { name: "ui", handoff: ["ui-data"] },
  ]);
  expect(fixture.readFile(TEAM_FILE_PATH)).toContain("# Kept by hand.");
  await clickButton(page, "Conversations and memory of ui-data");
  await getButton(page, "New conversation").waitFor();
});

test("a changed file is shown against the applied copy, and a draft does not overwrite it", async () => {
  const { fixture, page } = await openTeamEditor();
  await reviewAndApply(page);
  const changedYaml = TEAM_YAML.replace("[web]", "[web, secrets]");
  writeFileSync(join(fixture.root, TEAM_FILE_PATH), changedYaml);
  await clickButton(page, "Refresh");
  await waitForText(page, "→ web, secrets");
  await saveScreenshot(page, "team-file-changed");
  expect((await getTeamView(fixture)).applied.roles[1].folders).toEqual(["web"]);

  await getTextbox(page, "Goal").fill("Mine.");
  await fixture.waitUntil(async () => (await getTeamView(fixture)).edited);
  const conflictingYaml = changedYaml.replace("Keep the shop working.", "Theirs.");
  writeFileSync(join(fixture.root, TEAM_FILE_PATH), conflictingYaml);
  await clickButton(page, "Review and apply");
  await waitForText(getDialog(page), "Fix these first");
  await clickButton(getDialog(page), "Cancel");
  await waitForText(page, "The file changed while you were editing");
  expect(fixture.readFile(TEAM_FILE_PATH)).toBe(conflictingYaml);
  await clickButton(page, "Keep my draft");
  await getButton(page, "Keep my draft").waitFor({ state: "detached" });
  await reviewAndApply(page);
  expect(parseTeamYaml(fixture).goal).toBe("Mine.");
});

test("a mode that never asks needs a consent, and a failed Apply can be retried", async () => {
  const teamYaml = TEAM_YAML.replace("codex\n    model: gpt-6.1-sol", "antigravity");
  const { fixture, page } = await openTeamEditor({ files: { [TEAM_FILE_PATH]: teamYaml } });
  await clickButton(page, "Review and apply");
  await waitForText(getDialog(page), "never asks");
  await saveScreenshot(page, "team-consent");
  expect(await getButton(getDialog(page), "Apply").isDisabled()).toBe(true);
  for (const checkbox of await getDialog(page).getByRole("checkbox").all()) await checkbox.click();
  fixture.failNext("agents.create", "The provider crashed");
  await clickButton(getDialog(page), "Apply");
  await waitForText(getDialog(page), "The provider crashed");
  await closeDialogWith(page, "Apply");
  expect(await listUnarchivedAgents(fixture)).toHaveLength(1);
});

test("the orchestrator is reset, and is restored with one click after it was archived", async () => {
  // Later versions keep the app's code running through a restart, so its long poll has to recover by itself.
  const { fixture, page } = await openTeamEditor({ profile: "later" });
  await reviewAndApply(page);
  const [originalLead] = await listUnarchivedAgents(fixture);
  await clickButton(page, "Reset session");
  await closeDialogWith(page, "Reset session");
  const [newLead, ...otherAgents] = await listUnarchivedAgents(fixture);
  expect(newLead.id).not.toBe(originalLead.id);
  expect(otherAgents).toEqual([]);

  await fixture.restartDaemon();
  await fixture.paseo.agents.ref(newLead.id).archive();
  await waitForText(page, "The orchestrator is gone");
  await saveScreenshot(page, "team-gone");
  await clickButton(page, "Bring it back");
  await clickButton(page, "Open orchestrator");
  await page.getByTestId("composer").waitFor();
  expect(await listUnarchivedAgents(fixture)).toHaveLength(1);
});

test("in Korean at phone width, long names fit and the team is applied", async () => {
  const name = "결제와주문과배송을모두담당하는아주아주긴이름의백엔드역할담당자";
  const pageOptions = { width: 320, height: 680, locale: "ko", theme: "dark" };
  const { fixture, page } = await openTeamEditor({ command: "에이전트 팀", pageOptions });
  const checkLayout = (step) => expectAccessibleLayout(page, `team-ko-${step}`);
  await clickButton(page, /^api /);
  await getTextbox(page, "이름").fill(name);
  await getTextbox(page, "직함").fill(name);
  await page.getByRole("radio", { name: "승인 후 수정" }).click();
  await selectOption(page, "추론 수준", "high");
  await checkLayout("role");
  await clickButton(page, /^위임 /);
  await page.getByRole("radio", { name: "수동 승인" }).click();
  await checkLayout("settings");
  await clickButton(page, "검토 후 적용");
  await waitForText(getDialog(page), "에이전트와 권한");
  await checkLayout("review");
  await closeDialogWith(page, "적용");
  await getButton(page, "오케스트레이터 열기").scrollIntoViewIfNeeded();
  await checkLayout("applied");
  await clickButton(page, "모든 팀");
  await waitForText(page, name);
  await checkLayout("list");
  expect(parseTeamYaml(fixture).roles[0]).toMatchObject({ name, authority: "guided", effort: "high" });
});

test("a role with a skill and a connector is saved to the library, and added back as a copy", async () => {
  const files = {
    [TEAM_FILE_PATH]: TEAM_YAML,
    ".agents/skills/pricing/SKILL.md": "---\nname: pricing\n---\nUse cents.\n",
  };
  const server = { type: "stdio", address: "node tracker.js" };
  const setUp = (fixture) => fixture.call(saveConnectorRpc, { name: "tracker", server });
  const { fixture, page } = await openTeamEditor({ files, setUp });
  await clickButton(page, /^api /);
  await clickButton(page, /^More /);
  for (const [field, name] of [
    ["Skills", "pricing"],
    ["Connectors", "tracker"],
  ]) {
    await clickButton(page, `${field}: None`);
    await getDialog(page).getByRole("checkbox", { name }).click();
    await saveScreenshot(page, "team-picker");
    await closeDialogWith(page, "Done");
  }
  await saveScreenshot(page, "team-more");
  await clickButton(page, "Save to library");
  await waitForText(page, "Saved to the library");
  await clickButton(page, "Add from library");
  await getDialog(page).getByRole("radio", { name: "api" }).click();
  await getButton(page, /^api#[0-9A-F]{4} /).waitFor();
  await reviewAndApply(page);
  expect(parseTeamYaml(fixture).roles[2]).toMatchObject({
    folders: ["server"],
    skills: ["pricing"],
    connectors: ["tracker"],
  });
});

test("the review names each role's connectors, after the orchestrator's ceiling", async () => {
  const teamYaml = TEAM_YAML.replace("folders: [web]", "connectors: [tracker, absent, payroll]").replace(
    "workspace: Main",
    "workspace: Main\n  ceilingConnectors: [tracker, absent]",
  );
  const server = { type: "stdio", address: "tracker-mcp", secrets: { TOKEN: "hunter2" } };
  const setUp = (fixture) =>
    fixture.call(saveConnectorRpc, { name: "tracker", server, preapproved: ["close_issue"] });
  const { page } = await openTeamEditor({ files: { [TEAM_FILE_PATH]: teamYaml }, setUp });
  await clickButton(page, "Review and apply");
  await waitForText(getDialog(page), "Connector: tracker · tracker-mcp · runs without asking: close_issue");
  await waitForText(getDialog(page), "no connector named “absent”");
  expect(await getDialog(page).innerText()).not.toMatch(/payroll|hunter2/);
});

test("a change of language translates an open form without losing its state, and applies to new agents' titles", async () => {
  const { fixture, page } = await openTeamEditor();
  await clickButton(page, /^api /);
  await getTextbox(page, "Title").fill("Server");
  await clickButton(page, "한국어");
  expect(await getTextbox(page, "직함").inputValue()).toBe("Server");
  expect(await getButton(page, "실행 취소").isEnabled()).toBe(true);
  await clickButton(page, "검토 후 적용");
  await closeDialogWith(page, "적용");
  expect((await listUnarchivedAgents(fixture)).map(({ title }) => title)).toEqual(["오케스트레이터"]);
});

test("Apply stays enabled while the editor behind the review processes a debounced edit", async () => {
  const { page } = await openTeamEditor();
  await page.clock.install();
  await getTextbox(page, "Goal").waitFor();
  await page.clock.pauseAt(Date.now() + 60_000);
  await getTextbox(page, "Goal").fill("Sell tea.");
  await clickButton(page, "Review and apply");
  const applyButton = getButton(getDialog(page), "Apply");
  // Steps of 1 ms let responses render, but do not end the editor's debounce interval.
  await expect
    .poll(async () => {
      await page.clock.runFor(1);
      return applyButton.isEnabled();
    })
    .toBe(true);
  await applyButton.evaluate((element) => {
    window.wasDisabled = false;
    const observer = new MutationObserver(() => {
      if (element.ariaDisabled === "true") window.wasDisabled = true;
    });
    observer.observe(element, { attributes: true });
  });
  await page.clock.runFor(1000);
  await page.clock.resume();
  await expect.poll(() => applyButton.isEnabled()).toBe(true);
  expect(await page.evaluate(() => window.wasDisabled)).toBe(false);
});
