import type { Clock } from "../base/clock";
import { createId } from "../base/ids";
import type { KeyedMutex } from "../base/locks";
import { quoteUntrustedText } from "../base/text";
import type { AgentSession, Conversation } from "../domain/conversation";
import type { Lead } from "../domain/lead";
import type { Member } from "../domain/member";
import type { Host } from "../host/adapter";
import type { PaseoAgent } from "../host/sdk/types";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { RecentTranscriptRepository } from "../storage/repositories/recent-transcripts";
import { archiveIfActive } from "./agent-lifecycle";
import { formatTranscriptLine } from "./transcript";

const MAX_RECORDED_REQUEST_LENGTH = 2000;
const MAX_RECORDED_ANSWER_LENGTH = 4000;

export type ConversationInput = Pick<
  Conversation,
  "memberId" | "leadId" | "workspace" | "title" | "effort" | "handedFrom"
>;

interface ConversationServiceDependencies {
  clock: Pick<Clock, "now">;
  conversations: ConversationRepository;
  host: Pick<Host, "archiveAgent" | "findAgent">;
  locks: KeyedMutex;
  recentTranscripts: Pick<RecentTranscriptRepository, "append" | "getText" | "removeIfReadable">;
}

/** Creates, updates and removes conversations and their sessions. It starts no agent. */
export class ConversationService {
  constructor(private readonly dependencies: ConversationServiceDependencies) {}

  create(input: ConversationInput, { isDelegated } = { isDelegated: false }): Conversation {
    const { conversations, clock } = this.dependencies;
    return conversations.save({
      ...input,
      id: createId(),
      isDelegated,
      sessions: [],
      updatedAt: clock.now(),
    });
  }

  /** Returns the one conversation that receives all of the lead's tasks for `member`. */
  ensureDelegated(lead: Lead, member: Member): Conversation {
    const existingConversation = this.dependencies.conversations
      .listByLead(lead.id)
      .find(({ isDelegated, memberId }) => isDelegated && memberId === member.id);
    const input = {
      memberId: member.id,
      leadId: lead.id,
      workspace: lead.workspace,
      title: member.teammate.name,
    };
    return existingConversation ?? this.create(input, { isDelegated: true });
  }

  /** Makes `session` the conversation's reader or writer, in place of any earlier one. */
  saveSession(
    conversationId: string,
    session: AgentSession,
    fields?: Pick<Conversation, "lastAgentId">,
  ): void {
    const { conversations, clock } = this.dependencies;
    const conversation = conversations.get(conversationId);
    const index = conversation.sessions.findIndex(
      ({ permissions }) => permissions.canWrite === session.permissions.canWrite,
    );
    const sessions =
      index < 0 ? [...conversation.sessions, session] : conversation.sessions.with(index, session);
    conversations.save({ ...conversation, ...fields, sessions, updatedAt: clock.now() });
  }

  /** Does nothing if the agent has no session. */
  updateSession(agentId: string, fields: Partial<AgentSession>): void {
    const { conversations } = this.dependencies;
    const conversation = conversations.findByAgentId(agentId);
    const session = conversations.findSession(agentId);
    if (conversation && session) this.saveSession(conversation.id, { ...session, ...fields });
  }

  /** Records a finished turn of `agent`: what was said, its cost so far, and that its last message is processed. */
  recordExchange(agentId: string, agent: PaseoAgent | null, request: string, answer: string): void {
    const { conversations, recentTranscripts } = this.dependencies;
    const conversation = conversations.findByAgentId(agentId);
    const session = conversations.findSession(agentId);
    if (!conversation || !session) return;
    recentTranscripts.append(conversation.id, [
      formatTranscriptLine("Asked", request, MAX_RECORDED_REQUEST_LENGTH),
      formatTranscriptLine("Answered", answer, MAX_RECORDED_ANSWER_LENGTH),
    ]);
    const updatedSession = {
      ...session,
      lastProcessedMessageAt: agent?.lastUserMessageAt,
      costUsd: agent?.lastUsage?.totalCostUsd ?? session.costUsd,
    };
    this.saveSession(conversation.id, updatedSession, { lastAgentId: agentId });
  }

  /** Returns the recent messages as a quotation for a prompt, or an empty string if there are none. */
  quoteRecentMessages(conversationId: string): string {
    const text = this.dependencies.recentTranscripts.getText(conversationId);
    return text && quoteUntrustedText("earlier in this conversation", text);
  }

  /** Takes the conversation's lock, so that an agent that is being started exists first. */
  archiveAgents(conversationId: string): Promise<void> {
    return this.dependencies.locks.runExclusive(`conversation:${conversationId}`, () =>
      this.archiveSessions(conversationId),
    );
  }

  remove(conversationId: string, { shouldArchiveAgents }: { shouldArchiveAgents: boolean }): Promise<void> {
    const { conversations, locks, recentTranscripts } = this.dependencies;
    return locks.runExclusive(`conversation:${conversationId}`, async () => {
      if (shouldArchiveAgents) await this.archiveSessions(conversationId);
      recentTranscripts.removeIfReadable(conversationId);
      conversations.remove(conversationId);
    });
  }

  private async archiveSessions(conversationId: string): Promise<void> {
    const { conversations, host } = this.dependencies;
    const sessions = conversations.find(conversationId)?.sessions ?? [];
    for (const { agentId } of sessions) await archiveIfActive(host, agentId);
  }
}
