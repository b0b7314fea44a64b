import type { SessionService } from "../agents/sessions";
import type { RunInBackground } from "../base/background";
import { createId } from "../base/ids";
import type { KeyedMutex } from "../base/locks";
import { listOpenTasks } from "../domain/jobs/job";
import type { Lead, OneOffLead } from "../domain/lead";
import type { DelegationSettings } from "../domain/team";
import type { WorkspaceRef } from "../domain/workspace";
import type { BudgetTracker } from "../engine/budget";
import type { JobService } from "../engine/job-service";
import type { SnapshotService } from "../git/snapshots/service";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { JobRepository } from "../storage/repositories/jobs";
import type { LeadRepository } from "../storage/repositories/leads";
import type { LeadLauncher } from "./lead-launcher";

interface LeadLifecycleDependencies {
  budget: Pick<BudgetTracker, "resetBudget">;
  conversations: Pick<ConversationRepository, "listByLead" | "save">;
  jobs: Pick<JobRepository, "listActiveByLead">;
  jobService: Pick<JobService, "dispatch">;
  leadLauncher: Pick<LeadLauncher, "ensureLeadSession">;
  leads: Pick<LeadRepository, "find" | "findInWorkspace" | "get" | "remove" | "update">;
  locks: KeyedMutex;
  runInBackground: RunInBackground;
  sessionService: Pick<SessionService, "archiveStaleWriter">;
  snapshots: Pick<SnapshotService, "takeSnapshot">;
}

/** Opens, resets, moves, pauses and resumes leads. */
export class LeadLifecycle {
  constructor(private readonly dependencies: LeadLifecycleDependencies) {}

  /** Starts a team's orchestrator in `workspace`, or updates or replaces the one that is there. Safe to repeat. */
  openTeamLead(teamId: string, workspace: WorkspaceRef): Promise<Lead> {
    const { conversations, leadLauncher, leads, locks, runInBackground, sessionService } = this.dependencies;
    return locks.runExclusive(`team-leads:${teamId}`, () => {
      const existingLead = leads.findInWorkspace(teamId, workspace.workspaceId);
      const id = existingLead?.id ?? createId();
      // The settings that were just applied replace those from the composer pill.
      if (existingLead) leads.update(id, { delegationSettings: undefined });
      for (const conversation of conversations.listByLead(id)) {
        runInBackground(sessionService.archiveStaleWriter(conversation.id));
      }
      return locks.runExclusive(`lead:${id}`, () =>
        leadLauncher.ensureLeadSession(leads.find(id) ?? { id, source: { teamId }, workspace }, {
          shouldReplace: false,
        }),
      );
    });
  }

  async openOneOffLead(
    source: OneOffLead,
    workspace: WorkspaceRef,
    delegationSettings: DelegationSettings,
  ): Promise<Lead> {
    const { leadLauncher, leads, locks, runInBackground, snapshots } = this.dependencies;
    const lead = { id: createId(), source, workspace, delegationSettings };
    // Only the first snapshot of a directory is slow.
    runInBackground(snapshots.takeSnapshot(workspace.directory));
    try {
      return await locks.runExclusive(`lead:${lead.id}`, () =>
        leadLauncher.ensureLeadSession(lead, { shouldReplace: true }),
      );
    } catch (error) {
      leads.remove(lead.id);
      throw error;
    }
  }

  /** Starts a new agent for the same lead. Its conversations and open tasks stay. */
  resetLead(leadId: string): Promise<Lead> {
    const { leadLauncher, leads, locks } = this.dependencies;
    return locks.runExclusive(`lead:${leadId}`, () =>
      leadLauncher.ensureLeadSession(leads.get(leadId), { shouldReplace: true }),
    );
  }

  /** Binds a lead whose workspace is gone to `workspace`. `openTeamLead` then starts its agent there. */
  moveLead(leadId: string, workspace: WorkspaceRef): Lead {
    const { conversations, jobs, jobService, leads } = this.dependencies;
    for (const conversation of conversations.listByLead(leadId)) {
      conversations.save({ ...conversation, workspace });
    }
    // A job's snapshots and write paths belong to its checkout.
    const strandedJobs = jobs
      .listActiveByLead(leadId)
      .filter((job) => job.workspace.directory !== workspace.directory);
    for (const job of strandedJobs) {
      const taskIds = listOpenTasks(job).map(({ id }) => id);
      jobService.dispatch(job.id, { type: "tasksCancelled", taskIds, shouldNotifyLead: true });
    }
    return leads.update(leadId, { workspace });
  }

  pauseLead(leadId: string): void {
    this.dependencies.leads.update(leadId, { pauseReason: "user" });
  }

  /** Resuming past a limit grants the same budget again. */
  resumeLead(leadId: string): void {
    const { budget, leads } = this.dependencies;
    const { pauseReason, budgetUsage } = leads.get(leadId);
    if (pauseReason === "budget") budget.resetBudget(leadId, budgetUsage.requestId);
    leads.update(leadId, { pauseReason: undefined });
  }
}
