import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { fetchAgentSnapshot, startBareHost } from "../support/preview";

const TSX_LOADER = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
const AGENT_COMMAND = [
  process.execPath,
  "--import",
  TSX_LOADER,
  join(import.meta.dirname, "../support/acp-agent.ts"),
];

const startAcpHost = () =>
  startBareHost({ agents: [{ id: "tiny", command: AGENT_COMMAND, env: { ONLY: "this" } }] });

async function fetchAgentState(agent) {
  const { lastMessage } = await agent.run("describe");
  return JSON.parse(lastMessage);
}

async function findProviderEntry(host, providerId) {
  const { entries } = await host.paseo.providers.waitForReady();
  return entries.find(({ provider }) => provider === providerId);
}

test("models and modes come from the agent, and a failed start reports its cause", async () => {
  const host = await startBareHost({
    agents: [
      { id: "tiny", command: AGENT_COMMAND.map((word) => `"${word}"`).join(" "), env: {} },
      {
        id: "broken",
        command: [process.execPath, "-e", "console.error('no login'); process.exit(1)"],
        env: {},
      },
      { id: "absent", command: [join(import.meta.dirname, "no-such-program")], env: {} },
    ],
  });
  expect(await findProviderEntry(host, "tiny")).toMatchObject({
    status: "ready",
    label: "tiny",
    defaultModeId: "ask",
    modes: [{ id: "ask" }, { id: "auto" }],
    models: [{ id: "small", isDefault: true }, { id: "large" }],
  });
  expect(await findProviderEntry(host, "broken")).toMatchObject({
    status: "error",
    error: expect.stringMatching(/\(1\)/),
  });
  await expect(host.createAgent({ provider: "absent/m" })).rejects.toThrow("ENOENT");
});

test("the agent receives its model, mode, MCP server and exactly its environment, but no system prompt", async () => {
  const host = await startAcpHost();
  const url = "http://127.0.0.1/never-called";
  const mcpServers = { team: { type: "http", url, headers: { Authorization: "Bearer t" } } };
  const config = { provider: "tiny/large", modeId: "auto", systemPrompt: "Be brief", mcpServers };
  const agent = await host.createAgent(config, { env: { ROLE: "a" } });
  const agentState = await fetchAgentState(agent);
  expect(agentState).toMatchObject({ model: "large", mode: "auto", cwd: host.root });
  expect(agentState.mcpServers).toEqual([
    { type: "http", name: "team", url, headers: [{ name: "Authorization", value: "Bearer t" }] },
  ]);
  expect(agentState.env).toMatchObject({
    ONLY: "this",
    ROLE: "a",
    PASEO_AGENT_ID: agent.id,
    PASEO_AGENT_CWD: host.root,
  });
  expect(agentState.env.PATH).toBeUndefined();
  expect(JSON.stringify(agentState)).not.toContain("Be brief");
  expect(agent.lastUsage).toEqual({
    inputTokens: 7,
    outputTokens: 3,
    contextWindowUsedTokens: 10,
    contextWindowMaxTokens: 100,
  });

  await host.restartDaemon();
  const reloadedState = await fetchAgentState(agent);
  expect(reloadedState).toMatchObject({
    isLoaded: true,
    model: "large",
    mode: "auto",
    mcpServers: agentState.mcpServers,
  });
  expect(reloadedState.env.ROLE).toBeUndefined();
});

test("an unknown model is accepted and the default one runs", async () => {
  const host = await startAcpHost();
  const agent = await host.createAgent({ provider: "tiny/nope" });
  expect(await fetchAgentSnapshot(agent)).toMatchObject({ model: "nope", runtimeInfo: { model: "small" } });
});

test("the app answers permission requests, unless auto_accept is set", async () => {
  const host = await startAcpHost();
  const agent = await host.createAgent({ provider: "tiny/small" });
  for (const [behavior, expectedOptionId] of Object.entries({ deny: "no", allow: "yes" })) {
    const [request] = (await agent.run("edit a.txt")).final.pendingPermissions;
    expect(request).toMatchObject({
      name: "edit",
      detail: { filePath: "a.txt" },
      actions: [{ id: "yes" }, {}],
    });
    await agent.respondToPermission({ requestId: request.id, response: { behavior } });
    expect((await agent.waitForFinish()).lastMessage).toBe(expectedOptionId);
    expect(existsSync(join(host.root, "a.txt"))).toBe(behavior === "allow");
  }
  const autoAcceptingAgent = await host.createAgent({
    provider: "tiny/small",
    featureValues: { auto_accept: true },
  });
  expect(await autoAcceptingAgent.run("edit b.txt")).toMatchObject({ status: "idle", lastMessage: "yes" });
  expect(host.turns.at(-1).modelRequests).toBe(2);
});

test("steering cancels the turn, and a crash fails it", async () => {
  const host = await startAcpHost();
  const agent = await host.createAgent({ provider: "tiny/small" }, { prompt: "hang" });
  await host.waitUntil(async () => (await agent.timeline.refetch()).entries.length === 2);
  const { lastMessage } = await agent.run("describe", { activeTurnBehavior: "steer" });
  expect(JSON.parse(lastMessage).cancelCount).toBe(1);
  expect(await agent.run("crash")).toMatchObject({
    status: "error",
    error: "ACP agent exited unexpectedly (3)",
  });
  expect(host.turns.map(({ outcome }) => outcome)).toEqual(["canceled", "completed", "failed"]);
});
