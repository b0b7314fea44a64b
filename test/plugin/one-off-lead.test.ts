import { expect, test } from "vitest";
import { listRosterRpc, startOneOffLeadRpc } from "../../src/contracts/leads";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { startLibraryFixture } from "../support/library";

function startOneOffLead(fixture) {
  const lead = { provider: "claude", model: "", effort: "", authority: "edit" };
  return fixture.call(startOneOffLeadRpc, { workspaceId: fixture.workspaceId, lead });
}

async function listLeads(fixture) {
  const { leads } = await fixture.call(listRosterRpc);
  return leads;
}

test("a one-off lead whose agent cannot be created is not stored", async () => {
  const fixture = await startLibraryFixture();
  fixture.failNext("agents.create", "spawn claude ENOENT");
  await expect(startOneOffLead(fixture)).rejects.toThrow();
  expect(await listLeads(fixture)).toEqual([]);
});

test("a one-off lead is told of a teammate that is added after it started", async () => {
  const fixture = await startLibraryFixture();
  await fixture.addTeammate("Ada");
  const { agentId } = await startOneOffLead(fixture);
  await fixture.addTeammate("Grace");
  await fixture.waitUntil(
    () => fixture.turns.some((turn) => turn.agentId === agentId && turn.prompt.includes("Grace")),
    SHORT_TIMEOUT_MS,
  );
});

test.for([false, true])(
  "an archived one-off lead is not listed until it is reopened (archived while the plugin is stopped: %s)",
  async (isPluginStopped) => {
    const fixture = await startLibraryFixture();
    const { agentId } = await startOneOffLead(fixture);
    const agent = fixture.paseo.agents.ref(agentId);
    if (isPluginStopped) {
      await fixture.reloadPlugin(() => agent.archive());
    } else {
      await agent.archive();
    }
    await fixture.waitUntil(async () => (await listLeads(fixture)).length === 0, SHORT_TIMEOUT_MS);

    await fixture.addTeammate("Grace");
    await agent.send("Are you there?");
    await fixture.waitUntil(
      () => fixture.turns.some(({ prompt }) => prompt.includes("Grace")),
      SHORT_TIMEOUT_MS,
    );
    expect(await listLeads(fixture)).toMatchObject([{ agentId, members: [{ name: "Grace" }] }]);
  },
);
