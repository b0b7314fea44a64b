import { expect, test } from "vitest";
import { blockUntilCancelled } from "../support/async";
import { expectAccessibleLayout } from "../support/browser";
import { clickButton, getDialog, waitForText } from "../support/controls";
import {
  getAgentCard,
  getAttentionItem,
  getTaskRow,
  openDashboard,
  startDashboardTeam,
  waitUntilJobsClosed,
} from "../support/dashboard";

const API_ROLE = { name: "api", folders: ["server"] };
const WEB_ROLE = { name: "web", folders: ["web"] };
const ROLES = [API_ROLE, WEB_ROLE];
const STALL_TIMEOUT_MS = 120_000;
const HISTORY_PAGE_SIZE = 20;

/** Returns a script whose first turn fails and whose later turns end with `report`. */
function createScriptThatFailsOnce(report) {
  let turnCount = 0;
  return (turn) => {
    turnCount++;
    return turnCount === 1 ? turn.fail("Out of capacity") : `${report}\ndone`;
  };
}

test("with manual approval a task starts only after its approval, with the edited objective and mode", async () => {
  const fixture = await startDashboardTeam({ roles: ROLES, delegation: { mode: "manual" } });
  const page = await openDashboard(fixture);
  await waitForText(getAgentCard(page, "api"), "Waiting");
  await fixture.delegateJob([
    { id: "a", role: "api", objective: "Drop the orders table" },
    { id: "b", role: "web", objective: "Rewrite <b>everything</b>" },
  ]);
  await waitForText(getTaskRow(page, "Drop the orders table"), "Waits for you");
  await clickButton(getAttentionItem(page, "Rewrite <b>everything</b>"), "Reject");
  await clickButton(getAttentionItem(page, "Drop the orders"), "Edit");
  await page.getByRole("textbox", { name: "Objective" }).fill("List unused tables");
  await page.getByRole("radio", { name: "Explore" }).click();
  expect(fixture.turns.filter(({ prompt }) => prompt.includes("Drop the orders"))).toEqual([]);

  await clickButton(getAttentionItem(page, "Drop the orders"), "Approve");
  await expect.poll(fixture.getTaskStates).toEqual({ a: "done", b: "cancelled" });
  expect(fixture.turns.some(({ prompt }) => prompt.includes("List unused tables"))).toBe(true);
  expect(fixture.turns.some(({ prompt }) => prompt.includes("Drop the orders"))).toBe(false);
  await waitForText(getAgentCard(page, "Explore · List unused tables"), "Done");
});

test("waiting tasks show their wait reason, and Cancel, Retry, Pause and Stop act on them", async () => {
  const fixture = await startDashboardTeam({
    roles: [...ROLES, { name: "jobs", folders: ["server/jobs"] }, { name: "docs", folders: ["docs"] }],
    delegation: { concurrency: 2, stallMinutes: 0.02 },
    agentScripts: Object.fromEntries(["a", "b", "c", "d", "e"].map((key) => [key, blockUntilCancelled])),
  });
  const page = await openDashboard(fixture);
  await fixture.delegateJob([
    { id: "a", role: "api", objective: "Work on the API" },
    { id: "b", role: "jobs", objective: "Work on the queue" },
    { id: "c", role: "web", objective: "Work on the page", after: ["a"] },
  ]);
  await waitForText(getTaskRow(page, "the queue"), "Waits for a folder in use: server");
  await waitForText(getTaskRow(page, "the page"), "Waits for a");
  await fixture.delegateJob([
    { id: "d", role: "docs", objective: "Work on the guide" },
    { id: "e", role: "web", objective: "Work on the styles" },
  ]);
  await waitForText(getTaskRow(page, "the styles"), "Waits for a free slot");
  await getAgentCard(page, "the API").getByText("Stalled").waitFor({ timeout: STALL_TIMEOUT_MS });

  await clickButton(page, "Pause team");
  await waitForText(getTaskRow(page, "the styles"), "Waits for the team to resume");
  await getTaskRow(page, "the API").getByRole("button").click();
  await clickButton(page, "Cancel task");
  await waitForText(getTaskRow(page, "the page"), "Held: a did not finish");
  await clickButton(page, "Retry");
  await clickButton(page, "Resume team");
  await expect
    .poll(
      async () => Object.values(await fixture.getTaskStates()).filter((state) => state === "running").length,
    )
    .toBe(2);

  await clickButton(page, "Stop team");
  await clickButton(getDialog(page), "Stop team");
  await waitForText(page, "No job under way");
  expect(new Set(Object.values(await fixture.getTaskStates()))).toEqual(new Set(["cancelled"]));
});

test("a failure is retried or dismissed, and totals count each try once and mark unreported usage", async () => {
  const halfReport = "A long line.\n".repeat(1000);
  const fixture = await startDashboardTeam({
    roles: [API_ROLE, { ...WEB_ROLE, provider: "codex" }],
    agentScripts: {
      a: createScriptThatFailsOnce(`${halfReport}The middle.\n${halfReport}`),
      b: () => "I need the staging key.\n\nblocked",
    },
  });
  const page = await openDashboard(fixture);
  await fixture.delegateJob([
    { id: "a", role: "api", objective: "Flaky work", evidence: "A green test run" },
    { id: "b", role: "web", objective: "Blocked work" },
    { id: "c", role: "api", objective: "Easy work", after: ["a"] },
  ]);
  await clickButton(getAttentionItem(page, "Out of capacity"), "Retry");
  await clickButton(getAttentionItem(page, "I need the staging key."), "Dismiss");
  await waitForText(page, "No job under way");
  await waitForText(page, "Nothing needs you");

  const tasks = await fixture.listAllTasks();
  const tries = tasks.flatMap((task) => [...task.earlierTries, task]);
  const costUsd = tries.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0);
  const job = page.getByTestId("job");
  await waitForText(job, `≥ $${costUsd.toFixed(2)}`);
  await job.getByRole("button").click();
  await waitForText(job, /^api: .* tokens · .*\$/);
  await getTaskRow(page, "Blocked work").getByRole("button").click();
  await waitForText(getTaskRow(page, "Blocked work"), "usage not reported");
  await getTaskRow(page, "Flaky work").getByRole("button").click();
  await waitForText(job, "A green test run");
  expect(await job.textContent()).not.toContain("The middle.");
  await clickButton(job, "Show the whole report");
  await waitForText(job, "The middle.");
});

test("a retried task has one row, with its earlier try in the row's details", async () => {
  const fixture = await startDashboardTeam({
    roles: ROLES,
    agentScripts: { a: createScriptThatFailsOnce("Added the route.") },
  });
  const page = await openDashboard(fixture);
  await fixture.delegateJob([{ id: "a", role: "api", objective: "Add a route" }]);
  await clickButton(getAttentionItem(page, "Out of capacity"), "Retry");
  await waitForText(page, "No job under way");

  await page.getByTestId("job").getByRole("button").click();
  const row = page.getByTestId("task");
  await waitForText(row, "retried");
  expect(await row.count()).toBe(1);
  expect(await row.textContent()).not.toContain("Out of capacity");

  await row.getByRole("button").click();
  await waitForText(row, "Added the route.");
  const earlierTry = row.getByTestId("earlier-try");
  expect(await earlierTry.count()).toBe(1);
  for (const text of ["Try 1", "Failed", "Out of capacity"]) await waitForText(earlierTry, text);
  expect(await earlierTry.textContent()).not.toContain("Added the route.");
  await expectAccessibleLayout(page, "dashboard-earlier-try");
});

test("a team at its task limit, and a read-only role in another mode, are attention items", async () => {
  const fixture = await startDashboardTeam({
    roles: [{ name: "reader", provider: "codex", authority: "read-only" }],
    delegation: { maxTasks: 1 },
  });
  const page = await openDashboard(fixture);
  await fixture.delegateJob(["a", "b"].map((id) => ({ id, role: "reader", objective: `Read part ${id}` })));
  await clickButton(getAttentionItem(page, "Paused at its cap"), "Resume team");
  await expect.poll(fixture.getTaskStates).toEqual({ a: "done", b: "done" });

  const [task] = await fixture.listAllTasks();
  const { agentId } = task.lastAttempt;
  await fixture.requestAsApp("setMode", { agentId, modeId: "full-access" });
  await waitForText(getAttentionItem(page, "reader"), "Its mode is now “Full Access”");
  await fixture.closeAgent(agentId);
  await waitForText(page, "Nothing needs you");
});

test("a task is assigned from the dashboard, and the history is paginated", async () => {
  const fixture = await startDashboardTeam({ roles: ROLES });

  const page = await openDashboard(fixture);
  await clickButton(page, "Assign a task");
  await clickButton(page, "Role: api");
  await page.getByRole("radio", { name: "web" }).click();
  await page.getByRole("textbox", { name: "Objective" }).fill("The very first");
  await clickButton(page, "Assign");
  await expect
    .poll(fixture.listAllTasks)
    .toMatchObject([{ role: "web", objective: "The very first", state: "done" }]);

  for (let index = 0; index < HISTORY_PAGE_SIZE; index++) {
    await fixture.assignTask("api", `Look ${index}`, "review");
  }
  await waitUntilJobsClosed(fixture);
  await expect.poll(() => page.getByTestId("job").count()).toBe(HISTORY_PAGE_SIZE);
  await clickButton(page, "Older");
  await expect
    .poll(() => page.getByTestId("job").allTextContents())
    .toEqual([expect.stringContaining("The very first")]);
  await clickButton(page, "Newer");
  await waitForText(page.getByTestId("job"), "Look 19");
});

test("the dashboard shows a plan and a failed check, and keeps the team's cards after its lead is archived", async () => {
  const fixture = await startDashboardTeam({
    roles: [{ name: "db", authority: "guided", checks: ["echo 3 tests fail; exit 7"] }, WEB_ROLE],
    agentScripts: {
      async a(turn) {
        const didWrite = await turn.write("cards.sql", "");
        return didWrite ? "Stored.\ndone" : "Add a table.\ndone";
      },
    },
  });
  await fixture.delegateJob([{ id: "a", role: "db", objective: "Store cards" }]);
  const page = await openDashboard(fixture);
  await clickButton(getAttentionItem(page, "Add a table."), "Approve & implement");
  await expect.poll(fixture.getTaskStates).toEqual({ a: "done" });
  await waitForText(getAgentCard(page, "Store cards"), "→ Stored.");
  await waitForText(getAgentCard(page, "Store cards"), "Guided");
  await waitForText(page, "No job under way");
  await page.getByTestId("job").getByRole("button").click();
  await getTaskRow(page, "Done, a check fails").getByRole("button").click();
  for (const text of ["Exit 7", "3 tests fail", "Already failed before this task"]) {
    await waitForText(getTaskRow(page, "Store cards"), text);
  }

  await fixture.paseo.agents.ref(fixture.leadAgentId).archive();
  await waitForText(getAgentCard(page, "Orchestrator"), "Closed");
  await expect.poll(() => page.getByTestId("agent-card").count()).toBe(3);
});
