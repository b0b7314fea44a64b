import type { Clock } from "../base/clock";
import { throwError } from "../base/errors";
import type { TryRef } from "../contracts/jobs";
import type { JobEvent } from "../domain/jobs/events";
import { listRunningTasks, type RunningTask } from "../domain/jobs/job";
import type { Job, JobTask } from "../domain/jobs/model";
import { findAgentId, listTries } from "../domain/jobs/task";
import { transitionJob } from "../domain/jobs/transition";
import { createJobId, type JobRepository } from "../storage/repositories/jobs";

const MAX_TITLE_LENGTH = 100;

export type JobInput = Pick<Job, "origin" | "leadId" | "workspace" | "title" | "originAgentId">;

interface JobServiceDependencies {
  clock: Pick<Clock, "now">;
  jobs: Pick<JobRepository, "find" | "listActive" | "save">;
}

/** The only writer of active jobs: it loads a job, applies `transitionJob` and saves the result. */
export class JobService {
  constructor(private readonly dependencies: JobServiceDependencies) {}

  /** Returns a job without tasks. Nothing is stored until it is given to `saveNewJob`. */
  buildJob(input: JobInput): Job {
    const createdAt = this.dependencies.clock.now();
    const [firstLine = ""] = input.title.trim().split("\n", 1);
    return {
      ...input,
      id: createJobId(input.workspace.projectId, createdAt),
      title: firstLine.slice(0, MAX_TITLE_LENGTH),
      createdAt,
      requestHashes: [],
      tasks: [],
    };
  }

  /** Returns `job` after `events`, without saving it. */
  applyEvents(job: Job, ...events: JobEvent[]): Job {
    const now = this.dependencies.clock.now();
    return events.reduce((currentJob, event) => transitionJob(currentJob, event, now), job);
  }

  saveNewJob(job: Job, ...events: JobEvent[]): Job {
    const newJob = this.applyEvents(job, ...events);
    this.dependencies.jobs.save(newJob);
    return newJob;
  }

  /** Applies `events` to the job as it is stored now, and saves them in one write. */
  dispatch(jobId: string, ...events: JobEvent[]): Job {
    const job = this.getJob(jobId);
    const updatedJob = this.applyEvents(job, ...events);
    if (updatedJob !== job) this.dependencies.jobs.save(updatedJob);
    return updatedJob;
  }

  /** Dispatches the events with one write per job, so that no job is stored with only a part of its events. */
  dispatchAll(jobEvents: { jobId: string; event: JobEvent }[]): void {
    for (const jobId of new Set(jobEvents.map((jobEvent) => jobEvent.jobId))) {
      const events = jobEvents.filter((jobEvent) => jobEvent.jobId === jobId).map(({ event }) => event);
      this.dispatch(jobId, ...events);
    }
  }

  getJob(jobId: string): Job {
    return this.dependencies.jobs.find(jobId) ?? throwError("taskNotFound", { jobId });
  }

  /** With `tryId`, returns the task as it is or was in that try. */
  getTask({ jobId, taskId, tryId }: TryRef): JobTask {
    const job = this.getJob(jobId);
    const task = job.tasks.find(({ id }) => id === taskId);
    const taskTry = task && tryId ? listTries(task).find((candidate) => candidate.tryId === tryId) : task;
    return { job, task: taskTry ?? throwError("taskNotFound", { jobId, taskId }) };
  }

  listRunningTasks(): RunningTask[] {
    return listRunningTasks(this.dependencies.jobs.listActive());
  }

  findRunningTask(taskId: string): RunningTask | undefined {
    return this.listRunningTasks().find(({ task }) => task.id === taskId);
  }

  findRunningTaskByAgent(agentId: string): RunningTask | undefined {
    return this.listRunningTasks().find(({ attempt }) => findAgentId(attempt) === agentId);
  }
}
