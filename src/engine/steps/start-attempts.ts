import type { MemberResolver } from "../../agents/members";
import { createId } from "../../base/ids";
import type { AttemptStarted } from "../../domain/jobs/events";
import type { Job } from "../../domain/jobs/model";
import type { TaskStart } from "../../domain/jobs/scheduler";
import type { LeadRepository } from "../../storage/repositories/leads";
import type { BudgetTracker } from "../budget";
import type { JobService } from "../job-service";

interface AttemptStarterDependencies {
  budget: Pick<BudgetTracker, "reserveTaskStart">;
  jobService: Pick<JobService, "dispatch" | "dispatchAll">;
  leads: Pick<LeadRepository, "find">;
  members: Pick<MemberResolver, "getDelegationSettings">;
}

/** Saves the scheduler's decisions. `PromptSender` then acts on them. */
export class AttemptStarter {
  constructor(private readonly dependencies: AttemptStarterDependencies) {}

  /** Returns queued tasks to the user for approval if their lead may no longer start tasks by itself. */
  requireApprovals(jobs: Job[]): void {
    const { jobService, leads, members } = this.dependencies;
    for (const job of jobs.filter(({ origin }) => origin === "lead")) {
      const { mode } = members.getDelegationSettings(leads.find(job.leadId));
      if (mode !== "automatic") jobService.dispatch(job.id, { type: "approvalRequired" });
    }
  }

  /** Saves the tasks as running, which takes their slots and their write paths. */
  startAttempts(starts: TaskStart[]): void {
    const { budget, jobService } = this.dependencies;
    const jobEvents: { jobId: string; event: AttemptStarted }[] = [];
    for (const { job, task, plan, checkBaseline } of starts) {
      const isWithinBudget = budget.reserveTaskStart({ job, task });
      if (!isWithinBudget) continue;
      const { kind, writePaths } = plan;
      const attemptFields = { taskId: task.id, attemptId: createId(), kind, writePaths, checkBaseline };
      jobEvents.push({ jobId: job.id, event: { type: "attemptStarted", ...attemptFields } });
    }
    jobService.dispatchAll(jobEvents);
  }
}
