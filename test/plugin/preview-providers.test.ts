// The scripted providers: what their launch settings deny, their permission requests, and their MCP calls.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { startBareHost } from "../support/preview";

/** Runs one turn. Returns the name of the permission request that it raises, or else its error or result. */
async function runScript(host, agent, script, options) {
  host.script(async (turn) => String(await script(turn)));
  const { final, error, lastMessage } = await agent.run("go", options);
  return final.pendingPermissions[0]?.name ?? error ?? lastMessage;
}

const buildOpenCodeEnv = (permission) => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify({ agent: { role: { permission } } }),
});
const buildSandbox = (filesystem) => ({ enabled: true, filesystem });
const buildClaudeConfig = (options, modeId = "default") => ({ provider: "claude/m", modeId, options });
const buildCodexConfig = (options, modeId = "auto") => ({ provider: "codex/m", modeId, options });

// The agent works in src/. The columns are an edit inside, an edit outside, and a command that writes outside.
test.for([
  ["Claude, asking", () => buildClaudeConfig(), "Write Write Bash"],
  ["Claude, accepting edits", () => buildClaudeConfig({}, "acceptEdits"), "true Write Bash"],
  ["Claude, automatic", () => buildClaudeConfig({}, "auto"), "true true true"],
  [
    "Claude, read-only",
    (root) =>
      buildClaudeConfig(
        { disallowedTools: ["Write"], sandbox: buildSandbox({ denyWrite: [root] }) },
        "bypassPermissions",
      ),
    "false false false",
  ],
  [
    "Claude, one directory",
    (root) =>
      buildClaudeConfig({
        settings: { permissions: { allow: [`Edit(/${root}/src/**)`] } },
        sandbox: buildSandbox(),
      }),
    "true Write false",
  ],
  [
    "Claude, ask rule",
    () => buildClaudeConfig({ settings: { permissions: { ask: ["Write"] } } }, "auto"),
    "Write Write true",
  ],
  ["Codex, default", () => buildCodexConfig(), "true CodexFileChange CodexBash"],
  ["Codex, reviewed", () => buildCodexConfig({ sandbox_mode: "read-only" }, "auto-review"), "true true true"],
  [
    "Codex, read-only",
    () => buildCodexConfig({ sandbox_mode: "read-only", approval_policy: "never" }),
    "false false false",
  ],
  [
    "Codex, one directory",
    () => buildCodexConfig({ sandbox_mode: "workspace-write" }, "full-access"),
    "true false false",
  ],
  [
    "OpenCode, options",
    () => ({ provider: "opencode/m", options: { permission: "deny" } }),
    "true true true",
  ],
  ["ACP", () => ({ provider: "cursor/m" }), "edit edit execute"],
  ["Antigravity", () => ({ provider: "antigravity/m" }), "true true true"],
])("launch settings are enforced: %s", async ([, buildConfig, expected]) => {
  const host = await startBareHost({ files: { "src/keep": "" } });
  const source = { kind: "directory", path: join(host.root, "src"), projectId: host.projectId };
  const workspace = await host.paseo.workspaces.create({ source });
  const agent = await host.createAgent(buildConfig(host.root), {}, workspace.id);
  const results = [
    await runScript(host, agent, (turn) => turn.write("in.txt", "x")),
    await runScript(host, agent, (turn) => turn.write("../out.txt", "x")),
    await runScript(host, agent, (turn) => turn.shell("echo x > ../shell.txt")),
  ];
  expect(results.join(" ")).toBe(expected);
  const fileExistence = ["src/in.txt", "out.txt", "shell.txt"].map((name) =>
    existsSync(join(host.root, name)),
  );
  expect(fileExistence).toEqual(results.map((result) => result === "true"));
});

test("OpenCode's rules are passed in env, and a restart loses them", async () => {
  const host = await startBareHost();
  const env = buildOpenCodeEnv({ edit: { "*": "deny", "src/**": "allow" }, bash: "ask" });
  await expect(host.createAgent({ provider: "opencode/m", modeId: "role" }, { env })).rejects.toThrow(
    "Invalid mode",
  );
  const agent = await host.createAgent({ provider: "opencode/m", modeId: "build" }, { env });
  const writeTwoFiles = async (turn) => [await turn.write("src/a", ""), await turn.write("b", "")];
  expect(await runScript(host, agent, writeTwoFiles, { sessionMode: "role" })).toBe("true,false");
  expect(await runScript(host, agent, (turn) => turn.shell("ls"))).toBe("bash");
  await host.restartDaemon();
  expect(await runScript(host, agent, writeTwoFiles)).toBe("Agent not found: role");
});

test("OpenCode 2's shared server takes options.permission, and env reaches only its shell", async () => {
  const host = await startBareHost({ profile: "opencode2" });
  const env = { ...buildOpenCodeEnv({ edit: "deny" }), GREETING: "hello" };
  const options = { permission: { edit: { "locked/*": "deny" }, bash: { "rm *": "ask" } } };
  const agent = await host.createAgent({ provider: "opencode/m", modeId: "build", options }, { env });
  const script = async (turn) => [
    await turn.write("a.txt", ""),
    await turn.write("locked/a.txt", ""),
    await turn.shell('test "$GREETING" = hello'),
  ];
  expect(await runScript(host, agent, script)).toBe("true,false,true");
  await host.restartDaemon();
  expect(await runScript(host, agent, script)).toBe("true,false,true");
  expect(await runScript(host, agent, (turn) => turn.shell("rm a.txt"))).toBe("shell");
  expect(await runScript(host, agent, script, { sessionMode: "role" })).toBe("Agent not found: role");
});

test("Codex's file change request has no path, only the id of the timeline's tool call", async () => {
  const host = await startBareHost();
  const agent = await host.createAgent(buildCodexConfig({ approval_policy: "untrusted" }));
  await runScript(host, agent, (turn) => turn.write("a.txt", "x"));
  const [request] = agent.pendingPermissions;
  expect(JSON.stringify(request)).not.toContain("a.txt");
  expect((await agent.timeline.refetch()).entries.at(-1).item).toMatchObject({
    callId: request.metadata.itemId,
    status: "running",
    detail: { filePath: "a.txt" },
  });
  await agent.respondToPermission({ requestId: request.id, response: { behavior: "allow" } });
  expect((await agent.waitForFinish()).lastMessage).toBe("true");
});

async function startMcpServer() {
  const httpServer = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new McpServer({ name: "team", version: "1" });
    const handleToolCall = () => ({ content: [{ type: "text", text: request.headers.authorization }] });
    for (const name of ["granted", "other"]) server.registerTool(name, {}, handleToolCall);
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(httpServer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => httpServer.close().closeAllConnections());
  const url = `http://127.0.0.1:${httpServer.address().port}/mcp`;
  return { team: { type: "http", url, headers: { Authorization: "Bearer t" } } };
}

test.for([
  ["claude", "default", "mcp__team__other"],
  ["codex", "auto", "Refused by the agent's settings"],
  ["opencode", "build", "Bearer t"],
])(
  "%s calls a preapproved tool with its headers, and applies its default policy to another tool",
  async ([providerId, modeId, expectedOtherResult]) => {
    const host = await startBareHost();
    const toolPolicy = { preapproved: [{ kind: "mcp", server: "team", tool: "granted" }] };
    const agent = await host.createAgent({
      provider: `${providerId}/m`,
      modeId,
      mcpServers: await startMcpServer(),
      toolPolicy,
    });
    expect(await runScript(host, agent, async (turn) => (await turn.tool("granted")).text)).toBe("Bearer t");
    expect(await runScript(host, agent, async (turn) => (await turn.tool("other")).text)).toBe(
      expectedOtherResult,
    );
  },
);

test("each round of calls costs a model request, and usage is counted as the provider does", async () => {
  const host = await startBareHost();
  const script = (turn) =>
    Promise.all([turn.write("a", ""), turn.write("b", "")]).then(() => turn.shell("ls"));
  const usageByProvider = {};
  for (const providerId of ["claude", "codex"]) {
    const agent = await host.createAgent({ provider: `${providerId}/m` });
    await runScript(host, agent, script);
    usageByProvider[providerId] = agent.lastUsage;
  }
  expect(host.turns.map(({ modelRequests }) => modelRequests)).toEqual([3, 3]);
  expect(usageByProvider.claude.outputTokens).toBe(3 * usageByProvider.codex.outputTokens);
  expect(usageByProvider.claude.totalCostUsd).toBeGreaterThan(0);
  expect(usageByProvider.codex.totalCostUsd).toBeUndefined();
});

test("ACP drops the system prompt and Claude the output schema", async () => {
  const host = await startBareHost();
  host.script((turn) => `${turn.systemPrompt} ${turn.outputSchema?.type}`);
  const lastMessages = [];
  for (const providerId of ["claude", "codex", "cursor"]) {
    const agentOptions = { prompt: "go", outputSchema: { type: "object" } };
    const agent = await host.createAgent(
      { provider: `${providerId}/m`, systemPrompt: "Brief" },
      agentOptions,
    );
    lastMessages.push((await agent.waitForFinish()).lastMessage);
  }
  expect(lastMessages).toEqual(["Brief undefined", "Brief object", "undefined undefined"]);
});

test("a native subagent shows only as events, and a question waits for its answer", async () => {
  const host = await startBareHost();
  const statuses = [];
  const subscription = host.paseo.observeEvents(["agent.provider_subagents.update"]);
  subscription.subscribe({ snapshot() {}, update: ({ payload }) => statuses.push(payload.subagent.status) });
  await subscription.ready;
  const agent = await host.createAgent();
  const script = (turn) => turn.subagent("Explore").then(() => turn.ask("Which?"));
  expect(await runScript(host, agent, script)).toBe("AskUserQuestion");
  const response = { behavior: "allow", updatedInput: { answers: { "Which?": "This" } } };
  await agent.respondToPermission({ requestId: agent.pendingPermissions[0].id, response });
  expect((await agent.waitForFinish()).lastMessage).toBe("This");
  expect(statuses).toEqual(["running", "completed"]);
  expect((await host.paseo.agents.list()).entries).toHaveLength(1);
});
