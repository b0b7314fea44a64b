import { startWebServer } from "../../preview/web";

const VIEWPORT = { width: 1400, height: 900 };

/** Calls `operation` with a blank page and the URL of the host's first workspace, and closes the page afterwards. */
export async function withPage(browser, host, operation) {
  const webServer = await startWebServer(host.daemon);
  const page = await browser.newPage({ viewport: VIEWPORT, locale: "en" });
  try {
    // tsx wraps named functions in this helper, including the functions that are sent to the page.
    await page.addInitScript("window.__name = (value) => value");
    return await operation(page, `${webServer.url}?workspace=${host.workspaceId}`);
  } finally {
    await page.close();
    await webServer.close();
  }
}

/** Returns the locator of the command with the exact `title` in the Command Center. */
export async function searchCommand(page, title) {
  await page.keyboard.press("Control+k");
  await page.locator("input:focus").fill(title);
  return page.getByTestId("found-command").getByText(title, { exact: true }).first();
}
