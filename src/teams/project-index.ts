// The teams of a project and the workspaces that each has. `ProjectIndexer` builds the index.
import { isDeepStrictEqual } from "node:util";
import { normalizeName } from "../base/names";
import type { UnreadFile } from "../contracts/teams";
import type { AppliedTeam, Team, TeamFile, ValidTeamFile } from "../domain/team";
import type { PaseoWorkspace } from "../host/sdk/types";

/** A workspace that a team names. */
export interface WorkspaceAssignment {
  title: string;
  relation: "home" | "shared" | "role";
  /** Absent if the workspace does not exist, or if another team has it. */
  workspace?: PaseoWorkspace;
}

/** The home is first. */
export type WorkspaceAssignments = [WorkspaceAssignment, ...WorkspaceAssignment[]];

export interface IndexedTeam {
  file: string;
  /** Absent if the file of an applied team is gone. */
  teamFile?: TeamFile;
  applied?: AppliedTeam;
  /** The applied copy, or the file's team before the first Apply. */
  team: Team;
  assignments: WorkspaceAssignments;
  /** Another team has its home. */
  isShadowed: boolean;
  /** Further files that count as this team. See `isDuplicateFile`. */
  duplicateFiles: ValidTeamFile[];
}

export interface Project {
  projectId: string;
  name: string;
  /** The real directory of the main checkout. */
  root: string;
  workspaces: PaseoWorkspace[];
}

export interface ProjectTeamIndex extends Project {
  teams: IndexedTeam[];
  /** The files that define no team and belong to no applied one. */
  unusableFiles: UnreadFile[];
  ownersByWorkspaceId: Map<string, IndexedTeam>;
  /** By the `normalizeName` of each title that a team names. */
  ownersByTitle: Map<string, IndexedTeam>;
}

export interface TeamLookup {
  projectIndex: ProjectTeamIndex;
  indexedTeam: IndexedTeam;
}

/** Returns undefined unless `teamFile` is valid. */
export function findFileTeam(teamFile: TeamFile | undefined): Team | undefined {
  return teamFile?.kind === "team" ? teamFile.team : undefined;
}

export function isSameTeam(team: Team | undefined, otherTeam: Team): boolean {
  return isDeepStrictEqual(team, otherTeam);
}

/** Returns the team, other than `excludedTeam`, that has `workspace` or names `title`. */
export function findConflictingTeam(
  { ownersByTitle, ownersByWorkspaceId }: ProjectTeamIndex,
  { title, workspace }: Pick<WorkspaceAssignment, "title" | "workspace">,
  excludedTeam?: IndexedTeam,
): IndexedTeam | undefined {
  const owners = [
    workspace && ownersByWorkspaceId.get(workspace.id),
    ownersByTitle.get(normalizeName(title)),
  ];
  return owners.find((owner) => owner && owner !== excludedTeam);
}
