import type { MemberResolver } from "../agents/members";
import type { Job, JobTask } from "../domain/jobs/model";
import type { Lead } from "../domain/lead";
import type { LeadRepository } from "../storage/repositories/leads";

interface BudgetTrackerDependencies {
  leads: Pick<LeadRepository, "find" | "update">;
  members: Pick<MemberResolver, "getDelegationSettings">;
}

/** Enforces a lead's limits on tasks and cost, which apply to each request of the user. */
export class BudgetTracker {
  constructor(private readonly dependencies: BudgetTrackerDependencies) {}

  hasLimits(lead: Lead): boolean {
    const { maxTasks, maxCostUsd } = this.dependencies.members.getDelegationSettings(lead);
    return maxTasks !== undefined || maxCostUsd !== undefined;
  }

  /** Counts the first start of a lead's task. Past a limit, pauses the lead and returns false. */
  reserveTaskStart({ job, task }: JobTask): boolean {
    const { leads, members } = this.dependencies;
    const lead = this.findDelegatingLead(job);
    if (!lead || task.startedAt !== undefined || !this.hasLimits(lead)) return true;
    const { maxTasks = Infinity, maxCostUsd = Infinity } = members.getDelegationSettings(lead);
    const { budgetUsage } = lead;
    if (budgetUsage.taskCount >= maxTasks || budgetUsage.costUsd >= maxCostUsd) {
      leads.update(lead.id, { pauseReason: "budget" });
      return false;
    }
    leads.update(lead.id, { budgetUsage: { ...budgetUsage, taskCount: budgetUsage.taskCount + 1 } });
    return true;
  }

  recordCost(job: Job, costUsd: number | undefined): void {
    const lead = this.findDelegatingLead(job);
    if (!lead || lead.budgetUsage.taskCount === 0 || !costUsd) return;
    const budgetUsage = { ...lead.budgetUsage, costUsd: lead.budgetUsage.costUsd + costUsd };
    this.dependencies.leads.update(lead.id, { budgetUsage });
  }

  resetBudget(leadId: string, requestId: string | null): void {
    this.dependencies.leads.update(leadId, { budgetUsage: { requestId, taskCount: 0, costUsd: 0 } });
  }

  private findDelegatingLead(job: Job): Lead | undefined {
    return job.origin === "lead" ? this.dependencies.leads.find(job.leadId) : undefined;
  }
}
