import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  findSeriousAxeViolations,
  openAgentById,
  openPage,
  saveScreenshot,
  sendMessage,
} from "../support/browser";
import { clickButton, getDialog, getPill, waitForText } from "../support/controls";
import { createAgent, startDashboardTeam } from "../support/dashboard";
import { createWorkspace } from "../support/teams-ui";

test("a guided plan is changed and then approved from its card in the chat", async () => {
  const plans = ["Plan: a column.", "Plan: a table."];
  const fixture = await startDashboardTeam({
    roles: [{ name: "db", authority: "guided", folders: ["db"] }],
    files: { "db/schema.sql": "" },
    agentScripts: {
      async a(turn) {
        if (plans.length > 0) return `${plans.shift()}\n\ndone`;
        await turn.write("db/cards.sql", "create table cards;\n");
        return "The table is there.\n\ndone";
      },
    },
  });
  const outputPath = join(fixture.root, "db/cards.sql");
  await fixture.delegateJob([{ id: "a", role: "db", objective: "Store cards" }]);
  await expect.poll(fixture.getTaskStates).toEqual({ a: "planned" });
  const page = await openPage(fixture);
  const [task] = await fixture.listAllTasks();
  const { agentId } = task.lastAttempt;
  await openAgentById(page, fixture, agentId);
  await waitForText(getPill(page), "Read-only");

  await clickButton(page, "Change plan");
  await page.getByRole("textbox", { name: "What should change?" }).fill("Use its own table");
  await clickButton(page, "Ask for a new plan");
  await expect.poll(() => page.getByTestId("task-card").count()).toBe(2);
  expect(fixture.turns.at(-1).prompt).toContain("Use its own table");
  expect(existsSync(outputPath)).toBe(false);
  // Only the card under the latest plan can approve.
  const approveButton = page.getByRole("button", { name: "Approve & implement" });
  await expect.poll(() => approveButton.count()).toBe(1);
  await saveScreenshot(page, "chat-plan");
  await approveButton.press("Enter");

  const resultCard = page.getByTestId("task-card").filter({ hasText: "The table is there." });
  await waitForText(resultCard, /claude\/claude-.* tokens · .*\$/);
  await resultCard.getByRole("button", { name: "Rewind step" }).waitFor();
  expect(readFileSync(outputPath, "utf8")).toBe("create table cards;\n");
  await saveScreenshot(page, "chat-result");
  expect(await findSeriousAxeViolations(page)).toEqual([]);

  await fixture.requestAsApp("setMode", { agentId, modeId: "bypassPermissions" });
  await waitForText(getPill(page), "Limits may not hold");
});

test("the lead's pill changes its delegation settings, and its job card approves a task", async () => {
  const fixture = await startDashboardTeam({ roles: [{ name: "api" }] });
  const page = await openPage(fixture);
  await openAgentById(page, fixture, fixture.leadAgentId);
  await getPill(page).getByText("Automatic").click();
  await page.getByRole("radio", { name: "Manual approval" }).click();
  await page.getByRole("radio", { name: "2", exact: true }).click();
  await clickButton(page, "Save");
  await waitForText(getPill(page), "Manual approval");
  const { delegationSettings } = await fixture.getLead();
  expect(delegationSettings).toMatchObject({
    mode: "manual",
    concurrency: 2,
  });

  await fixture.delegateJob([{ id: "a", role: "api", objective: "Add a route" }]);
  await clickButton(page.getByTestId("job"), "Approve");
  await expect.poll(fixture.getTaskStates).toEqual({ a: "done" });
});

test("/delegate finds a role whose name has spaces, and reports invalid input", async () => {
  const fixture = await startDashboardTeam({
    roles: [{ name: "QA" }, { name: "QA lead" }, { name: "결제 담당" }],
    agentScripts: {
      other: ({ prompt }) =>
        prompt.includes("Plan the tests") ? "Three suites are needed.\n\ndone" : undefined,
    },
  });
  const page = await openPage(fixture);
  async function expectRejection(message, expectedError) {
    await sendMessage(page, message);
    await waitForText(page.getByTestId("toast"), expectedError);
  }
  await openAgentById(page, fixture, fixture.leadAgentId);
  await expectRejection("/delegate QAtar do it", "Start with a role's name: QA, QA lead, 결제 담당");
  await expectRejection("/delegate QA lead", "Say what the task is");
  await sendMessage(page, "/delegate qa  Lead: Plan the tests");
  await waitForText(page.getByTestId("task-card"), "Three suites are needed.");
  await sendMessage(page, `/review @${"결제 담당".normalize("NFD")}`);
  await expect.poll(fixture.listAllTasks).toMatchObject([
    { role: "결제 담당", mode: "review", objective: "Review the latest changes.", state: "done" },
    { role: "QA lead", mode: "complete", objective: "Plan the tests" },
  ]);

  const workspaceId = await createWorkspace(fixture, "Side");
  const unrelatedAgent = await createAgent(fixture, "Unrelated", { workspaceId });
  await openAgentById(page, fixture, unrelatedAgent.id);
  await expectRejection("/harden", "/harden works in the chat of a teammate or a lead");
  await sendMessage(page, "/review my branch");
  await fixture.waitUntil(() => fixture.turns.some(({ prompt }) => prompt === "/review my branch"));
  await expectRejection("/delegate QA test", "This workspace has no team");
  expect(await getPill(page).count()).toBe(0);
});

test("a teammate's pill shows the permissions of a typed message, and assigns a task in another mode", async () => {
  const fixture = await startDashboardTeam({
    roles: [{ name: "api" }],
    agentScripts: {
      async other(turn) {
        if (!turn.prompt.includes("Compare the caches")) return undefined;
        const didWrite = await turn.write("cache.js", "");
        return `Wrote: ${didWrite}\n\ndone`;
      },
    },
  });
  await fixture.delegateJob([{ id: "a", role: "api", objective: "Add a route" }]);
  await expect.poll(fixture.getTaskStates).toEqual({ a: "done" });
  const page = await openPage(fixture);
  const [task] = await fixture.listAllTasks();
  await openAgentById(page, fixture, task.lastAttempt.agentId);
  await getPill(page).getByText("Can edit").click();
  await page.getByRole("textbox", { name: "Objective" }).fill("Compare the caches");
  await page.getByRole("radio", { name: "Explore" }).click();
  await saveScreenshot(page, "chat-teammate-pill");
  await clickButton(getDialog(page), "Send");
  await waitForText(page.getByTestId("task-card"), "Wrote: false");
  await waitForText(getPill(page), "Can edit");

  await sendMessage(page, "/harden the new route");
  await expect
    .poll(async () => (await fixture.listAllTasks())[0])
    .toMatchObject({
      mode: "harden",
      objective: "the new route",
    });
});
