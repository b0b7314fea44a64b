// The page's `Date.now` is frozen, so a second press falls within the double-click interval however slow the machine
// is.
import { expect, test } from "vitest";
import { runTaskActionRpc } from "../../src/contracts/jobs";
import { blockUntilCancelled } from "../support/async";
import { recordSentMessages, saveScreenshot } from "../support/browser";
import { clickButton, getButton, getDialog } from "../support/controls";
import { createAgent, getAttentionItem, openDashboard, startDashboardTeam } from "../support/dashboard";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

const DESKTOP = { width: 1400, height: 1000 };
const PHONE = { width: 390, height: 844, hasTouch: true };
const CLOCK_STEP_MS = 60_000;
const ROLES = ["api", "web", "docs"].map((name) => ({ name, folders: [name] }));

async function openAttentionItems(fixture, device) {
  const page = await openDashboard(fixture, device);
  if (device === PHONE) {
    await page
      .getByRole("radio", { name: /^Needs you/ })
      .first()
      .click();
  }
  return page;
}

/** Moves the page's `Date.now` a minute forward and freezes it. Timers keep running. */
async function advanceClock(page) {
  const now = await page.evaluate(() => Date.now());
  await page.clock.setFixedTime(now + CLOCK_STEP_MS);
}

/** Returns the center of `control` once it receives pointer events. */
async function getCenter(control) {
  await control.click({ trial: true });
  const { x, y, width, height } = await control.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

function pressAt(page, device, { x, y }) {
  return device.hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y);
}

async function expectControlAt(control, point) {
  await control.click({ trial: true });
  const { x, y, width, height } = await control.boundingBox();
  expect(point.x).toBeGreaterThan(x);
  expect(point.x).toBeLessThan(x + width);
  expect(point.y).toBeGreaterThan(y);
  expect(point.y).toBeLessThan(y + height);
}

/** Opens the dashboard with one permission request per name, in that order. */
async function openRequests(device, names) {
  const fixture = await startTeamFixture({ teamFile: null });
  const allowedNames = [];
  fixture.script(async (turn) => {
    const isAllowed = await turn.shell(`touch ${turn.prompt}`);
    if (isAllowed) allowedNames.push(turn.prompt);
    return "Finished";
  });
  const page = await openAttentionItems(fixture, device);
  const getAllowButton = (name) => getButton(getAttentionItem(page, `touch ${name}`), "Allow once");
  async function addRequest(name) {
    const agent = await createAgent(fixture, "Runner", { prompt: name });
    await getAllowButton(name).waitFor();
    return agent;
  }
  const agents = {};
  for (const name of names) agents[name] = await addRequest(name);
  const findSentMessages = await recordSentMessages(page);
  const countAnswers = async () => (await findSentMessages('"behavior"')).length;
  return { page, agents, allowedNames, addRequest, getAllowButton, countAnswers };
}

test.each([
  ["click", DESKTOP],
  ["tap", PHONE],
])("a double %s on Allow once answers one request, and a later press the next", async (gesture, device) => {
  const { page, allowedNames, getAllowButton, countAnswers } = await openRequests(device, ["one", "two"]);
  const point = await getCenter(getAllowButton("one"));
  await advanceClock(page);
  await pressAt(page, device, point);
  await getAllowButton("one").waitFor({ state: "detached" });
  await saveScreenshot(page, `press-guard-${gesture}`);
  await pressAt(page, device, point);
  expect(await countAnswers()).toBe(1);

  await expectControlAt(getAllowButton("two"), point);
  await advanceClock(page);
  await pressAt(page, device, point);
  await expect.poll(() => allowedNames).toEqual(["one", "two"]);
});

test("a request that moves under the pointer just before the press is not answered", async () => {
  const { page, agents, getAllowButton, countAnswers } = await openRequests(DESKTOP, ["one", "two"]);
  const point = await getCenter(getAllowButton("one"));
  await advanceClock(page);
  await agents.one.archive();
  await getAllowButton("one").waitFor({ state: "detached" });
  await expectControlAt(getAllowButton("two"), point);
  await pressAt(page, DESKTOP, point);
  expect(await countAnswers()).toBe(0);
});

test("a request that has just arrived ignores a click, but accepts the keyboard immediately", async () => {
  const { page, allowedNames, addRequest, getAllowButton, countAnswers } = await openRequests(DESKTOP, []);
  await advanceClock(page);
  await addRequest("one");
  await pressAt(page, DESKTOP, await getCenter(getAllowButton("one")));
  expect(await countAnswers()).toBe(0);
  await getAllowButton("one").press("Enter");
  await expect.poll(() => allowedNames).toEqual(["one"]);
});

test("rows that have not moved accept consecutive presses with no delay", async () => {
  const names = ["one", "two", "three"];
  const { page, allowedNames, getAllowButton } = await openRequests(DESKTOP, names);
  const points = [];
  for (const name of names) points.push(await getCenter(getAllowButton(name)));
  await advanceClock(page);
  for (const point of points.toReversed()) await pressAt(page, DESKTOP, point);
  await expect.poll(() => allowedNames.toSorted()).toEqual(names.toSorted());
});

test("a double click on Approve approves one task", async () => {
  const fixture = await startDashboardTeam({ roles: ROLES, delegation: { mode: "manual" } });
  const page = await openDashboard(fixture, DESKTOP);
  await fixture.delegateJob([
    { id: "a", role: "api", objective: "Add an index" },
    { id: "b", role: "web", objective: "Drop the table" },
  ]);
  const firstApproveButton = getButton(getAttentionItem(page, "Add an index"), "Approve");
  const point = await getCenter(firstApproveButton);
  const findSentMessages = await recordSentMessages(page);
  await advanceClock(page);
  await pressAt(page, DESKTOP, point);
  await firstApproveButton.waitFor({ state: "detached" });
  await expectControlAt(getButton(getAttentionItem(page, "Drop the table"), "Approve"), point);
  await pressAt(page, DESKTOP, point);
  expect(await findSentMessages(runTaskActionRpc.name)).toHaveLength(1);
  await expect.poll(fixture.getTaskStates).toEqual({ a: "done", b: "proposed" });
});

test("a double click on Pause team does not press Resume team, which replaces it", async () => {
  const fixture = await startDashboardTeam({ roles: ROLES });
  const page = await openDashboard(fixture, DESKTOP);
  const point = await getCenter(getButton(page, "Pause team"));
  const findSentMessages = await recordSentMessages(page);
  await advanceClock(page);
  await pressAt(page, DESKTOP, point);
  await expectControlAt(getButton(page, "Resume team"), point);
  await pressAt(page, DESKTOP, point);
  expect(await findSentMessages('"resume"')).toEqual([]);
  expect((await fixture.getLead()).pauseReason).toBe("user");
});

test("a double click that closes a dialog does not press the control beneath it", async () => {
  const tasks = Array.from({ length: 16 }, (_, index) => buildTaskInput(`t${index}`, "api"));
  const agentScripts = Object.fromEntries(tasks.map(({ id }) => [id, blockUntilCancelled]));
  const fixture = await startDashboardTeam({ roles: ROLES, agentScripts });
  const page = await openDashboard(fixture, DESKTOP);
  await fixture.delegateJob(tasks);
  const rows = page.getByTestId("task").getByRole("button");
  await rows.last().click({ trial: true });
  await rows.first().click({ trial: true });
  await clickButton(page, "Stop team");
  const point = await getCenter(getButton(getDialog(page), "Cancel"));
  await advanceClock(page);
  await pressAt(page, DESKTOP, point);
  await getDialog(page).waitFor({ state: "detached" });
  await pressAt(page, DESKTOP, point);
  const expandedRows = rows.and(page.locator('[aria-expanded="true"]'));
  expect(await expandedRows.count()).toBe(0);

  await advanceClock(page);
  await pressAt(page, DESKTOP, point);
  await expect.poll(() => expandedRows.count()).toBe(1);
});
