import { expandHomeDirectory } from "../../base/real-paths";
import {
  copyAsRoleRpc,
  deleteTeammateRpc,
  draftTeammateRpc,
  importAgentFileRpc,
  listAgentFilesRpc,
  listSkillsRpc,
  listTeammatesRpc,
  openWorkspaceRpc,
  previewBriefRpc,
  saveRoleRpc,
  saveTeammateRpc,
} from "../../contracts/library";
import { discoverSkills } from "../../knowledge/skills";
import type { BriefPreviewer } from "../../teammates/brief-preview";
import type { TeammateCatalog } from "../../teammates/catalog";
import type { CheckoutResolver } from "../../teammates/checkouts";
import type { TeammateDrafter } from "../../teammates/drafting";
import type { AgentImporter } from "../../teammates/import/importer";
import type { LibraryService } from "../../teammates/library";
import type { RpcRouter } from "../rpc-router";

interface LibraryHandlerDependencies {
  agentImporter: Pick<AgentImporter, "importAgentFile" | "listAgentFiles">;
  briefPreviewer: Pick<BriefPreviewer, "previewBrief">;
  checkouts: Pick<CheckoutResolver, "ensureCheckoutWorkspace">;
  libraryService: Pick<LibraryService, "copyAsRole" | "deleteEntry" | "saveEntry" | "saveRole">;
  teammateCatalog: Pick<TeammateCatalog, "listRows">;
  teammateDrafter: Pick<TeammateDrafter, "draftTeammate">;
}

export function registerLibraryHandlers(router: RpcRouter, dependencies: LibraryHandlerDependencies): void {
  const { agentImporter, briefPreviewer, checkouts, libraryService, teammateCatalog, teammateDrafter } =
    dependencies;

  router.handle(listTeammatesRpc, () => teammateCatalog.listRows());
  router.handle(saveTeammateRpc, (request) => libraryService.saveEntry(request));
  router.handle(deleteTeammateRpc, ({ id }) => libraryService.deleteEntry(id));
  router.handle(saveRoleRpc, (request) => libraryService.saveRole(request));
  router.handle(copyAsRoleRpc, (request) => libraryService.copyAsRole(request));
  router.handle(openWorkspaceRpc, ({ directory }) => checkouts.ensureCheckoutWorkspace(directory));
  router.handle(previewBriefRpc, (request) => briefPreviewer.previewBrief(request));
  router.handle(listSkillsRpc, ({ directory }) =>
    discoverSkills(directory ? [expandHomeDirectory(directory)] : []),
  );
  router.handle(listAgentFilesRpc, ({ projectId }) => agentImporter.listAgentFiles(projectId));
  router.handle(importAgentFileRpc, ({ path }) => agentImporter.importAgentFile(path));
  router.handle(draftTeammateRpc, (request) => teammateDrafter.draftTeammate(request));
}
