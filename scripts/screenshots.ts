// Takes the README's screenshots in the preview, with scripted agents: npm run build && npx tsx scripts/screenshots.ts
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startWebServer } from "../preview/web";
import { saveTeammateRpc } from "../src/contracts/library";
import { saveFactRpc } from "../src/contracts/memory";
import { blockUntilCancelled } from "../test/support/async";
import { launchChromium } from "../test/support/chromium";
import { REPOSITORY_ROOT } from "../test/support/host";
import { buildRole, startTeamFixture } from "../test/support/team-fixture";

const JOB_PROGRESS_TIMEOUT_MS = 120_000;
/** Lets the running task's bar grow longer than those of the finished tasks. */
const BAR_GROWTH_DELAY_MS = 6000;

const CODEX_MODEL = { provider: "codex", model: "gpt-6.1-sol" };
const ROLES = [
  buildRole("api", { title: "Checkout API", folders: ["server"], confined: true, ...CODEX_MODEL }),
  buildRole("ui", { title: "Storefront", folders: ["web"] }),
  buildRole("db", { title: "Migrations", authority: "guided" }),
  buildRole("tests", { title: "End-to-end tests" }),
  buildRole("reviewer", { title: "Security", folders: [], authority: "read-only", ...CODEX_MODEL }),
];
const TASKS = [
  { id: "api", objective: "Accept a discount code at checkout." },
  { id: "ui", objective: "Show the discount in the cart." },
  { id: "db", objective: "Store which codes were redeemed.", after: ["api"] },
  { id: "tests", objective: "Test a discount from cart to receipt.", after: ["api"] },
  {
    id: "reviewer",
    objective: "Look for ways to abuse a code.",
    mode: "review",
    after: ["ui", "db", "tests"],
  },
].map((task) => ({ role: task.id, ...task }));
const FACTS = [
  { key: "Money", content: "Prices are whole cents. Never compare them as floats." },
  { key: "Flaky test", content: "The receipt test depends on the time zone, so run it with TZ=UTC." },
  { key: "Reports", content: "Give the steps to reproduce a bug before any proposed fix.", projectId: null },
];

function createTaskScript({ durationMs, path = null, report }) {
  return async (turn) => {
    await turn.sleep(durationMs);
    if (path) await turn.write(path, "export {};\n");
    return `${report}\ndone`;
  };
}

const AGENT_SCRIPTS = {
  api: createTaskScript({
    durationMs: 9000,
    path: "discount.js",
    report: "Checkout takes a code, and refuses an expired one.",
  }),
  ui: createTaskScript({
    durationMs: 16_000,
    path: "web/discount.js",
    report: "The cart has a code field and a discount line.",
  }),
  db: createTaskScript({
    durationMs: 5000,
    report: "1. Add a `redemptions` table, unique per order.\n2. Leave existing orders as they are.",
  }),
  tests: blockUntilCancelled,
};

async function addTeammate(fixture, name, title, authority) {
  const teammate = {
    name,
    title,
    authority,
    provider: "claude",
    description: title,
    instructions: "Be thorough.",
    rules: "Keep changes small.",
  };
  const { entry } = await fixture.call(saveTeammateRpc, { projectDirectories: [fixture.root], teammate });
  return entry;
}

async function populateLibrary(fixture) {
  const testLead = await addTeammate(fixture, "Test lead", "QA and end-to-end tests", "guided");
  await addTeammate(fixture, "Auditor", "Security and CVE reviews", "read-only");
  for (const fact of FACTS) await fixture.call(saveFactRpc, { memberId: testLead.id, ...fact });
}

async function runCommand(page, title) {
  await page.keyboard.press("Control+k");
  await page.getByTestId("found-command").getByText(title, { exact: true }).click();
}

function clickLastButton(page, name) {
  return page.getByRole("button", { name }).last().click();
}

async function saveScreenshot(page, name) {
  await page.mouse.move(0, 0);
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  await page.screenshot({ path: join(REPOSITORY_ROOT, "assets", `${name}.png`), animations: "disabled" });
}

const fixture = await startTeamFixture({
  project: "shop",
  title: "Shop",
  teamFile: ".agents/teams/shop.yaml",
  lead: { workspace: "Shop" },
  team: { goal: "Keep the web shop working, tested and easy to change." },
  roles: ROLES,
  agentScripts: AGENT_SCRIPTS,
  shouldStopAfterTest: false,
});
const [webServer, browser] = await Promise.all([startWebServer(fixture.daemon), launchChromium()]);
try {
  await populateLibrary(fixture);
  const page = await browser.newPage({ viewport: { width: 1400, height: 916 }, locale: "en" });
  await page.goto(`${webServer.url}?workspace=${fixture.workspaceId}`);
  await page.getByTestId("sidebar").getByText("Teammates").waitFor();
  await runCommand(page, "Agent team");
  await runCommand(page, "Agent dashboard");
  await fixture.callLeadTool("delegate", { title: "Add discount codes", tasks: TASKS });
  await page.getByText("2 of 5 done").last().waitFor({ timeout: JOB_PROGRESS_TIMEOUT_MS });
  await page.getByRole("button", { name: "Approve & implement" }).waitFor();
  await sleep(BAR_GROWTH_DELAY_MS);
  await saveScreenshot(page, "dashboard");

  await page.setViewportSize({ width: 1100, height: 1036 });
  await clickLastButton(page, /^Agent team$/);
  await saveScreenshot(page, "team");

  await clickLastButton(page, "Teammates");
  await clickLastButton(page, /^Test lead/);
  await page.getByRole("radio", { name: "Memory" }).click();
  await page.getByText(FACTS[0].content).waitFor();
  await saveScreenshot(page, "teammates");
} finally {
  await browser.close();
  await webServer.close();
  await fixture.stop();
}
