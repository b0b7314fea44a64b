// A driver runs one turn on a real provider with an agent's Paseo configuration, and converts the provider's
// permission requests to Paseo's format. It takes { hostDirectory, cwd, mode, config, env, shellEnv, prompt,
// requestPermission } and returns the last message.
import { execFileSync, spawn } from "node:child_process";
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { CLAUDE_PATH, CODEX_PATH } from "./environment";
import { runOpenCode2Turn, runOpenCodeTurn } from "./opencode-drivers";
import { withProcess } from "./process";

const NOBODY_ID = 65534;

const listPreapprovedTools = (config) => config.toolPolicy?.preapproved ?? [];

/**
 * Claude Code rejects Paseo's flags when run as root, so under root (as in CI) the driver starts it as `nobody`. That
 * user gets access to the temporary directories and a copy of the executable, as this checkout may be unreadable.
 */
function createUnprivilegedSpawn({ hostDirectory, env }) {
  const program = join(env.HOME, "claude");
  copyFileSync(CLAUDE_PATH, program);
  execFileSync("chmod", ["-R", "a+rwX", hostDirectory, dirname(env.HOME)]);
  execFileSync("chown", ["-R", `${NOBODY_ID}:${NOBODY_ID}`, env.HOME, env.TMPDIR]);
  return ({ args, ...otherOptions }) =>
    spawn(program, args, { ...otherOptions, uid: NOBODY_ID, gid: NOBODY_ID });
}

async function runClaudeTurn({ hostDirectory, cwd, mode, config, env, prompt, requestPermission }) {
  const { allowedTools = [], ...otherOptions } = config.providerOptions ?? {};
  const options = {
    ...otherOptions,
    cwd,
    env,
    spawnClaudeCodeProcess:
      process.getuid() === 0 ? createUnprivilegedSpawn({ hostDirectory, env }) : undefined,
    settingsDelivery: "argv",
    model: "claude-sonnet-5",
    permissionMode: mode,
    allowDangerouslySkipPermissions: true,
    settingSources: ["user", "project", "local"],
    systemPrompt: { type: "preset", preset: "claude_code", append: config.systemPrompt },
    mcpServers: config.mcpServers,
    allowedTools: [
      ...allowedTools,
      ...listPreapprovedTools(config).map(({ server, tool }) => `mcp__${server}__${tool}`),
    ],
    async canUseTool(name, input) {
      const { behavior, message = "Denied" } = await requestPermission({ name, kind: "tool", input });
      return behavior === "allow" ? { behavior, updatedInput: input } : { behavior, message };
    },
  };
  let lastMessage;
  for await (const event of query({ prompt, options })) {
    if (event.type === "result") lastMessage = event.result;
  }
  return lastMessage;
}

const CODEX_MODES = {
  auto: { approval_policy: "on-request", sandbox_mode: "workspace-write" },
  "auto-review": {
    approval_policy: "on-request",
    sandbox_mode: "workspace-write",
    approvals_reviewer: "auto_review",
  },
  "full-access": { approval_policy: "never", sandbox_mode: "danger-full-access" },
};
const CODEX_REQUEST_NAMES = {
  "item/commandExecution/requestApproval": "CodexBash",
  "item/fileChange/requestApproval": "CodexFileChange",
  "mcpServer/elicitation/request": "CodexMcpElicitation",
};

function toCodexMcpServers(config) {
  const entries = Object.entries(config.mcpServers ?? {}).map(([name, { url, headers }]) => {
    const tools = listPreapprovedTools(config).flatMap(({ server, tool }) => (server === name ? [tool] : []));
    const toolApprovals = Object.fromEntries(tools.map((tool) => [tool, { approval_mode: "approve" }]));
    const policy = { enabled_tools: tools, default_tools_approval_mode: "prompt", tools: toolApprovals };
    return [name, { url, http_headers: headers, ...(tools.length > 0 && policy) }];
  });
  return Object.fromEntries(entries);
}

function runCodexTurn({ cwd, mode, config, env, prompt, requestPermission }) {
  return withProcess([process.execPath, CODEX_PATH, "app-server"], { cwd, env }, async (child, lines) => {
    const sendMessage = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    const sendRequest = (method, params) => sendMessage({ id: method, method, params });
    const settings = {
      ...CODEX_MODES[mode],
      ...config.providerOptions,
      mcp_servers: toCodexMcpServers(config),
    };
    let lastMessage;
    let threadId;
    sendRequest("initialize", {
      clientInfo: { name: "tests", version: "1" },
      capabilities: { experimentalApi: true },
    });
    for await (const line of lines) {
      const { id, method, params, result, error } = JSON.parse(line);
      if (error ?? params?.turn?.error) throw new Error(line);
      // Subagents report on the same connection, with separate thread ids.
      const isMainThread = params?.threadId === threadId;
      if (isMainThread && method === "turn/completed") return lastMessage;
      if (isMainThread && params?.item?.type === "agentMessage") lastMessage = params.item.text;
      if (id === "initialize") {
        sendMessage({ method: "initialized" });
        sendRequest("thread/start", { cwd, developerInstructions: config.systemPrompt, config: settings });
      } else if (id === "thread/start") {
        threadId = result.thread.id;
        sendRequest("turn/start", { threadId, input: [{ type: "text", text: prompt }] });
      } else if (method in CODEX_REQUEST_NAMES) {
        const input = { command: params.command, cwd: params.cwd };
        const { behavior } = await requestPermission({
          name: CODEX_REQUEST_NAMES[method],
          kind: "tool",
          input,
        });
        const decision = behavior === "allow" ? "accept" : "decline";
        sendMessage({
          id,
          result: method.startsWith("mcp") ? { action: decision, content: {} } : { decision },
        });
      }
    }
  });
}

export const DRIVERS = {
  claude: runClaudeTurn,
  codex: runCodexTurn,
  opencode: runOpenCodeTurn,
  opencode2: runOpenCode2Turn,
};
