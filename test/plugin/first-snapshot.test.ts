import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { createConversationRpc, openConversationRpc } from "../../src/contracts/conversations";
import { startOneOffLeadRpc } from "../../src/contracts/leads";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { startLibraryFixture } from "../support/library";
import { startTeamFixture } from "../support/team-fixture";

const STORES_DIRECTORY = "checkpoints";

async function expectSnapshotWithoutTurn(fixture) {
  const directory = fixture.getDataPath(STORES_DIRECTORY);
  const countStores = () => (existsSync(directory) ? readdirSync(directory).length : 0);
  await expect.poll(countStores, { timeout: SHORT_TIMEOUT_MS }).toBe(1);
  expect(fixture.turns).toEqual([]);
}

test("a snapshot starts when a chat that can write is created, and when it is opened again", async () => {
  const fixture = await startLibraryFixture({ files: { "a.js": "" } });
  const { id: memberId } = await fixture.addTeammate("Mina");
  const { conversationId } = await fixture.call(createConversationRpc, { memberId });
  await expectSnapshotWithoutTurn(fixture);

  await fixture.reloadPlugin(() =>
    rm(fixture.getDataPath(STORES_DIRECTORY), { recursive: true, maxRetries: 5 }),
  );
  await fixture.call(openConversationRpc, { conversationId });
  await expectSnapshotWithoutTurn(fixture);
});

test("a snapshot starts when a one-off lead starts", async () => {
  const fixture = await startTeamFixture({ teamFile: null, files: { "a.js": "" } });
  const lead = { provider: "claude", model: "", effort: "", authority: "edit" } as const;
  await fixture.call(startOneOffLeadRpc, { workspaceId: fixture.workspaceId, lead });
  await expectSnapshotWithoutTurn(fixture);
});
