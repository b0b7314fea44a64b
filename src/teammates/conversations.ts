import type { z } from "zod";
import type { ChatService } from "../agents/chats";
import type { ConversationInput, ConversationService } from "../agents/conversations";
import type { MemberResolver } from "../agents/members";
import { readRecentMessages, type TimelineHost } from "../agents/transcript";
import { throwError } from "../base/errors";
import type { createConversationRpc, OpenedConversation } from "../contracts/conversations";
import type { TeammateRow } from "../contracts/library";
import type { Conversation } from "../domain/conversation";
import type { TaskMode } from "../domain/jobs/model";
import { canEditInMode } from "../domain/member";
import type { WorkspaceRef } from "../domain/workspace";
import type { TaskService } from "../engine/task-service";
import type { Host } from "../host/adapter";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { LeadRepository } from "../storage/repositories/leads";
import type { RecentTranscriptRepository } from "../storage/repositories/recent-transcripts";
import { requireRunnable, type TeammateCatalog } from "./catalog";
import type { CheckoutResolver } from "./checkouts";

const MAX_TITLE_LENGTH = 80;

interface FirstTask {
  /** An empty objective starts no task. */
  objective: string;
  mode: TaskMode;
  context?: string;
}

interface TeammateConversationServiceDependencies {
  chatService: Pick<ChatService, "openChat">;
  checkouts: Pick<CheckoutResolver, "ensureCheckoutWorkspace" | "ensureDefaultWorkspace">;
  conversations: Pick<ConversationRepository, "get" | "listByMember" | "save">;
  conversationService: Pick<ConversationService, "create" | "remove">;
  host: Pick<Host, "findAgent"> & TimelineHost;
  leads: Pick<LeadRepository, "findInWorkspace">;
  members: Pick<MemberResolver, "getConversationWithMember">;
  recentTranscripts: Pick<RecentTranscriptRepository, "getText">;
  taskService: Pick<TaskService, "assignTask" | "cancelConversationTasks">;
  teammateCatalog: Pick<TeammateCatalog, "getRow">;
}

function truncateTitle(text: string): string {
  const [firstLine = ""] = text.split("\n", 1);
  return firstLine.slice(0, MAX_TITLE_LENGTH);
}

/** Manages the user's conversations with library teammates and roles. */
export class TeammateConversationService {
  constructor(private readonly dependencies: TeammateConversationServiceDependencies) {}

  /** Returns the newest conversations first. */
  listConversations(memberId: string): Conversation[] {
    return this.dependencies.conversations
      .listByMember(memberId)
      .toSorted((a, b) => b.updatedAt - a.updatedAt);
  }

  async createConversation(
    request: z.output<typeof createConversationRpc.input>,
  ): Promise<OpenedConversation> {
    const { leads, teammateCatalog } = this.dependencies;
    const { memberId, message, mode, effort, directory } = request;
    const row = teammateCatalog.getRow(memberId);
    requireRunnable(row);
    const workspace = await this.ensureWorkspace(row, directory);
    const lead = row.kind === "role" ? leads.findInWorkspace(row.teamId, workspace.workspaceId) : undefined;
    return this.startConversation(
      { memberId, leadId: lead?.id ?? null, workspace, title: message || row.teammate.name, effort },
      { objective: message, mode },
    );
  }

  /** Starts the agent before the task, so that an agent that cannot start leaves no conversation and no task. */
  async startConversation(input: ConversationInput, task: FirstTask): Promise<OpenedConversation> {
    const { chatService, conversationService, members, taskService } = this.dependencies;
    const { id: conversationId } = conversationService.create({
      ...input,
      title: truncateTitle(input.title),
    });
    try {
      const { member } = members.getConversationWithMember(conversationId);
      const agentId = await chatService.openChat(conversationId, canEditInMode(member, task.mode));
      if (task.objective) taskService.assignTask(conversationId, { originAgentId: agentId, ...task });
      return { conversationId, agentId };
    } catch (error) {
      await conversationService.remove(conversationId, { shouldArchiveAgents: true });
      throw error;
    }
  }

  renameConversation(conversationId: string, title: string): void {
    const { conversations } = this.dependencies;
    conversations.save({ ...conversations.get(conversationId), title });
  }

  /** Cancels its tasks first, or they would stay on the dashboard as interrupted. A lead is notified of its own. */
  async deleteConversation(conversationId: string): Promise<void> {
    const { conversationService, taskService } = this.dependencies;
    taskService.cancelConversationTasks(conversationId);
    await conversationService.remove(conversationId, { shouldArchiveAgents: true });
  }

  /** Returns the last `maxLength` characters of the chat of the agent that worked last, or of the stored transcript. */
  async readTranscript(conversation: Conversation, maxLength: number): Promise<string> {
    const { host, recentTranscripts } = this.dependencies;
    const agentId = conversation.lastAgentId ?? conversation.sessions[0]?.agentId;
    const agent = agentId ? await host.findAgent(agentId) : null;
    // Reading the timeline of an archived agent starts its process, after which a Codex agent cannot be revived.
    const isReadable = agent && !agent.archivedAt;
    const timelineText = isReadable
      ? await readRecentMessages(host, agent.id, maxLength).catch(() => "")
      : "";
    return timelineText || recentTranscripts.getText(conversation.id).slice(-maxLength);
  }

  private ensureWorkspace(row: TeammateRow, directory: string | undefined): Promise<WorkspaceRef> {
    const { checkouts } = this.dependencies;
    if (!directory) return checkouts.ensureDefaultWorkspace(row);
    const isAssigned = row.kind === "library" && row.projectDirectories.includes(directory);
    if (!isAssigned) throwError("directoryNotAssigned", { directory });
    return checkouts.ensureCheckoutWorkspace(directory);
  }
}
