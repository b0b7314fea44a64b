// Opens the dashboard on 2,000 agents in Chromium. Everything is observed from outside the plugin: requests on the
// page's socket, changes in the DOM, and renders through the hook that React offers to its developer tools.
import { createDeferred } from "../test/support/async";
import { launchChromium } from "../test/support/chromium";
import { startHost } from "../test/support/host";
import { installPageProbe } from "./dashboard/page-probe";
import { searchCommand, withPage } from "./support/page";
import { getMedian, getPercentile, roundTo } from "./support/statistics";

const AGENT_COUNT = 2000;
/** One parent and its children. */
const AGENTS_PER_TREE = 10;
const PAGE_SIZE = 200;
const UPDATE_COUNT = 60;
const UPDATED_AGENT_COUNT = 5;
const BASELINE_RUN_COUNT = 7;
const INITIAL_RENDER_DELAY_MS = 1000;
/** Renders and requests within this time after an update count as part of that update. */
const UPDATE_WINDOW_MS = 150;

async function createAgents(host) {
  // The agents are not in the open workspace, so that the host's tab bar is not measured.
  const source = { kind: "directory", path: host.root };
  const workspace = await host.paseo.workspaces.create({ title: "Many agents", source });
  const config = { provider: "claude/claude-sonnet-5-5" };
  const agents = [];
  for (let index = 0; index < AGENT_COUNT; index++) {
    const parentIndex = index - (index % AGENTS_PER_TREE);
    const labels = index === parentIndex ? {} : { "paseo.parent-agent-id": agents[parentIndex].id };
    agents.push(await workspace.agents.create({ config, title: `Agent ${index}`, labels }));
  }
  return agents;
}

/** Measures from the click on the command to the frame after the first card appears. */
async function measureFirstPaintMs(page) {
  const command = await searchCommand(page, "Agent dashboard");
  return command.evaluate(async (element) => {
    const layout = window.probe.waitForLayout(() => document.querySelector("[data-testid=agent-card]"));
    const startedAt = performance.now();
    element.click();
    await layout;
    await window.probe.waitForPaint();
    return performance.now() - startedAt;
  });
}

/** Measures from the arrival of an update in the page until the agent's card shows the status `isRunning`. */
async function measureUpdate(page, { agentId, isRunning }, triggerUpdate) {
  await page.evaluate(
    (expected) => {
      const { probe } = window;
      const card = document.getElementById(`agent-${expected.agentId}`);
      probe.resetCounters();
      probe.pendingLayout = probe.waitForLayout(
        () => card.textContent.includes("Running") === expected.isRunning,
      );
    },
    { agentId, isRunning },
  );
  await triggerUpdate();
  return page.evaluate(async (windowMs) => {
    const { probe } = window;
    const durationMs = (await probe.pendingLayout) - probe.updateReceivedAt;
    await new Promise((resolve) => setTimeout(resolve, windowMs));
    return { durationMs, listCallCount: probe.listCallCount, renderedCardCount: probe.renderedCardIds.size };
  }, UPDATE_WINDOW_MS);
}

/** Each turn causes two updates, at its start and at its end. */
async function measureUpdates(host, page, agents) {
  const updates = [];
  for (let index = 0; updates.length < UPDATE_COUNT; index++) {
    const agent = agents[index % agents.length];
    const reply = createDeferred();
    host.script(() => reply);
    updates.push(await measureUpdate(page, { agentId: agent.id, isRunning: true }, () => agent.send("Work")));
    updates.push(
      await measureUpdate(page, { agentId: agent.id, isRunning: false }, () => reply.resolve("Finished")),
    );
  }
  if (updates.some(({ renderedCardCount }) => renderedCardCount === 0)) {
    throw new Error("The render counter recorded no card for an update");
  }
  return updates;
}

/**
 * Fetches every page of agents, then rebuilds the tree. No card has changed, so this is the cheapest possible render.
 */
async function measureRefetchMs(page) {
  const showClosedCheckbox = page.getByRole("checkbox", { name: "Show closed" });
  const { pageCount, durationMs } = await showClosedCheckbox.evaluate(async (checkbox, limit) => {
    const RESPONSE_TAIL_LENGTH = 1000;
    const { socket, waitForLayout } = window.probe;

    /** Resolves with the cursor of the next page, if there is one. */
    function fetchPage(requestId, cursor) {
      return new Promise((resolve) => {
        socket.addEventListener("message", function handleMessage({ data }) {
          if (!data.startsWith(`{"id":${requestId},`)) return;
          socket.removeEventListener("message", handleMessage);
          // The page has already parsed the response, and a second parse would inflate the baseline.
          resolve(/"nextCursor":"([^"]+)"/.exec(data.slice(-RESPONSE_TAIL_LENGTH))?.[1]);
        });
        const params = { sort: [{ key: "created_at", direction: "desc" }], page: { limit, cursor } };
        socket.send(JSON.stringify({ id: requestId, method: "agents.list", params }));
      });
    }

    const startedAt = performance.now();
    let requestCount = 0;
    let nextCursor;
    do {
      requestCount++;
      // Negative ids cannot collide with those of the page's own requests.
      nextCursor = await fetchPage(-requestCount, nextCursor);
    } while (nextCursor);
    const previousState = checkbox.ariaChecked;
    const layout = waitForLayout(() => checkbox.ariaChecked !== previousState);
    checkbox.click();
    return { pageCount: requestCount, durationMs: (await layout) - startedAt };
  }, PAGE_SIZE);

  const expectedPageCount = AGENT_COUNT / PAGE_SIZE;
  if (pageCount !== expectedPageCount) {
    throw new Error(`The baseline fetched ${pageCount} pages instead of ${expectedPageCount}`);
  }
  return durationMs;
}

/** Scrolls to the end of the tree, and counts the agents whose card was in the document at any time. */
function countReachableAgents(page) {
  return page.getByTestId("agent-tree").evaluate(async (tree) => {
    const SCROLL_INTERVAL_MS = 50;
    const MAX_SCROLLS_WITHOUT_NEW_CARD = 60;
    const cardIds = new Set();
    let scrollsWithoutNewCard = 0;
    while (scrollsWithoutNewCard < MAX_SCROLLS_WITHOUT_NEW_CARD) {
      const cards = [...tree.querySelectorAll("[data-testid=agent-card]")];
      if (cards.some(({ id }) => !cardIds.has(id))) scrollsWithoutNewCard = 0;
      for (const { id } of cards) cardIds.add(id);
      cards.at(-1).scrollIntoView();
      await new Promise((resolve) => setTimeout(resolve, SCROLL_INTERVAL_MS));
      scrollsWithoutNewCard++;
    }
    return cardIds.size;
  });
}

async function measureDashboard(host, page, agents) {
  const firstPaintMs = await measureFirstPaintMs(page);
  await page.waitForTimeout(INITIAL_RENDER_DELAY_MS);
  const updates = await measureUpdates(host, page, agents.slice(-UPDATED_AGENT_COUNT));
  const updateDurationsMs = updates.map(({ durationMs }) => durationMs);
  const refetchDurationsMs = [];
  for (let run = 0; run < BASELINE_RUN_COUNT; run++) refetchDurationsMs.push(await measureRefetchMs(page));
  return {
    agents: agents.length,
    reachable: await countReachableAgents(page),
    firstPaintMs: roundTo(firstPaintMs, 1),
    updateP95Ms: roundTo(getPercentile(updateDurationsMs, 95), 1),
    listCallsPerUpdate: Math.max(...updates.map(({ listCallCount }) => listCallCount)),
    cardsRenderedPerUpdate: Math.max(...updates.map(({ renderedCardCount }) => renderedCardCount)),
    refetchAllMs: roundTo(getMedian(refetchDurationsMs), 1),
  };
}

export default async function runDashboardBenchmark() {
  const host = await startHost();
  const browser = await launchChromium();
  try {
    const agents = await createAgents(host);
    return await withPage(browser, host, async (page, url) => {
      await page.addInitScript(installPageProbe);
      await page.goto(url);
      await page.getByTestId("sidebar").getByText("Agent dashboard").waitFor();
      return measureDashboard(host, page, agents);
    });
  } finally {
    await browser.close();
    await host.stop();
  }
}
