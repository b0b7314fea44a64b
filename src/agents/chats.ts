import type { RunInBackground } from "../base/background";
import { joinParagraphs } from "../base/text";
import { findSessionByAccess, type AgentSession } from "../domain/conversation";
import type { Member } from "../domain/member";
import type { SnapshotService } from "../git/snapshots/service";
import type { Host } from "../host/adapter";
import type { PaseoAgent } from "../host/sdk/types";
import { requiresInitialMessage } from "../providers/registry";
import type { ConnectorGrantService } from "./connector-grants";
import type { ConversationService } from "./conversations";
import type { MemberResolver } from "./members";
import { createGreetingId, GREETING } from "./message-ids";
import type { Outbox } from "./outbox";
import { hasCurrentPermissions } from "./permissions";
import type { SessionService } from "./sessions";

interface ChatServiceDependencies {
  connectorGrantService: Pick<ConnectorGrantService, "listRevokedConnectors">;
  conversationService: Pick<ConversationService, "quoteRecentMessages" | "updateSession">;
  host: Pick<Host, "findAgent">;
  members: Pick<MemberResolver, "getConversationWithMember">;
  outbox: Pick<Outbox, "deliver">;
  runInBackground: RunInBackground;
  sessionService: Pick<SessionService, "acquireSession">;
  snapshots: Pick<SnapshotService, "takeSnapshot">;
}

/** Only a message delivers a missing brief, revives an archived agent, or sets the mode that its limits depend on. */
function needsGreeting(session: AgentSession, agent: PaseoAgent | null): boolean {
  const lacksInitialMessage = requiresInitialMessage(session.baseProviderId) && !agent?.lastUserMessageAt;
  const isInWrongMode =
    session.requiredModeId !== undefined && agent?.currentModeId !== session.requiredModeId;
  return !session.hasReceivedBrief || lacksInitialMessage || isInWrongMode || Boolean(agent?.archivedAt);
}

/** Provides the agent that the user types to in a conversation. */
export class ChatService {
  constructor(private readonly dependencies: ChatServiceDependencies) {}

  /** Returns the agent's id. A guided teammate's chat is always its reader. */
  async openChat(conversationId: string, shouldWrite?: boolean): Promise<string> {
    const { conversationService, host, members, runInBackground, sessionService, snapshots } =
      this.dependencies;
    const { conversation, member } = members.getConversationWithMember(conversationId);
    const prefersWriter = shouldWrite ?? conversation.sessions[0]?.permissions.canWrite ?? true;
    const canWrite = member.teammate.authority === "edit" && prefersWriter;
    // A typed turn cannot wait for its snapshot, and only the first snapshot of a directory is slow.
    if (canWrite) runInBackground(snapshots.takeSnapshot(conversation.workspace.directory));
    const existingSession = findSessionByAccess(conversation, canWrite);
    if (existingSession && (await this.canKeepSession(existingSession, member))) {
      return existingSession.agentId;
    }

    const { session, briefing } = await sessionService.acquireSession({
      conversationId,
      canWrite,
      query: conversation.title,
    });
    const isNewAgent = session.agentId !== existingSession?.agentId;
    const recentMessages = isNewAgent ? conversationService.quoteRecentMessages(conversationId) : "";
    const agent = await host.findAgent(session.agentId);
    if (recentMessages || needsGreeting(session, agent)) {
      await this.sendGreeting(session, joinParagraphs(briefing, recentMessages, GREETING));
    }
    return session.agentId;
  }

  /** Opening a chat replaces its agent only if that has the wrong permissions, and never in the middle of a turn. */
  private async canKeepSession(session: AgentSession, member: Member): Promise<boolean> {
    const { connectorGrantService, host } = this.dependencies;
    const agent = await host.findAgent(session.agentId);
    if (!agent || agent.archivedAt) return false;
    if (agent.status === "running") return true;
    const hasRevokedConnectors = connectorGrantService.listRevokedConnectors(session.agentId).length > 0;
    return session.hasReceivedBrief && hasCurrentPermissions(session, member) && !hasRevokedConnectors;
  }

  private async sendGreeting({ agentId, requiredModeId }: AgentSession, text: string): Promise<void> {
    const { conversationService, outbox } = this.dependencies;
    const result = await outbox.deliver({
      agentId,
      messageId: createGreetingId(),
      text,
      requiredModeId,
      shouldRevive: true,
    });
    if (result === "sent") conversationService.updateSession(agentId, { hasReceivedBrief: true });
  }
}
