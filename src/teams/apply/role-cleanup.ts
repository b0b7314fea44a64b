import { detachChildrenAndArchive } from "../../agents/agent-lifecycle";
import type { BackgroundWorkspaces } from "../../agents/background-workspaces";
import type { ConversationService } from "../../agents/conversations";
import type { RunInBackground } from "../../base/background";
import { listMemberSubjects } from "../../contracts/teammate-proposals";
import { listOpenTasks } from "../../domain/jobs/job";
import type { AppliedTeam, RemovedRole } from "../../domain/team";
import type { Host } from "../../host/adapter";
import type { MemoryService } from "../../knowledge/memory";
import type { PlannerService } from "../../planner/service";
import type { AppliedTeamRepository } from "../../storage/repositories/applied-teams";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { JobRepository } from "../../storage/repositories/jobs";
import type { TeamWorkspaceLinkRepository } from "../../storage/repositories/team-workspace-links";
import type { TeamChangeLock } from "../change-lock";

interface RoleCleanupDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "find" | "list" | "save">;
  backgroundWorkspaces: Pick<BackgroundWorkspaces, "archiveUnused">;
  conversations: Pick<ConversationRepository, "listByMember">;
  conversationService: Pick<ConversationService, "remove">;
  host: Pick<Host, "archiveAgent" | "detachAgent" | "findAgent" | "listAgents">;
  jobs: Pick<JobRepository, "listActive">;
  memoryService: Pick<MemoryService, "deleteMemberFacts">;
  planner: Pick<PlannerService, "endProposal">;
  runInBackground: RunInBackground;
  teamChangeLock: TeamChangeLock;
  teamWorkspaceLinks: Pick<TeamWorkspaceLinkRepository, "findWorkspaceId">;
}

/**
 * Removes the agents, conversations, memory and background workspaces of the roles that Apply removed. A role stays in
 * its team's `removedRoles` until that has succeeded, and for as long as it has an open task.
 */
export class RoleCleanup {
  /** The roles whose cleanup has started in this process. If it failed, only Apply retries it. */
  private readonly attemptedRoleIds = new Set<string>();

  constructor(private readonly dependencies: RoleCleanupDependencies) {}

  /** Returns the `removedRoles` of the applied copy that replaces `previousTeam` and has `retainedRoleIds`. */
  listRemovedRoles(previousTeam: AppliedTeam, retainedRoleIds: string[]): RemovedRole[] {
    const { conversations, teamWorkspaceLinks } = this.dependencies;
    const { id: teamId, team, roleIds, removedRoles = [] } = previousTeam;
    const newlyRemovedRoles = roleIds.flatMap((id, index) => {
      if (retainedRoleIds.includes(id)) return [];
      // A background workspace has its role's name as its title.
      const linkedId = teamWorkspaceLinks.findWorkspaceId(teamId, team.roles[index]!.name);
      const sessions = conversations.listByMember(id).flatMap((conversation) => conversation.sessions);
      const workspaceIds = [linkedId, ...sessions.map(({ workspaceId }) => workspaceId)];
      return [{ id, workspaceIds: workspaceIds.filter((workspaceId) => workspaceId !== undefined) }];
    });
    return [...removedRoles, ...newlyRemovedRoles];
  }

  /** Skips a role with an open task, so that the task can end. The caller holds the `TeamChangeLock`. */
  async cleanUpRemovedRoles(teamId: string): Promise<void> {
    const applied = this.dependencies.appliedTeams.find(teamId);
    if (!applied) return;
    for (const role of applied.removedRoles ?? []) {
      if (this.hasOpenTask(role.id)) continue;
      this.attemptedRoleIds.add(role.id);
      await this.cleanUpRole(applied.projectId, role);
      this.markCleanedUp(teamId, role.id);
    }
  }

  /** Call it after every change to a job. It cleans up the removed roles whose last task has ended. */
  handleJobChange(): void {
    const { appliedTeams, runInBackground, teamChangeLock } = this.dependencies;
    for (const { id: teamId, removedRoles = [] } of appliedTeams.list()) {
      const idleRoles = removedRoles.filter(
        ({ id }) => !this.attemptedRoleIds.has(id) && !this.hasOpenTask(id),
      );
      if (idleRoles.length === 0) continue;
      for (const { id } of idleRoles) this.attemptedRoleIds.add(id);
      runInBackground(teamChangeLock.runExclusive(() => this.cleanUpRemovedRoles(teamId)));
    }
  }

  private hasOpenTask(roleId: string): boolean {
    const openTasks = this.dependencies.jobs.listActive().flatMap((job) => listOpenTasks(job));
    return openTasks.some(({ memberId }) => memberId === roleId);
  }

  private async cleanUpRole(projectId: string, { id: roleId, workspaceIds }: RemovedRole): Promise<void> {
    const { backgroundWorkspaces, conversations, conversationService, host, memoryService, planner } =
      this.dependencies;
    for (const subject of listMemberSubjects(roleId)) await planner.endProposal(subject);
    for (const { id, sessions } of conversations.listByMember(roleId)) {
      for (const { agentId } of sessions) await detachChildrenAndArchive(host, agentId);
      await conversationService.remove(id, { shouldArchiveAgents: true });
    }
    memoryService.deleteMemberFacts(roleId);
    await backgroundWorkspaces.archiveUnused({ projectId, workspaceIds });
  }

  private markCleanedUp(teamId: string, roleId: string): void {
    const { appliedTeams } = this.dependencies;
    const applied = appliedTeams.find(teamId);
    if (!applied) return;
    appliedTeams.save({ ...applied, removedRoles: applied.removedRoles?.filter(({ id }) => id !== roleId) });
    this.attemptedRoleIds.delete(roleId);
  }
}
