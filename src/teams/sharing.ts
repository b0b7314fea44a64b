import { getWorkspaceTitle, toWorkspaceRef } from "../agents/workspaces";
import { AppError, throwError } from "../base/errors";
import { isSameName } from "../base/names";
import type { TeamRef } from "../contracts/teams";
import type { Orchestrator } from "../domain/team";
import type { Host } from "../host/adapter";
import type { PaseoWorkspace } from "../host/sdk/types";
import type { LeadLifecycle } from "../leads/lifecycle";
import type { LeadShutdown } from "../leads/shutdown";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";
import type { DraftRepository } from "../storage/repositories/drafts";
import type { LeadRepository } from "../storage/repositories/leads";
import type { TeamWorkspaceLinkRepository } from "../storage/repositories/team-workspace-links";
import { writeTeamFile } from "../team-file/write";
import type { TeamChangeLock } from "./change-lock";
import { listTeamFiles } from "./legacy/team-files";
import { listModelChoiceProblems } from "./model-choices";
import { findConflictingTeam, type IndexedTeam, type TeamLookup } from "./project-index";
import type { ProjectIndexer } from "./project-indexer";
import type { TeamLeads } from "./team-leads";

type WorkspaceFields = Pick<Orchestrator, "sharedWorkspaces" | "workspace">;

interface TeamSharingDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "find" | "save">;
  drafts: Pick<DraftRepository, "listByFile" | "saveDraft">;
  host: Pick<Host, "listProviders">;
  leadLifecycle: Pick<LeadLifecycle, "openTeamLead">;
  leads: Pick<LeadRepository, "findInWorkspace">;
  leadShutdown: Pick<LeadShutdown, "removeLeadAndWorkspaces">;
  projectIndexer: Pick<ProjectIndexer, "getTeam">;
  teamChangeLock: TeamChangeLock;
  teamLeads: Pick<TeamLeads, "synchronizeLeads">;
  teamWorkspaceLinks: Pick<TeamWorkspaceLinkRepository, "findWorkspaceId" | "saveLink">;
}

function omitTitle(titles: string[], omittedTitle: string): string[] {
  return titles.filter((title) => !isSameName(title, omittedTitle));
}

function requireUpdatableFile({ file, teamFile }: IndexedTeam): void {
  if (teamFile?.kind === "invalid") throwError("teamFileInvalid", { file });
}

/** Changes the workspaces that a team runs in. No other unapplied change of its file takes effect. */
export class TeamSharing {
  constructor(private readonly dependencies: TeamSharingDependencies) {}

  shareTeam(ref: TeamRef, workspaceId: string): Promise<void> {
    return this.changeTeam(ref, async (lookup) => {
      const { applied, assignments } = lookup.indexedTeam;
      if (assignments[0].workspace?.id === workspaceId) return;
      const { workspace, title } = await this.assignWorkspace(lookup, workspaceId);
      await this.updateWorkspaceFields(lookup, ({ sharedWorkspaces }) => ({
        sharedWorkspaces: [...omitTitle(sharedWorkspaces, title), title],
      }));
      if (applied) await this.dependencies.leadLifecycle.openTeamLead(applied.id, toWorkspaceRef(workspace));
    });
  }

  /** `currentTitle` is the workspace's title now, which differs from the one in the file after a rename. */
  unshareTeam(ref: TeamRef, currentTitle: string): Promise<void> {
    const { leads, leadShutdown, teamWorkspaceLinks } = this.dependencies;
    return this.changeTeam(ref, async (lookup) => {
      const { applied, assignments } = lookup.indexedTeam;
      const assignment = assignments.find(
        ({ relation, title, workspace }) =>
          relation === "shared" && isSameName(workspace ? getWorkspaceTitle(workspace) : title, currentTitle),
      );
      if (!assignment) return;
      requireUpdatableFile(lookup.indexedTeam);
      const workspaceId =
        assignment.workspace?.id ?? teamWorkspaceLinks.findWorkspaceId(applied?.id, assignment.title);
      const lead = leads.findInWorkspace(applied?.id, workspaceId);
      if (lead) await leadShutdown.removeLeadAndWorkspaces(lead);
      await this.updateWorkspaceFields(lookup, ({ sharedWorkspaces }) => ({
        sharedWorkspaces: omitTitle(sharedWorkspaces, assignment.title),
      }));
    });
  }

  /** Makes the workspace `workspaceId` the team's home. */
  reconnectTeam(ref: TeamRef, workspaceId: string): Promise<void> {
    const { appliedTeams, teamLeads } = this.dependencies;
    return this.changeTeam(ref, async (lookup) => {
      const { applied, assignments } = lookup.indexedTeam;
      const { workspace: home, title } = await this.assignWorkspace(lookup, workspaceId);
      await this.updateWorkspaceFields(lookup, ({ sharedWorkspaces }) => ({
        workspace: title,
        sharedWorkspaces: omitTitle(sharedWorkspaces, title),
      }));
      if (!applied) return;
      appliedTeams.save({ ...(appliedTeams.find(applied.id) ?? applied), homeWorkspaceId: workspaceId });
      const otherLeadWorkspaces = assignments
        .filter(({ relation, workspace }) => relation === "shared" && workspace !== home)
        .flatMap(({ workspace }) => workspace ?? []);
      await teamLeads.synchronizeLeads(applied, [home, ...otherLeadWorkspaces]);
    });
  }

  private changeTeam(ref: TeamRef, change: (lookup: TeamLookup) => Promise<void>): Promise<void> {
    const { projectIndexer, teamChangeLock } = this.dependencies;
    return teamChangeLock.runExclusive(async () => change(await projectIndexer.getTeam(ref)));
  }

  /**
   * Checks that the team may have the workspace and can start there, and links it by id. `title` is the one for the
   * file.
   */
  private async assignWorkspace(
    { projectIndex, indexedTeam }: TeamLookup,
    workspaceId: string,
  ): Promise<{ workspace: PaseoWorkspace; title: string }> {
    const { host, teamWorkspaceLinks } = this.dependencies;
    const { applied, assignments, team } = indexedTeam;
    const workspace =
      projectIndex.workspaces.find(({ id }) => id === workspaceId) ?? throwError("workspaceNotFound");
    const existingAssignment = assignments.find((assignment) => assignment.workspace === workspace);
    const title = existingAssignment?.title ?? getWorkspaceTitle(workspace);
    const conflictingTeam = findConflictingTeam(projectIndex, { title, workspace }, indexedTeam);
    if (conflictingTeam) throwError("workspaceInUse", { title, file: conflictingTeam.file });
    const isTitleInUse = assignments.some(
      (assignment) =>
        assignment.workspace && assignment.workspace !== workspace && isSameName(assignment.title, title),
    );
    if (isTitleInUse) throwError("workspaceInUse", { title, file: indexedTeam.file });
    if (applied) {
      const [problem] = listModelChoiceProblems(team, await host.listProviders(workspace.workspaceDirectory));
      if (problem) throw new AppError("invalidTeam", problem.message);
      teamWorkspaceLinks.saveLink(applied.id, title, workspaceId);
    }
    return { workspace, title };
  }

  /**
   * Applies `getFields` separately to the team's files, to their drafts and to the applied copy, which may all
   * differ.
   */
  private async updateWorkspaceFields(
    { projectIndex, indexedTeam }: TeamLookup,
    getFields: (currentFields: WorkspaceFields) => Partial<WorkspaceFields>,
  ): Promise<void> {
    const { appliedTeams, drafts } = this.dependencies;
    const { projectId, root } = projectIndex;
    const { applied } = indexedTeam;
    function updateTeam<AnyTeam extends { orchestrator: Orchestrator }>(team: AnyTeam): AnyTeam {
      return { ...team, orchestrator: { ...team.orchestrator, ...getFields(team.orchestrator) } };
    }
    requireUpdatableFile(indexedTeam);
    const validFiles = listTeamFiles(indexedTeam).filter((teamFile) => teamFile.kind === "team");
    for (const { file, hash, team } of validFiles.toReversed()) {
      const origins = team.roles.map(({ name }) => name);
      const newHash = await writeTeamFile(root, { file, hash, team: updateTeam(team), origins });
      const currentDrafts = drafts.listByFile({ projectId, file }).filter(({ draft }) => draft.hash === hash);
      for (const { id, draft, isUnmodified } of currentDrafts) {
        drafts.saveDraft({
          id,
          projectId,
          isUnmodified,
          draft: { file, hash: newHash, team: updateTeam(draft.team) },
        });
      }
    }
    if (applied) appliedTeams.save({ ...applied, team: updateTeam(applied.team) });
  }
}
