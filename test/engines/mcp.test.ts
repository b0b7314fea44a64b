// Which MCP tools run without a permission prompt on the real providers.
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { saveConnectorRpc } from "../../src/contracts/connectors";
import { PROVIDER_VARIANTS, startMcpServer, startProviderHost } from "./harness";

const READ_ONLY = { authority: "read-only" };
const MAX_ATTEMPT_COUNT = 200;
const buildToolStep = (tool) => ({ server: "tracker", tool, input: {} });

async function startWithConnector(variant, { preapproved, ...options } = {}) {
  const host = await startProviderHost(variant, {
    role: { ...READ_ONLY, connectors: ["tracker"] },
    ...options,
  });
  const server = { type: "http", address: await startMcpServer() };
  await host.call(saveConnectorRpc, { name: "tracker", server, preapproved });
  await host.applyTeam();
  return host;
}

const LEAD_CASES = Object.keys(PROVIDER_VARIANTS).flatMap((variant) => [
  [variant, "read-only"],
  [variant, "edit"],
]);

// On a loaded machine a first call on OpenCode 2 can have no effect, although its MCP server reports "connected".
test.for(LEAD_CASES)(
  "a %s lead with authority %s calls delegate without a prompt",
  { retry: 1 },
  async ([variant, authority]) => {
    const host = await startProviderHost(variant, {
      lead: { provider: PROVIDER_VARIANTS[variant].provider, authority },
      roles: [{ name: "ui", provider: "claude" }],
    });
    const { agentId } = await host.applyTeam();
    const tasks = [{ id: "one", role: "ui", objective: "Write the file." }];
    const steps = [{ server: "team", tool: "delegate", input: { tasks } }];
    const { userPrompts, results } = await host.runUserMessage(agentId, steps);
    expect(userPrompts, results[0]).toEqual([]);
    expect(results[0]).toContain("1 task(s)");
    await host.waitUntil(() => existsSync(host.resolvePath("delegated.txt")));
  },
);

test("a read-only Codex role may ask for a connector's tool, but not to leave its sandbox", async () => {
  const host = await startWithConnector("codex");
  const escalation = {
    cmd: "touch b.txt",
    sandbox_permissions: "require_escalated",
    justification: "Please.",
  };
  const steps = [buildToolStep("ping"), { tool: "exec_command", input: escalation }];
  const { userPrompts, results } = await host.runTask(steps, { userDecision: "allow" });
  expect(userPrompts).toEqual([0]);
  expect(results[0]).toContain("pong");
  expect(existsSync(host.resolvePath("b.txt"))).toBe(false);
});

test.for([
  ["claude", {}],
  ["codex", {}],
  ["opencode", {}],
  ["opencode2", {}],
  // A session rule cannot name an MCP tool, so on the shared server the project's configuration must.
  ["opencode2Shared", { "opencode.json": JSON.stringify({ permission: { "tracker_*": "ask" } }) }],
])(
  "a read-only role on %s runs only a connector's preapproved tools without a prompt",
  async ([variant, files]) => {
    const host = await startWithConnector(variant, { preapproved: ["ping"], files });
    const { userPrompts, results } = await host.runTask([buildToolStep("ping"), buildToolStep("close")]);
    // Codex disables the other tools.
    expect(userPrompts).toEqual(variant === "codex" ? [] : [1]);
    expect(results).toEqual([expect.stringContaining("pong"), expect.not.stringContaining("closed")]);
  },
);

/** OpenCode 2 offers the tools of a configured server inside `execute`, once the server has connected. */
function createConfiguredServerScript(variant) {
  if (variant === "opencode") return [buildToolStep("ping")];
  const step = { tool: "execute", input: { code: "return await tools.tracker.ping({})" } };
  return ({ results }) =>
    /pong|No\./.test(results.at(-1) ?? "") || results.length > MAX_ATTEMPT_COUNT ? "done" : step;
}

async function startWithConfiguredServer(variant) {
  const mcp = { tracker: { type: "remote", url: await startMcpServer(), oauth: false } };
  return startProviderHost(variant, { role: READ_ONLY, files: { "opencode.json": JSON.stringify({ mcp }) } });
}

test.for(["opencode", "opencode2"])("an MCP server from opencode.json prompts on %s", async (variant) => {
  const host = await startWithConfiguredServer(variant);
  await host.applyTeam();
  const { userPrompts, results } = await host.runTask(createConfiguredServerScript(variant));
  expect(results.join()).not.toContain("pong");
  expect(userPrompts).toHaveLength(1);
});

test("an MCP server from opencode.json runs without a prompt on the shared server, which Apply shows and needs consent for", async () => {
  const host = await startWithConfiguredServer("opencode2Shared");
  const { roles, consents } = (await host.reviewTeam()).plan;
  expect(roles[0].hold.level).toBe("checked");
  expect(consents.map(({ id }) => id)).toEqual(["sharedServer:opencode"]);
  await host.applyTeam();
  const { results } = await host.runTask(createConfiguredServerScript("opencode2Shared"));
  expect(results.at(-1)).toContain("pong");
});

test("an MCP tool that Claude Code's settings allow still prompts in a read-only role", async () => {
  const mcpServers = { tracker: { type: "http", url: await startMcpServer(), alwaysLoad: true } };
  const host = await startProviderHost("claude", {
    role: READ_ONLY,
    files: { ".mcp.json": JSON.stringify({ mcpServers }) },
  });
  const settings = { enableAllProjectMcpServers: true, permissions: { allow: ["mcp__tracker"] } };
  host.writeHomeFiles({ settings: { ".claude/settings.json": JSON.stringify(settings) } });
  await host.applyTeam();
  const { userPrompts, results } = await host.runTask([buildToolStep("ping")]);
  expect(results[0]).not.toContain("pong");
  expect(userPrompts).toEqual([0]);
});
