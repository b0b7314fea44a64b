import { getWorkspaceTitle } from "../../agents/workspaces";
import { isSameName } from "../../base/names";
import { resolveRealPathOrLexical } from "../../base/real-paths";
import { teamProposalKindSchema } from "../../contracts/planner";
import { isProposalUnfinished } from "../../domain/proposal";
import type { Host } from "../../host/adapter";
import { PLANNER_WORKSPACE } from "../../planner/proposal-type";
import type { PlannerService } from "../../planner/service";
import type { DraftRepository } from "../../storage/repositories/drafts";
import type { ProposalRepository } from "../../storage/repositories/proposals";
import type { ProjectIndexer } from "../project-indexer";
import { toSubject, type TargetResolver } from "../targets";

interface PlannerCleanupDependencies {
  drafts: Pick<DraftRepository, "isModified">;
  host: Pick<Host, "archiveWorkspace" | "listAgents">;
  planner: Pick<PlannerService, "endProposal">;
  projectIndexer: Pick<ProjectIndexer, "getProject" | "indexProjectTeams">;
  proposals: Pick<ProposalRepository, "list">;
  targetResolver: Pick<TargetResolver, "hasUnfinishedWork">;
}

/** Removes the planners of a project that an Apply has made obsolete, and a workspace that only they needed. */
export class PlannerCleanup {
  constructor(private readonly dependencies: PlannerCleanupDependencies) {}

  async cleanUpPlanners(projectId: string, appliedSubject: string): Promise<void> {
    await this.endObsoleteProposals(projectId, appliedSubject);
    await this.archiveUnusedPlannerWorkspaces(projectId);
  }

  /** Ends the proposal of `appliedSubject`, and each finished team proposal whose draft is no longer under review. */
  private async endObsoleteProposals(projectId: string, appliedSubject: string): Promise<void> {
    const { drafts, planner, proposals } = this.dependencies;
    for (const proposal of proposals.list()) {
      const isTeamProposal = teamProposalKindSchema.safeParse(proposal.kind).success;
      const isInUse = isProposalUnfinished(proposal) || drafts.isModified(proposal.id);
      const isObsolete = proposal.projectId === projectId && isTeamProposal && !isInUse;
      if (isObsolete || proposal.id === appliedSubject) await planner.endProposal(proposal.id);
    }
  }

  private async archiveUnusedPlannerWorkspaces(projectId: string): Promise<void> {
    const { host, projectIndexer, proposals, targetResolver } = this.dependencies;
    const project = await projectIndexer.getProject({ projectId });
    const { ownersByWorkspaceId } = await projectIndexer.indexProjectTeams(project);
    // Only at the root, because archiving a worktree would delete it.
    const plannerWorkspaces = project.workspaces.filter(
      (workspace) =>
        isSameName(getWorkspaceTitle(workspace), PLANNER_WORKSPACE) &&
        resolveRealPathOrLexical(workspace.workspaceDirectory) === project.root,
    );
    for (const { id } of plannerWorkspaces) {
      const agents = await host.listAgents({ projectKeys: [projectId] });
      const isUsed =
        ownersByWorkspaceId.has(id) ||
        targetResolver.hasUnfinishedWork(toSubject({ workspaceId: id })) ||
        [...agents, ...proposals.list()].some(({ workspaceId }) => workspaceId === id);
      if (!isUsed) await host.archiveWorkspace(id);
    }
  }
}
