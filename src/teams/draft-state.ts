// How a draft relates to the team that it edits.
import { addRoleOrigins, removeRoleOrigins, type Draft } from "../domain/team-draft";
import { normalizeTeam } from "../team-file/validate";
import { findFileTeam, isSameTeam, type IndexedTeam, type ProjectTeamIndex } from "./project-index";

/** Returns a draft of the team's file, or of its applied copy if the file is not valid. */
export function createDraft({ file, teamFile, team }: IndexedTeam): Draft {
  return { file, hash: teamFile?.hash ?? null, team: addRoleOrigins(findFileTeam(teamFile) ?? team) };
}

export function isDraftSaved(draft: Draft, indexedTeam: IndexedTeam | undefined): boolean {
  const { team } = normalizeTeam(removeRoleOrigins(draft.team));
  return isSameTeam(findFileTeam(indexedTeam?.teamFile), team);
}

/** Returns whether the team's file has changed since `draft` was read from it, and now differs from `draft`. */
export function isDraftStale(draft: Draft, indexedTeam: IndexedTeam | undefined): boolean {
  const teamFile = indexedTeam?.teamFile;
  return teamFile?.kind === "team" && teamFile.hash !== draft.hash && !isDraftSaved(draft, indexedTeam);
}

/**
 * Returns the team that `draft` would replace. A new team's draft that is already saved comes from a repeated Apply.
 */
export function findDraftTeam(
  draft: Draft,
  { projectIndex, indexedTeam }: { projectIndex: ProjectTeamIndex; indexedTeam: IndexedTeam | undefined },
): IndexedTeam | undefined {
  const { teams } = projectIndex;
  return (
    teams.find(({ file }) => file === draft.file) ??
    indexedTeam ??
    teams.find((candidate) => isDraftSaved(draft, candidate))
  );
}
