import type { WorkspaceService } from "../../agents/workspaces";
import {
  applyTeamRpc,
  copyTeamRpc,
  deleteTeamRpc,
  discardDraftRpc,
  keepDraftRpc,
  listTeamsRpc,
  openTeamRpc,
  reconnectTeamRpc,
  reviewDeletionRpc,
  reviewTeamRpc,
  saveDraftRpc,
  shareTeamRpc,
  startDraftRpc,
  unshareTeamRpc,
} from "../../contracts/teams";
import type { TeamFileWatcher } from "../../team-file/watch";
import type { TeamApplier } from "../../teams/apply/apply";
import type { ApplyPreviewer } from "../../teams/apply/preview";
import type { TeamDeletion } from "../../teams/deletion";
import type { DraftService } from "../../teams/drafts";
import type { ProjectIndexer } from "../../teams/project-indexer";
import type { TeamSharing } from "../../teams/sharing";
import type { TargetResolver } from "../../teams/targets";
import type { TeamViews } from "../../teams/views";
import type { RpcRouter } from "../rpc-router";

interface TeamHandlerDependencies {
  applyPreviewer: Pick<ApplyPreviewer, "previewApply">;
  draftService: DraftService;
  projectIndexer: Pick<ProjectIndexer, "getProject" | "indexProjectTeams" | "listProjects">;
  targetResolver: Pick<TargetResolver, "resolveTarget" | "resolveTargetInProject">;
  teamApplier: Pick<TeamApplier, "applyTeam">;
  teamDeletion: TeamDeletion;
  teamFileWatcher: Pick<TeamFileWatcher, "watchNextChange">;
  teamSharing: TeamSharing;
  teamViews: TeamViews;
  workspaces: Pick<WorkspaceService, "getChatDirectory">;
}

/** A view is refetched when its files change. The watch starts before the read, so that no change is missed. */
function registerViewHandlers(router: RpcRouter, dependencies: TeamHandlerDependencies): void {
  const { projectIndexer, targetResolver, teamFileWatcher, teamViews, workspaces } = dependencies;

  router.handle(listTeamsRpc, async () => {
    const chatDirectory = workspaces.getChatDirectory();
    const allProjects = await projectIndexer.listProjects();
    const projects = allProjects.filter(({ root }) => root !== chatDirectory);
    for (const { root } of projects) teamFileWatcher.watchNextChange(root);
    const projectIndexes = await Promise.all(
      projects.map((project) => projectIndexer.indexProjectTeams(project)),
    );
    return projectIndexes.map((projectIndex) => teamViews.buildProjectRow(projectIndex));
  });

  router.handle(openTeamRpc, async ({ target }) => {
    const project = await projectIndexer.getProject(target);
    teamFileWatcher.watchNextChange(project.root);
    return teamViews.buildTeamView(await targetResolver.resolveTargetInProject(target, project));
  });
}

export function registerTeamHandlers(router: RpcRouter, dependencies: TeamHandlerDependencies): void {
  const { applyPreviewer, draftService, targetResolver, teamApplier, teamDeletion, teamSharing } =
    dependencies;
  registerViewHandlers(router, dependencies);

  router.handle(saveDraftRpc, ({ target, draft, editor }) => draftService.saveDraft(target, draft, editor));
  router.handle(startDraftRpc, ({ target }) => draftService.startEmptyDraft(target));
  router.handle(discardDraftRpc, ({ target }) => draftService.discardDraft(target));
  router.handle(keepDraftRpc, ({ target }) => draftService.keepDraft(target));
  router.handle(copyTeamRpc, ({ to, ...ref }) => draftService.copyTeam(ref, to));

  router.handle(reviewTeamRpc, async ({ target, draft }) => {
    const resolvedTarget = await targetResolver.resolveTarget(target);
    const { problems, operation } = await applyPreviewer.previewApply(resolvedTarget, draft);
    return { problems, plan: operation?.plan ?? null };
  });
  router.handle(applyTeamRpc, (input) => teamApplier.applyTeam(input));

  router.handle(shareTeamRpc, ({ workspaceId, ...ref }) => teamSharing.shareTeam(ref, workspaceId));
  router.handle(unshareTeamRpc, ({ title, ...ref }) => teamSharing.unshareTeam(ref, title));
  router.handle(reconnectTeamRpc, ({ workspaceId, ...ref }) => teamSharing.reconnectTeam(ref, workspaceId));

  router.handle(reviewDeletionRpc, (ref) => teamDeletion.previewDeletion(ref));
  router.handle(deleteTeamRpc, (ref) => teamDeletion.deleteTeam(ref));
}
