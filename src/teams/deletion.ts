import { archiveIfActive } from "../agents/agent-lifecycle";
import type { BackgroundWorkspaces } from "../agents/background-workspaces";
import { getWorkspaceTitle } from "../agents/workspaces";
import { listMemberSubjects } from "../contracts/teammate-proposals";
import type { DeletionPreview, TeamRef } from "../contracts/teams";
import type { AppliedTeam, TeamFile } from "../domain/team";
import type { Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { PaseoAgent, PaseoWorkspace } from "../host/sdk/types";
import type { MemoryService } from "../knowledge/memory";
import type { LeadShutdown } from "../leads/shutdown";
import type { PlannerService } from "../planner/service";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { DraftRepository } from "../storage/repositories/drafts";
import type { LeadRepository } from "../storage/repositories/leads";
import type { ProposalRepository } from "../storage/repositories/proposals";
import type { TeamWorkspaceLinkRepository } from "../storage/repositories/team-workspace-links";
import { deleteTeamFile } from "../team-file/write";
import type { TeamChangeLock } from "./change-lock";
import { filterLegacyAgents } from "./legacy/agent-adoption";
import { listTeamFiles } from "./legacy/team-files";
import type { TeamLookup } from "./project-index";
import type { ProjectIndexer } from "./project-indexer";
import type { TargetResolver } from "./targets";

interface TeamResources {
  agents: PaseoAgent[];
  /** The children of `agents` that are not the team's. Archiving their parents would archive them too. */
  unrelatedChildren: PaseoAgent[];
  workspaces: PaseoWorkspace[];
  files: TeamFile[];
  /** The subjects of the drafts and proposals of the team and its roles. */
  subjects: string[];
}

interface TeamDeletionDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "remove">;
  backgroundWorkspaces: Pick<BackgroundWorkspaces, "listUnused">;
  conversations: Pick<ConversationRepository, "listSessionsByLead">;
  drafts: Pick<DraftRepository, "remove">;
  host: Pick<Host, "archiveAgent" | "archiveWorkspace" | "detachAgent" | "findAgent" | "listAgents">;
  leads: Pick<LeadRepository, "listByTeam">;
  leadShutdown: Pick<LeadShutdown, "listAgentIds" | "removeLead">;
  memoryService: Pick<MemoryService, "deleteMemberFacts">;
  planner: Pick<PlannerService, "endProposal">;
  projectIndexer: Pick<ProjectIndexer, "findTeam" | "getTeam">;
  proposals: Pick<ProposalRepository, "find">;
  targetResolver: Pick<TargetResolver, "listSubjects">;
  teamChangeLock: TeamChangeLock;
  teamWorkspaceLinks: Pick<TeamWorkspaceLinkRepository, "find" | "remove">;
}

/** Includes the removed roles that have yet to be cleaned up. */
function listAllRoleIds({ roleIds, removedRoles = [] }: AppliedTeam): string[] {
  return [...roleIds, ...removedRoles.map(({ id }) => id)];
}

/** Deletes a team with its agents, background workspaces, files and stored data. */
export class TeamDeletion {
  constructor(private readonly dependencies: TeamDeletionDependencies) {}

  async previewDeletion(ref: TeamRef): Promise<DeletionPreview> {
    const lookup = await this.dependencies.projectIndexer.getTeam(ref);
    const { agents, workspaces, files } = await this.collectResources(lookup);
    return {
      agents: agents.map(({ id, title }) => ({ id, title: title ?? id })),
      workspaces: workspaces.map(getWorkspaceTitle),
      files: files.map(({ file }) => file),
    };
  }

  /** Does nothing if the team does not exist. */
  deleteTeam(ref: TeamRef): Promise<void> {
    const { projectIndexer, teamChangeLock } = this.dependencies;
    return teamChangeLock.runExclusive(async () => {
      const lookup = await projectIndexer.findTeam(ref);
      if (lookup) await this.deleteResources(lookup);
    });
  }

  /** Stops at the first failure, so the files are deleted only after everything has been archived. */
  private async deleteResources(lookup: TeamLookup): Promise<void> {
    const { appliedTeams, drafts, host, leads, leadShutdown, memoryService, planner, teamWorkspaceLinks } =
      this.dependencies;
    const { agents, unrelatedChildren, workspaces, files, subjects } = await this.collectResources(lookup);
    const { applied } = lookup.indexedTeam;
    for (const { id } of unrelatedChildren) await host.detachAgent(id);
    for (const { id } of leads.listByTeam(applied?.id)) await leadShutdown.removeLead(id);
    for (const subject of subjects) await planner.endProposal(subject);
    for (const { id } of agents) await archiveIfActive(host, id);
    for (const { id } of workspaces) await host.archiveWorkspace(id);
    for (const { file, hash } of files) await deleteTeamFile(lookup.projectIndex.root, file, hash);
    for (const subject of subjects) drafts.remove(subject);
    if (!applied) return;
    for (const roleId of listAllRoleIds(applied)) memoryService.deleteMemberFacts(roleId);
    teamWorkspaceLinks.remove(applied.id);
    appliedTeams.remove(applied.id);
  }

  private async collectResources(lookup: TeamLookup): Promise<TeamResources> {
    const { backgroundWorkspaces, host, leads, leadShutdown, proposals, targetResolver } = this.dependencies;
    const { projectId } = lookup.projectIndex;
    const { applied } = lookup.indexedTeam;
    const activeAgents = await host.listAgents({ projectKeys: [projectId] });
    const roleSubjects = applied ? listAllRoleIds(applied).flatMap(listMemberSubjects) : [];
    const subjects = [...targetResolver.listSubjects(lookup), ...roleSubjects];
    const agentIds = [
      ...leads.listByTeam(applied?.id).flatMap(({ id }) => leadShutdown.listAgentIds(id)),
      ...filterLegacyAgents(activeAgents, lookup.indexedTeam).map(({ id }) => id),
      ...subjects.flatMap((subject) => proposals.find(subject)?.agentId ?? []),
    ];
    const isTeamAgent = (agentId: string | undefined): boolean =>
      agentId !== undefined && agentIds.includes(agentId);
    const agents = activeAgents.filter(({ id }) => isTeamAgent(id));
    const workspaceIds = [
      ...agents.map(({ workspaceId }) => workspaceId),
      ...(applied ? this.listStoredWorkspaceIds(applied) : []),
    ];
    return {
      agents,
      unrelatedChildren: activeAgents.filter(
        ({ id, labels }) => !isTeamAgent(id) && isTeamAgent(labels[AGENT_LABELS.parent]),
      ),
      workspaces: await backgroundWorkspaces.listUnused({
        projectId,
        workspaceIds,
        teamId: applied?.id,
        agentIds,
      }),
      files: listTeamFiles(lookup.indexedTeam),
      subjects,
    };
  }

  /** Finds also the workspaces with no active agent. A role's agent is archived after Stop or Cancel. */
  private listStoredWorkspaceIds({ id: teamId, removedRoles = [] }: AppliedTeam): (string | undefined)[] {
    const { conversations, leads, teamWorkspaceLinks } = this.dependencies;
    const links = teamWorkspaceLinks.find(teamId)?.links ?? [];
    const sessions = leads.listByTeam(teamId).flatMap(({ id }) => conversations.listSessionsByLead(id));
    return [
      ...links.map(({ id }) => id),
      ...sessions.map(({ workspaceId }) => workspaceId),
      ...removedRoles.flatMap(({ workspaceIds }) => workspaceIds),
    ];
  }
}
