import { expect, test } from "vitest";
import { openAgent, openWorkspace, runCommand, sendMessage } from "../support/browser";
import {
  clickButton,
  clickRadio,
  closeDialogWith,
  getButton,
  getDialog,
  getPill,
  getTextbox,
  selectOption,
  waitForText,
} from "../support/controls";
import { buildTeammate } from "../support/library";
import { clickListItem, findSavedTeammate, openTeammatesScreen, saveTeammate } from "../support/teammates-ui";
import { listUnarchivedAgents } from "../support/teams-ui";

const FACTS = [
  { key: "Test command", content: "Run the tests with npm run e2e." },
  { key: "Mood", content: "The person was in a hurry." },
];

async function runAgentTurn(turn) {
  const { prompt } = turn;
  if (prompt.includes("Draft a teammate")) {
    return JSON.stringify(buildTeammate("Quinn", { authority: "edit" }));
  }
  if (prompt.includes("Propose facts")) return JSON.stringify({ facts: FACTS });
  if (prompt.includes('Answer only "Ready."')) return "Ready.";
  if (prompt.includes("Audit the cart")) return "The cart is safe.\ndone";
  if (prompt.includes("Change nothing yet")) return "1. Rewrite cart.js.\ndone";
  if (prompt.includes("Fix the cart")) {
    const didWrite = await turn.write("cart.js", "new\n");
    return `Wrote: ${didWrite}\ndone`;
  }
  if (prompt.includes("This is a review")) return "cart.js:1 has no test.\ndone";
  return "We run the tests with npm run e2e.";
}

test.for(["0.13", "later"])(
  "a teammate is drafted, works, learns, hands off and is deleted, on Paseo %s",
  async (profile) => {
    const { fixture, page } = await openTeammatesScreen({
      profile,
      setUp: (host) => saveTeammate(host, "Sam", { authority: "read-only", rules: "Only audit." }),
    });
    fixture.script(runAgentTurn);
    const readCart = () => fixture.readFile("cart.js");
    const chat = page.getByTestId("timeline");
    async function clickPillAction(name) {
      await getPill(page).first().click();
      await clickButton(page, name);
    }

    // Create with AI
    await clickButton(page, "New teammate");
    await clickButton(page, "QA and end-to-end test lead");
    await clickButton(page, "Generate draft");
    await waitForText(page, "Review draft");
    expect(fixture.turns[0].prompt).toContain("A QA lead who plans");
    expect(await page.getByRole("radio", { name: "Guided" }).isChecked()).toBe(true);
    expect(await findSavedTeammate(fixture, "Quinn")).toBeUndefined();
    await clickButton(page, /^More/);
    await clickButton(page, /^May hand off to/);
    await getDialog(page).getByRole("checkbox", { name: "Sam" }).click();
    await closeDialogWith(page, "Done");
    await clickButton(page, "Save");
    await page.getByRole("heading", { name: "Quinn" }).waitFor();
    await expect.poll(() => listUnarchivedAgents(fixture)).toEqual([]);
    expect(fixture.turns).toHaveLength(1);

    // Chat, and review
    await clickButton(page, "New conversation");
    await sendMessage(page, "How do we test?");
    await waitForText(chat, "We run the tests with npm run e2e.");
    const [{ title }] = await listUnarchivedAgents(fixture);
    await sendMessage(page, "/review");
    await waitForText(chat, "cart.js:1 has no test.");

    // A guided change, and its rewind
    await sendMessage(page, "/complete Fix the cart");
    await getButton(chat, "Approve & implement").waitFor();
    expect(readCart()).toBe("old\n");
    await clickButton(chat, "Approve & implement");
    await getButton(chat, "Rewind step").waitFor();
    expect(readCart()).toBe("new\n");
    await clickButton(chat, "Rewind step");
    await closeDialogWith(page, "Revert 1 file");
    expect(readCart()).toBe("old\n");

    // Learn
    await clickPillAction("Learn from this conversation");
    await clickButton(page, "Propose facts");
    await page.getByRole("checkbox", { name: /^Mood/ }).click();
    expect((await findSavedTeammate(fixture, "Quinn")).factCount).toBe(0);
    await clickButton(page, "Save selected");
    await waitForText(page.getByTestId("facts"), FACTS[0].content);
    expect((await findSavedTeammate(fixture, "Quinn")).factCount).toBe(1);

    // The next conversation receives the saved fact
    const receivedPrompts = [];
    fixture.script((turn) => {
      receivedPrompts.push(`${turn.systemPrompt}\n${turn.prompt}`);
      return runAgentTurn(turn);
    });
    await clickRadio(page, "Conversations");
    await getTextbox(page, "First message").fill("Where are the gaps?");
    await clickRadio(page, "Review");
    await clickButton(page, "New conversation");
    await waitForText(chat, "cart.js:1 has no test.");
    expect(receivedPrompts.at(-1)).toContain(
      `<quoted source="memory: Test command">\n${FACTS[0].content}\n</quoted>`,
    );
    expect(receivedPrompts.at(-1)).not.toContain("in a hurry");

    // Hand off, and follow the links in both directions
    await clickPillAction("Hand off");
    await getTextbox(getDialog(page), "Objective").fill("Audit the cart");
    await closeDialogWith(page, "Hand off");
    await waitForText(chat, "The cart is safe.");
    expect(receivedPrompts.at(-1)).toMatch(
      /You are "Sam"[^]*Only audit\.[^]*You are read-only[^]*cart\.js:1 has no test/,
    );
    await clickPillAction(/^From Quinn/);
    await waitForText(chat, "Where are the gaps?");
    await clickPillAction(/^Handed off: Quinn → Sam/);
    await waitForText(chat, "The cart is safe.");

    // Delete
    await runCommand(page, "Teammates");
    await clickListItem(page, "Quinn");
    await clickButton(page, "Delete Quinn");
    expect(await findSavedTeammate(fixture, "Quinn")).toBeDefined();
    await closeDialogWith(page, "Delete");
    await page.getByTestId("teammates").getByText("Quinn").waitFor({ state: "detached" });
    expect(await findSavedTeammate(fixture, "Quinn")).toBeUndefined();
    await openAgent(page, title);
    await waitForText(chat, "How do we test?");
  },
);

test("a one-off lead starts with the saved defaults and delegates to the library", async () => {
  const { fixture, page } = await openTeammatesScreen({
    setUp: (fixture) => saveTeammate(fixture, "Quinn", { provider: "" }),
  });
  const briefs = [];
  fixture.script(async (turn) => {
    briefs.push(turn.systemPrompt);
    if (turn.prompt === "Get it fixed") {
      const tasks = [{ id: "a", role: "Quinn", objective: "Fix the cart" }];
      const { text } = await turn.tool("delegate", { tasks });
      return text;
    }
    if (turn.prompt.includes("has gone as far")) return "Quinn has reported.";
    return runAgentTurn(turn);
  });
  await clickButton(page, "One-off lead defaults");
  expect(await page.getByRole("radio", { name: "Manual approval" }).isChecked()).toBe(true);
  await getTextbox(page, "How to delegate").fill("Ask for evidence.");
  await clickButton(page, "Save");
  await waitForText(page, "Saved");

  await openWorkspace(page, "Main");
  await runCommand(page, "Start a one-off lead");
  await selectOption(page, "Model", "sonnet");
  await clickRadio(page, "Read-only");
  await waitForText(getButton(page, /^Quinn/), "Read-only");
  await clickButton(page, "Start lead");
  await waitForText(page.getByTestId("pills"), "Manual approval");
  await sendMessage(page, "Get it fixed");
  await clickButton(page.getByTestId("timeline"), "Approve");
  await waitForText(page.getByTestId("timeline"), "Quinn has reported.");

  expect(briefs[0]).toMatch(/"Quinn" \(read-only[^]*Ask for evidence\./);
  expect((await listUnarchivedAgents(fixture)).map(({ model }) => model)).toEqual([
    "claude-sonnet-5-5",
    "claude-sonnet-5-5",
  ]);
  expect(fixture.readFile("cart.js")).toBe("old\n");
});

test("a lead or a teammate whose limits are not enforced needs the user's consent", async () => {
  const { fixture, page } = await openTeammatesScreen({
    setUp: (fixture) => saveTeammate(fixture, "Pia", { provider: "pi", authority: "read-only" }),
  });
  await clickButton(page, "Allow");
  await getButton(page, "Allow").waitFor({ state: "detached" });
  await clickButton(page, "New conversation");
  await page.getByTestId("composer").waitFor();

  await runCommand(page, "Start a one-off lead");
  await selectOption(page, "Provider", "antigravity");
  await page.getByRole("checkbox").first().waitFor();
  expect(await getButton(page, "Start lead").isDisabled()).toBe(true);
  for (const consent of await page.getByRole("checkbox").all()) await consent.click();
  await clickButton(page, "Start lead");
  await waitForText(page.getByTestId("pills"), "Manual approval");
  expect((await listUnarchivedAgents(fixture)).map(({ provider }) => provider).sort()).toEqual([
    "antigravity",
    "pi",
  ]);
});
