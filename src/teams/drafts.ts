import { getWorkspaceTitle } from "../agents/workspaces";
import { throwError } from "../base/errors";
import type { KeyedMutex } from "../base/locks";
import type { Target, TeamRef } from "../contracts/teams";
import { addRoleOrigins, type Draft } from "../domain/team-draft";
import type { Host } from "../host/adapter";
import type { PlannerService } from "../planner/service";
import { findPreferredProvider } from "../providers/registry";
import type { DraftRepository } from "../storage/repositories/drafts";
import type { TeamChangeLock } from "./change-lock";
import { createDraft, findDraftTeam, isDraftSaved } from "./draft-state";
import { findConflictingTeam, type IndexedTeam } from "./project-index";
import type { ProjectIndexer } from "./project-indexer";
import {
  createEmptyDraft,
  getDefaultHomeTitle,
  toSubject,
  type ResolvedTarget,
  type TargetResolver,
} from "./targets";

interface DraftServiceDependencies {
  drafts: Pick<DraftRepository, "find" | "remove" | "saveDraft">;
  host: Pick<Host, "listProviders">;
  locks: KeyedMutex;
  planner: Pick<PlannerService, "endProposal">;
  projectIndexer: Pick<ProjectIndexer, "getTeam">;
  targetResolver: Pick<TargetResolver, "hasUnfinishedWork" | "resolveTarget">;
  teamChangeLock: TeamChangeLock;
}

/** Returns a new team's draft with the settings of `original` and the home `destination`. */
function createCopyDraft(original: IndexedTeam, destination: ResolvedTarget): Draft {
  const { team } = createDraft(original);
  const orchestrator = {
    ...team.orchestrator,
    workspace: getDefaultHomeTitle(destination),
    sharedWorkspaces: [],
  };
  // In its own project, the original keeps the workspaces of its roles.
  const roles = team.roles.map((role) =>
    findConflictingTeam(destination.projectIndex, { title: role.workspace })
      ? { ...role, workspace: "" }
      : role,
  );
  return { file: null, hash: null, team: addRoleOrigins({ ...team, orchestrator, roles }, () => null) };
}

/** Creates, saves and discards the drafts of teams. */
export class DraftService {
  constructor(private readonly dependencies: DraftServiceDependencies) {}

  saveDraft(target: Target, draft: Draft, editorId: string): Promise<void> {
    return this.updateDraft(target, (resolvedTarget) => {
      this.dependencies.drafts.saveDraft({
        id: resolvedTarget.subject,
        projectId: resolvedTarget.projectIndex.projectId,
        draft,
        savedBy: editorId,
        isUnmodified: isDraftSaved(draft, findDraftTeam(draft, resolvedTarget)),
      });
    });
  }

  /** Does nothing if `target` has a team or a draft. */
  startEmptyDraft(target: Target): Promise<void> {
    const { drafts, host, planner } = this.dependencies;
    return this.updateDraft(target, async (resolvedTarget) => {
      const { projectIndex, subject, directory } = resolvedTarget;
      if (resolvedTarget.draft) return;
      await planner.endProposal(subject);
      const provider = findPreferredProvider(await host.listProviders(directory));
      const draft = createEmptyDraft(resolvedTarget, provider?.id);
      drafts.saveDraft({ id: subject, projectId: projectIndex.projectId, draft });
    });
  }

  discardDraft(target: Target): Promise<void> {
    const { drafts, planner } = this.dependencies;
    return this.updateDraft(target, async ({ subject }) => {
      await planner.endProposal(subject);
      drafts.remove(subject);
    });
  }

  /** Bases the draft on the file as it is now, so that Apply may overwrite that file. */
  keepDraft(target: Target): Promise<void> {
    return this.updateDraft(target, ({ projectIndex, subject, indexedTeam, storedDraft }) => {
      if (!indexedTeam?.teamFile || !storedDraft) return;
      const draft = { ...storedDraft.draft, file: indexedTeam.file, hash: indexedTeam.teamFile.hash };
      this.dependencies.drafts.saveDraft({ id: subject, projectId: projectIndex.projectId, draft });
    });
  }

  /** The copy is a draft, so that nothing runs at `destination` before the user has reviewed it there. */
  copyTeam(ref: TeamRef, destination: Target): Promise<void> {
    const { drafts, projectIndexer, targetResolver, teamChangeLock } = this.dependencies;
    return teamChangeLock.runExclusive(async () => {
      const { indexedTeam } = await projectIndexer.getTeam(ref);
      const resolvedDestination = await targetResolver.resolveTarget(destination);
      const { projectIndex, workspace } = resolvedDestination;
      const owner = workspace && projectIndex.ownersByWorkspaceId.get(workspace.id);
      if (owner) throwError("workspaceInUse", { title: getWorkspaceTitle(workspace), file: owner.file });
      const subject = toSubject(destination);
      const draft = createCopyDraft(indexedTeam, resolvedDestination);
      const isRepeated = JSON.stringify(drafts.find(subject)?.draft) === JSON.stringify(draft);
      if (targetResolver.hasUnfinishedWork(subject) && !isRepeated) throwError("draftExists");
      drafts.saveDraft({ id: subject, projectId: projectIndex.projectId, draft });
    });
  }

  /** Updates run in order of arrival, so that a slow save never overwrites a later one. */
  private updateDraft(
    target: Target,
    update: (resolvedTarget: ResolvedTarget) => void | Promise<void>,
  ): Promise<void> {
    const { locks, targetResolver } = this.dependencies;
    return locks.runExclusive("teams:drafts", async () => update(await targetResolver.resolveTarget(target)));
  }
}
