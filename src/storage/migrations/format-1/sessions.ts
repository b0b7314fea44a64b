// Converts the records that hold agent sessions: conversations and leads.
import type { AgentSession, Conversation } from "../../../domain/conversation";
import type { Lead, LeadMessage } from "../../../domain/lead";
import type { Format1Conversation, Format1Lead, Format1Session } from "./record-schemas";

const PAUSE_REASONS = { person: "user", cap: "budget" } as const;
const TOOL_REPLY_ID_PATTERN = /^reply(\d+)-/;

export function convertSession(session: Format1Session): AgentSession {
  const { rights: permissions } = session;
  return {
    agentId: session.agentId,
    workspaceId: session.workspaceId,
    configHash: session.fingerprint || null,
    model: session.model,
    baseProviderId: session.base,
    permissions: {
      canWrite: permissions.edits,
      directory: permissions.directory,
      writePaths: permissions.folders,
      buildPaths: permissions.writable,
      isConfined: permissions.confined,
      allowedCommands: permissions.commands,
    },
    requiredModeId: session.guardMode,
    usesPermissionPolicy: session.judged,
    hasReceivedBrief: session.briefed,
    factIds: session.factIds,
    costUsd: session.costUsd,
    lastProcessedMessageAt: session.heardAt,
  };
}

export function convertConversation(conversation: Format1Conversation): Conversation {
  const { delegated: isDelegated, place: workspace, seats: sessions, ...fields } = conversation;
  return { ...fields, isDelegated, workspace, sessions: sessions.map(convertSession) };
}

function getMessageKind(messageId: string): LeadMessage["kind"] {
  if (messageId.startsWith("hello-")) return "greeting";
  return messageId.startsWith("team-") ? "teamUpdate" : "toolReply";
}

/** Format 1 had the count of consecutive replies only in their ids, so it is known only while a reply is pending. */
function findLastToolReply(messages: LeadMessage[]): Lead["lastToolReply"] {
  const replies = messages.flatMap(({ messageId }) => {
    const match = TOOL_REPLY_ID_PATTERN.exec(messageId);
    return match ? { messageId, count: Number(match[1]) } : [];
  });
  return replies.at(-1);
}

export function convertLead(lead: Format1Lead): Record<keyof Lead, unknown> {
  const { request } = lead;
  const pendingMessages = lead.notes.map(({ ref, sent, text }): LeadMessage => ({
    messageId: ref,
    kind: getMessageKind(ref),
    status: sent === "no" ? "pending" : "sending",
    text,
  }));
  return {
    id: lead.id,
    source: lead.over,
    workspace: lead.place,
    session: lead.seat && convertSession(lead.seat),
    token: lead.token,
    toolTransport: lead.route,
    delegationSettings: lead.controls,
    pauseReason: lead.paused && PAUSE_REASONS[lead.paused],
    isClosed: lead.closed,
    teamDescriptionHash: lead.told,
    pendingMessages,
    budgetUsage: { requestId: request.id || null, taskCount: request.tasks, costUsd: request.costUsd },
    lastToolCallHash: lead.lastBlock,
    lastToolReply: findLastToolReply(pendingMessages),
  };
}
