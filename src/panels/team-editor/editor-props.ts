import type { DraftProblem, Target, TeamView } from "../../contracts/teams";
import type { DraftTeam } from "../../domain/team-draft";
import type { DraftController } from "./useDraftController";

export interface EditorProps {
  target: Target;
  view: TeamView;
  draftController: DraftController;
}

/** The props of a section that edits part of the team. */
export interface TeamSectionProps {
  team: DraftTeam;
  onEdit: DraftController["editTeam"];
  problems: DraftProblem[];
  view: TeamView;
}
