// Drives the preview's page in Chromium. Importing this file registers the hooks that close the pages and the browser.
// The page's test ids: sidebar, workspace, explorer, tab, content (the open tab, screen or settings screen),
// explorer-content, timeline, permission, pills, composer, toast, offline, plugin-error.
import { join } from "node:path";
import axe from "axe-core";
import { afterAll, afterEach, expect } from "vitest";
import { startWebServer } from "../../preview/web";
import { launchChromium } from "./chromium";

const SCREENSHOT_DIRECTORY = join(import.meta.dirname, "../../test-results");

/** By page, its web server and the errors that it has reported. */
const pageStates = new Map();
let browserPromise;

afterEach(() => {
  const errors = [...pageStates.keys()].flatMap(takeErrors);
  expect(errors, "errors in the page or in the plugin's UI").toEqual([]);
});

afterAll(async () => {
  const browser = await browserPromise;
  await browser?.close();
  await Promise.all([...pageStates.values()].map(({ webServer }) => webServer.close()));
});

/**
 * Opens the first workspace of `host` in a new browser profile. An uncaught error or a plugin UI error fails the test.
 * The page closes when `host` stops or the test file ends.
 */
export async function openPage(
  host,
  { width = 1280, height = 800, theme = "light", locale = "en", hasTouch = false } = {},
) {
  const webServer = await startWebServer(host.daemon);
  browserPromise ??= launchChromium();
  const browser = await browserPromise;
  const page = await browser.newPage({
    viewport: { width, height },
    colorScheme: theme,
    locale,
    hasTouch,
    permissions: ["clipboard-read", "clipboard-write"],
  });

  const errors = [];
  pageStates.set(page, { webServer, errors });
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  page.on("console", (message) => {
    if (message.text().startsWith("[plugin]")) errors.push(message.text());
  });

  const stopHost = host.stop;
  host.stop = async () => {
    await page.close();
    await stopHost();
  };

  await page.goto(`${webServer.url}?workspace=${host.workspaceId}`);
  await page.getByTestId("app").waitFor();
  return page;
}

/** Returns and clears the errors of `page`, so that errors which a test expects do not fail it. */
export function takeErrors(page) {
  return pageStates.get(page).errors.splice(0);
}

/** `title` must match exactly. Works at every window width. */
async function selectInCommandCenter(page, resultKind, title) {
  await page.getByTestId("app").waitFor();
  await page.keyboard.press("Control+k");
  const commandCenter = page.getByRole("dialog", { name: /^(Command Center|명령 센터)$/ });
  await commandCenter.getByRole("textbox").fill(title);
  await commandCenter.getByTestId(`found-${resultKind}`).getByText(title, { exact: true }).first().click();
  await commandCenter.waitFor({ state: "detached" });
}

export function runCommand(page, title) {
  return selectInCommandCenter(page, "command", title);
}

export function openWorkspace(page, title) {
  return selectInCommandCenter(page, "workspace", title);
}

export function openAgent(page, title) {
  return selectInCommandCenter(page, "agent", title);
}

export async function openAgentById(page, host, agentId) {
  const { title } = await host.getAgent(agentId);
  await openAgent(page, title);
}

/** Types a message or a slash command in the open chat, and sends it. */
export async function sendMessage(page, text) {
  const textbox = page.getByTestId("composer").getByRole("textbox");
  await textbox.fill(text);
  await textbox.press("Enter");
}

/** Starts to record the page's socket. Returns a function that lists the recorded messages that contain `text`. */
export async function recordSentMessages(page) {
  await page.evaluate(() => {
    const { send } = WebSocket.prototype;
    window.sentMessages = [];
    WebSocket.prototype.send = function (message) {
      window.sentMessages.push(message);
      send.call(this, message);
    };
  });
  return async (text) => {
    const messages = await page.evaluate(() => window.sentMessages);
    return messages.filter((message) => message.includes(text));
  };
}

export async function dropConnection(page) {
  pageStates.get(page).webServer.setReachable(false);
  await page.getByTestId("offline").waitFor();
}

export async function restoreConnection(page) {
  pageStates.get(page).webServer.setReachable(true);
  await page.getByTestId("offline").waitFor({ state: "detached" });
}

/** Returns one line for each element that has a serious or critical violation. */
export async function findSeriousAxeViolations(page) {
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${failureSummary} ${html}`));
}

/**
 * Returns the tag and text of each outermost element that overflows the window or its clipping ancestor horizontally.
 */
export function findOverflowingElements(page) {
  return page.evaluate(() => {
    const TOLERANCE_PX = 1;
    const MAX_TEXT_LENGTH = 80;
    function findInSubtree(element, bounds) {
      const rect = element.getBoundingClientRect();
      const isOutOfBounds =
        rect.left < bounds.left - TOLERANCE_PX || rect.right > bounds.right + TOLERANCE_PX;
      if (rect.width > 0 && isOutOfBounds) {
        return [`<${element.localName}> ${element.textContent.slice(0, MAX_TEXT_LENGTH)}`];
      }
      const { overflowX, textOverflow } = getComputedStyle(element);
      // Horizontal scrolling and an ellipsis hide content on purpose.
      if (["auto", "scroll"].includes(overflowX) && element.role !== "log") return [];
      if (textOverflow === "ellipsis" || element.localName === "svg") return [];
      const childBounds = overflowX === "visible" ? bounds : rect;
      return [...element.children].flatMap((child) => findInSubtree(child, childBounds));
    }
    return findInSubtree(document.body, { left: 0, right: innerWidth });
  });
}

/** Saves test-results/<name>.png, and returns its path. */
export async function saveScreenshot(page, name) {
  const path = join(SCREENSHOT_DIRECTORY, `${name}.png`);
  await page.screenshot({ path, animations: "disabled" });
  return path;
}

/** Saves a screenshot, and fails the test at its end if an element overflows or has a serious axe violation. */
export async function expectAccessibleLayout(page, screenshotName) {
  await saveScreenshot(page, screenshotName);
  expect.soft(await findOverflowingElements(page), screenshotName).toEqual([]);
  expect.soft(await findSeriousAxeViolations(page), screenshotName).toEqual([]);
}
