// Takes over the agents that the plugin `paseo-agent-team` started.
import type { ConversationService } from "../../agents/conversations";
import { createSession } from "../../agents/launch-plan";
import type { MemberResolver } from "../../agents/members";
import type { SessionService } from "../../agents/sessions";
import { isSameName } from "../../base/names";
import { resolveRealPathOrLexical } from "../../base/real-paths";
import type { ApplyPlan } from "../../contracts/teams";
import { findSessionByAccess } from "../../domain/conversation";
import type { Lead } from "../../domain/lead";
import type { Member } from "../../domain/member";
import type { Team } from "../../domain/team";
import type { Host } from "../../host/adapter";
import { AGENT_LABELS } from "../../host/sdk/labels";
import type { PaseoAgent } from "../../host/sdk/types";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { LeadRepository } from "../../storage/repositories/leads";
import type { WorkspaceAssignments } from "../project-index";

const LEGACY_LABELS = { kind: "workspace-agents", role: "role" };

export interface AdoptionCandidate {
  agent: PaseoAgent;
  /** The member whose writer the agent becomes. If absent, the agent is left as it is. */
  member?: Member;
}

interface TeamPlacement {
  team: Team;
  assignments: WorkspaceAssignments;
}

interface AdoptionScope extends TeamPlacement {
  projectId: string;
  /** Absent before the first Apply. */
  teamId: string | undefined;
  members: Member[];
  /** The real directory of the home's checkout. */
  directory: string;
}

interface AgentAdoptionDependencies {
  conversations: Pick<ConversationRepository, "findSession" | "listByLead">;
  conversationService: Pick<ConversationService, "ensureDelegated" | "saveSession">;
  host: Pick<Host, "detachAgent" | "listAgents">;
  leads: Pick<LeadRepository, "listByTeam">;
  members: Pick<MemberResolver, "findLeadMember">;
  sessionService: Pick<SessionService, "planSession">;
}

function hasRoleLabel({ labels }: PaseoAgent, roleName: string): boolean {
  const label = labels[LEGACY_LABELS.role];
  return label !== undefined && isSameName(label, roleName);
}

/** Returns the other plugin's orchestrators, and its agents for the roles of `team`, in the team's workspaces. */
export function filterLegacyAgents(agents: PaseoAgent[], { team, assignments }: TeamPlacement): PaseoAgent[] {
  return agents.filter((agent) => {
    const { labels, workspaceId } = agent;
    if (labels[AGENT_LABELS.managed]) return false;
    if (!assignments.some(({ workspace }) => workspace && workspace.id === workspaceId)) return false;
    return (
      labels[LEGACY_LABELS.kind] === "orchestrator" ||
      team.roles.some(({ name }) => hasRoleLabel(agent, name))
    );
  });
}

export function toInheritedAgentView({ agent, member }: AdoptionCandidate): ApplyPlan["inherited"][number] {
  return { agentId: agent.id, title: agent.title ?? "", role: member?.teammate.name ?? null };
}

/** `agent` was started with no limits and none of this plugin's tools, so the member must need neither. */
function canServeAsWriter(agent: PaseoAgent, { teammate, isProjectless }: Member): boolean {
  const { authority, confined, connectors, effort, model, provider } = teammate;
  const isUnrestricted = authority === "edit" && !confined && connectors.length === 0 && !isProjectless;
  const hasSameEffort = !effort || agent.thinkingOptionId === effort;
  return isUnrestricted && hasSameEffort && agent.provider === provider && agent.model === model;
}

function getWriterKey(leadWorkspaceId: string | undefined, memberId: string): string {
  return `${leadWorkspaceId} ${memberId}`;
}

export class AgentAdoption {
  constructor(private readonly dependencies: AgentAdoptionDependencies) {}

  /** A role that has no writer yet gets the newest agent that fits it. Each shared workspace has writers of its own. */
  async listCandidates(scope: AdoptionScope): Promise<AdoptionCandidate[]> {
    const { conversations, host } = this.dependencies;
    const { projectId, teamId, assignments, members, directory } = scope;
    const agentsOldestFirst = await host.listAgents({ projectKeys: [projectId] });
    const legacyAgents = filterLegacyAgents(agentsOldestFirst, scope).filter(
      ({ id }) => !conversations.findSession(id),
    );
    const writerKeys = new Set(this.listWriterKeys(teamId));
    const candidates: AdoptionCandidate[] = [];
    for (const agent of legacyAgents.toReversed()) {
      const sharedAssignment = assignments.find(
        ({ relation, workspace }) => relation === "shared" && workspace?.id === agent.workspaceId,
      );
      const leadWorkspace = (sharedAssignment ?? assignments[0]).workspace;
      const leadDirectory = resolveRealPathOrLexical(leadWorkspace?.workspaceDirectory ?? directory);
      const isInLeadDirectory = resolveRealPathOrLexical(agent.cwd) === leadDirectory;
      const member = members.find(
        (candidate) =>
          isInLeadDirectory &&
          hasRoleLabel(agent, candidate.teammate.name) &&
          canServeAsWriter(agent, candidate) &&
          !writerKeys.has(getWriterKey(leadWorkspace?.id, candidate.id)),
      );
      if (member) writerKeys.add(getWriterKey(leadWorkspace?.id, member.id));
      candidates.push({ agent, member });
    }
    return candidates;
  }

  /** An agent outside the workspaces of `teamLeads` works for `homeLead`. */
  async adoptAgents(candidates: AdoptionCandidate[], teamLeads: Lead[], homeLead: Lead): Promise<void> {
    for (const { agent, member } of candidates) {
      const lead = teamLeads.find(({ workspace }) => workspace.workspaceId === agent.workspaceId) ?? homeLead;
      if (member) await this.adoptAgent(agent, lead, member.id);
    }
  }

  private listWriterKeys(teamId: string | undefined): string[] {
    const { conversations, leads } = this.dependencies;
    return leads.listByTeam(teamId).flatMap(({ id, workspace }) =>
      conversations
        .listByLead(id)
        .filter((conversation) => conversation.isDelegated && findSessionByAccess(conversation, true))
        .map(({ memberId }) => getWriterKey(workspace.workspaceId, memberId)),
    );
  }

  /** Makes `agent` the member's writer. It receives its brief with its next task. */
  private async adoptAgent(agent: PaseoAgent, lead: Lead, memberId: string): Promise<void> {
    const { conversations, conversationService, host, members, sessionService } = this.dependencies;
    const member = members.findLeadMember(lead, memberId);
    if (!member || !canServeAsWriter(agent, member) || conversations.findSession(agent.id)) return;
    const conversation = conversationService.ensureDelegated(lead, member);
    if (findSessionByAccess(conversation, true)) return;
    const { launchPlan, configHash } = await sessionService.planSession({
      conversationId: conversation.id,
      canWrite: true,
      query: "",
    });
    // Archiving its old parent would archive it too.
    if (agent.labels[AGENT_LABELS.parent]) await host.detachAgent(agent.id);
    conversationService.saveSession(conversation.id, {
      ...createSession(launchPlan, agent.id, configHash),
      workspaceId: agent.workspaceId,
      hasReceivedBrief: false,
      costUsd: agent.lastUsage?.totalCostUsd,
      lastProcessedMessageAt: agent.lastUserMessageAt,
    });
  }
}
