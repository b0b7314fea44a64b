import { getWorkspaceTitle } from "../../agents/workspaces";
import { findMissingDirectory } from "../../base/directories";
import { isSameName } from "../../base/names";
import { resolveRealPathOrLexical } from "../../base/real-paths";
import type { FieldPath, FieldProblem, Team } from "../../domain/team";
import { removeRoleOrigins, type Draft } from "../../domain/team-draft";
import type { Host } from "../../host/adapter";
import { createMessage, type LocalizedMessage } from "../../i18n/message";
import { listSymlinkProblems } from "../../team-file/path-rules";
import { hasErrors, normalizeTeam } from "../../team-file/validate";
import { findDraftTeam, isDraftStale } from "../draft-state";
import { addExplicitModels } from "../legacy/team-files";
import { listModelChoiceProblems } from "../model-choices";
import {
  findConflictingTeam,
  findFileTeam,
  isSameTeam,
  type IndexedTeam,
  type WorkspaceAssignment,
  type WorkspaceAssignments,
} from "../project-index";
import type { ProjectIndexer } from "../project-indexer";
import type { ResolvedTarget } from "../targets";
import type { ApplyOperation, ApplyPlanner, ResolvedDraft } from "./plan";

interface ApplyPreview {
  problems: FieldProblem[];
  /** Absent if one of `problems` is an error. */
  operation?: ApplyOperation;
}

interface ApplyPreviewerDependencies {
  applyPlanner: Pick<ApplyPlanner, "planOperation">;
  host: Pick<Host, "listProviders">;
  projectIndexer: Pick<ProjectIndexer, "matchWorkspaces">;
}

function createErrorProblem(path: FieldPath, message: LocalizedMessage): FieldProblem {
  return { path, severity: "error", message };
}

function getAssignmentPath({ roles }: Team, { relation, title }: WorkspaceAssignment): FieldPath {
  switch (relation) {
    case "home":
      return ["orchestrator", "workspace"];
    case "shared":
      return ["orchestrator", "sharedWorkspaces"];
    case "role":
      return ["roles", roles.findIndex(({ workspace }) => workspace === title), "workspace"];
  }
}

function listWorkspaceConflicts({
  projectIndex,
  indexedTeam,
  team,
  assignments,
}: ResolvedDraft): FieldProblem[] {
  return assignments.flatMap((assignment) => {
    const conflictingTeam = findConflictingTeam(projectIndex, assignment, indexedTeam);
    if (!conflictingTeam) return [];
    const message = createMessage("teams.taken", { title: assignment.title, file: conflictingTeam.file });
    return [createErrorProblem(getAssignmentPath(team, assignment), message)];
  });
}

/** Reports a file that Apply must not overwrite. */
function listFileProblems({ indexedTeam, team }: ResolvedDraft, draft: Draft): FieldProblem[] {
  if (!indexedTeam) return [];
  const { file, teamFile } = indexedTeam;
  if (teamFile?.kind === "invalid") return [createErrorProblem([], createMessage("teams.broken", { file }))];
  const hasConflict = isDraftStale(draft, indexedTeam) && !isSameTeam(findFileTeam(teamFile), team);
  return hasConflict ? [createErrorProblem([], createMessage("teams.stale", { file }))] : [];
}

/** Validates a draft and plans its Apply. It changes nothing. */
export class ApplyPreviewer {
  constructor(private readonly dependencies: ApplyPreviewerDependencies) {}

  async previewApply(resolvedTarget: ResolvedTarget, draft: Draft): Promise<ApplyPreview> {
    const { applyPlanner, host } = this.dependencies;
    const { projectIndex } = resolvedTarget;
    const indexedTeam = findDraftTeam(draft, resolvedTarget);
    const { team: normalizedTeam, problems: fieldProblems } = normalizeTeam(removeRoleOrigins(draft.team));
    const assignments = this.assignWorkspaces(resolvedTarget, normalizedTeam, indexedTeam);
    const directory = resolveRealPathOrLexical(
      assignments[0].workspace?.workspaceDirectory ?? projectIndex.root,
    );
    const missingDirectory = findMissingDirectory({ directory, root: projectIndex.root });
    if (missingDirectory) {
      const message = createMessage("host.directoryMissing", { directory: missingDirectory });
      return { problems: [createErrorProblem([], message)] };
    }
    const providerIds = [normalizedTeam.orchestrator, ...normalizedTeam.roles].map(
      ({ provider }) => provider,
    );
    const providers = await host.listProviders(directory, providerIds);
    const team = addExplicitModels(normalizedTeam, indexedTeam, providers);
    const origins = draft.team.roles.map(({ origin }) => origin);
    const resolvedDraft = { projectIndex, indexedTeam, team, origins, assignments, directory, providers };
    const problems = [
      ...listFileProblems(resolvedDraft, draft),
      ...fieldProblems,
      ...(hasErrors(fieldProblems) ? [] : listSymlinkProblems(directory, team)),
      ...listModelChoiceProblems(team, providers),
      ...listWorkspaceConflicts(resolvedDraft),
    ];
    if (hasErrors(problems)) return { problems };
    return { problems, operation: await applyPlanner.planOperation(resolvedDraft) };
  }

  private assignWorkspaces(
    { projectIndex, workspace }: ResolvedTarget,
    team: Team,
    indexedTeam: IndexedTeam | undefined,
  ): WorkspaceAssignments {
    // Of two workspaces with one title, the user means the one that they are in.
    const candidates = workspace ? [workspace, ...projectIndex.workspaces] : projectIndex.workspaces;
    const assignments = this.dependencies.projectIndexer.matchWorkspaces(
      team,
      indexedTeam?.applied?.id,
      candidates,
    );
    const [home, ...otherAssignments] = assignments;
    // A new team may have its home in the current workspace even if that is in a subdirectory.
    const isNewTeamAtTarget =
      !indexedTeam && workspace && isSameName(getWorkspaceTitle(workspace), home.title);
    return isNewTeamAtTarget ? [{ ...home, workspace }, ...otherAssignments] : assignments;
  }
}
