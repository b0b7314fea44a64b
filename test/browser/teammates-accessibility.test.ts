import { test } from "vitest";
import { saveConnectorRpc } from "../../src/contracts/connectors";
import { createConversationRpc, handOffConversationRpc } from "../../src/contracts/conversations";
import { saveTeammateRpc } from "../../src/contracts/library";
import { learnFactsRpc, saveFactRpc } from "../../src/contracts/memory";
import { resources } from "../../src/i18n/resources";
import { expectAccessibleLayout, openWorkspace, runCommand } from "../support/browser";
import {
  clickButton,
  clickRadio,
  closeDialogWith,
  getButton,
  getDialog,
  getPill,
  getTextbox,
  waitForText,
} from "../support/controls";
import { waitUntilJobsClosed } from "../support/dashboard";
import { buildTeammate } from "../support/library";
import { clickListItem, findSavedTeammate, openTeammatesScreen, saveTeammate } from "../support/teammates-ui";

const MIN_WIDE_LAYOUT_WIDTH = 720;
const FACTS = [
  { key: "Test command", content: "Run the end-to-end tests with npm run e2e, never against production." },
  { key: "배포", content: "배포는 금요일에 하지 않습니다." },
];

async function populateLibrary(fixture) {
  fixture.script(({ prompt }) => {
    if (prompt.includes("Draft a teammate")) return JSON.stringify(buildTeammate("Dana"));
    return prompt.includes("Propose facts") ? JSON.stringify({ facts: FACTS }) : "Looked at it.\ndone";
  });
  const sam = await saveTeammate(fixture, "Sam", {
    title: "Security reviewer",
    provider: "codex",
    authority: "read-only",
  });
  const { id: memberId } = await saveTeammate(fixture, "Quinn", {
    title: "QA and end-to-end test lead",
    authority: "guided",
    handoff: ["Sam"],
  });
  await saveTeammate(fixture, "Unfinished", { title: "" });
  await fixture.call(saveFactRpc, { memberId, key: "Test command", content: "Run npm test." });
  await fixture.call(saveConnectorRpc, {
    name: "tracker",
    server: { type: "stdio", address: "tracker-mcp", secrets: { TOKEN: "x" } },
  });
  const { conversationId } = await fixture.call(createConversationRpc, {
    memberId,
    mode: "review",
    message: "Why is the checkout test flaky?",
  });
  await fixture.call(handOffConversationRpc, {
    conversationId,
    targetMemberId: sam.id,
    objective: "Audit the session cookie",
  });
  await waitUntilJobsClosed(fixture);
  await fixture.call(learnFactsRpc, { memberId });
}

test.for([
  { width: 1400, height: 900, theme: "light", locale: "en" },
  { width: 1400, height: 900, theme: "dark", locale: "ko" },
  { width: 320, height: 700, theme: "dark", locale: "en" },
  { width: 320, height: 700, theme: "light", locale: "ko" },
])("no view has an overflow or an axe violation at $width px, $theme, $locale", async (pageOptions) => {
  const { width, locale } = pageOptions;
  const { teammates: texts, ui: uiTexts } = resources[locale];
  const { fixture, page } = await openTeammatesScreen({
    pageOptions,
    command: texts.title,
    setUp: populateLibrary,
  });
  async function checkLayout(view) {
    await page.mouse.move(0, 0);
    await expectAccessibleLayout(page, `teammates-${width}-${locale}-${view}`);
  }
  /** The wide layout always shows the list. */
  async function returnToList() {
    if (width < MIN_WIDE_LAYOUT_WIDTH) await clickButton(page, texts.all);
  }

  await waitForText(page, "Security reviewer");
  await checkLayout("list");
  await clickListItem(page, "Quinn");
  await getTextbox(page, uiTexts.field.firstMessage).fill("Test the coupon field");
  await clickButton(page, texts.actionsOf.replace("{{name}}", "Why is the checkout test flaky?"));
  await checkLayout("conversations");
  await clickButton(page, texts.do.handOff);
  await waitForText(getDialog(page), uiTexts.field.withMessages);
  await checkLayout("handoff");
  await closeDialogWith(page, uiTexts.cancel);
  await clickRadio(page, texts.tab.memory);
  await getButton(page, texts.saveSelected).scrollIntoViewIfNeeded();
  await checkLayout("memory");
  await clickRadio(page, texts.tab.settings);
  await getTextbox(page, uiTexts.field.title).fill("QA lead");
  await checkLayout("settings");
  await page.getByText(/You are "Quinn", QA lead/).scrollIntoViewIfNeeded();
  await checkLayout("brief");
  const quinn = await findSavedTeammate(fixture, "Quinn");
  await fixture.call(saveTeammateRpc, {
    ...quinn,
    teammate: { ...quinn.teammate, title: "Head of testing" },
  });
  await getButton(page, texts.useTheirs).scrollIntoViewIfNeeded();
  await checkLayout("conflict");
  await clickRadio(page, texts.tab.conversations);
  await page.getByTestId("conversations").getByText("Why is the checkout test flaky?").click();
  await getPill(page).click();
  await getButton(page, texts.do.handOff).scrollIntoViewIfNeeded();
  await checkLayout("pill");
  await clickButton(page, texts.do.learn);
  await getButton(getDialog(page), texts.propose).waitFor();
  await checkLayout("learn");
  await page.keyboard.press("Escape");

  await returnToList();
  await clickListItem(page, uiTexts.field.connectors);
  await waitForText(page, "tracker-mcp");
  await checkLayout("connectors");
  await clickButton(page, texts.addConnector);
  await checkLayout("connector");
  await closeDialogWith(page, uiTexts.cancel);
  await returnToList();
  await clickButton(page, texts.new);
  await getTextbox(page, uiTexts.field.describe).fill("Keeps the docs true");
  await checkLayout("new");
  await clickButton(page, texts.generate);
  await waitForText(page, texts.reviewHint);
  await checkLayout("draft");

  await openWorkspace(page, "Main");
  await runCommand(page, texts.leadCommand);
  await waitForText(page, "Security reviewer");
  await checkLayout("lead");
  await clickButton(page, new RegExp(`^${texts.defaults}`));
  await getTextbox(page, uiTexts.field.leadInstructions).waitFor();
  await checkLayout("defaults");
});
