import { hasBusyStatus, isAgentActive } from "../agents/agent-lifecycle";
import type { AgentWatcher } from "../agents/agent-watcher";
import type { StepRunner } from "../base/step-runner";
import { listRunningTasks, needsLeadNotification } from "../domain/jobs/job";
import type { Lead } from "../domain/lead";
import type { ChangeTracker } from "../engine/changes/change-tracker";
import type { UserTurnTracker } from "../engine/steps/track-user-turn";
import type { PaseoAgent } from "../host/sdk/types";
import type { JobRepository } from "../storage/repositories/jobs";
import type { LeadRepository } from "../storage/repositories/leads";
import type { LeadNotifier } from "./notifications";
import type { LeadShutdown } from "./shutdown";
import type { TeamUpdates } from "./team-updates";

interface LeadReconcilerDependencies {
  agentWatcher: Pick<AgentWatcher, "onAgentRead" | "refreshAgent">;
  changeTracker: Pick<ChangeTracker, "leadRecordings" | "startRecording">;
  jobs: Pick<JobRepository, "listActive" | "subscribe">;
  leadNotifier: Pick<LeadNotifier, "notifyLead">;
  leads: Pick<LeadRepository, "find" | "findByAgentId" | "list" | "subscribe">;
  leadShutdown: Pick<LeadShutdown, "stopOrphanedAgents">;
  stepRunner: Pick<StepRunner, "enqueue" | "onPass" | "schedulePass">;
  teamUpdates: Pick<TeamUpdates, "setClosed">;
  userTurnTracker: Pick<UserTurnTracker, "recordLeadEdits">;
}

/** Follows jobs and lead agents: it notifies leads, records their own edits, and notices when they are closed. */
export class LeadReconciler {
  constructor(private readonly dependencies: LeadReconcilerDependencies) {}

  start(): void {
    const { agentWatcher, jobs, leads, stepRunner } = this.dependencies;
    jobs.subscribe(() => this.requestReconcile());
    leads.subscribe(() => this.requestReconcile());
    agentWatcher.onAgentRead((agentId, agent) => this.reconcileAgent(agentId, agent));
    stepRunner.onPass(() => {
      this.refreshClosedLeads();
      this.requestReconcile();
    });
  }

  private requestReconcile(): void {
    this.dependencies.stepRunner.enqueue({
      lockKey: "reconciler:leads",
      name: "reconcile",
      run: () => this.reconcileLeads(),
    });
  }

  private reconcileLeads(): void {
    const { changeTracker, jobs, leads } = this.dependencies;
    changeTracker.leadRecordings.retain((leadId, { agentId }) => {
      const lead = leads.find(leadId);
      return !lead?.isClosed && lead?.session?.agentId === agentId;
    });
    // The event of a closed lead's revival may have been lost, so results are offered to a closed lead too.
    const leadIdsWithResults = new Set(
      jobs
        .listActive()
        .filter(needsLeadNotification)
        .map(({ leadId }) => leadId),
    );
    for (const { id, pendingMessages, isClosed } of leads.list()) {
      if (leadIdsWithResults.has(id) || (pendingMessages.length > 0 && !isClosed)) {
        this.enqueueNotification(id);
      }
    }
  }

  /** Paseo archives a workspace's agents first, so a lead may have been read while its workspace was still active. */
  private refreshClosedLeads(): void {
    const { agentWatcher, jobs, leads } = this.dependencies;
    for (const { job } of listRunningTasks(jobs.listActive())) {
      const lead = leads.find(job.leadId);
      if (lead?.isClosed) agentWatcher.refreshAgent(lead.session?.agentId);
    }
  }

  private async reconcileAgent(agentId: string, agent: PaseoAgent | null): Promise<void> {
    const { leads, leadShutdown, teamUpdates } = this.dependencies;
    const lead = leads.findByAgentId(agentId);
    if (!lead) return;
    teamUpdates.setClosed(lead, !isAgentActive(agent));
    if (!agent) return;
    if (agent.archivedAt) await leadShutdown.stopOrphanedAgents(lead);
    else if (hasBusyStatus(agent)) await this.startRecording(lead, agentId);
    else await this.finishTurn(lead);
  }

  private async startRecording(lead: Lead, agentId: string): Promise<void> {
    const { changeTracker } = this.dependencies;
    if (changeTracker.leadRecordings.get(lead.id)) return;
    const recording = await changeTracker.startRecording(lead.workspace.directory, agentId, {
      hasTurnStarted: true,
    });
    changeTracker.leadRecordings.set(lead.id, recording);
  }

  private async finishTurn(lead: Lead): Promise<void> {
    const { changeTracker, userTurnTracker } = this.dependencies;
    const recording = changeTracker.leadRecordings.get(lead.id);
    try {
      if (recording) await userTurnTracker.recordLeadEdits(lead, recording);
    } finally {
      changeTracker.leadRecordings.remove(lead.id);
      this.enqueueNotification(lead.id);
    }
  }

  private enqueueNotification(leadId: string): void {
    const { leadNotifier, stepRunner } = this.dependencies;
    async function run(): Promise<void> {
      const mayNeedMore = await leadNotifier.notifyLead(leadId);
      if (mayNeedMore) stepRunner.schedulePass();
    }
    stepRunner.enqueue({
      lockKey: `lead:${leadId}`,
      name: "notify",
      run,
      shouldRetry: true,
      errorMessageKey: "host.stuck.lead",
    });
  }
}
