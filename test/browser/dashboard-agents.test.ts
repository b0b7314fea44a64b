import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watchFeedRpc } from "../../src/contracts/change-feed";
import { blockUntilCancelled, createDeferred } from "../support/async";
import {
  dropConnection,
  findOverflowingElements,
  openPage,
  restoreConnection,
  runCommand,
  saveScreenshot,
} from "../support/browser";
import { clickButton, getDialog, waitForText } from "../support/controls";
import {
  createAgent,
  getAgentCard,
  getAttentionItem,
  listCardAgentIds,
  openDashboard,
  startDashboardTeam,
} from "../support/dashboard";
import { writeFiles } from "../support/files";
import { startTeamFixture } from "../support/team-fixture";
import { createWorkspace } from "../support/teams-ui";

const DESKTOP = { width: 1400, height: 1000 };
/** More than the 200 agents of one page of the host's list. */
const FILLER_AGENT_COUNT = 230;
const IDLE_OBSERVATION_MS = 6000;

async function openAgentTree(fixture) {
  const page = await openDashboard(fixture, DESKTOP);
  await page.getByTestId("agent-tree").waitFor();
  return page;
}

/** Returns each message other than the long poll that the page sends, and an entry for each change to the dashboard. */
function observeActivity(page) {
  const options = { longPollName: watchFeedRpc.name, durationMs: IDLE_OBSERVATION_MS };
  return page.getByTestId("dashboard").evaluate(async (dashboard, { longPollName, durationMs }) => {
    const events = [];
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (message) {
      if (!message.includes(longPollName)) events.push(message);
      send.call(this, message);
    };
    const observer = new MutationObserver(() => events.push("DOM mutation"));
    observer.observe(dashboard, { subtree: true, childList: true, characterData: true });
    await new Promise((resolve) => setTimeout(resolve, durationMs));
    return events;
  }, options);
}

test("a parent cycle, an agent that is its own parent and a missing parent each get one card", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  const firstId = randomUUID();
  const secondId = randomUUID();
  const selfParentId = randomUUID();
  await createAgent(fixture, "First", { agentId: firstId, parentId: secondId });
  await createAgent(fixture, "Second", { agentId: secondId, parentId: firstId });
  await createAgent(fixture, "Own parent", { agentId: selfParentId, parentId: selfParentId });
  const child = await createAgent(fixture, "Child", { parentId: secondId });
  const orphan = await createAgent(fixture, "Orphan", { parentId: randomUUID() });
  const page = await openAgentTree(fixture);
  const expectedIds = [firstId, secondId, selfParentId, child.id, orphan.id];
  await expect.poll(async () => (await listCardAgentIds(page)).toSorted()).toEqual(expectedIds.toSorted());
  await clickButton(page, "Agents under Second");
  await getAgentCard(page, "Child").waitFor({ state: "detached" });
});

test("closed agents are hidden unless a descendant is waiting, and the dashboard never resumes them", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  fixture.script((turn) => turn.ask("Which port?"));
  // The page opens the first agent's chat, which does resume that agent.
  const openedAgent = await createAgent(fixture, "Open");
  const parent = await createAgent(fixture, "Parent");
  const inactiveAgent = await createAgent(fixture, "Inactive");
  const child = await createAgent(fixture, "Child", { parentId: parent.id, prompt: "Go" });
  await Promise.all([parent.id, inactiveAgent.id].map(fixture.closeAgent));
  const page = await openAgentTree(fixture);
  await waitForText(getAgentCard(page, "Child"), "Needs you");
  expect(await listCardAgentIds(page)).toEqual([parent.id, child.id, openedAgent.id]);
  await page.getByRole("checkbox", { name: "Show closed" }).click();
  await waitForText(getAgentCard(page, "Inactive"), "Closed");
  expect([parent, inactiveAgent].map(({ id }) => fixture.inspect(id).hasProcess)).toEqual([false, false]);
});

test.for(["0.13", "later"])(
  "after a reconnect on %s, every page of agents is fetched again",
  async (profile) => {
    const fixture = await startTeamFixture({ teamFile: null, profile });
    fixture.script(blockUntilCancelled);
    const agentToArchive = await createAgent(fixture, "Old archived");
    const worker = await createAgent(fixture, "Old worker");
    const workspaceId = await createWorkspace(fixture, "Many agents");
    for (let index = 0; index < FILLER_AGENT_COUNT; index++) {
      await createAgent(fixture, `Filler ${index}`, { workspaceId });
    }
    const page = await openAgentTree(fixture);
    await page.getByRole("textbox", { name: "Search agents" }).fill("old");
    await expect.poll(() => listCardAgentIds(page)).toEqual([worker.id, agentToArchive.id]);

    await dropConnection(page);
    await agentToArchive.archive();
    await worker.send("Work");
    const child = await createAgent(fixture, "Old child", { parentId: worker.id });
    await restoreConnection(page);
    await expect.poll(() => listCardAgentIds(page)).toEqual([worker.id, child.id]);
    await waitForText(getAgentCard(page, "Old worker"), "Running");
    await child.send("Work");
    await waitForText(getAgentCard(page, "Old child"), "Running");
  },
);

test("an idle dashboard sends only its long poll, and does not change the DOM", async () => {
  const fixture = await startDashboardTeam({ roles: [{ name: "Resting" }, { name: "Unused" }] });
  await fixture.delegateJob([{ id: "a", role: "Resting", objective: "Say hello" }]);
  const page = await openAgentTree(fixture);
  await waitForText(getAgentCard(page, "Resting"), "Done");
  await waitForText(page, "No job under way");
  const getRpcCount = () => fixture.requests.app["app.rpc"];
  await expect.poll(() => observeActivity(page)).toEqual([]);
  const initialRpcCount = getRpcCount();
  expect(await observeActivity(page)).toEqual([]);
  expect(getRpcCount() - initialRpcCount).toBeLessThanOrEqual(1);
});

test("a permission request and a question are answered by keyboard in the dashboard, and the sidebar counts them", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  const answers = [];
  const buildOptions = (...labels) => labels.map((label) => ({ label }));
  const questions = [
    {
      question: "Which store?",
      header: "store",
      options: buildOptions("Redis", "SQLite"),
      multiSelect: false,
    },
    { question: "Which targets?", header: "targets", options: buildOptions("Web", "iOS"), multiSelect: true },
  ];
  fixture.script(async (turn) => {
    if (turn.prompt === "ask") {
      answers.push(await turn.request({ name: "AskUserQuestion", kind: "question", input: { questions } }));
    } else {
      const isFirstAllowed = await turn.shell("touch first.txt");
      const isSecondAllowed = await turn.shell("touch second.txt");
      answers.push([isFirstAllowed, isSecondAllowed]);
    }
    return "Finished";
  });
  await createAgent(fixture, "Asker", { prompt: "ask" });
  await createAgent(fixture, "Runner", { prompt: "run" });
  const page = await openPage(fixture, DESKTOP);
  const sidebarItem = page.getByTestId("sidebar").getByRole("button", { name: /Agent dashboard/ });
  await expect.poll(() => sidebarItem.textContent()).toBe("Agent dashboard2");
  await sidebarItem.press("Enter");

  await getAttentionItem(page, "touch first.txt").getByRole("button", { name: "Allow once" }).press("Enter");
  await getAttentionItem(page, "touch second.txt").getByRole("button", { name: "Deny" }).press("Space");
  await expect.poll(() => answers).toEqual([[true, false]]);
  expect(["first.txt", "second.txt"].map((name) => existsSync(join(fixture.root, name)))).toEqual([
    true,
    false,
  ]);

  await page.getByRole("checkbox", { name: "Redis" }).focus();
  const selectStoreKeys = ["Space", "Tab", "Space"];
  const selectTargetKeys = ["Tab", "Tab", "Space", "Tab", "Space"];
  const typeTargetKeys = ["Tab", "T", "V"];
  const submitKeys = ["Tab", "Enter"];
  for (const key of [...selectStoreKeys, ...selectTargetKeys, ...typeTargetKeys, ...submitKeys]) {
    await page.keyboard.press(key);
  }
  await waitForText(page, "Nothing needs you");
  expect(answers[1].updatedInput).toEqual({
    questions,
    answers: { store: "SQLite", targets: "Web, iOS, TV" },
  });
  expect(await sidebarItem.textContent()).toBe("Agent dashboard");
});

test("a provider's subagent has a card without buttons while it runs", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  const page = await openAgentTree(fixture);
  await waitForText(page, "No agents yet");
  const subagentEnd = createDeferred();
  fixture.script(async (turn) => {
    await turn.subagent("Find the callers", () => subagentEnd);
    return "Found";
  });
  const config = { provider: "claude/claude-sonnet-5-5", modeId: "auto" };
  await createAgent(fixture, "Searcher", { config, prompt: "Go" });
  await waitForText(getAgentCard(page, "Find the callers"), "Subagent");
  expect(await getAgentCard(page, "Find the callers").getByRole("button").count()).toBe(0);
  subagentEnd.resolve();
  await getAgentCard(page, "Find the callers").waitFor({ state: "detached" });
  await waitForText(getAgentCard(page, "Searcher"), "Done");
});

test("filters, search and the project switch narrow the tree, and persist after opening an agent and reloading", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  fixture.script(blockUntilCancelled);
  const otherDirectory = writeFiles(join(fixture.tempDirectory, "other"), {});
  const workspaceId = await createWorkspace(fixture, "Other", otherDirectory);
  const otherProjectAgent = await createAgent(fixture, "결제 담당 elsewhere", { workspaceId, prompt: "Go" });
  const idleAgent = await createAgent(fixture, "Resting");
  const runningAgent = await createAgent(fixture, "결제 담당", { prompt: "Go" });
  const page = await openAgentTree(fixture);
  await expect.poll(() => listCardAgentIds(page)).toEqual([runningAgent.id, idleAgent.id]);
  await page.getByRole("radio", { name: "Idle" }).press("Space");
  await expect.poll(() => listCardAgentIds(page)).toEqual([idleAgent.id]);
  await page.getByRole("radio", { name: "Working" }).press("Enter");
  await page.getByRole("switch", { name: "All projects" }).press("Space");
  await page.getByRole("textbox", { name: "Search agents" }).fill(" 담당 결제".normalize("NFD"));
  await expect.poll(() => listCardAgentIds(page)).toEqual([runningAgent.id, otherProjectAgent.id]);

  await page.locator(`#agent-${runningAgent.id}`).getByRole("button").first().press("Enter");
  await page.getByTestId("composer").waitFor();
  await page.reload();
  await runCommand(page, "Agent dashboard");
  await expect.poll(() => listCardAgentIds(page)).toEqual([runningAgent.id, otherProjectAgent.id]);

  await clickButton(page, "Archive 결제 담당 elsewhere");
  await clickButton(getDialog(page), "Archive");
  await expect.poll(() => listCardAgentIds(page)).toEqual([runningAgent.id]);
  expect((await otherProjectAgent.refresh()).agent.archivedAt).toBeTruthy();
});

test("in the right sidebar the sections are tabs, and another tab shows the count of attention items", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  fixture.script((turn) => turn.ask("Which port?"));
  const page = await openPage(fixture, { width: 1400 });
  const sidebar = page.getByTestId("explorer");
  await clickButton(page, "Right sidebar");
  await clickButton(sidebar, "New tab");
  await clickButton(getDialog(page), "Agent dashboard");
  await sidebar.getByRole("radio", { name: "Jobs" }).click();
  const asker = await createAgent(fixture, "Asker", { prompt: "Go" });
  await clickButton(sidebar, "1 item needs you");
  await sidebar.getByRole("textbox", { name: "Type an answer" }).fill("8080");
  await saveScreenshot(page, "dashboard-right-sidebar");
  expect(await findOverflowingElements(page)).toEqual([]);
  await clickButton(sidebar, "Answer");
  await expect.poll(async () => (await asker.waitForFinish()).lastMessage).toBe("8080");
});
