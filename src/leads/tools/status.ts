import { z } from "zod";
import { joinLines, joinParagraphs } from "../../base/text";
import { listJobTasks } from "../../domain/jobs/job";
import type { Job, JobTask, Task } from "../../domain/jobs/model";
import type { WaitReason } from "../../domain/jobs/scheduler";
import type { Lead } from "../../domain/lead";
import type { JobScheduler } from "../../engine/job-scheduler";
import { formatOtherChanges } from "../../engine/prompts/change-text";
import { formatResultSummary, quoteReport } from "../../engine/prompts/result-text";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import { buildLeadReminder, OTHER_CHANGES_LIMIT } from "../prompts";
import type { TeamUpdates } from "../team-updates";
import { getDelegatedJob, listDelegatedJobs, type LeadJobSource } from "./lead-jobs";
import { InvalidToolCallError, type LeadTool } from "./tool";

const REPORT_PAGE_LENGTH = 20_000;
const FILE_LIST_LIMIT = { maxCount: 300, maxLength: 12_000 };
const MAX_JOBS_LISTED = 20;
const MAX_OBJECTIVE_EXCERPT_LENGTH = 120;

/** The words of the lead's instructions, where they differ from the wait reason's type. */
const WAIT_LABELS: Partial<Record<WaitReason["type"], string>> = {
  dependency: "task",
  failedDependency: "held",
  path: "folder",
  user: "the person",
};

const statusInputSchema = z.object({
  job: z.string().optional(),
  task: z.string().optional(),
  offset: z.number().min(0).default(0),
});

interface StatusToolDependencies {
  jobs: LeadJobSource;
  scheduler: Pick<JobScheduler, "computeSchedule">;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet" | "loadFullReport">;
  teamUpdates: Pick<TeamUpdates, "describeTeam">;
}

function formatWaitReason({ type, subject }: WaitReason): string {
  return [", waits for:", WAIT_LABELS[type] ?? type, subject].filter(Boolean).join(" ");
}

function formatTaskLine({ key, role, status, objective }: Task, waitReason: WaitReason | undefined): string {
  const excerpt = JSON.stringify(objective.slice(0, MAX_OBJECTIVE_EXCERPT_LENGTH));
  return `- ${key} (${JSON.stringify(role)}) ${status.state}${waitReason ? formatWaitReason(waitReason) : ""}: ${excerpt}`;
}

export class StatusTool implements LeadTool<typeof statusInputSchema> {
  readonly description = "The roster and the open tasks, or one task's whole report. Not for waiting.";
  readonly inputSchema = statusInputSchema;

  constructor(private readonly dependencies: StatusToolDependencies) {}

  run(lead: Lead, input: z.infer<typeof statusInputSchema>): string {
    const { jobs } = this.dependencies;
    const selectedJobs = input.job ? [getDelegatedJob(jobs, lead, input.job)] : listDelegatedJobs(jobs, lead);
    if (!input.task) return this.describeJobs(lead, selectedJobs);
    const jobTask = listJobTasks(selectedJobs).findLast(({ task }) => task.key === input.task);
    if (!jobTask) throw new InvalidToolCallError("There is no such task. Name its job too.");
    return this.describeTask(jobTask, input.offset);
  }

  private describeJobs(lead: Lead, jobs: Job[]): string {
    const { scheduler, teamUpdates } = this.dependencies;
    const { waitReasons } = scheduler.computeSchedule(jobs);
    const jobDescriptions = jobs
      .slice(-MAX_JOBS_LISTED)
      .map(({ id, tasks }) =>
        joinLines(`Job ${id}:`, ...tasks.map((task) => formatTaskLine(task, waitReasons.get(task.id)))),
      );
    return joinParagraphs(
      teamUpdates.describeTeam(lead),
      ...jobDescriptions,
      jobs.length === 0 && "No job is open.",
      buildLeadReminder(lead),
    );
  }

  private describeTask({ job, task }: JobTask, offset: number): string {
    const { taskResults } = this.dependencies;
    const fullTask = { ...task, changeSet: taskResults.loadFullChangeSet(task) };
    const report = taskResults.loadFullReport(task);
    const nextOffset = offset + REPORT_PAGE_LENGTH;
    return joinParagraphs(
      formatResultSummary({ job, task: fullTask }, FILE_LIST_LIMIT),
      formatOtherChanges([fullTask], OTHER_CHANGES_LIMIT),
      quoteReport(task, report.slice(offset, nextOffset)),
      report.length > nextOffset && `More from offset ${nextOffset}.`,
    );
  }
}
