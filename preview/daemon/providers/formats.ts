// How each provider names an action in the timeline, asks for permission and reports usage.
import { relative } from "node:path";
import type { PermissionRequest, ToolCall, ToolDetail, Usage } from "../../sdk/types.ts";
import type { PermissionDraft, ProviderFamily } from "../state.ts";
import { isPathInside } from "../workspaces.ts";
import type { Action } from "./permission-policies.ts";

export type ToolCallSummary = Pick<ToolCall, "callId" | "name" | "detail">;

const ACP_TOOL_NAMES = { write: "edit", shell: "execute", subagent: "other", question: "question" };
const DEFAULT_TOOL_NAMES = { write: "write", shell: "bash", subagent: "task", question: "question" };
const TOOL_NAMES: Record<
  ProviderFamily,
  typeof DEFAULT_TOOL_NAMES & { tool: (server: string, tool: string) => string }
> = {
  claude: {
    write: "Write",
    shell: "Bash",
    subagent: "Agent",
    question: "AskUserQuestion",
    tool: (server, tool) => `mcp__${server}__${tool}`,
  },
  codex: {
    write: "apply_patch",
    shell: "shell",
    subagent: "spawn_agent",
    question: "request_user_input",
    tool: (server, tool) => `${server}.${tool}`,
  },
  opencode: { ...DEFAULT_TOOL_NAMES, tool: (server, tool) => `${server}_${tool}` },
  acp: { ...ACP_TOOL_NAMES, tool: () => "other" },
  pi: { ...DEFAULT_TOOL_NAMES, tool: () => "mcp" },
  antigravity: { ...DEFAULT_TOOL_NAMES, tool: () => "mcp" },
};

export function describeAction(
  family: ProviderFamily,
  cwd: string,
  action: Action,
): Omit<ToolCallSummary, "callId"> {
  const names = TOOL_NAMES[family];
  switch (action.kind) {
    case "write": {
      const { path, text: content } = action;
      if (family !== "codex") {
        return { name: names.write, detail: { type: "write", filePath: path, content } };
      }
      const filePath = isPathInside(cwd, path) ? relative(cwd, path) : path;
      return { name: names.write, detail: { type: "edit", filePath } };
    }
    case "shell":
      return { name: names.shell, detail: { type: "shell", command: action.command } };
    case "subagent":
      return { name: names.subagent, detail: { type: "sub_agent", description: action.title, log: "" } };
    case "tool": {
      const { server, tool, input } = action;
      return { name: names.tool(server, tool), detail: { type: "unknown", input, output: null } };
    }
  }
}

export function createQuestionRequest(family: ProviderFamily, text: string): PermissionDraft {
  const input = { questions: [{ question: text, header: "Question", options: [] }] };
  return { name: TOOL_NAMES[family].question, kind: "question", title: text, input };
}

const PERMISSION_ACTIONS: PermissionRequest["actions"] = [
  { id: "deny", label: "Deny", behavior: "deny" },
  { id: "allow_always", label: "Allow always", behavior: "allow" },
  { id: "allow_once", label: "Allow once", behavior: "allow" },
];

export function createPermissionRequest(
  family: ProviderFamily,
  cwd: string,
  action: Action,
  call: ToolCallSummary,
): PermissionDraft {
  const { callId, name, detail } = call;
  const path = action.kind === "write" ? action.path : undefined;
  const command = action.kind === "shell" ? action.command : undefined;
  const kind = "tool";
  if (family === "claude") {
    const input = action.kind === "tool" ? action.input : { file_path: path, command };
    return { name, kind, input, detail, metadata: { toolUseId: callId } };
  }
  if (family === "codex" && action.kind === "tool") {
    const description = `Allow the ${action.server} MCP server to run tool "${action.tool}"?`;
    return { name: "CodexMcpElicitation", kind, description, metadata: { serverName: action.server } };
  }
  if (family === "codex") {
    const metadata = { itemId: callId };
    if (!command) return { name: "CodexFileChange", kind, title: "Apply file changes", metadata };
    return { name: "CodexBash", kind, input: { command, cwd }, detail, metadata };
  }
  if (family === "opencode") {
    const patterns = [path ? relative(cwd, path) : (command ?? "*")];
    const input = { patterns, metadata: { filepath: path }, command };
    const requestDetail: ToolDetail = command ? detail : { type: "unknown", input, output: null };
    return { name: path ? "edit" : name, kind, input, detail: requestDetail, actions: PERMISSION_ACTIONS };
  }
  const title = action.kind === "tool" ? `${action.server}: ${action.tool}` : (path ?? command);
  const toolCall = { toolCallId: callId, kind: name, title, locations: path ? [{ path }] : [] };
  return { name, kind, title, detail, actions: PERMISSION_ACTIONS, metadata: { rawRequest: { toolCall } } };
}

const OPENCODE_2_ACTIONS: PermissionRequest["actions"] = [
  { id: "once", label: "Allow once", behavior: "allow" },
  { id: "always", label: "Always allow", behavior: "allow" },
  { id: "reject", label: "Deny", behavior: "deny" },
];

/** OpenCode 2's requests have no `input`: only the action's name, and its resources as the description. */
export function createOpenCode2Request(cwd: string, action: Action, call: ToolCallSummary): PermissionDraft {
  const request = { kind: "tool", actions: OPENCODE_2_ACTIONS } as const;
  switch (action.kind) {
    case "write":
      return { ...request, name: "edit", description: relative(cwd, action.path) };
    case "shell":
      return { ...request, name: "shell", description: action.command };
    case "subagent":
      return { ...request, name: "subagent", description: action.title };
    case "tool":
      return { ...request, name: call.name, description: "*" };
  }
}

const TOKENS_PER_REQUEST = { inputTokens: 1200, cachedInputTokens: 800, outputTokens: 150 };

const CONTEXT_TOKENS_PER_REQUEST = 2000;
const CONTEXT_WINDOW_TOKENS = 200_000;
const REQUESTS_PER_USD = 100;

/** Tokens cover the turn or only its last request, and a cost is the running total of the conversation. */
export function simulateUsage(
  family: ProviderFamily,
  turnRequestCount: number,
  sessionRequestCount: number,
): Usage | undefined {
  if (family === "acp") return undefined;
  const reportedRequestCount = family === "claude" || family === "antigravity" ? turnRequestCount : 1;
  return {
    ...Object.fromEntries(
      Object.entries(TOKENS_PER_REQUEST).map(([name, tokens]) => [name, tokens * reportedRequestCount]),
    ),
    ...((family === "claude" || family === "opencode") && {
      totalCostUsd: sessionRequestCount / REQUESTS_PER_USD,
    }),
    contextWindowUsedTokens: Math.min(
      CONTEXT_WINDOW_TOKENS,
      CONTEXT_TOKENS_PER_REQUEST * sessionRequestCount,
    ),
    contextWindowMaxTokens: CONTEXT_WINDOW_TOKENS,
  };
}
