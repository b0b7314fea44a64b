// The plugin's data directory: file modes, unreadable records, and its use by only one installation.
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startDaemon } from "../../preview/daemon/daemon";
import { listNoticesRpc, moveEndpointRpc } from "../../src/contracts/host";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { saveDefaultsRpc } from "../../src/contracts/leads";
import { STORAGE_FORMAT } from "../../src/storage/record-file";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

const PERMISSION_BITS = 0o777;

async function expectJobToComplete(fixture) {
  await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "ui", { after: ["a"] }));
  expect(await fixture.waitForLeadNotification()).toContain(": done");
}

async function getEndpointPort(fixture) {
  const { config } = fixture.inspect((await fixture.getLead()).agentId);
  return Number(new URL(config.mcpServers.team.url).port);
}

/** Listens on `port` until the test ends, as an unrelated program would. */
async function occupyPort(port) {
  const server = createServer((_, response) => response.end("mine"));
  onTestFinished(() => {
    server.close();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}

async function expectSecondInstallationRefused(fixture) {
  const secondDaemon = await startDaemon({ home: fixture.home });
  try {
    const { id: pluginId } = await secondDaemon.install(join(fixture.tempDirectory, "plugin"));
    const connection = secondDaemon.connect("app");
    const sendRpc = (contract) => connection.request("app.rpc", { pluginId, name: contract.name, input: {} });
    expect((await sendRpc(listNoticesRpc)).value).toMatchObject([
      { message: { key: "host.secondInstallation" } },
    ]);
    expect((await sendRpc(listOpenJobsRpc)).reason.key).toBe("host.secondInstallation");
  } finally {
    await secondDaemon.stop();
  }
}

describe("stored records", () => {
  test("are accessible only to their owner", async () => {
    const fixture = await startTeamFixture();
    const [leadFileName] = readdirSync(fixture.getDataPath("leads"));
    expect(statSync(fixture.getDataPath()).mode & PERMISSION_BITS).toBe(0o700);
    expect(statSync(fixture.getDataPath("leads", leadFileName)).mode & PERMISSION_BITS).toBe(0o600);
  });

  test.for([
    ["corrupt", `{"format":${STORAGE_FORMAT},"value":{"id"`],
    ["newer", `{"format":${STORAGE_FORMAT + 1},"value":{}}`],
  ])("are reported and never overwritten if they are %s", async ([cause, content]) => {
    const fixture = await startTeamFixture();
    const { delegationSettings } = await fixture.getLead();
    await fixture.call(saveDefaultsRpc, delegationSettings);
    const file = fixture.getDataPath("defaults/lead.json");
    await fixture.reloadPlugin(() => writeFileSync(file, content));

    await expect(fixture.call(saveDefaultsRpc, delegationSettings)).rejects.toThrow("damagedKept");
    expect(await fixture.call(listNoticesRpc)).toEqual([
      { message: { key: `host.damaged.${cause}`, values: { file } } },
    ]);
    await expectJobToComplete(fixture);
    expect(readFileSync(file, "utf8")).toBe(content);
  });

  test("do not fail a task if its conversation's recent messages are corrupt", async () => {
    const fixture = await startTeamFixture();
    const firstJobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    const { conversationId } = await fixture.waitForTaskState(firstJobId, "a", "done");
    await fixture.waitForLeadNotification();
    writeFileSync(fixture.getDataPath("recent", `${conversationId}.json`), "{");
    const secondJobId = await fixture.delegateTasks(buildTaskInput("b", "api"));
    expect((await fixture.waitForTaskEnd(secondJobId, "b", SHORT_TIMEOUT_MS)).state).toBe("done");
  });
});

test("a stored port that is in use is reported, and moving the endpoint restarts the lead on a new port", async () => {
  const fixture = await startTeamFixture();
  const port = await getEndpointPort(fixture);
  await fixture.reloadPlugin(() => occupyPort(port));
  expect(await fixture.call(listNoticesRpc)).toEqual([
    { message: { key: "host.portTaken", values: { port } }, remedy: "new-port" },
  ]);
  await fixture.call(moveEndpointRpc);
  expect(await fixture.call(listNoticesRpc)).toEqual([]);
  await expectJobToComplete(fixture);
});

describe("a second installation on the same data directory", () => {
  test("reports the conflict and rejects RPCs, while the first keeps working", async () => {
    const fixture = await startTeamFixture();
    await expectSecondInstallationRefused(fixture);
    await expectJobToComplete(fixture);
  });

  test("is also refused after a crash of the first, while another program uses the port", async () => {
    const fixture = await startTeamFixture();
    const port = await getEndpointPort(fixture);
    await fixture.killPlugin();
    await fixture.reloadPlugin(() => occupyPort(port));
    expect(await fixture.call(listOpenJobsRpc)).toEqual([]);
    await expectSecondInstallationRefused(fixture);
  });
});
