import { isSameName } from "../base/names";
import type { TaskMode } from "./jobs/model";
import type { Orchestrator, Role, Team } from "./team";
import { getLesserAuthority, type Teammate } from "./teammate";

/** A teammate as it works in one workspace. Its `folders` are relative to that workspace's directory. */
export interface Member {
  id: string;
  teammate: Teammate;
  /** The title of its own workspace. Empty if it has none. */
  workspaceTitle: string;
  goal: string;
  /** The team's check commands and its own. */
  checks: string[];
  colleagues: Teammate[];
  /** None of its project directories is in this workspace, so it only talks. */
  isProjectless: boolean;
}

type Ceiling = Pick<Orchestrator, "ceiling"> &
  Partial<Pick<Orchestrator, "ceilingFolders" | "ceilingConnectors">>;

function filterPathsInside(paths: string[], roots: string[]): string[] {
  return paths.filter((path) => roots.some((root) => root === "." || `${path}/`.startsWith(`${root}/`)));
}

/**
 * Returns the normalized paths that both `rolePaths` and `ceilingPaths` cover, or null if there are none. An empty
 * array covers the whole project. The comparison is case-sensitive because the result grants write access.
 */
function intersectPathScopes(rolePaths: string[], ceilingPaths: string[]): string[] | null {
  if (ceilingPaths.length === 0) return rolePaths;
  if (rolePaths.length === 0) return ceilingPaths;
  const sharedPaths = new Set([
    ...filterPathsInside(rolePaths, ceilingPaths),
    ...filterPathsInside(ceilingPaths, rolePaths),
  ]);
  return sharedPaths.size > 0 ? [...sharedPaths] : null;
}

export function applyCeiling(
  member: Member,
  { ceiling, ceilingFolders = [], ceilingConnectors }: Ceiling,
): Member {
  const { teammate } = member;
  const paths = intersectPathScopes(teammate.folders, ceilingFolders);
  const isBuildPathAllowed = (path: string): boolean =>
    /^[~/]/.test(path) || (intersectPathScopes([path], ceilingFolders)?.includes(path) ?? false);
  const isConnectorAllowed = (name: string): boolean =>
    ceilingConnectors?.some((allowedName) => isSameName(allowedName, name)) ?? true;
  return {
    ...member,
    teammate: {
      ...teammate,
      authority: paths ? getLesserAuthority(teammate.authority, ceiling) : "read-only",
      folders: paths ?? teammate.folders,
      writable: teammate.writable.filter(isBuildPathAllowed),
      connectors: teammate.connectors.filter(isConnectorAllowed),
    },
  };
}

/** Returns `role` as the user may use it. A ceiling limits only what the lead delegates. */
export function toRoleMember(team: Team, role: Role, roleId: string): Member {
  const { workspace, ...teammate } = role;
  return {
    id: roleId,
    teammate,
    workspaceTitle: workspace,
    goal: team.goal,
    checks: [...new Set([...team.checks, ...role.checks])],
    colleagues: team.roles.filter((otherRole) => otherRole !== role),
    isProjectless: false,
  };
}

/** Returns the roles of `team` as its orchestrator may use them. */
export function listTeamMembers(team: Team, roleIds: string[]): Member[] {
  return team.roles.map((role, index) =>
    applyCeiling(toRoleMember(team, role, roleIds[index] ?? ""), team.orchestrator),
  );
}

/** Returns the title of the workspace of a member that cannot run in its lead's. */
export function getMemberWorkspaceTitle(member: Member): string {
  return member.workspaceTitle || member.teammate.name;
}

/** No authority lets a review or an exploration write. */
export function canEditInMode({ teammate }: Member, mode: TaskMode): boolean {
  return teammate.authority !== "read-only" && (mode === "complete" || mode === "harden");
}
