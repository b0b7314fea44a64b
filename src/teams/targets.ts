import { getWorkspaceTitle } from "../agents/workspaces";
import { throwError } from "../base/errors";
import { hashJson } from "../base/ids";
import type { Target } from "../contracts/teams";
import { createEmptyTeam, type Draft, type StoredDraft } from "../domain/team-draft";
import type { PaseoWorkspace } from "../host/sdk/types";
import type { DraftRepository } from "../storage/repositories/drafts";
import type { ProposalRepository } from "../storage/repositories/proposals";
import { createDraft, findDraftTeam } from "./draft-state";
import type { IndexedTeam, Project, ProjectTeamIndex, TeamLookup } from "./project-index";
import type { ProjectIndexer } from "./project-indexer";

export interface ResolvedTarget {
  projectIndex: ProjectTeamIndex;
  /** The id of the target's draft and of its proposal. */
  subject: string;
  workspace: PaseoWorkspace | undefined;
  directory: string;
  indexedTeam: IndexedTeam | undefined;
  storedDraft: StoredDraft | undefined;
  /** The stored draft, or else one of the team. */
  draft: Draft | null;
}

interface TargetResolverDependencies {
  drafts: Pick<DraftRepository, "find" | "isModified" | "listByFile">;
  projectIndexer: Pick<ProjectIndexer, "getProject" | "indexProjectTeams">;
  proposals: Pick<ProposalRepository, "find">;
}

export function toSubject(target: Target): string {
  if ("workspaceId" in target) return `workspace:${target.workspaceId}`;
  // A subject becomes a file name, in which a long Korean path would not fit.
  if ("file" in target) return `file:${hashJson([target.projectId, target.file])}`;
  return `project:${target.projectId}`;
}

/** Returns the title that a new team's home gets. */
export function getDefaultHomeTitle({ projectIndex, workspace }: ResolvedTarget): string {
  return workspace ? getWorkspaceTitle(workspace) : projectIndex.name;
}

/** Without `providerId`, the draft names no provider. */
export function createEmptyDraft(resolvedTarget: ResolvedTarget, providerId = ""): Draft {
  return { file: null, hash: null, team: createEmptyTeam(getDefaultHomeTitle(resolvedTarget), providerId) };
}

function findTargetTeam(
  projectIndex: ProjectTeamIndex,
  target: Target,
): Pick<ResolvedTarget, "indexedTeam" | "workspace"> {
  if ("workspaceId" in target) {
    return {
      workspace: projectIndex.workspaces.find(({ id }) => id === target.workspaceId),
      indexedTeam: projectIndex.ownersByWorkspaceId.get(target.workspaceId),
    };
  }
  if (!("file" in target)) return { workspace: undefined, indexedTeam: undefined };
  const indexedTeam =
    projectIndex.teams.find(({ file }) => file === target.file) ?? throwError("teamNotFound");
  return { workspace: indexedTeam.assignments[0].workspace, indexedTeam };
}

/** Finds the team, the workspace and the draft that an editor's target refers to. */
export class TargetResolver {
  constructor(private readonly dependencies: TargetResolverDependencies) {}

  async resolveTarget(target: Target): Promise<ResolvedTarget> {
    return this.resolveTargetInProject(target, await this.dependencies.projectIndexer.getProject(target));
  }

  /** A team has one draft wherever it is opened. A workspace with no team and no draft resumes the project's draft. */
  async resolveTargetInProject(target: Target, project: Project): Promise<ResolvedTarget> {
    const { drafts, projectIndexer } = this.dependencies;
    const projectIndex = await projectIndexer.indexProjectTeams(project);
    const { workspace, indexedTeam } = findTargetTeam(projectIndex, target);
    const subjects = indexedTeam
      ? this.listSubjects({ projectIndex, indexedTeam })
      : [toSubject(target), toSubject({ projectId: project.projectId })];
    const subject = subjects.find((candidate) => this.hasUnfinishedWork(candidate)) ?? subjects[0]!;
    const location = {
      projectIndex,
      subject,
      workspace,
      directory: workspace?.workspaceDirectory ?? project.root,
    };

    const storedDraft = drafts.find(subject);
    if (storedDraft) {
      const { draft, isUnmodified } = storedDraft;
      const draftTeam = findDraftTeam(draft, { projectIndex, indexedTeam });
      const isOutdated = isUnmodified && draft.hash !== draftTeam?.teamFile?.hash;
      if (!isOutdated) return { ...location, indexedTeam: draftTeam, storedDraft, draft };
    }
    return {
      ...location,
      indexedTeam,
      storedDraft: undefined,
      draft: indexedTeam ? createDraft(indexedTeam) : null,
    };
  }

  /**
   * Returns every subject under which the team may be edited. A draft outlives the workspace that it was started in.
   */
  listSubjects({ projectIndex, indexedTeam }: TeamLookup): string[] {
    const ref = { projectId: projectIndex.projectId, file: indexedTeam.file };
    const workspaceSubjects = indexedTeam.assignments.flatMap(({ workspace }) =>
      workspace ? [toSubject({ workspaceId: workspace.id })] : [],
    );
    const draftSubjects = this.dependencies.drafts.listByFile(ref).map(({ id }) => id);
    return [...workspaceSubjects, toSubject(ref), ...draftSubjects];
  }

  /** Returns whether `subject` has a modified draft or a proposal. */
  hasUnfinishedWork(subject: string): boolean {
    const { drafts, proposals } = this.dependencies;
    return drafts.isModified(subject) || proposals.find(subject) !== undefined;
  }
}
