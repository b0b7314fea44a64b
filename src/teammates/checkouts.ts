import { statSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { toWorkspaceRef, type WorkspaceService } from "../agents/workspaces";
import { throwError } from "../base/errors";
import { expandHomeDirectory, isPathInside, resolveRealPathOrLexical } from "../base/real-paths";
import type { TeammateRow } from "../contracts/library";
import { NO_PROJECT_ID } from "../domain/memory";
import type { WorkspaceRef } from "../domain/workspace";
import type { Host } from "../host/adapter";
import type { PaseoProject } from "../host/sdk/types";
import type { ProjectCheckout } from "../knowledge/knowledge";
import { PLANNER_WORKSPACE } from "../planner/proposal-type";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";

interface CheckoutResolverDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "find">;
  host: Pick<Host, "listProjects" | "listWorkspaces">;
  workspaces: Pick<
    WorkspaceService,
    "ensureChatWorkspace" | "ensureWorkspace" | "getProject" | "getWorkspaceRef"
  >;
}

function toCheckout(
  { projectId, projectRootPath }: Pick<PaseoProject, "projectId" | "projectRootPath">,
  directory: string,
): ProjectCheckout {
  return {
    projectId,
    directory: resolveRealPathOrLexical(directory),
    root: resolveRealPathOrLexical(projectRootPath),
  };
}

/** Maps the directories in which teammates work to Paseo's projects, checkouts and workspaces. */
export class CheckoutResolver {
  constructor(private readonly dependencies: CheckoutResolverDependencies) {}

  async getProjectRoot(projectId: string): Promise<string> {
    const { projectRootPath } = await this.dependencies.workspaces.getProject(projectId);
    return resolveRealPathOrLexical(projectRootPath);
  }

  /** Returns the innermost checkout that contains `directory`, which is absolute or starts with `~/`. */
  async getCheckout(directory: string): Promise<ProjectCheckout> {
    const checkouts = await this.listCheckouts();
    const expandedPath = expandHomeDirectory(directory);
    const realPath = resolveRealPathOrLexical(expandedPath);
    const [innermostCheckout] = checkouts
      .filter((checkout) => isPathInside(realPath, checkout.directory))
      .sort((a, b) => b.directory.length - a.directory.length);
    const isValid =
      innermostCheckout &&
      isAbsolute(expandedPath) &&
      statSync(realPath, { throwIfNoEntry: false })?.isDirectory();
    return isValid ? innermostCheckout : throwError("invalidProjectDirectory", { directory });
  }

  /** Returns null for a teammate with no project. Unlike `ensureHomeWorkspace`, it creates nothing. */
  async findHomeCheckout(row: TeammateRow): Promise<ProjectCheckout | null> {
    if (row.kind === "role") return this.getTeamWorkspace(row.teamId);
    const [homeDirectory] = row.projectDirectories;
    return homeDirectory ? this.getCheckout(homeDirectory) : null;
  }

  async getHomeProjectId(row: TeammateRow): Promise<string> {
    if (row.kind === "role") return row.projectId;
    const checkout = await this.findHomeCheckout(row);
    return checkout?.projectId ?? NO_PROJECT_ID;
  }

  /** Returns a workspace at the root of the checkout that contains `directory`, preferably one of the user's. */
  async ensureCheckoutWorkspace(directory: string): Promise<WorkspaceRef> {
    const { host, workspaces } = this.dependencies;
    const checkout = await this.getCheckout(directory);
    const projectWorkspaces = await host.listWorkspaces(checkout.projectId);
    const userWorkspace = projectWorkspaces
      .filter(({ background, title }) => !background && title !== PLANNER_WORKSPACE)
      .map(toWorkspaceRef)
      .find((workspace) => workspace.directory === checkout.directory);
    const spec = { title: basename(checkout.directory), directory: checkout.directory };
    return userWorkspace ?? workspaces.ensureWorkspace(checkout.projectId, spec);
  }

  /** Returns null for a teammate with no project. */
  async ensureHomeWorkspace(row: TeammateRow): Promise<WorkspaceRef | null> {
    if (row.kind === "role") return this.getTeamWorkspace(row.teamId);
    const [homeDirectory] = row.projectDirectories;
    return homeDirectory ? this.ensureCheckoutWorkspace(homeDirectory) : null;
  }

  /** Returns the teammate's home workspace, or the chat workspace if it has no project. */
  async ensureDefaultWorkspace(row: TeammateRow): Promise<WorkspaceRef> {
    const homeWorkspace = await this.ensureHomeWorkspace(row);
    return homeWorkspace ?? this.dependencies.workspaces.ensureChatWorkspace();
  }

  private getTeamWorkspace(teamId: string): Promise<WorkspaceRef> {
    const { appliedTeams, workspaces } = this.dependencies;
    return workspaces.getWorkspaceRef(appliedTeams.find(teamId)?.homeWorkspaceId ?? "");
  }

  private async listCheckouts(): Promise<ProjectCheckout[]> {
    const { host } = this.dependencies;
    const [projects, workspaces] = await Promise.all([host.listProjects(), host.listWorkspaces()]);
    const worktrees = workspaces.filter(({ workspaceKind }) => workspaceKind === "worktree");
    return [
      ...projects.map((project) => toCheckout(project, project.projectRootPath)),
      ...worktrees.map((worktree) => toCheckout(worktree, worktree.workspaceDirectory)),
    ];
  }
}
