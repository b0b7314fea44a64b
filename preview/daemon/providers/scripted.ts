// An agent whose "model" is a function. Its files, commands and MCP calls are real.
import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import type { ToolResult, Turn } from "../script.ts";
import { toAgentSnapshot } from "../snapshots.ts";
import {
  getErrorMessage,
  getTimestamp,
  publishEvent,
  type ActiveTurn,
  type AgentRecord,
  type DaemonState,
  type Session,
} from "../state.ts";
import { PROVIDER_TRAITS } from "./catalogue.ts";
import {
  createOpenCode2Request,
  createPermissionRequest,
  createQuestionRequest,
  describeAction,
  simulateUsage,
  type ToolCallSummary,
} from "./formats.ts";
import { callMcpTool } from "./mcp.ts";
import { getProcessEnv, listOpenCodeRules } from "./opencode.ts";
import { PERMISSION_POLICIES, type Action } from "./permission-policies.ts";
import { validateMode } from "./validation.ts";

const SUCCESS_RESULT: ToolResult = { isError: false, text: "" };

function simulateModelRequest(state: DaemonState, activeTurn: ActiveTurn): Promise<void> {
  const { signal } = activeTurn.abortController;
  return state.modelDelayMs
    ? sleep(state.modelDelayMs, undefined, { signal })
    : nextTick(undefined, { signal });
}

/** Returns the reason if the provider or the user denies `action`, and undefined if it is allowed. */
async function requestAuthorization(
  agent: AgentRecord,
  activeTurn: ActiveTurn,
  action: Action,
  call: ToolCallSummary,
): Promise<string | undefined> {
  const { family } = agent.provider;
  const decision = PERMISSION_POLICIES[family](agent, action);
  if (decision !== "ask") return decision === "deny" ? "Refused by the agent's settings" : undefined;
  const { cwd } = agent.config;
  const request = agent.usesSharedServer
    ? createOpenCode2Request(cwd, action, call)
    : createPermissionRequest(family, cwd, action, call);
  const { behavior, message } = await activeTurn.requestPermission(request);
  if (behavior === "deny") return (family === "claude" && message) || "Permission denied";
}

async function performAction(
  agent: AgentRecord,
  activeTurn: ActiveTurn,
  action: Action,
  execute: (call: ToolCallSummary) => Promise<ToolResult>,
): Promise<ToolResult> {
  const call = { callId: randomUUID(), ...describeAction(agent.provider.family, agent.config.cwd, action) };
  activeTurn.addItem({ type: "tool_call", ...call, status: "running", error: null });
  const denialReason = await requestAuthorization(agent, activeTurn, action, call);
  activeTurn.abortController.signal.throwIfAborted();
  const toErrorResult = (error: unknown): ToolResult => ({ isError: true, text: getErrorMessage(error) });
  const result = denialReason ? toErrorResult(denialReason) : await execute(call).catch(toErrorResult);
  const detail = "filePath" in call.detail ? call.detail : { ...call.detail, output: result.text };
  const error = result.isError ? result.text : null;
  activeTurn.addItem({
    type: "tool_call",
    ...call,
    detail,
    status: result.isError ? "failed" : "completed",
    error,
  });
  return result;
}

function runShell(
  { config, launchEnv }: AgentRecord,
  command: string,
  signal: AbortSignal,
): Promise<ToolResult> {
  const options = { cwd: config.cwd, env: { PATH: process.env.PATH, ...launchEnv }, signal };
  return new Promise((resolveResult) => {
    exec(command, options, (error, stdout, stderr) =>
      resolveResult({ isError: !!error, text: stdout + stderr }),
    );
  });
}

async function runSubagent(
  state: DaemonState,
  agent: AgentRecord,
  call: ToolCallSummary,
  title: string,
  operation?: () => unknown,
): Promise<ToolResult> {
  const { provider } = agent.config;
  const subagentFields = {
    id: randomUUID(),
    parentAgentId: agent.id,
    provider,
    title,
    description: null,
    createdAt: getTimestamp(),
  };
  const publishStatus = (status: string): void => {
    const subagent = { ...subagentFields, toolCallId: call.callId, status, updatedAt: getTimestamp() };
    publishEvent(state, "agent.provider_subagents.update", { kind: "upsert", subagent });
  };
  publishStatus("running");
  try {
    await operation?.();
  } catch (error) {
    publishStatus(agent.turn ? "failed" : "canceled");
    throw error;
  }
  publishStatus("completed");
  return SUCCESS_RESULT;
}

/** Concurrent actions form one round, and each round ends in one more model request. */
function createRoundRunner(
  state: DaemonState,
  activeTurn: ActiveTurn,
): <Result>(operation: () => Promise<Result>) => Promise<Result> {
  let runningCount = 0;
  return async (operation) => {
    activeTurn.abortController.signal.throwIfAborted();
    runningCount++;
    const result = await operation().finally(() => {
      runningCount--;
    });
    activeTurn.abortController.signal.throwIfAborted();
    if (runningCount) return result;
    activeTurn.record.modelRequests++;
    await simulateModelRequest(state, activeTurn);
    return result;
  };
}

function createTurn(state: DaemonState, agent: AgentRecord, activeTurn: ActiveTurn): Turn {
  const { config, provider } = agent;
  const { signal } = activeTurn.abortController;
  const runInRound = createRoundRunner(state, activeTurn);
  const runAction = (
    action: Action,
    execute: (call: ToolCallSummary) => Promise<ToolResult>,
  ): Promise<ToolResult> => runInRound(() => performAction(agent, activeTurn, action, execute));
  const tryAction: (...args: Parameters<typeof runAction>) => Promise<boolean> = async (action, execute) =>
    !(await runAction(action, execute)).isError;
  return {
    ...structuredClone({
      agent: toAgentSnapshot(agent),
      config,
      env: getProcessEnv(agent),
      shellEnv: agent.launchEnv,
    }),
    prompt: activeTurn.record.prompt,
    steered: activeTurn.steered,
    signal,
    systemPrompt: PROVIDER_TRAITS[provider.family].supportsSystemPrompt ? config.systemPrompt : undefined,
    outputSchema: PROVIDER_TRAITS[provider.family].supportsOutputSchema ? activeTurn.outputSchema : undefined,
    write(relativePath, text) {
      const path = resolve(config.cwd, relativePath);
      return tryAction({ kind: "write", path, text }, async () => {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, text);
        return SUCCESS_RESULT;
      });
    },
    shell: (command) => tryAction({ kind: "shell", command }, () => runShell(agent, command, signal)),
    subagent: (title, operation) =>
      tryAction({ kind: "subagent", title }, (call) => runSubagent(state, agent, call, title, operation)),
    async tool(tool, input = {}) {
      const [firstServer] = Object.entries(config.mcpServers ?? {});
      if (!firstServer) return { isError: true, text: `No such tool: ${tool}` };
      const [server, serverConfig] = firstServer;
      return runAction({ kind: "tool", server, tool, input }, () =>
        callMcpTool(serverConfig, tool, input, signal),
      );
    },
    async ask(text) {
      const { behavior, updatedInput } = await runInRound(() =>
        activeTurn.requestPermission(createQuestionRequest(provider.family, text)),
      );
      return behavior === "allow" ? Object.values(updatedInput?.answers ?? {}).join("\n") : null;
    },
    request: (request) => activeTurn.requestPermission(request),
    say(text) {
      // Text arrives in fragments.
      const parts = text.split(/(?<=^\S+\s)/).filter(Boolean);
      parts.forEach((part) => activeTurn.addItem({ type: "assistant_message", text: part }));
    },
    sleep: (durationMs) => sleep(durationMs, undefined, { signal }),
    unanswered(text) {
      activeTurn.record.modelRequests--;
      return text;
    },
    fail(message) {
      throw new Error(message);
    },
  };
}

export function openScriptedSession(state: DaemonState, agent: AgentRecord): Promise<Session> {
  const { family, entry, patch } = agent.provider;
  const modes = patch?.modes ?? entry.modes ?? [];
  // Codex saves a thread only with its first prompt. From 0.15, Paseo starts a new thread if none was saved.
  if (family === "codex" && state.profile === "0.13" && agent.sessionId && !agent.lastUserMessageAt) {
    return Promise.reject(new Error(`no rollout found for thread id ${agent.sessionId}`));
  }
  return Promise.resolve({
    id: agent.sessionId ?? randomUUID(),
    model: agent.config.model ?? null,
    modes,
    async run(activeTurn) {
      await simulateModelRequest(state, activeTurn);
      // Fails the turn if the mode is not one of OpenCode's agents.
      if (family === "opencode") listOpenCodeRules(agent);
      const turn = createTurn(state, agent, activeTurn);
      turn.say((await state.scripts.custom?.(turn)) ?? (await state.scripts.fallback(turn)) ?? "");
      agent.modelRequestCount = (agent.modelRequestCount ?? 0) + activeTurn.record.modelRequests;
      return { usage: simulateUsage(family, activeTurn.record.modelRequests, agent.modelRequestCount) };
    },
    setMode(modeId) {
      // OpenCode looks its agent up only when a turn starts, and Codex has a mode that it does not list.
      const isUnlistedModeAllowed = family === "opencode" || (family === "codex" && modeId === "read-only");
      if (!isUnlistedModeAllowed) validateMode(agent.config.provider, modes, modeId);
      return Promise.resolve();
    },
    close: () => Promise.resolve(),
  });
}
