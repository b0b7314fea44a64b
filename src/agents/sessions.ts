import { randomUUID } from "node:crypto";
import { createDirectories, requireCheckout } from "../base/directories";
import { throwError } from "../base/errors";
import type { KeyedMutex } from "../base/locks";
import { findSessionByAccess, type AgentSession, type Conversation } from "../domain/conversation";
import { getMemberWorkspaceTitle, type Member } from "../domain/member";
import type { McpGrant } from "../domain/permissions";
import type { WorkspaceRef } from "../domain/workspace";
import type { Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { Knowledge, KnowledgeLoader } from "../knowledge/knowledge";
import { supportsMcp, supportsSystemPrompt } from "../providers/registry";
import type { ConnectorRepository } from "../storage/repositories/connectors";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { LeadRepository } from "../storage/repositories/leads";
import { archiveIfActive } from "./agent-lifecycle";
import { buildBrief } from "./brief";
import type { ConnectorGrantService } from "./connector-grants";
import type { ConversationService } from "./conversations";
import { computeConfigHash, createSession, type LaunchPlan } from "./launch-plan";
import type { AgentLauncher } from "./launcher";
import type { MemberResolver } from "./members";
import { getMemberPermissions, hasCurrentPermissions } from "./permissions";
import type { WorkspaceService } from "./workspaces";

/** What a conversation's reader or writer would be started with now. */
export interface SessionPlan {
  conversation: Conversation;
  member: Member;
  workspace: WorkspaceRef;
  launchPlan: LaunchPlan;
  connectors: McpGrant[];
  knowledge: Knowledge;
  configHash: string;
}

export interface AcquiredSession {
  session: AgentSession;
  /** What the next message must start with: the brief if the agent lacks it, or the part that it may have lost. */
  briefing: string;
  /** The facts that the agent has not received yet. */
  newFacts: Knowledge["facts"];
}

interface SessionRequest {
  conversationId: string | null;
  canWrite: boolean;
  /** Selects the facts that go into the brief. */
  query: string;
}

interface SessionServiceDependencies {
  connectorGrantService: Pick<ConnectorGrantService, "recordGrants">;
  connectors: Pick<ConnectorRepository, "listGrants">;
  conversations: Pick<ConversationRepository, "find">;
  conversationService: Pick<ConversationService, "saveSession" | "updateSession">;
  host: Pick<Host, "archiveAgent" | "findAgent">;
  /** Returns whether the conversation's writer is in the middle of a task. */
  isConversationEditing: (conversationId: string) => boolean;
  knowledgeLoader: Pick<KnowledgeLoader, "loadKnowledge">;
  launcher: Pick<AgentLauncher, "planLaunch" | "requireConsents" | "startAgent">;
  leads: Pick<LeadRepository, "find">;
  locks: KeyedMutex;
  members: Pick<MemberResolver, "findConversationMember" | "getConversationWithMember">;
  workspaces: Pick<WorkspaceService, "ensureChatWorkspace" | "ensureWorkspace" | "isActive">;
}

function reuseSession(session: AgentSession, { member, knowledge }: SessionPlan): AcquiredSession {
  const { canWrite } = session.permissions;
  const newFacts = knowledge.facts.filter(({ id }) => !session.factIds.includes(id));
  if (!session.hasReceivedBrief) {
    return { session, briefing: buildBrief(member, { canWrite, knowledge }), newFacts };
  }
  // A brief that went in a message is lost when the conversation is compacted, and Paseo does not say when that is.
  const briefing = supportsSystemPrompt(session.baseProviderId)
    ? ""
    : buildBrief(member, { canWrite, knowledge: { skills: [], facts: [] } });
  return { session, briefing, newFacts };
}

/**
 * Permissions are fixed when an agent is created, so a conversation has a reader and a writer, and new settings replace
 * them.
 */
export class SessionService {
  constructor(private readonly dependencies: SessionServiceDependencies) {}

  async planSession({ conversationId, canWrite, query }: SessionRequest): Promise<SessionPlan> {
    const { members, workspaces, launcher, knowledgeLoader } = this.dependencies;
    const { conversation, member } = members.getConversationWithMember(conversationId);
    const { teammate } = member;
    const workspace = member.isProjectless ? await workspaces.ensureChatWorkspace() : conversation.workspace;
    requireCheckout(workspace);
    const connectors = this.dependencies.connectors.listGrants(teammate.connectors);
    const launchPlan = await launcher.planLaunch({
      choice: { ...teammate, effort: conversation.effort || teammate.effort },
      permissions: getMemberPermissions(member, workspace.directory, canWrite),
      kind: "role",
      mcp: connectors,
    });
    const checkout = member.isProjectless ? null : workspace;
    const knowledge = await knowledgeLoader.loadKnowledge({ memberId: member.id, teammate, checkout, query });
    // A new fact or a new colleague is no reason to discard an agent and everything that it has read.
    const stableBrief = buildBrief(
      { ...member, colleagues: [] },
      { canWrite, knowledge: { ...knowledge, facts: [] } },
    );
    const configHash = computeConfigHash(
      launchPlan,
      stableBrief,
      member.workspaceTitle,
      workspace.workspaceId,
    );
    return { conversation, member, workspace, launchPlan, connectors, knowledge, configHash };
  }

  /** Returns the conversation's reader or writer, and starts one if none matches the current settings. */
  acquireSession(request: SessionRequest): Promise<AcquiredSession> {
    return this.dependencies.locks.runExclusive(`conversation:${request.conversationId}`, async () => {
      const plan = await this.planSession(request);
      const session = findSessionByAccess(plan.conversation, request.canWrite);
      const isReusable =
        session?.configHash === plan.configHash && (await this.canResume(session, plan.workspace));
      return isReusable ? reuseSession(session, plan) : this.startSession(plan, session);
    });
  }

  /**
   * Archives the conversation's writer if it may no longer edit as it was started to, unless it is in the middle of a
   * task. That is a writer whose permissions have changed, or a guided one, which exists for one approved plan.
   */
  archiveStaleWriter(conversationId: string): Promise<void> {
    const { conversations, conversationService, host, isConversationEditing, locks, members } =
      this.dependencies;
    return locks.runExclusive(`conversation:${conversationId}`, async () => {
      const conversation = conversations.find(conversationId);
      const writer = conversation && findSessionByAccess(conversation, true);
      if (!writer?.configHash || isConversationEditing(conversationId)) return;
      const member = members.findConversationMember(conversationId);
      if (member?.teammate.authority === "edit" && hasCurrentPermissions(writer, member)) return;
      await archiveIfActive(host, writer.agentId);
      conversationService.updateSession(writer.agentId, { configHash: null });
    });
  }

  /** A message revives an archived agent, but no agent works once its workspace or its team's is archived. */
  private async canResume({ agentId }: AgentSession, workspace: WorkspaceRef): Promise<boolean> {
    const agent = await this.dependencies.host.findAgent(agentId);
    if (!agent) return false;
    if (!agent.archivedAt && agent.workspaceId === workspace.workspaceId) return true;
    return this.dependencies.workspaces.isActive(workspace, agent.workspaceId);
  }

  private async startSession(
    plan: SessionPlan,
    previousSession: AgentSession | undefined,
  ): Promise<AcquiredSession> {
    const { connectorGrantService, conversationService, host, launcher } = this.dependencies;
    const { conversation, member, launchPlan, knowledge } = plan;
    launcher.requireConsents(launchPlan);
    const workspaceId = await this.prepareWorkspace(plan);
    if (previousSession) await archiveIfActive(host, previousSession.agentId);
    const session: AgentSession = {
      ...createSession(launchPlan, randomUUID(), plan.configHash),
      workspaceId,
      factIds: knowledge.facts.map(({ id }) => id),
    };
    if (supportsMcp(launchPlan.provider)) {
      connectorGrantService.recordGrants(session.agentId, conversation.id, plan.connectors);
    }
    conversationService.saveSession(conversation.id, session);
    const { name } = member.teammate;
    const title =
      conversation.isDelegated || conversation.title === name ? name : `${name} · ${conversation.title}`;
    const brief = buildBrief(member, { canWrite: launchPlan.permissions.canWrite, knowledge });
    await launcher.startAgent(launchPlan, session, {
      workspaceId,
      title,
      labels: this.buildLabels(plan),
      brief,
    });
    return { session, briefing: session.hasReceivedBrief ? "" : brief, newFacts: [] };
  }

  /** Creates the directories that the launch needs, and returns the id of the workspace that the agent starts in. */
  private async prepareWorkspace({ member, workspace, launchPlan }: SessionPlan): Promise<string> {
    const { workspaces } = this.dependencies;
    const { cwd, requiredDirectories } = launchPlan.launch;
    const needsOwnWorkspace = member.workspaceTitle !== "" || cwd !== workspace.directory;
    if (needsOwnWorkspace && !(await workspaces.isActive(workspace))) throwError("workspaceNotFound");
    createDirectories(workspace, [cwd, ...requiredDirectories]);
    if (!needsOwnWorkspace) return workspace.workspaceId;
    const spec = {
      title: getMemberWorkspaceTitle(member),
      directory: cwd,
      background: !member.workspaceTitle,
    };
    const { workspaceId } = await workspaces.ensureWorkspace(workspace.projectId, spec);
    return workspaceId;
  }

  private buildLabels({ conversation, member }: SessionPlan): Record<string, string> {
    const labels = { [AGENT_LABELS.kind]: "role", [AGENT_LABELS.role]: member.teammate.name };
    const lead = conversation.isDelegated ? this.dependencies.leads.find(conversation.leadId) : undefined;
    return lead?.session ? { ...labels, [AGENT_LABELS.parent]: lead.session.agentId } : labels;
  }
}
