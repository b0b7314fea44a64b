// Compatibility with the team files of the plugin `paseo-agent-team`.
import { isSameName } from "../../base/names";
import { findModel, type ModelChoice, type Provider } from "../../domain/provider";
import type { Team, TeamFile, ValidTeamFile } from "../../domain/team";
import { isJsonFile, LEGACY_TEAM_FILE } from "../../team-file/locations";
import { findFileTeam, isSameTeam, type IndexedTeam } from "../project-index";

/** An old `.agents/team.json` and a newer file with the same home count as one team. */
export function isDuplicateFile({ file, team }: ValidTeamFile, indexedTeam: IndexedTeam): boolean {
  const hasSameHome = isSameName(team.orchestrator.workspace, indexedTeam.assignments[0].title);
  return hasSameHome && [file, indexedTeam.file].includes(LEGACY_TEAM_FILE);
}

/**
 * Returns the files that define the team, its own last. Delete them in this order, because a duplicate that a failure
 * leaves alone would become a team again.
 */
export function listTeamFiles({ duplicateFiles, teamFile }: IndexedTeam): TeamFile[] {
  return teamFile && teamFile.kind !== "foreign" ? [...duplicateFiles, teamFile] : duplicateFiles;
}

/** `paseo-agent-team` has no default model, so a JSON file that is rewritten anyway gets every model named. */
export function addExplicitModels(
  team: Team,
  indexedTeam: IndexedTeam | undefined,
  providers: Provider[],
): Team {
  if (!indexedTeam || !isJsonFile(indexedTeam.file)) return team;
  if (isSameTeam(findFileTeam(indexedTeam.teamFile), team)) return team;
  function addModel<Choice extends ModelChoice>(choice: Choice): Choice {
    const provider = providers.find(({ id }) => id === choice.provider);
    return { ...choice, model: findModel(provider, choice.model)?.id ?? choice.model };
  }
  return { ...team, orchestrator: addModel(team.orchestrator), roles: team.roles.map(addModel) };
}
