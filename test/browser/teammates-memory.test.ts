import { expect, test } from "vitest";
import { createConversationRpc } from "../../src/contracts/conversations";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { previewBriefRpc } from "../../src/contracts/library";
import { listFactsRpc } from "../../src/contracts/memory";
import { openPage, runCommand, sendMessage } from "../support/browser";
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
import { buildRole, startTeamFixture } from "../support/team-fixture";
import { clickListItem, findSavedTeammate, openTeammatesScreen, saveTeammate } from "../support/teammates-ui";
import { listUnarchivedAgents } from "../support/teams-ui";

const CONVERSATION_PAGE_SIZE = 30;

async function addFact(page, key, content) {
  await clickButton(page, "Add fact");
  await getTextbox(page, "Key").fill(key);
  await getTextbox(page, "Content").fill(content);
  await closeDialogWith(page, "Save");
}

test("facts are added, searched in Korean, edited, disabled and deleted", async () => {
  const { fixture, page } = await openTeammatesScreen({ setUp: (fixture) => saveTeammate(fixture, "Quinn") });
  const { id: memberId } = await findSavedTeammate(fixture, "Quinn");
  const factList = page.getByTestId("facts");
  await clickRadio(page, "Memory");
  await addFact(page, "배포", "배포는 금요일에 하지 않습니다.");
  await addFact(page, "Style", "Tabs.");
  await getTextbox(page, "Search").fill("금요일");
  await factList.getByText("Tabs.").waitFor({ state: "detached" });
  await clickButton(factList, "Edit 배포");
  await clickButton(page, /^Recalled in/);
  await page.getByRole("radio", { name: "All projects" }).click();
  await closeDialogWith(page, "Save");
  await waitForText(factList, "All projects");
  const { facts } = await fixture.call(listFactsRpc, { memberId });
  expect(facts.map(({ projectId }) => projectId)).toEqual([null, fixture.projectId]);

  await page.getByRole("switch", { name: "Use memory" }).click();
  await waitForText(page, "Memory off");
  expect((await fixture.call(previewBriefRpc, { memberId })).brief).not.toContain("Tabs.");
  await clickButton(factList, "Delete 배포");
  await closeDialogWith(page, "Delete");
  await waitForText(page, "Nothing matches.");
});

test("a conversation starts with an enhanced message, and is renamed and deleted beyond the first page", async () => {
  const { fixture, page } = await openTeammatesScreen({ setUp: (fixture) => saveTeammate(fixture, "Quinn") });
  const { id: memberId } = await findSavedTeammate(fixture, "Quinn");
  fixture.script(({ prompt }) =>
    prompt.includes("Rewrite a person's") ? '{"prompt":"Compare cart designs."}' : "Use B.\ndone",
  );
  await getTextbox(page, "First message").fill("cart?");
  await clickRadio(page, "Explore");
  await selectOption(page, "Effort", "low");
  await clickButton(page, "Enhance prompt");
  await waitForText(page, "Compare cart designs.");
  expect(await getTextbox(page, "First message").inputValue()).toBe("cart?");
  await clickButton(page, "Use this");
  await expect.poll(() => getTextbox(page, "First message").inputValue()).toBe("Compare cart designs.");
  await clickButton(page, "New conversation");
  await waitForText(page.getByTestId("timeline"), "Use B.");
  expect(fixture.turns.at(-1).prompt).toMatch(
    /Compare cart designs\.[^]*Explore: change nothing|Explore: change nothing[^]*Compare cart/,
  );
  expect(await listUnarchivedAgents(fixture)).toMatchObject([{ thinkingOptionId: "low" }]);

  await expect.poll(() => fixture.call(listOpenJobsRpc)).toEqual([]);
  for (let index = 0; index < CONVERSATION_PAGE_SIZE; index++) {
    await fixture.call(createConversationRpc, { memberId });
  }
  await runCommand(page, "Teammates");
  await expect.poll(() => getButton(page, /^Actions for/).count()).toBe(CONVERSATION_PAGE_SIZE);
  await clickButton(page, "Show more");
  await clickButton(page, "Actions for Compare cart designs.");
  await clickButton(page, "Rename");
  await getTextbox(getDialog(page), "Name").fill("Designs");
  await closeDialogWith(page, "Save");
  await clickButton(page, /^Designs/);
  await waitForText(page.getByTestId("timeline"), "Use B.");
  await runCommand(page, "Teammates");
  await clickButton(page, "Show more");
  await clickButton(page, "Actions for Designs");
  await clickButton(page, "Delete");
  await closeDialogWith(page, "Delete");
  await getButton(page, /^Designs/).waitFor({ state: "detached" });
  expect(await listUnarchivedAgents(fixture)).toHaveLength(CONVERSATION_PAGE_SIZE);
});

test("a team's role has conversations, reflects and hands off", async () => {
  const fixture = await startTeamFixture({
    roles: [buildRole("api", { handoff: ["ui"] }), buildRole("ui"), buildRole("docs")],
  });
  const facts = [{ key: "Port", content: "The API is on 8081." }];
  fixture.script(({ prompt }) =>
    prompt.includes("Propose facts") ? JSON.stringify({ facts }) : "It moved to 8081.\ndone",
  );
  const page = await openPage(fixture);
  await runCommand(page, "Teammates");
  await clickListItem(page, "api");
  await getTextbox(page, "First message").fill("Which port?");
  await clickButton(page, "New conversation");
  await waitForText(page.getByTestId("timeline"), "It moved to 8081.");

  await runCommand(page, "Teammates");
  await clickRadio(page, "Memory");
  await addFact(page, "Port", "The API is on 8080.");
  await clickButton(page, "Reflect now");
  await waitForText(getDialog(page), /20 newest conversations, up to 60,000 characters/);
  await clickButton(page, "Propose facts");
  await waitForText(page, "Replaces “Port”: The API is on 8080.");
  expect(await getButton(page, "Save selected").isDisabled()).toBe(true);
  await page.getByRole("checkbox", { name: /^Port/ }).click();
  await clickButton(page, "Save selected");
  await waitForText(page.getByTestId("facts"), "8081");
  await clickRadio(page, "Brief");
  await waitForText(page, /memory: Port">\s+The API is on 8081/);

  await clickRadio(page, "Conversations");
  await clickButton(page, "Actions for Which port?");
  await clickButton(page, "Hand off");
  await getTextbox(page, "Objective").fill("Point the page at it");
  await clickButton(page, /^To: /);
  expect(await getDialog(page).getByRole("radio").allInnerTexts()).toEqual([expect.stringMatching(/^ui/)]);
  await getDialog(page).getByRole("radio").click();
  await closeDialogWith(page, "Hand off");
  await waitForText(page.getByTestId("timeline"), "Point the page at it");
  await runCommand(page, "Teammates");
  await getButton(page, /^Handed off: api → ui/).waitFor();
  await clickListItem(page, "ui");
  await clickButton(page, /^From api/);
  await waitForText(page.getByTestId("timeline"), "It moved to 8081.");
});

test("a conversation still shows its messages after its teammate's settings have changed", async () => {
  const { fixture, page } = await openTeammatesScreen({ setUp: (fixture) => saveTeammate(fixture, "Quinn") });
  fixture.script(({ prompt }) => (prompt.includes('"Ready."') ? "Ready." : "The cart rounds down."));
  await clickButton(page, "New conversation");
  await sendMessage(page, "How does it round?");
  await page.getByTestId("task-card").waitFor();
  await expect.poll(() => fixture.call(listOpenJobsRpc)).toEqual([]);
  await runCommand(page, "Teammates");
  await clickRadio(page, "Settings");
  await getTextbox(page, "Title").fill("Another title");
  await clickButton(page, "Save");
  await waitForText(page.getByTestId("teammates"), "Another title");
  await clickRadio(page, "Conversations");
  await page.getByTestId("conversations").getByRole("button").first().click();
  await waitForText(page.getByTestId("timeline"), /The cart rounds down/);
});
