import { expect, test } from "vitest";
import { deleteConnectorRpc, saveConnectorRpc } from "../../src/contracts/connectors";
import { createConversationRpc } from "../../src/contracts/conversations";
import { blockUntilCancelled } from "../support/async";
import { openAgentById, openPage, saveScreenshot } from "../support/browser";
import { startTeamFixture } from "../support/team-fixture";
import { saveTeammate } from "../support/teammates-ui";

test("deleting a connector during a turn adds a card that names it to the chat", async () => {
  const fixture = await startTeamFixture({ teamFile: null });
  await fixture.call(saveConnectorRpc, { name: "tracker", server: { type: "stdio", address: "node t.js" } });
  const { id: memberId } = await saveTeammate(fixture, "Mina", { connectors: ["tracker"] });
  fixture.script(blockUntilCancelled);
  const { agentId } = await fixture.call(createConversationRpc, { memberId, message: "Find the ticket" });
  await fixture.waitUntil(() => fixture.turns.length > 0);
  const page = await openPage(fixture);
  await openAgentById(page, fixture, agentId);
  await fixture.call(deleteConnectorRpc, { name: "tracker" });
  const card = page.getByTestId("timeline").getByRole("status");
  expect(await card.textContent()).toContain("changed or removed: tracker.");
  await saveScreenshot(page, "connector-revoked");
});
