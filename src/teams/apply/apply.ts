import type { WorkspaceService } from "../../agents/workspaces";
import type { RunInBackground } from "../../base/background";
import type { Clock } from "../../base/clock";
import { createDirectories } from "../../base/directories";
import { AppError, getErrorMessage, throwError } from "../../base/errors";
import { createId } from "../../base/ids";
import type { ApplyInput, ApplyResult } from "../../contracts/teams";
import type { AppliedTeam } from "../../domain/team";
import { addRoleOrigins } from "../../domain/team-draft";
import type { ConnectorRevoker } from "../../engine/connector-revocation";
import type { Host } from "../../host/adapter";
import type { PaseoWorkspace } from "../../host/sdk/types";
import { createMessage, type LocalizedMessage, type MessageKey } from "../../i18n/message";
import type { AppliedTeamRepository } from "../../storage/repositories/applied-teams";
import type { ConsentRepository } from "../../storage/repositories/consents";
import type { DraftRepository } from "../../storage/repositories/drafts";
import type {
  TeamWorkspaceLinkRepository,
  TeamWorkspaceLinks,
} from "../../storage/repositories/team-workspace-links";
import { findError } from "../../team-file/validate";
import { writeTeamFile } from "../../team-file/write";
import type { TeamChangeLock } from "../change-lock";
import type { AgentAdoption } from "../legacy/agent-adoption";
import type { ResolvedTarget, TargetResolver } from "../targets";
import type { TeamLeads } from "../team-leads";
import type { ApplyOperation } from "./plan";
import type { PlannerCleanup } from "./planner-cleanup";
import type { ApplyPreviewer } from "./preview";
import type { RoleCleanup } from "./role-cleanup";

interface TeamApplierDependencies {
  agentAdoption: Pick<AgentAdoption, "adoptAgents">;
  appliedTeams: Pick<AppliedTeamRepository, "save">;
  applyPreviewer: Pick<ApplyPreviewer, "previewApply">;
  clock: Pick<Clock, "now">;
  connectorRevoker: Pick<ConnectorRevoker, "archiveRevokedAgents">;
  consents: Pick<ConsentRepository, "grant">;
  drafts: Pick<DraftRepository, "find" | "remove" | "saveDraft">;
  host: Pick<Host, "createWorkspace">;
  plannerCleanup: Pick<PlannerCleanup, "cleanUpPlanners">;
  roleCleanup: Pick<RoleCleanup, "cleanUpRemovedRoles" | "listRemovedRoles">;
  runInBackground: RunInBackground;
  targetResolver: Pick<TargetResolver, "resolveTarget">;
  teamChangeLock: TeamChangeLock;
  teamLeads: Pick<TeamLeads, "synchronizeLeads">;
  teamWorkspaceLinks: Pick<TeamWorkspaceLinkRepository, "save">;
  workspaces: Pick<WorkspaceService, "ensureWorkspace">;
}

/** Returns a warning with `messageKey` if `cleanup` fails. The team is running by then, so Apply has succeeded. */
async function catchAsWarning(cleanup: Promise<void>, messageKey: MessageKey): Promise<LocalizedMessage[]> {
  try {
    await cleanup;
    return [];
  } catch (error) {
    return [createMessage(messageKey, { cause: getErrorMessage(error) })];
  }
}

/** Makes a reviewed draft the running team. */
export class TeamApplier {
  constructor(private readonly dependencies: TeamApplierDependencies) {}

  /** Safe to repeat with the same `input`, also after a failure at any step. */
  applyTeam(input: ApplyInput): Promise<ApplyResult> {
    const { targetResolver, teamChangeLock } = this.dependencies;
    return teamChangeLock.runExclusive(async () => {
      const resolvedTarget = await targetResolver.resolveTarget(input.target);
      const operation = await this.getReviewedOperation(resolvedTarget, input);
      return this.runOperation(operation, resolvedTarget.subject);
    });
  }

  /** Throws unless the operation is the one that the user reviewed and consented to. */
  private async getReviewedOperation(
    resolvedTarget: ResolvedTarget,
    { draft, seen, consents }: ApplyInput,
  ): Promise<ApplyOperation> {
    const { problems, operation } = await this.dependencies.applyPreviewer.previewApply(
      resolvedTarget,
      draft,
    );
    if (!operation) throw new AppError("invalidTeam", findError(problems)!.message);
    if (operation.plan.seen !== seen) throwError("reviewOutdated");
    if (operation.plan.consents.some(({ id }) => !consents.includes(id))) throwError("applyConsentMissing");
    return operation;
  }

  private async runOperation(operation: ApplyOperation, subject: string): Promise<ApplyResult> {
    const { agentAdoption, clock, connectorRevoker, consents, drafts, runInBackground, teamLeads } =
      this.dependencies;
    const applied = await this.saveAppliedTeam(operation, subject);
    runInBackground(connectorRevoker.archiveRevokedAgents());
    consents.grant(operation.plan.consents, clock.now());
    const leadWorkspaces = await this.provisionWorkspaces(operation, applied);
    const leads = await teamLeads.synchronizeLeads(operation.indexedTeam?.applied ?? applied, leadWorkspaces);
    const homeLead = leads[0]!;
    await agentAdoption.adoptAgents(operation.adoptionCandidates, leads, homeLead);
    if (drafts.find(subject)?.isUnmodified) drafts.remove(subject);
    const warnings = await this.cleanUpAfterApply(applied, subject);
    return {
      workspaceId: homeLead.workspace.workspaceId,
      agentId: homeLead.session?.agentId ?? null,
      warnings,
    };
  }

  /** The file, the applied copy and the draft change together, so that any later failure leaves them consistent. */
  private async saveAppliedTeam(operation: ApplyOperation, subject: string): Promise<AppliedTeam> {
    const { appliedTeams, drafts, roleCleanup } = this.dependencies;
    const { projectIndex, indexedTeam, team, origins, assignments, roleIds, plan } = operation;
    const { projectId, root } = projectIndex;
    const { path: file, action } = plan.file;
    const previousHash = action === "create" ? null : (indexedTeam?.teamFile?.hash ?? null);
    const hash =
      action === "keep"
        ? previousHash
        : await writeTeamFile(root, { file, hash: previousHash, team, origins });
    const previousTeam = indexedTeam?.applied;
    const applied = appliedTeams.save({
      id: previousTeam?.id ?? createId(),
      projectId,
      file,
      homeWorkspaceId: assignments[0].workspace?.id ?? "",
      team,
      roleIds,
      removedRoles: previousTeam ? roleCleanup.listRemovedRoles(previousTeam, roleIds) : [],
    });
    const draft = { file, hash, team: addRoleOrigins(team) };
    drafts.saveDraft({ id: subject, projectId, draft, isUnmodified: true });
    return applied;
  }

  /** Creates the missing workspaces and directories, and links each workspace by id. Returns those that get a lead. */
  private async provisionWorkspaces(
    operation: ApplyOperation,
    applied: AppliedTeam,
  ): Promise<PaseoWorkspace[]> {
    const { appliedTeams, host, teamWorkspaceLinks, workspaces } = this.dependencies;
    const { projectIndex, directory, roleWorkspaces, plan } = operation;
    const { projectId, root } = projectIndex;
    const leadWorkspaces: PaseoWorkspace[] = [];
    const links: TeamWorkspaceLinks["links"] = [];
    for (const { title, workspace: existingWorkspace } of operation.leadWorkspaces) {
      const workspace = existingWorkspace ?? (await host.createWorkspace({ projectId, path: root, title }));
      leadWorkspaces.push(workspace);
      links.push({ title, id: workspace.id });
    }
    createDirectories({ directory, root }, [
      ...plan.newFolders,
      ...roleWorkspaces.map((spec) => spec.directory),
    ]);
    for (const spec of roleWorkspaces) {
      const { workspaceId } = await workspaces.ensureWorkspace(projectId, spec);
      links.push({ title: spec.title, id: workspaceId });
    }
    teamWorkspaceLinks.save({ id: applied.id, links });
    appliedTeams.save({ ...applied, homeWorkspaceId: leadWorkspaces[0]!.id });
    return leadWorkspaces;
  }

  private async cleanUpAfterApply(
    { id, projectId }: AppliedTeam,
    subject: string,
  ): Promise<LocalizedMessage[]> {
    const { plannerCleanup, roleCleanup } = this.dependencies;
    const roleWarnings = await catchAsWarning(roleCleanup.cleanUpRemovedRoles(id), "teams.roleCleanUpFailed");
    const plannerWarnings = await catchAsWarning(
      plannerCleanup.cleanUpPlanners(projectId, subject),
      "teams.cleanUpFailed",
    );
    return [...roleWarnings, ...plannerWarnings];
  }
}
