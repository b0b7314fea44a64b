import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { requireCheckout } from "../base/directories";
import { throwError } from "../base/errors";
import { hashJson } from "../base/ids";
import type { KeyedMutex } from "../base/locks";
import { isSameName, MAX_NAME_LENGTH, normalizeName } from "../base/names";
import { resolveRealPathOrLexical } from "../base/real-paths";
import type { WorkspaceRef } from "../domain/workspace";
import type { Host } from "../host/adapter";
import type { PaseoProject, PaseoWorkspace } from "../host/sdk/types";
import type { Translate } from "../i18n/message";
import type { WorkspaceBindingRepository } from "../storage/repositories/workspace-bindings";

export interface WorkspaceSpec {
  title: string;
  directory: string;
  background?: boolean;
  /** The title to create it with, where that differs from the `title` by which it is found. */
  displayTitle?: string;
}

interface WorkspaceServiceDependencies {
  dataDirectory: string;
  host: Pick<Host, "createWorkspace" | "listProjects" | "listWorkspaces">;
  locks: KeyedMutex;
  translate: Translate;
  workspaceBindings: Pick<WorkspaceBindingRepository, "find" | "save">;
}

export function getWorkspaceTitle(workspace: PaseoWorkspace): string {
  return workspace.title?.trim() || workspace.name;
}

export function toWorkspaceRef(workspace: PaseoWorkspace): WorkspaceRef {
  return {
    projectId: workspace.projectId,
    workspaceId: workspace.id,
    directory: resolveRealPathOrLexical(workspace.workspaceDirectory),
    root: resolveRealPathOrLexical(workspace.projectRootPath),
  };
}

function getBindingId(projectId: string | undefined, spec: WorkspaceSpec): string {
  return hashJson([projectId, normalizeName(spec.title), spec.directory]);
}

/** Finds and creates Paseo workspaces. */
export class WorkspaceService {
  constructor(private readonly dependencies: WorkspaceServiceDependencies) {}

  async getProject(projectId: string): Promise<PaseoProject> {
    const projects = await this.dependencies.host.listProjects();
    return projects.find((project) => project.projectId === projectId) ?? throwError("projectNotFound");
  }

  async getWorkspaceRef(workspaceId: string): Promise<WorkspaceRef> {
    const workspaces = await this.dependencies.host.listWorkspaces();
    return toWorkspaceRef(workspaces.find(({ id }) => id === workspaceId) ?? throwError("workspaceNotFound"));
  }

  /** Returns whether neither `workspace` nor `otherWorkspaceId`, which is in the same project, has been archived. */
  async isActive(workspace: WorkspaceRef, otherWorkspaceId = workspace.workspaceId): Promise<boolean> {
    const workspaces = await this.dependencies.host.listWorkspaces(workspace.projectId);
    const activeIds = workspaces.map(({ id }) => id);
    return activeIds.includes(workspace.workspaceId) && activeIds.includes(otherWorkspaceId);
  }

  /** Returns the one of `workspaces` that `ensureWorkspace` would reuse: by stored id, or by title and directory. */
  findReusable(
    projectId: string | undefined,
    spec: WorkspaceSpec,
    workspaces: PaseoWorkspace[],
  ): PaseoWorkspace | undefined {
    const boundId = this.dependencies.workspaceBindings.find(getBindingId(projectId, spec))?.workspaceId;
    const matchesSpec = (workspace: PaseoWorkspace): boolean =>
      isSameName(getWorkspaceTitle(workspace), spec.title) &&
      resolveRealPathOrLexical(workspace.workspaceDirectory) === spec.directory;
    return workspaces.find(({ id }) => id === boundId) ?? workspaces.find(matchesSpec);
  }

  /** Reuses or creates the workspace. Its directory must exist. */
  ensureWorkspace(projectId: string | undefined, spec: WorkspaceSpec): Promise<WorkspaceRef> {
    const { host, locks, workspaceBindings } = this.dependencies;
    const bindingId = getBindingId(projectId, spec);
    return locks.runExclusive(`workspace:${bindingId}`, async () => {
      const { directory, background, displayTitle = spec.title } = spec;
      requireCheckout({ directory });
      const title = displayTitle.slice(0, MAX_NAME_LENGTH);
      const existingWorkspace = this.findReusable(projectId, spec, await host.listWorkspaces(projectId));
      const workspace =
        existingWorkspace ?? (await host.createWorkspace({ projectId, path: directory, title, background }));
      if (workspaceBindings.find(bindingId)?.workspaceId !== workspace.id) {
        workspaceBindings.save({ id: bindingId, workspaceId: workspace.id });
      }
      return toWorkspaceRef(workspace);
    });
  }

  /** Returns an empty directory for teammates that have no project. To Paseo it is a project like any other. */
  getChatDirectory(): string {
    return resolveRealPathOrLexical(join(this.dependencies.dataDirectory, "..", "agent-teams-chat"));
  }

  async ensureChatWorkspace(): Promise<WorkspaceRef> {
    const directory = this.getChatDirectory();
    await mkdir(directory, { recursive: true });
    const displayTitle = this.dependencies.translate("teammates.title");
    return this.ensureWorkspace(undefined, { title: "Teammates", displayTitle, directory });
  }
}
