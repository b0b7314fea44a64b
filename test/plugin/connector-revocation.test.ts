import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { deleteConnectorRpc, saveConnectorRpc } from "../../src/contracts/connectors";
import { createConversationRpc, openConversationRpc } from "../../src/contracts/conversations";
import { listPastJobsRpc } from "../../src/contracts/jobs";
import { deleteTeammateRpc, listTeammatesRpc, saveTeammateRpc } from "../../src/contracts/library";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { addLibraryMethods, startLibraryFixture } from "../support/library";
import { buildRole, startTeamFixture } from "../support/team-fixture";

const REVOCATION_TIMEOUT_MS = 20_000;

function saveConnector(fixture, name, token) {
  const server = { type: "stdio", address: "node tracker.js", secrets: { TOKEN: token } };
  return fixture.call(saveConnectorRpc, { name, server, preapproved: ["search"] });
}

function deleteTrackerConnector(fixture) {
  return fixture.call(deleteConnectorRpc, { name: "tracker" });
}

async function isArchived(fixture, agentId) {
  const { archivedAt } = await fixture.getAgent(agentId);
  return Boolean(archivedAt);
}

function expectArchival(fixture, agentId) {
  return expect.poll(() => isArchived(fixture, agentId), { timeout: REVOCATION_TIMEOUT_MS }).toBe(true);
}

async function findRevocationCard(fixture, agentId) {
  const { entries } = await fixture.paseo.agents.ref(agentId).timeline.refetch();
  return entries.map(({ item }) => item).find(({ kind }) => kind === "connector-revoked");
}

/** Starts a host with a finished conversation of a teammate that has the connector `tracker`. */
async function startTrackerConversation(overrides = {}) {
  const fixture = await startLibraryFixture();
  await saveConnector(fixture, "tracker", "first");
  const entry = await fixture.addTeammate("Mina", { connectors: ["tracker"], ...overrides });
  const { agentId, conversationId } = await fixture.runConversation(entry.id, "Find the ticket");
  return { fixture, entry, agentId, conversationId };
}

const REVOCATIONS = {
  "is deleted": deleteTrackerConnector,
  "gets another secret": (fixture) => saveConnector(fixture, "tracker", "second"),
  "loses a preapproved tool": (fixture) =>
    fixture.call(saveConnectorRpc, { name: "tracker", preapproved: [] }),
  "is removed from the teammate": (fixture, entry) =>
    fixture.call(saveTeammateRpc, { ...entry, teammate: { ...entry.teammate, connectors: [] } }),
};

test.for(Object.entries(REVOCATIONS))(
  "an idle agent is archived when its connector %s",
  async ([, revokeConnector]) => {
    const { fixture, entry, agentId } = await startTrackerConversation({ authority: "read-only" });
    await revokeConnector(fixture, entry);
    await expectArchival(fixture, agentId);
  },
);

test("the conversation continues on an agent with the new secret, and other agents are not archived", async () => {
  const { fixture, agentId, conversationId } = await startTrackerConversation();
  await saveConnector(fixture, "wiki", "first");
  const otherEntry = await fixture.addTeammate("Jun", { connectors: ["wiki"] });
  const otherConversation = await fixture.runConversation(otherEntry.id, "Read the page");
  await fixture.call(saveConnectorRpc, { name: "wiki", preapproved: ["search", "read"] });
  await saveConnector(fixture, "tracker", "second");

  const { agentId: newAgentId } = await fixture.call(openConversationRpc, { conversationId });
  expect(fixture.inspect(newAgentId).config.mcpServers.tracker).toHaveProperty("env", { TOKEN: "second" });
  await fixture.waitForTurnEnd(newAgentId, "Find the ticket");
  expect(await isArchived(fixture, agentId)).toBe(true);
  expect(await isArchived(fixture, otherConversation.agentId)).toBe(false);
});

test("a running turn gets a card with the reason, and finishes before its agent is archived", async () => {
  const { fixture, entry } = await startTrackerConversation();
  const report = createDeferred<string>();
  fixture.script(() => report);
  const { agentId } = await fixture.call(createConversationRpc, { memberId: entry.id, message: "Slow work" });
  await fixture.waitUntil(() => fixture.turns.some((turn) => turn.agentId === agentId));
  await deleteTrackerConnector(fixture);
  const card = await fixture.waitUntil(() => findRevocationCard(fixture, agentId), REVOCATION_TIMEOUT_MS);
  expect(card.data).toEqual({ connectors: "tracker" });
  expect((await fixture.getAgent(agentId)).status).toBe("running");

  report.resolve("Finished.\ndone");
  await expectArchival(fixture, agentId);
  const task = await fixture.waitUntil(async () => {
    const { jobs } = await fixture.call(listPastJobsRpc);
    return jobs[0].tasks.find(({ objective }) => objective === "Slow work");
  });
  expect(task.state).toBe("done");
});

test("a turn that revives the archived agent is stopped", async () => {
  const { fixture, agentId } = await startTrackerConversation();
  await deleteTrackerConnector(fixture);
  await expectArchival(fixture, agentId);
  fixture.script(blockUntilCancelled);
  const message = "Use the tracker again";
  await fixture.paseo.agents.ref(agentId).send(message);
  await fixture.waitUntil(() => fixture.turns.find(({ prompt }) => prompt === message)?.endedAt);
  await expectArchival(fixture, agentId);
});

test("the agent of a deleted teammate is archived when its connector is deleted", async () => {
  const { fixture, entry, agentId } = await startTrackerConversation();
  await fixture.call(deleteTeammateRpc, { id: entry.id });
  expect(await isArchived(fixture, agentId)).toBe(false);
  await deleteTrackerConnector(fixture);
  await expectArchival(fixture, agentId);
});

test("an agent with no stored grants is archived when its connector is deleted", async () => {
  const { fixture, agentId } = await startTrackerConversation();
  const grantsDirectory = fixture.getDataPath("connector-grants");
  await fixture.reloadPlugin(() => rmSync(grantsDirectory, { recursive: true, force: true }));
  await deleteTrackerConnector(fixture);
  await expectArchival(fixture, agentId);
});

test("Apply archives the agent of a role whose connector it removes", async () => {
  const fixture = addLibraryMethods(await startTeamFixture({ roles: [buildRole("api")] }));
  await saveConnector(fixture, "tracker", "first");
  await fixture.applyTeamFile((team) => {
    team.roles[0].connectors = ["tracker"];
  });
  const [{ id: memberId }] = await fixture.call(listTeammatesRpc);
  const { agentId } = await fixture.runConversation(memberId, "Find the ticket");
  await fixture.applyTeamFile((team) => {
    team.roles[0].connectors = [];
  });
  await expectArchival(fixture, agentId);
});
