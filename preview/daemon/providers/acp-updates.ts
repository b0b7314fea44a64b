// Converts an ACP agent's updates and requests to Paseo's timeline items and permission requests.
import type {
  PromptResponse,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import type { ToolDetail, Usage } from "../../sdk/types.ts";
import type { ActiveTurn } from "../state.ts";

export interface AcpListener {
  /** Updates that arrive before the first call replay history that the daemon already has, and are dropped. */
  setTurn(turn: ActiveTurn): void;
  handleUpdate(update: SessionUpdate): void;
  handlePermissionRequest(request: RequestPermissionRequest): Promise<RequestPermissionResponse>;
  getUsage(promptUsage: PromptResponse["usage"]): Usage | undefined;
}

function toToolDetail({ kind, title, locations, rawInput, rawOutput, content }: ToolCallUpdate): ToolDetail {
  if (kind === "edit" || kind === "read") {
    return { type: kind, filePath: locations?.[0]?.path ?? title ?? "" };
  }
  if (kind !== "execute") {
    return { type: "unknown", input: rawInput ?? null, output: rawOutput ?? content ?? null };
  }
  return { type: "shell", command: (rawInput as { command?: string } | undefined)?.command ?? title ?? "" };
}

async function requestPermission(
  turn: ActiveTurn | undefined,
  rawRequest: RequestPermissionRequest,
): Promise<RequestPermissionResponse> {
  const { toolCall, options } = rawRequest;
  const response = await turn?.requestPermission({
    name: toolCall.kind ?? toolCall.title ?? "other",
    kind: toolCall.kind === "switch_mode" ? "mode" : "tool",
    title: toolCall.title ?? undefined,
    detail: toToolDetail(toolCall),
    actions: options.map(({ optionId: id, name: label, kind }) => ({
      id,
      label,
      behavior: kind.startsWith("allow") ? "allow" : "deny",
    })),
    metadata: { rawRequest },
  });
  const expectedKind = response?.behavior === "allow" ? "allow_once" : "reject_once";
  const optionId = response?.selectedActionId ?? options.find(({ kind }) => kind === expectedKind)?.optionId;
  if (!optionId || !turn || turn.abortController.signal.aborted) return { outcome: { outcome: "cancelled" } };
  return { outcome: { outcome: "selected", optionId } };
}

export function createAcpListener(): AcpListener {
  const toolCalls = new Map<string, ToolCallUpdate>();
  const runningCallIds = new Set<string>();
  let turn: ActiveTurn | undefined;
  let contextUsage: Usage | undefined;

  const trackToolCall = (update: ToolCallUpdate): void => {
    const callId = update.toolCallId;
    const call = { ...toolCalls.get(callId), ...update };
    const status = call.status === "completed" || call.status === "failed" ? call.status : "running";
    const error = status === "failed" ? (call.rawOutput ?? "Failed") : null;
    toolCalls.set(callId, call);
    if (status === "running") {
      runningCallIds.add(callId);
    } else {
      runningCallIds.delete(callId);
    }
    if (turn && status !== "running" && !runningCallIds.size) turn.record.modelRequests++;
    turn?.addItem({
      type: "tool_call",
      callId,
      name: call.kind ?? "other",
      detail: toToolDetail(call),
      status,
      error,
    });
  };

  return {
    setTurn(nextTurn) {
      turn = nextTurn;
      toolCalls.clear();
      runningCallIds.clear();
    },
    handlePermissionRequest: (request) => requestPermission(turn, request),
    handleUpdate(update) {
      switch (update.sessionUpdate) {
        case "agent_message_chunk":
        case "agent_thought_chunk": {
          const type = update.sessionUpdate === "agent_message_chunk" ? "assistant_message" : "reasoning";
          if (update.content.type === "text") turn?.addItem({ type, text: update.content.text });
          return;
        }
        case "tool_call":
        case "tool_call_update":
          return trackToolCall(update);
        case "usage_update": {
          const { used, size, cost } = update;
          contextUsage = {
            contextWindowUsedTokens: used,
            contextWindowMaxTokens: size,
            totalCostUsd: cost?.amount,
          };
          return;
        }
        default:
      }
    },
    getUsage(promptUsage) {
      if (!promptUsage) return contextUsage;
      const { inputTokens, outputTokens, cachedReadTokens } = promptUsage;
      return { ...contextUsage, inputTokens, outputTokens, cachedInputTokens: cachedReadTokens ?? undefined };
    },
  };
}
