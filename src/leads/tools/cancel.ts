import { z } from "zod";
import { hasEnded } from "../../domain/jobs/task";
import type { Lead } from "../../domain/lead";
import type { JobService } from "../../engine/job-service";
import { describeBlockedTasks } from "../prompts";
import { getDelegatedJob, type LeadJobSource } from "./lead-jobs";
import { formatNames, InvalidToolCallError, type LeadTool } from "./tool";

const cancelInputSchema = z.strictObject({
  job: z.string(),
  tasks: z.array(z.string()).optional().describe("ids; all if left out"),
});

interface CancelToolDependencies {
  jobs: LeadJobSource;
  jobService: Pick<JobService, "dispatch">;
}

export class CancelTool implements LeadTool<typeof cancelInputSchema> {
  readonly description = "Stop a job, or some of its tasks.";
  readonly inputSchema = cancelInputSchema;

  constructor(private readonly dependencies: CancelToolDependencies) {}

  run(lead: Lead, input: z.infer<typeof cancelInputSchema>): string {
    const { jobs, jobService } = this.dependencies;
    const job = getDelegatedJob(jobs, lead, input.job);
    const keys = job.tasks.map(({ key }) => key);
    const unknownKey = input.tasks?.find((key) => !keys.includes(key));
    if (unknownKey !== undefined) {
      throw new InvalidToolCallError(
        `The job has no task ${JSON.stringify(unknownKey)}. Its ids: ${formatNames(keys)}.`,
      );
    }
    const tasks = job.tasks.filter(({ key }) => input.tasks?.includes(key) ?? true);
    const cancelledJob = jobService.dispatch(
      job.id,
      { type: "requestHashesCleared" },
      { type: "tasksCancelled", taskIds: tasks.map(({ id }) => id), shouldNotifyLead: false },
    );
    const stoppedKeys = tasks.filter((task) => !hasEnded(task)).map(({ key }) => key);
    return `Cancelled: ${stoppedKeys.join(", ") || "nothing was open"}. ${describeBlockedTasks(cancelledJob)}`;
  }
}
