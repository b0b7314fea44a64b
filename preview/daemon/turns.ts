// An agent's process, its turns and their permission requests.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Params } from "../sdk/protocol.ts";
import type { PermissionResponse, RunResult, UnknownRecord, Usage } from "../sdk/types.ts";
import { PROVIDER_TRAITS } from "./providers/catalogue.ts";
import { emitAgentHook, publishAgentChange, toAgentSnapshot } from "./snapshots.ts";
import {
  getErrorMessage,
  getTimestamp,
  publishEvent,
  waitUntil,
  type ActiveTurn,
  type AgentRecord,
  type DaemonState,
  type PermissionDraft,
  type Session,
} from "./state.ts";
import { appendTimelineItem, findLastMessage, publishStreamEvent, rebuildTimeline } from "./timeline.ts";

type TurnOutcome =
  | { kind: "completed" }
  | { kind: "failed"; error: { message: string } }
  | { kind: "canceled"; reason: string };
type Prompt = Omit<Params<"agents.send">, "agentId"> & { outputSchema?: UnknownRecord };

const IDLE_WAIT_TIMEOUT_MS = 60_000;

/** Runs `operation` after the operations already queued for `agent`. */
export function runExclusive<Result>(agent: AgentRecord, operation: () => Promise<Result>): Promise<Result> {
  const result = agent.queue.then(operation);
  agent.queue = result.catch(() => undefined);
  return result;
}

export async function openSession(state: DaemonState, agent: AgentRecord): Promise<Session> {
  if (agent.session) return agent.session;
  const { provider, cwd, title = null } = agent.config;
  if (!existsSync(cwd)) throw new Error(`Working directory does not exist: ${cwd}`);
  const { env } = await state.hooks.before("agent.session_open", {
    agentId: agent.id,
    workspaceId: agent.workspace.id,
    provider,
    cwd,
    env: agent.env,
    reason: agent.sessionId ? "resume" : "create",
    purpose: agent.archivedAt ? "history" : "interactive",
    ...(state.profile !== "0.13" && { title, labels: agent.labels, tools: [], mcpServers: {} }),
  });
  agent.launchEnv = { ...env, PASEO_AGENT_ID: agent.id, PASEO_AGENT_CWD: cwd };
  const session = await agent.provider.open(state, agent);
  Object.assign(agent, { session, sessionId: session.id, sessionTurnCount: 0, status: "idle" });
  if (state.agents.get(agent.id) === agent) publishAgentChange(state, agent);
  return session;
}

export async function closeSession(state: DaemonState, agent: AgentRecord): Promise<void> {
  const { session } = agent;
  cancelTurn(state, agent);
  Object.assign(agent, { session: null, status: "closed", lastUsage: undefined });
  // Only later Paseo versions store `env` with the agent.
  if (state.profile === "0.13") agent.env = {};
  publishAgentChange(state, agent);
  if (session) emitAgentHook(state, "agent.closed", agent);
  await session?.close();
}

/** Applies a daemon shutdown to `agent`. If `isKilled`, the agent's record keeps its last status. */
export async function simulateSessionLoss(
  state: DaemonState,
  agent: AgentRecord,
  isKilled: boolean,
): Promise<void> {
  const { session, turn } = agent;
  Object.assign(agent, { session: null, turn: null, lastUsage: undefined, lastError: undefined });
  if (turn) Object.assign(turn.record, { endedAt: Date.now(), outcome: "canceled" });
  turn?.abortController.abort();
  agent.pendingPermissions.forEach(({ resolve }) => resolve({ behavior: "deny" }));
  agent.pendingPermissions.clear();
  agent.timeline = rebuildTimeline(agent.timeline.entries);
  agent.workspace.status = "done";
  if (state.profile === "0.13") agent.env = {};
  if (!isKilled) agent.status = "closed";
  await session?.close();
}

function requestAttention(state: DaemonState, agent: AgentRecord, reason: AgentRecord["attention"]): void {
  const payload = { agentId: agent.id, reason, timestamp: getTimestamp(), shouldNotify: false };
  agent.attention = reason;
  publishEvent(state, "agent_attention_required", payload);
}

function requestPermission(
  state: DaemonState,
  agent: AgentRecord,
  draft: PermissionDraft,
): Promise<PermissionResponse> {
  const { provider, featureValues } = agent.config;
  const isAutoAccepted =
    PROVIDER_TRAITS[agent.provider.family].feature === "auto_accept" && featureValues?.auto_accept;
  if (isAutoAccepted && draft.kind === "tool") return Promise.resolve({ behavior: "allow" });
  return new Promise((resolve) => {
    const request = { id: randomUUID(), provider, ...draft };
    agent.pendingPermissions.set(request.id, { request, resolve });
    publishStreamEvent(state, agent, { type: "permission_requested", request });
    emitAgentHook(state, "agent.permission_requested", agent, { request });
    requestAttention(state, agent, "permission");
    publishAgentChange(state, agent);
  });
}

/** Ignores an unknown `requestId`. */
export function respondToPermission(
  state: DaemonState,
  agent: AgentRecord,
  requestId: string,
  resolution: PermissionResponse,
): void {
  const pendingPermission = agent.pendingPermissions.get(requestId);
  if (!pendingPermission) return;
  agent.pendingPermissions.delete(requestId);
  if (!agent.pendingPermissions.size) agent.attention = null;
  pendingPermission.resolve(resolution);
  // Paseo has never been observed to emit these events for OpenCode.
  if (agent.provider.family !== "opencode") {
    publishStreamEvent(state, agent, { type: "permission_resolved", requestId, resolution });
    emitAgentHook(state, "agent.permission_resolved", agent, { requestId, resolution });
  }
  publishAgentChange(state, agent);
  if (resolution.behavior === "deny" && resolution.interrupt) cancelTurn(state, agent);
}

function denyPendingPermissions(state: DaemonState, agent: AgentRecord): void {
  for (const id of agent.pendingPermissions.keys()) {
    respondToPermission(state, agent, id, { behavior: "deny", message: "Interrupted" });
  }
}

/** Ends the turn without publishing the new status, because a replacement turn may start immediately. */
function endTurn(state: DaemonState, agent: AgentRecord, outcome: TurnOutcome): void {
  const { turn } = agent;
  if (!turn) return;
  const turnId = turn.id;
  turn.abortController.abort();
  denyPendingPermissions(state, agent);
  Object.assign(turn.record, { endedAt: Date.now(), outcome: outcome.kind });
  if (outcome.kind === "failed") {
    agent.lastError = outcome.error.message;
    appendTimelineItem(state, agent, {
      type: "assistant_message",
      text: `[System Error] ${agent.lastError}`,
    });
    publishStreamEvent(state, agent, { type: "turn_failed", turnId, error: agent.lastError });
  } else if (outcome.kind === "canceled") {
    publishStreamEvent(state, agent, { type: "turn_canceled", turnId, reason: outcome.reason });
  } else {
    publishStreamEvent(state, agent, { type: "turn_completed", turnId, usage: agent.lastUsage });
  }
  Object.assign(agent, { turn: null, status: outcome.kind === "failed" ? "error" : "idle" });
  const timeline = state.profile === "0.13" ? [] : undefined;
  emitAgentHook(state, "agent.turn_ended", agent, { turnId, outcome, timeline });
}

const INTERRUPTED_OUTCOME: TurnOutcome = { kind: "canceled", reason: "Interrupted" };

export function cancelTurn(state: DaemonState, agent: AgentRecord): void {
  if (!agent.turn) return;
  endTurn(state, agent, INTERRUPTED_OUTCOME);
  publishAgentChange(state, agent);
}

function recordPrompt(state: DaemonState, agent: AgentRecord, prompt: Prompt): string {
  const { text, sourceAgentId, messageId = randomUUID() } = prompt;
  agent.lastUserMessageAt = getTimestamp();
  if (!sourceAgentId) {
    appendTimelineItem(state, agent, { type: "user_message", text, messageId, clientMessageId: messageId });
    return text;
  }
  appendTimelineItem(state, agent, {
    type: "tool_call",
    callId: messageId,
    name: "agent_message",
    status: "completed",
    error: null,
    detail: { type: "unknown", input: null, output: null },
    agentMessage: { event: "message", sender: { id: sourceAgentId }, text },
  });
  const escapedText = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `<paseo-system sender="${sourceAgentId}">${escapedText}</paseo-system>`;
}

function startTurn(state: DaemonState, agent: AgentRecord, session: Session, prompt?: Prompt): void {
  const startedAt = Date.now();
  agent.sessionTurnCount++;
  const turn: ActiveTurn = {
    id: `${prompt ? "foreground" : "autonomous"}-turn-${agent.sessionTurnCount}`,
    record: { agentId: agent.id, prompt: "", modelRequests: 1, startedAt, endedAt: null, outcome: "running" },
    outputSchema: prompt?.outputSchema,
    steered: [],
    abortController: new AbortController(),
    addItem(item) {
      if (agent.turn === turn) appendTimelineItem(state, agent, item);
    },
    requestPermission: (draft) =>
      agent.turn === turn ? requestPermission(state, agent, draft) : Promise.resolve({ behavior: "deny" }),
  };
  const finishTurn = (outcome: TurnOutcome, usage?: Usage): void => {
    if (agent.turn !== turn) return;
    agent.lastUsage = usage ?? agent.lastUsage;
    endTurn(state, agent, outcome);
    requestAttention(state, agent, outcome.kind === "failed" ? "error" : "finished");
    publishAgentChange(state, agent);
  };
  Object.assign(agent, { turn, status: "running", lastError: undefined });
  state.turns.push(turn.record);
  publishStreamEvent(state, agent, { type: "turn_started", turnId: turn.id });
  if (prompt) turn.record.prompt = recordPrompt(state, agent, prompt);
  emitAgentHook(state, "agent.turn_started", agent, { turnId: turn.id });
  publishAgentChange(state, agent);
  session.run(turn).then(
    ({ usage, isCanceled }) => finishTurn(isCanceled ? INTERRUPTED_OUTCOME : { kind: "completed" }, usage),
    (error: unknown) => finishTurn({ kind: "failed", error: { message: getErrorMessage(error) } }),
  );
}

export async function setMode(state: DaemonState, agent: AgentRecord, modeId: string): Promise<void> {
  const session = await openSession(state, agent);
  await session.setMode(modeId);
  agent.config.modeId = modeId;
  publishAgentChange(state, agent);
}

export function sendPrompt(state: DaemonState, agent: AgentRecord, prompt: Prompt): Promise<void> {
  return runExclusive(agent, async () => {
    agent.archivedAt = null;
    const session = await openSession(state, agent);
    if (prompt.sessionMode) await setMode(state, agent, prompt.sessionMode);
    const behavior = prompt.activeTurnBehavior ?? (prompt.sourceAgentId ? "steer" : "interrupt");
    if (agent.turn && behavior === "steer" && PROVIDER_TRAITS[agent.provider.family].supportsSteering) {
      agent.turn.steered.push(recordPrompt(state, agent, prompt));
      denyPendingPermissions(state, agent);
      return;
    }
    endTurn(state, agent, INTERRUPTED_OUTCOME);
    startTurn(state, agent, session, prompt);
  });
}

export async function startAutonomousTurn(state: DaemonState, agent: AgentRecord): Promise<void> {
  await waitUntil(state, () => !agent.turn, IDLE_WAIT_TIMEOUT_MS);
  await runExclusive(agent, async () => {
    const session = await openSession(state, agent);
    startTurn(state, agent, session);
  });
}

function getRunStatus(agent: AgentRecord): RunResult["status"] {
  if (agent.pendingPermissions.size > 0) return "permission";
  return agent.status === "error" ? "error" : "idle";
}

export async function waitForFinish(
  state: DaemonState,
  agent: AgentRecord,
  timeoutMs: number,
): Promise<RunResult> {
  const hasFinished = await waitUntil(
    state,
    () => !agent.turn || agent.pendingPermissions.size > 0,
    timeoutMs,
  );
  const final = toAgentSnapshot(agent);
  if (!hasFinished) return { status: "timeout", final, error: null, lastMessage: null };
  const status = getRunStatus(agent);
  const lastMessage = agent.session ? findLastMessage(agent) : null;
  return { status, final, error: agent.lastError ?? null, lastMessage };
}
