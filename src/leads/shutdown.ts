import { detachChildrenAndArchive, isAgentBusy } from "../agents/agent-lifecycle";
import type { BackgroundWorkspaces } from "../agents/background-workspaces";
import type { ConversationService } from "../agents/conversations";
import type { WorkspaceService } from "../agents/workspaces";
import type { KeyedMutex } from "../base/locks";
import { listOpenTasks, listRunningTasks } from "../domain/jobs/job";
import { getTeamId, type Lead } from "../domain/lead";
import type { JobService } from "../engine/job-service";
import type { Host } from "../host/adapter";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { JobRepository } from "../storage/repositories/jobs";
import type { LeadRepository } from "../storage/repositories/leads";

interface LeadShutdownDependencies {
  backgroundWorkspaces: Pick<BackgroundWorkspaces, "archiveUnused">;
  conversations: Pick<ConversationRepository, "listByLead" | "listSessionsByLead">;
  conversationService: Pick<ConversationService, "archiveAgents" | "remove">;
  host: Pick<Host, "archiveAgent" | "detachAgent" | "findAgent" | "isWorking" | "listAgents">;
  jobs: Pick<JobRepository, "listActiveByLead">;
  jobService: Pick<JobService, "dispatch">;
  leads: Pick<LeadRepository, "get" | "remove" | "update">;
  locks: KeyedMutex;
  workspaces: Pick<WorkspaceService, "isActive">;
}

/** Stops a lead's work, and removes the lead with its agents and workspaces. */
export class LeadShutdown {
  constructor(private readonly dependencies: LeadShutdownDependencies) {}

  /** The lead's own agent is last, so that archiving in this order never depends on Paseo's cascade. */
  listAgentIds(leadId: string): string[] {
    const { conversations, leads } = this.dependencies;
    const sessions = conversations.listSessionsByLead(leadId).concat(leads.get(leadId).session ?? []);
    return sessions.map(({ agentId }) => agentId);
  }

  /** Cancels every task without notifying the lead, and archives every role agent in any workspace. */
  async stopTeam(leadId: string): Promise<void> {
    const { conversations, conversationService, host, jobs, jobService, leads } = this.dependencies;
    for (const job of jobs.listActiveByLead(leadId)) {
      const taskIds = listOpenTasks(job).map(({ id }) => id);
      if (taskIds.length === 0) continue;
      jobService.dispatch(
        job.id,
        { type: "notificationsSuppressed" },
        { type: "tasksCancelled", taskIds, shouldNotifyLead: false },
      );
    }
    const { session } = leads.get(leadId);
    const agent = session && (await host.findAgent(session.agentId));
    // A lead in the middle of a turn would only delegate again.
    if (agent && (await isAgentBusy(host, agent))) leads.update(leadId, { pauseReason: "user" });
    for (const { id } of conversations.listByLead(leadId)) await conversationService.archiveAgents(id);
  }

  /** Archives all of the lead's agents, and removes the lead only if that succeeds. */
  async removeLead(leadId: string): Promise<void> {
    const { conversations, conversationService, host, jobs, jobService, leads, locks } = this.dependencies;
    await this.stopTeam(leadId);
    await locks.runExclusive(`lead:${leadId}`, async () => {
      const { session } = leads.get(leadId);
      if (session) await detachChildrenAndArchive(host, session.agentId);
      for (const job of jobs.listActiveByLead(leadId)) jobService.dispatch(job.id, { type: "leadRemoved" });
      for (const { id } of conversations.listByLead(leadId)) {
        await conversationService.remove(id, { shouldArchiveAgents: true });
      }
      leads.remove(leadId);
    });
  }

  /** Also archives the background workspaces that only the lead's roles used. */
  async removeLeadAndWorkspaces(lead: Lead): Promise<void> {
    const { backgroundWorkspaces, conversations } = this.dependencies;
    const workspaceIds = conversations.listSessionsByLead(lead.id).map(({ workspaceId }) => workspaceId);
    await this.removeLead(lead.id);
    await backgroundWorkspaces.archiveUnused({
      projectId: lead.workspace.projectId,
      workspaceIds,
      teamId: getTeamId(lead),
    });
  }

  /** Archiving a workspace stops the agents in it, but not those of its team's roles that have their own workspace. */
  async stopOrphanedAgents({ id, workspace }: Lead): Promise<void> {
    const { conversationService, jobs, workspaces } = this.dependencies;
    const runningTasks = listRunningTasks(jobs.listActiveByLead(id)).filter(
      ({ job }) => job.workspace.workspaceId === workspace.workspaceId,
    );
    if (runningTasks.length === 0 || (await workspaces.isActive(workspace))) return;
    for (const { task } of runningTasks) {
      if (task.conversationId) await conversationService.archiveAgents(task.conversationId);
    }
  }
}
