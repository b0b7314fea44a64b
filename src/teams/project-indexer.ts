import { getWorkspaceTitle, type WorkspaceService } from "../agents/workspaces";
import { throwError } from "../base/errors";
import { isSameName, normalizeName } from "../base/names";
import { isPathInsideIgnoringCase } from "../base/paths";
import { resolveRealPathOrLexical } from "../base/real-paths";
import type { Target, TeamRef } from "../contracts/teams";
import type { Team, TeamFile } from "../domain/team";
import type { Host } from "../host/adapter";
import type { PaseoProject, PaseoWorkspace } from "../host/sdk/types";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";
import type { TeamWorkspaceLinkRepository } from "../storage/repositories/team-workspace-links";
import { ContentCache } from "../team-file/content-cache";
import { AGENTS_DIRECTORY } from "../team-file/locations";
import { createUnreadableFile, readTeamFiles } from "../team-file/read";
import { isDuplicateFile } from "./legacy/team-files";
import {
  findConflictingTeam,
  findFileTeam,
  type IndexedTeam,
  type Project,
  type ProjectTeamIndex,
  type TeamLookup,
  type WorkspaceAssignment,
  type WorkspaceAssignments,
} from "./project-index";

interface ProjectIndexerDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "listByProject">;
  host: Pick<Host, "listProjects" | "listWorkspaces">;
  teamWorkspaceLinks: Pick<TeamWorkspaceLinkRepository, "findWorkspaceId" | "listByWorkspace">;
  workspaces: Pick<WorkspaceService, "getProject">;
}

function toProject(
  { projectId, projectDisplayName, projectRootPath }: PaseoProject,
  allWorkspaces: PaseoWorkspace[],
): Project {
  return {
    projectId,
    name: projectDisplayName,
    root: resolveRealPathOrLexical(projectRootPath),
    workspaces: allWorkspaces.filter((workspace) => workspace.projectId === projectId),
  };
}

/** A workspace in a subdirectory cannot be a home by its title alone, because the team's paths would lie elsewhere. */
function isCheckoutRoot({ workspaceKind, workspaceDirectory, projectRootPath }: PaseoWorkspace): boolean {
  return (
    workspaceKind === "worktree" ||
    !isPathInsideIgnoringCase(workspaceDirectory, projectRootPath) ||
    isPathInsideIgnoringCase(projectRootPath, workspaceDirectory)
  );
}

/** Returns the workspaces that `team` names, each title once and the home first. */
function listNamedWorkspaces({ orchestrator, roles }: Team): WorkspaceAssignment[] {
  const allAssignments: WorkspaceAssignment[] = [
    { title: orchestrator.workspace, relation: "home" },
    ...orchestrator.sharedWorkspaces.map((title) => ({ title, relation: "shared" as const })),
    ...roles
      .filter(({ workspace }) => workspace)
      .map(({ workspace }) => ({ title: workspace, relation: "role" as const })),
  ];
  const assignmentsByTitle = new Map<string, WorkspaceAssignment>();
  for (const assignment of allAssignments) {
    const title = normalizeName(assignment.title);
    if (!assignmentsByTitle.has(title)) assignmentsByTitle.set(title, assignment);
  }
  return [...assignmentsByTitle.values()];
}

/** Makes `indexedTeam` the owner of its workspaces, and clears its assignments of those that have an owner. */
function registerOwner(projectIndex: ProjectTeamIndex, indexedTeam: IndexedTeam): void {
  for (const assignment of indexedTeam.assignments) {
    if (indexedTeam.isShadowed || findConflictingTeam(projectIndex, assignment)) {
      assignment.workspace = undefined;
      continue;
    }
    projectIndex.ownersByTitle.set(normalizeName(assignment.title), indexedTeam);
    if (assignment.workspace) projectIndex.ownersByWorkspaceId.set(assignment.workspace.id, indexedTeam);
  }
}

/** Combines a project's team files, applied teams and workspaces into its index. It changes none of them. */
export class ProjectIndexer {
  private readonly contentCache = new ContentCache();

  constructor(private readonly dependencies: ProjectIndexerDependencies) {}

  async listProjects(): Promise<Project[]> {
    const { host } = this.dependencies;
    const [projects, allWorkspaces] = await Promise.all([host.listProjects(), host.listWorkspaces()]);
    return projects.map((project) => toProject(project, allWorkspaces));
  }

  async getProject(target: Target): Promise<Project> {
    const { host, workspaces } = this.dependencies;
    if ("workspaceId" in target) {
      const allWorkspaces = await host.listWorkspaces();
      const workspace =
        allWorkspaces.find(({ id }) => id === target.workspaceId) ?? throwError("workspaceNotFound");
      return toProject(workspace, allWorkspaces);
    }
    const [project, projectWorkspaces] = await Promise.all([
      workspaces.getProject(target.projectId),
      host.listWorkspaces(target.projectId),
    ]);
    return toProject(project, projectWorkspaces);
  }

  /** Applied teams keep their workspaces. The other files get the remaining ones, in their order of precedence. */
  async indexProjectTeams(project: Project): Promise<ProjectTeamIndex> {
    // A project whose directory is missing or unreadable must not hide the other projects.
    const teamFiles = await readTeamFiles(project.root, this.contentCache).catch((error: unknown) => [
      createUnreadableFile(AGENTS_DIRECTORY, error),
    ]);
    const projectIndex: ProjectTeamIndex = {
      ...project,
      teams: [],
      unusableFiles: [],
      ownersByTitle: new Map(),
      ownersByWorkspaceId: new Map(),
    };
    const appliedTeams = this.dependencies.appliedTeams.listByProject(project.projectId);
    const appliedPaths = new Set(appliedTeams.map(({ file }) => file));
    const unappliedFiles = new Set(teamFiles.filter(({ file }) => !appliedPaths.has(file)));
    for (const applied of appliedTeams) {
      const { team } = applied;
      const teamFile =
        teamFiles.find(({ file }) => file === applied.file) ?? findMovedFile([...unappliedFiles], team);
      if (teamFile) unappliedFiles.delete(teamFile);
      this.addTeamToIndex(projectIndex, { file: teamFile?.file ?? applied.file, teamFile, applied, team });
    }
    for (const teamFile of unappliedFiles) {
      const { file, kind, problems } = teamFile;
      if (kind === "team") this.addTeamToIndex(projectIndex, { file, teamFile, team: teamFile.team });
      else projectIndex.unusableFiles.push({ file, kind, problems });
    }
    return projectIndex;
  }

  async findTeam(ref: TeamRef): Promise<TeamLookup | undefined> {
    const projectIndex = await this.indexProjectTeams(await this.getProject(ref));
    const indexedTeam = projectIndex.teams.find(({ file }) => file === ref.file);
    return indexedTeam && { projectIndex, indexedTeam };
  }

  async getTeam(ref: TeamRef): Promise<TeamLookup> {
    return (await this.findTeam(ref)) ?? throwError("teamNotFound");
  }

  /** Finds each workspace of `team` in `candidates`: by the id that Apply saved under `teamId`, or else by title. */
  matchWorkspaces(
    team: Team,
    teamId: string | undefined,
    candidates: PaseoWorkspace[],
  ): WorkspaceAssignments {
    const { teamWorkspaceLinks } = this.dependencies;
    const assignments = listNamedWorkspaces(team).map(({ title, relation }) => {
      const linkedId = teamWorkspaceLinks.findWorkspaceId(teamId, title);
      const matchesTitle = (candidate: PaseoWorkspace): boolean =>
        isSameName(getWorkspaceTitle(candidate), title) &&
        !candidate.background &&
        (relation === "role" || isCheckoutRoot(candidate)) &&
        // A team that has lost its workspace must not take another team's that was renamed to the same title.
        !(linkedId && teamWorkspaceLinks.listByWorkspace(candidate.id).length > 0);
      const workspace = candidates.find(({ id }) => id === linkedId) ?? candidates.find(matchesTitle);
      return { title, relation, workspace };
    });
    return assignments as WorkspaceAssignments;
  }

  private addTeamToIndex(
    projectIndex: ProjectTeamIndex,
    definition: Pick<IndexedTeam, "applied" | "file" | "team" | "teamFile">,
  ): void {
    const { applied, team, teamFile } = definition;
    const assignments = this.matchWorkspaces(team, applied?.id, projectIndex.workspaces);
    const homeOwner = findConflictingTeam(projectIndex, assignments[0]);
    if (homeOwner && !applied && teamFile?.kind === "team" && isDuplicateFile(teamFile, homeOwner)) {
      homeOwner.duplicateFiles.push(teamFile);
      return;
    }
    const indexedTeam = {
      ...definition,
      assignments,
      isShadowed: homeOwner !== undefined,
      duplicateFiles: [],
    };
    projectIndex.teams.push(indexedTeam);
    registerOwner(projectIndex, indexedTeam);
  }
}

/** A file that was renamed or moved is recognized by its home. */
function findMovedFile(teamFiles: TeamFile[], { orchestrator }: Team): TeamFile | undefined {
  return teamFiles.find((teamFile) => {
    const homeTitle = findFileTeam(teamFile)?.orchestrator.workspace;
    return homeTitle !== undefined && isSameName(homeTitle, orchestrator.workspace);
  });
}
