import { isJobClosed } from "../domain/jobs/job";
import type { Job } from "../domain/jobs/model";
import { listTries } from "../domain/jobs/task";
import type { JobRepository } from "../storage/repositories/jobs";
import type { RewindUndoRepository } from "../storage/repositories/rewind-undo-records";
import type { TaskResultRepository } from "../storage/repositories/task-results";

interface JobArchiveDependencies {
  jobs: Pick<JobRepository, "archive" | "listActive" | "listExpired" | "removeArchived">;
  rewindUndoRecords: Pick<RewindUndoRepository, "removeIfReadable">;
  taskResults: Pick<TaskResultRepository, "remove">;
}

/** Moves closed jobs to the history, and removes its oldest jobs with everything that is stored for them. */
export class JobArchive {
  constructor(private readonly dependencies: JobArchiveDependencies) {}

  archiveClosedJobs(): void {
    const { jobs } = this.dependencies;
    for (const job of jobs.listActive().filter(isJobClosed)) jobs.archive(job);
    for (const job of jobs.listExpired()) this.removeJob(job);
  }

  private removeJob(job: Job): void {
    const { jobs, rewindUndoRecords, taskResults } = this.dependencies;
    for (const task of job.tasks) taskResults.remove(task);
    for (const { tryId } of job.tasks.flatMap(listTries)) rewindUndoRecords.removeIfReadable(tryId);
    jobs.removeArchived(job.id);
  }
}
