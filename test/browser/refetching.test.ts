import { expect, test } from "vitest";
import { listRosterRpc } from "../../src/contracts/leads";
import { openAgent, openPage, recordSentMessages } from "../support/browser";
import { getPill, waitForText } from "../support/controls";
import { waitUntilJobsClosed } from "../support/dashboard";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

test("a new job refetches neither the roster nor finished jobs, but a task that is added to a finished job does", async () => {
  const fixture = await startTeamFixture();
  const firstJobId = await fixture.delegateTasks(buildTaskInput("one", "api"));
  await fixture.waitForLeadNotification(1);
  await waitUntilJobsClosed(fixture);
  const page = await openPage(fixture);
  await openAgent(page, "Orchestrator");
  await waitForText(page.getByTestId("job"), "Do one.");
  await getPill(page).first().waitFor();
  const findSentMessages = await recordSentMessages(page);

  const secondJobId = await fixture.delegateTasks(buildTaskInput("two", "api"));
  await fixture.waitForLeadNotification(2);
  await waitForText(page.getByTestId("job"), "Do two.");
  expect(await findSentMessages(secondJobId)).not.toEqual([]);
  expect(await findSentMessages(firstJobId)).toEqual([]);
  expect(await findSentMessages(listRosterRpc.name)).toEqual([]);

  await fixture.callLeadTool("delegate", { job: firstJobId, tasks: [buildTaskInput("three", "ui")] });
  await waitForText(page.getByTestId("job").first(), "Do three.");
  await fixture.waitUntil(async () => (await findSentMessages(listRosterRpc.name)).length > 0);
});
