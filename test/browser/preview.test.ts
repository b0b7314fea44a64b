import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import {
  dropConnection,
  openAgent,
  openPage,
  findOverflowingElements,
  restoreConnection,
  runCommand,
  saveScreenshot,
  sendMessage,
  findSeriousAxeViolations,
  takeErrors,
} from "../support/browser";
import { startHost } from "../support/host";

let host;
afterEach(() => host.stop());

async function openFixturePage({ profile, ...pageOptions } = {}) {
  host = await startHost({ source: join(import.meta.dirname, "fixture-plugin"), profile });
  return openPage(host, pageOptions);
}

function createAgent(title, agentOptions) {
  const config = { provider: "claude/claude-sonnet-5-5", modeId: "default" };
  return host.paseo.workspaces.ref(host.workspaceId).agents.create({ config, title, ...agentOptions });
}

const waitForText = (page, text) => page.getByText(text, { exact: true }).first().waitFor();
const clickButton = (page, name) => page.getByRole("button", { name, exact: true }).click();
const isArchived = async (agent) => Boolean((await agent.refresh()).agent.archivedAt);

test("a panel calls its server, keeps its state over a reload and follows the language", async () => {
  const page = await openFixturePage();
  await runCommand(page, "Notes");
  await waitForText(page, "Hello, Main");
  await clickButton(page, "Press");
  await page.reload();
  await waitForText(page, "1 press in <R&D>");
  await page.getByRole("textbox", { name: "Toast" }).fill("Saved");
  await page.getByTestId("toast").getByText("Saved").waitFor();

  await clickButton(page, "한국어");
  await waitForText(page, "<R&D>에서 1번");
  expect(await page.getByTestId("tab").allTextContents()).toEqual(["메모"]);
});

test("a modal traps the focus, closes on Escape and shows HTML as text", async () => {
  const page = await openFixturePage();
  await runCommand(page, "Notes");
  await page.getByRole("switch", { name: "Dialog" }).click();
  const dialog = page.getByRole("dialog", { name: "Details" });
  await waitForText(dialog, "<img src=x onerror=alert(1)>");
  await waitForText(dialog, "one & two");
  await clickButton(page, "Size: Small");
  expect(await findSeriousAxeViolations(page)).toEqual([]);
  await clickButton(page, "Large");
  await dialog.getByRole("button", { name: "Size: Large" }).waitFor();
  for (let pressCount = 0; pressCount < 5; pressCount++) {
    await page.keyboard.press("Tab");
    expect(await dialog.locator(":focus").count()).toBe(1);
  }
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
});

test("the keyboard runs a command, and the right sidebar hosts a panel", async () => {
  const page = await openFixturePage();
  await page.keyboard.press("Control+k");
  await page.locator("input:focus").waitFor();
  await page.keyboard.type("not");
  await page.keyboard.press("Enter");
  await waitForText(page.getByTestId("content"), "Hello, Main");
  await clickButton(page, "Right sidebar");
  await clickButton(page.getByTestId("explorer"), "New tab");
  await clickButton(page.getByRole("dialog"), "Notes");
  await page.reload();
  await waitForText(page.getByTestId("explorer"), "Hello, Main");
  await saveScreenshot(page, "preview-right-sidebar");
});

test("screens and settings receive only the props and hooks of their slot", async () => {
  const page = await openFixturePage();
  await clickButton(page, "Home");
  await page.reload();
  await waitForText(page, "Item 7");
  await waitForText(page, "navigation params; no hooks");
  await clickButton(page, "Settings");
  await waitForText(page, "; no hooks");
});

test("a chat asks for permission, stops a turn, and has the plugin's commands, cards and pills", async () => {
  const page = await openFixturePage();
  host.script(async (turn) => {
    if (turn.prompt === "wait") await turn.sleep(600_000);
    if (turn.prompt === "ask") return `Chosen: ${await turn.ask("Which colour?")}`;
    return `Written: ${await turn.write("note.txt", "hello")}`;
  });
  await createAgent("Helper");
  await openAgent(page, "Helper");
  await waitForText(page, "Scripted, no model");
  await sendMessage(page, "write");
  await page
    .getByTestId("permission")
    .getByRole("button", { name: /^Allow/ })
    .click();
  await waitForText(page, "Written: true");
  await sendMessage(page, "wait");
  await clickButton(page, "Stop");
  await host.waitUntil(() => host.turns[1]?.outcome === "canceled");

  await sendMessage(page, "/card  Ada ");
  await waitForText(page, "Card for Ada");
  expect(host.turns).toHaveLength(2);
  await sendMessage(page, "ask");
  await page.getByRole("textbox", { name: "Your answer" }).fill("green");
  await clickButton(page, "Allow");
  await waitForText(page, "Chosen: green");
  await clickButton(page, "Tools");
  await clickButton(page, "Rename");
  await waitForText(page.getByTestId("pills"), "Renamed");
  await clickButton(page, "Tools");
  await clickButton(page, "More");
  await waitForText(page, "agentId close context workspaceId; hooks");
});

test("/clear and closing a tab archive an agent, unless it has a parent", async () => {
  const page = await openFixturePage();
  const clearedAgent = await createAgent("Cleared");
  const parent = await createAgent("Parent");
  const child = await createAgent("Child", { parent });
  await openAgent(page, "Child");
  await clickButton(page, "Close tab");
  await openAgent(page, "Cleared");
  await sendMessage(page, "/clear");
  await waitForText(page.getByTestId("tab"), "New agent");
  await sendMessage(page, "Begin again");
  await waitForText(page.getByTestId("timeline"), "Begin again");
  expect(await isArchived(clearedAgent)).toBe(true);
  expect(await isArchived(child)).toBe(false);
  await openAgent(page, "Parent");
  await clickButton(page, "Close tab");
  await host.waitUntil(() => isArchived(parent));
});

test.each([
  ["0.13", 2],
  ["later", 1],
])("on %s the client entry has run %i times after a reconnect", async (profile, expectedRunCount) => {
  const page = await openFixturePage({ profile });
  await runCommand(page, "Notes");
  await dropConnection(page);
  await createAgent("Made meanwhile");
  await restoreConnection(page);
  await waitForText(page, "Made meanwhile");
  await waitForText(page, "Hello, Main");
  expect(await page.evaluate("entryRuns")).toBe(expectedRunCount);
  await host.reloadPlugin();
  await page.waitForFunction(`entryRuns === ${expectedRunCount + 1}`);
  await host.restartDaemon();
  await page.waitForFunction(`entryRuns === ${expectedRunCount + 2}`);
  await waitForText(page, "Hello, Main");
});

test("one invalid registration removes all of the plugin's UI and reports the cause", async () => {
  const page = await openFixturePage();
  const buildPanelCode = (fields) =>
    `client.addAgentPanel({ id: "a", title: "A", icon: "Cog", Component() {}, ${fields} })`;
  const buildTranslationsCode = (resources) =>
    `sdk.defineTranslations({ resources: { en: { a: "{{x}}" }, ${resources} } })`;
  const expectedErrorsByCode = {
    [buildPanelCode(`icon: "Nope"`)]: 'Unknown icon "Nope"',
    [buildPanelCode(`id: "notes"`)]: "Duplicate panel",
    [buildPanelCode(`id: "myPanel"`)]: "at id",
    [buildPanelCode(`title: " "`)]: "not blank",
    [buildPanelCode(`locations: []`)]: "at locations",
    [buildPanelCode(`Component: { type() {} }`)]: "plain function",
    [buildTranslationsCode(`ko: { b: "" }`)]: "missing in English",
    [buildTranslationsCode(`ko: { a: "{{y}}" }`)]: "other placeholders",
    [buildTranslationsCode(`"zh-cn": {}`)]: "not canonical",
    [buildTranslationsCode(`en: { "a.b": "" }`)]: "Invalid translation key",
    [`${buildTranslationsCode("")}.message("b")`]: "Unknown translation key",
    [`${buildTranslationsCode("")}.message("a")`]: "No value for {{x}}",
    "client.addSurface({})": "not a function",
  };
  await waitForText(page, "Home");
  for (const [code, expectedError] of Object.entries(expectedErrorsByCode)) {
    // The trailing `undefined` keeps Playwright from calling the function.
    await page.evaluate(`globalThis.extraEntryStep = (client, sdk) => ${code}; undefined`);
    await host.reloadPlugin();
    await page.getByTestId("plugin-error").getByText(expectedError).waitFor();
    expect(await page.getByText("Home").count()).toBe(0);
    expect(takeErrors(page).join()).toContain(expectedError);
  }
});

test.each([
  [1280, "light", "en", "Notes"],
  [320, "dark", "ko", "메모"],
])(
  "at %i px in %s and %s nothing overflows and axe finds nothing serious",
  async (width, theme, locale, notesTitle) => {
    const page = await openFixturePage({ width, theme, locale });
    async function checkLayout(name) {
      await saveScreenshot(page, `preview-${name}-${width}`);
      expect(await findSeriousAxeViolations(page)).toEqual([]);
      expect(await findOverflowingElements(page)).toEqual([]);
    }
    await runCommand(page, notesTitle);
    await waitForText(page, "Hello, Main");
    await checkLayout("panel");
    await page.getByRole("switch").click();
    await checkLayout("modal");
    await page.keyboard.press("Escape");
    if (width === 320) {
      await clickButton(page, "사이드바");
      await checkLayout("sidebar");
      await clickButton(page, "Home");
      await waitForText(page, "Item 7");
    }

    host.script(async (turn) => {
      turn.say("I will **write** the `note` now.");
      await turn.write("notes/a-rather-long-name-for-such-a-small-file.txt", "hello");
    });
    await createAgent("Helper", { prompt: "Write a note" });
    await openAgent(page, "Helper");
    await sendMessage(page, "/card Ada");
    await waitForText(page, "Card for Ada");
    await page.getByTestId("permission").waitFor();
    await checkLayout("chat");
    await page.keyboard.press("Control+k");
    await checkLayout("command-center");

    await page.getByTestId("timeline").evaluate((timeline) => {
      timeline.firstChild.style.minWidth = "2000px";
    });
    expect(await findOverflowingElements(page)).toHaveLength(1);
  },
);

test("with 2,000 agents the page renders only a few, and search finds any of them", async () => {
  const page = await openFixturePage();
  const workspace = host.paseo.workspaces.ref(host.workspaceId);
  const config = { provider: "claude/claude-sonnet-5-5" };
  for (let index = 0; index < 2000; index++) {
    await workspace.agents.create({ config, title: `Agent ${index}` });
  }
  await page.reload();
  await openAgent(page, "Agent 1000");
  await waitForText(page.getByTestId("tab"), "Agent 1000");
  await page.keyboard.press("Control+k");
  expect(await page.locator("*").count()).toBeLessThan(600);
});
