// Times each screen in Chromium, from the click that opens it to the frame after its content appears.
import { searchCommand, withPage } from "../support/page";
import { measureDurationMs } from "../support/statistics";
import { runFourTaskJob } from "./fixture";

/** The socket counts as idle once it has received nothing for this long. */
const SOCKET_IDLE_MS = 300;

/** By command title, the selector that matches once the screen has its data. The workspace's commands come first. */
const CONTENT_SELECTORS = {
  "Agent team": "[aria-label=Goal]",
  "Agent dashboard": "[data-testid=agent-card]",
  "Start a one-off lead": "[aria-label='Start lead']:not([aria-disabled=true])",
  "Agent teams": "[aria-label=Main][role=group]",
  Teammates: "[data-testid=teammates]",
};

/** Runs in the page. Clicks `element`, and resolves with the time until the frame after `selector` matches. */
function measureClickToPaintMs(element, selector) {
  const TIMEOUT_MS = 60_000;
  const startedAt = performance.now();
  return new Promise((resolve, reject) => {
    function checkFrame() {
      if (document.querySelector(selector)) {
        setTimeout(() => resolve(performance.now() - startedAt));
      } else if (performance.now() - startedAt > TIMEOUT_MS) {
        reject(new Error(`Timed out after ${TIMEOUT_MS} ms waiting for ${selector}`));
      } else {
        requestAnimationFrame(checkFrame);
      }
    }
    element.click();
    requestAnimationFrame(checkFrame);
  });
}

/** Returns the running totals of the page's socket. */
function observeTraffic(page) {
  const traffic = { rpcCount: 0, receivedKb: 0, lastReceivedAt: undefined };
  page.on("websocket", (socket) => {
    socket.on("framesent", ({ payload }) => {
      if (payload.includes('"app.rpc"')) traffic.rpcCount++;
    });
    socket.on("framereceived", ({ payload }) => {
      traffic.receivedKb += payload.length / 1000;
      traffic.lastReceivedAt = Date.now();
    });
  });
  return traffic;
}

async function waitUntilPageIdle(fixture, page, traffic) {
  await fixture.waitUntil(() => Date.now() - traffic.lastReceivedAt > SOCKET_IDLE_MS);
  // Returns once the page's main thread is free.
  await page.evaluate(() => undefined);
}

async function measureJobCost({ fixture, lead }, page, traffic) {
  await waitUntilPageIdle(fixture, page, traffic);
  const startSample = await fixture.readSample();
  const initialTraffic = { ...traffic };
  await runFourTaskJob(fixture, lead.agentId);
  await waitUntilPageIdle(fixture, page, traffic);
  const endSample = await fixture.readSample();
  return {
    appRpcs: traffic.rpcCount - initialTraffic.rpcCount,
    appKb: Math.round(traffic.receivedKb - initialTraffic.receivedKb),
    serverCpuMs: Math.round(endSample.cpuMs - startSample.cpuMs),
  };
}

async function openEachScreen({ fixture, recordDuration }, page, traffic) {
  for (const [title, selector] of Object.entries(CONTENT_SELECTORS)) {
    const command = await searchCommand(page, title);
    recordDuration("screens", title, await command.evaluate(measureClickToPaintMs, selector));
    await waitUntilPageIdle(fixture, page, traffic);
  }
  const defaultsTitle = "One-off lead defaults";
  const defaultsRow = page.getByTestId("teammates").getByText(defaultsTitle, { exact: true }).first();
  const defaultsMs = await defaultsRow.evaluate(measureClickToPaintMs, "[aria-label='Tasks at once']");
  recordDuration("screens", defaultsTitle, defaultsMs);
}

/** Records the duration of each screen. Returns the cost of a job of four tasks while its lead's chat is open. */
export function measureScreens(context, browser) {
  const { fixture, lead, recordDuration } = context;
  return withPage(browser, fixture, async (page, url) => {
    const traffic = observeTraffic(page);
    const loadMs = await measureDurationMs(async () => {
      await page.goto(`${url}&tab=agent:${lead.agentId}`);
      await page.getByTestId("job").first().waitFor();
    });
    recordDuration("screens", "The app, up to the cards in a lead's chat", loadMs);
    const jobCost = await measureJobCost(context, page, traffic);
    await openEachScreen(context, page, traffic);
    return jobCost;
  });
}
