import { randomBytes } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import type { Params } from "../sdk/protocol.ts";
import type { WorkspaceUpdate } from "../sdk/types.ts";
import { archiveAgent } from "./archive.ts";
import { runCommand } from "./command.ts";
import { paginateRows } from "./pagination.ts";
import { getWorkspaceName, STATUS_ORDER, toWorkspaceSnapshot } from "./snapshots.ts";
import {
  getTimestamp,
  publishChange,
  publishEvent,
  runIdempotently,
  type DaemonState,
  type RequestHandlers,
  type WorkspaceRecord,
} from "./state.ts";

type CreateWorkspaceParams = Params<"workspaces.create">;
type WorkspaceSource = CreateWorkspaceParams["source"];
type WorkspaceLocation = Pick<WorkspaceRecord, "project" | "directory" | "kind" | "defaultName">;

const createId = (prefix: string): string => `${prefix}_${randomBytes(8).toString("hex")}`;
const tryGit = (cwd: string, ...args: string[]): Promise<string | null> =>
  runCommand(["git", ...args], cwd).catch(() => null);

export const isDirectory = (path: string): boolean =>
  !!statSync(path, { throwIfNoEntry: false })?.isDirectory();
export const isPathInside = (directory: string, path: string): boolean =>
  path === directory || path.startsWith(directory.endsWith(sep) ? directory : directory + sep);

async function resolveDirectory(
  state: DaemonState,
  path: string,
  projectId?: string,
): Promise<WorkspaceLocation> {
  const directory = resolve(path);
  if (!isDirectory(directory)) throw new Error(`Directory not found: ${path}`);
  const branch = await tryGit(directory, "branch", "--show-current");
  let project = [...state.projects.values()].find((candidate) =>
    projectId ? candidate.projectId === projectId : candidate.projectRootPath === directory,
  );
  if (projectId && !project) throw new Error(`Project not found: ${projectId}`);
  if (!project) {
    project = {
      projectId: createId("prj"),
      projectDisplayName: basename(directory),
      projectRootPath: directory,
      projectKind: branch === null ? "non_git" : "git",
    };
    state.projects.set(project.projectId, project);
    publishEvent(state, "project.update", { kind: "upsert", project });
  }
  const kind = branch === null ? "directory" : "local_checkout";
  return { project, directory, kind, defaultName: branch || basename(directory) };
}

/** If the directory or branch name is taken, appends a numeric suffix instead of failing. */
async function createWorktree(
  state: DaemonState,
  source: WorkspaceSource & { kind: "worktree" },
): Promise<WorkspaceLocation> {
  const cwd = source.cwd ?? state.projects.get(source.projectId ?? "")?.projectRootPath ?? "";
  const { project, kind } = await resolveDirectory(state, cwd, source.projectId);
  if (kind === "directory") throw new Error("Create worktree requires a git repository");
  const baseRef = source.baseBranch ?? source.refName ?? "HEAD";
  const commit = await tryGit(cwd, "rev-parse", "--verify", "--end-of-options", baseRef);
  if (!commit) throw new Error(`Base branch not found: ${baseRef}`);
  const requestedBranch = source.branchName ?? createId("work");
  for (let attempt = 0; ; attempt++) {
    const branch = attempt ? `${basename(requestedBranch)}-${attempt}` : requestedBranch;
    const directory = join(state.home, "worktrees", project.projectId, basename(branch));
    if (existsSync(directory)) continue;
    const existingRef = await tryGit(cwd, "show-ref", `refs/heads/${branch}`);
    if (existingRef) continue;
    await runCommand(["git", "worktree", "add", "-b", branch, directory, commit], cwd);
    return { project, directory, kind: "worktree", defaultName: branch };
  }
}

function publishWorkspaceChange(state: DaemonState, hookName: string, workspace: WorkspaceRecord): void {
  const { id, project, directory: cwd, archivedAt } = workspace;
  publishChange(state, { type: "workspace", workspace });
  state.hooks.emit(hookName, {
    workspace: { id, projectId: project.projectId, cwd, name: workspace.title, archivedAt },
  });
}

export async function createWorkspace(
  state: DaemonState,
  params: CreateWorkspaceParams,
): Promise<WorkspaceRecord> {
  const { source, title, background = false } = await state.hooks.before("workspace.create", params);
  const location = await (source.kind === "worktree"
    ? createWorktree(state, source)
    : resolveDirectory(state, source.path, source.projectId));
  const workspace: WorkspaceRecord = {
    ...location,
    id: createId("wks"),
    title: title?.trim() || null,
    background,
    status: "done",
    activityAt: getTimestamp(),
    archivedAt: null,
    agents: new Set(),
  };
  state.workspaces.set(workspace.id, workspace);
  publishWorkspaceChange(state, "workspace.created", workspace);
  return workspace;
}

const listActiveWorkspaces = (state: DaemonState): WorkspaceRecord[] =>
  [...state.workspaces.values()].filter((workspace) => !workspace.archivedAt);

async function archiveWorkspace(state: DaemonState, workspace: WorkspaceRecord): Promise<void> {
  for (const agent of workspace.agents) await archiveAgent(state, agent);
  workspace.archivedAt = getTimestamp();
  publishWorkspaceChange(state, "workspace.archived", workspace);
  const worktree = [...state.workspaces.values()].find(
    ({ kind, directory }) => kind === "worktree" && isPathInside(directory, workspace.directory),
  );
  if (
    !worktree ||
    listActiveWorkspaces(state).some(({ directory }) => isPathInside(worktree.directory, directory))
  ) {
    return;
  }
  await tryGit(worktree.project.projectRootPath, "worktree", "remove", "--force", worktree.directory);
}

const SORT_KEYS = {
  status_priority: (workspace) => STATUS_ORDER.indexOf(workspace.status),
  activity_at: (workspace) => workspace.activityAt,
  name: (workspace) => getWorkspaceName(workspace).toLowerCase(),
  project_id: (workspace) => workspace.project.projectId,
} satisfies Record<string, (workspace: WorkspaceRecord) => string | number>;

function createWorkspaceFilter(
  filter: Params<"workspaces.list">["filter"] = {},
): (workspace: WorkspaceRecord) => boolean {
  const query = filter.query?.toLowerCase() ?? "";
  return (workspace) =>
    !workspace.archivedAt &&
    (!workspace.background || !!filter.includeBackground) &&
    (!filter.projectId || filter.projectId === workspace.project.projectId) &&
    [getWorkspaceName(workspace), workspace.id, workspace.project.projectId].some((text) =>
      text.toLowerCase().includes(query),
    );
}

export function createWorkspaceHandlers(state: DaemonState): RequestHandlers<"workspaces" | "projects"> {
  return {
    "projects.list": () => ({ projects: [...state.projects.values()] }),
    "workspaces.list"(
      { filter, sort = [{ key: "activity_at", direction: "desc" }], page, subscriptionId },
      caller,
    ) {
      const matchesFilter = createWorkspaceFilter(filter);
      const rows = state.workspaces.values();
      const listPage = paginateRows({
        rows,
        matchesFilter,
        sortKeys: SORT_KEYS,
        sort,
        page,
        toEntry: toWorkspaceSnapshot,
      });
      caller.subscribe(subscriptionId, (change) => {
        if (change.type !== "workspace") return;
        const payload: WorkspaceUpdate = matchesFilter(change.workspace)
          ? { kind: "upsert", workspace: toWorkspaceSnapshot(change.workspace) }
          : { kind: "remove", id: change.workspace.id };
        return { type: "workspace_update", payload };
      });
      return listPage;
    },
    async "workspaces.open"({ cwd }) {
      const existingWorkspace = listActiveWorkspaces(state).find(
        ({ directory }) => directory === resolve(cwd),
      );
      return toWorkspaceSnapshot(
        existingWorkspace ?? (await createWorkspace(state, { source: { kind: "directory", path: cwd } })),
      );
    },
    "workspaces.create": (params) =>
      runIdempotently(state, "workspace", params.idempotencyKey, params, () =>
        createWorkspace(state, params).then(toWorkspaceSnapshot),
      ),
    async "workspaces.archive"({ workspaceId }) {
      const workspace = state.workspaces.get(workspaceId);
      if (!workspace) return { workspaceId, archivedAt: null, error: `Workspace not found: ${workspaceId}` };
      if (!workspace.archivedAt) await archiveWorkspace(state, workspace);
      return { workspaceId, archivedAt: workspace.archivedAt, error: null };
    },
    "workspaces.setTitle"({ workspaceId, title }) {
      const workspace = state.workspaces.get(workspaceId);
      if (!workspace) throw new Error("Workspace not found");
      workspace.title = title?.trim() || null;
      publishChange(state, { type: "workspace", workspace });
      return { title: workspace.title };
    },
  };
}
