import { throwError } from "../../base/errors";
import { conversationSchema, type AgentSession, type Conversation } from "../../domain/conversation";
import { Collection, type Store } from "../collection";

export class ConversationRepository extends Collection<Conversation, "lead" | "member" | "source" | "agent"> {
  constructor(store: Store) {
    super(store, {
      directory: "conversations",
      schema: conversationSchema,
      isCached: true,
      // A conversation is saved several times in every turn, while the fields of its session views rarely change.
      topics: {
        conversations: true,
        sessions: ({ title, workspace, sessions }) => [
          title,
          workspace,
          sessions.map(({ agentId }) => agentId),
        ],
      },
      indexes: {
        lead: ({ leadId }) => [leadId],
        member: ({ memberId }) => [memberId],
        source: ({ handedFrom }) => [handedFrom],
        agent: ({ sessions }) => sessions.map(({ agentId }) => agentId),
      },
    });
  }

  get(conversationId: string | null): Conversation {
    return this.find(conversationId) ?? throwError("conversationNotFound");
  }

  listByLead(leadId: string): Conversation[] {
    return this.listByIndex("lead", leadId);
  }

  listByMember(memberId: string): Conversation[] {
    return this.listByIndex("member", memberId);
  }

  /** Returns the conversations that `conversationId` handed work to. */
  listHandoffTargets(conversationId: string): Conversation[] {
    return this.listByIndex("source", conversationId);
  }

  /** Returns the sessions of all of the lead's roles. */
  listSessionsByLead(leadId: string): AgentSession[] {
    return this.listByLead(leadId).flatMap(({ sessions }) => sessions);
  }

  findByAgentId(agentId: string | undefined): Conversation | undefined {
    return this.listByIndex("agent", agentId)[0];
  }

  findSession(agentId: string | undefined): AgentSession | undefined {
    return this.findByAgentId(agentId)?.sessions.find((session) => session.agentId === agentId);
  }
}
