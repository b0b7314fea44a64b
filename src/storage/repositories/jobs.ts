import { z } from "zod";
import { createId, formatSortableTime, hashJson } from "../../base/ids";
import { jobSchema, type Job, type Task } from "../../domain/jobs/model";
import { listTries } from "../../domain/jobs/task";
import { Collection, type Store } from "../collection";

const MAX_ARCHIVED_JOBS = 5000;
const PAGE_SIZE = 20;

/** An active job as it was at `revision`. */
const baseRecordSchema = jobSchema.extend({ revision: z.number() });

/**
 * One later save of an active job: its own fields, and only the tasks that changed. The id is `<job id>.<revision>`.
 */
const revisionRecordSchema = z.object({ id: z.string(), job: jobSchema });

interface ActiveJob {
  job: Job;
  revision: number;
  /** How many tasks have been written in revision records since the base record. */
  revisedTaskCount: number;
}

function getProjectSuffix(projectId: string): string {
  return `-${hashJson(projectId).slice(0, 6)}`;
}

/** Job ids sort by time and end with their project, so a page of the history is found without reading a file. */
export function createJobId(projectId: string, now: number): string {
  return formatSortableTime(now) + createId(4) + getProjectSuffix(projectId);
}

function getLastRecordTime(job: Job): number {
  return Math.max(
    0,
    ...job.tasks.flatMap(listTries).map(({ changeSet }) => changeSet.range?.recordedAt ?? 0),
  );
}

function applyRevision(job: Job, revisedJob: Job): Job {
  const tasksById = new Map([...job.tasks, ...revisedJob.tasks].map((task) => [task.id, task]));
  return { ...revisedJob, tasks: [...tasksById.values()] };
}

/**
 * Owns the active and the archived jobs. Each save is one atomic write of only the tasks that changed. The whole job is
 * rewritten once those add up to its size, so the bytes written per task do not grow with the job.
 */
export class JobRepository {
  private readonly baseRecords: Collection<z.infer<typeof baseRecordSchema>>;
  private readonly revisionRecords: Collection<z.infer<typeof revisionRecordSchema>>;
  private readonly archivedJobs: Collection<Job>;
  /** By archived job, when it last recorded a change. Saves reading the job again for every later attempt. */
  private readonly recordTimesByJobId = new Map<string, number>();
  private readonly listeners: (() => void)[] = [];
  private loadedJobs: Map<string, ActiveJob> | undefined;

  constructor(private readonly store: Store) {
    this.baseRecords = new Collection(store, { directory: "jobs", schema: baseRecordSchema, isCached: true });
    // Moving one revision away would return its job to an older state, so the user is told of the base record instead.
    const unreportedStore = { ...store, unreadableRecords: new Map() };
    this.revisionRecords = new Collection(unreportedStore, {
      directory: "job-revisions",
      schema: revisionRecordSchema,
      isCached: true,
    });
    // Not cached, so that start-up time and memory do not grow with the history.
    this.archivedJobs = new Collection(store, {
      directory: "history",
      schema: jobSchema,
      isCached: false,
      topics: { history: true },
    });
  }

  find(jobId: string): Job | undefined {
    return this.isArchived(jobId) ? this.archivedJobs.find(jobId) : this.activeJobs.get(jobId)?.job;
  }

  /** Returns the jobs that are not archived, oldest first. */
  listActive(): Job[] {
    return [...this.activeJobs.values()].map(({ job }) => job).sort((a, b) => a.createdAt - b.createdAt);
  }

  listActiveByLead(leadId: string): Job[] {
    return this.listActive().filter((job) => job.leadId === leadId);
  }

  /** Returns one page of the history, newest first. `before` is the last id of the previous page. */
  listArchived({ projectId, before }: { projectId?: string; before?: string }): {
    jobs: Job[];
    hasMore: boolean;
  } {
    const ids = this.listArchivedIds(projectId).filter((id) => !before || id < before);
    const jobs = ids
      .slice(0, PAGE_SIZE)
      .flatMap((id) => this.archivedJobs.find(id) ?? [])
      .filter((job) => !projectId || job.workspace.projectId === projectId);
    return { jobs, hasMore: ids.length > PAGE_SIZE };
  }

  /** Returns those of the project's newest archived jobs that recorded a change after the time `since`. */
  listArchivedWithChanges(projectId: string, since: number): Job[] {
    const unreadOrRecentIds = this.listArchivedIds(projectId)
      .slice(0, PAGE_SIZE)
      .filter((id) => (this.recordTimesByJobId.get(id) ?? Infinity) > since);
    const jobs = unreadOrRecentIds.flatMap((id) => this.archivedJobs.find(id) ?? []);
    for (const job of jobs) this.recordTimesByJobId.set(job.id, getLastRecordTime(job));
    return jobs.filter((job) => getLastRecordTime(job) > since);
  }

  /** Stores `job` as an active job, even if it was archived. An unchanged task must be the same object as before. */
  save(job: Job): void {
    const previous = this.activeJobs.get(job.id);
    const changedTasks = job.tasks.filter((task, index) => task !== previous?.job.tasks[index]);
    const revisedTaskCount = (previous?.revisedTaskCount ?? 0) + Math.max(1, changedTasks.length);
    if (previous && revisedTaskCount < job.tasks.length) {
      this.appendRevision({ job, revision: previous.revision + 1, revisedTaskCount }, changedTasks);
    } else {
      this.writeBaseRecord(job);
    }
    this.publishChange(job.id);
  }

  /** A crash between the two writes leaves the job active with an equal copy in the history. */
  archive(job: Job): void {
    this.recordTimesByJobId.delete(job.id);
    this.archivedJobs.save(job);
    this.baseRecords.remove(job.id);
    this.activeJobs.delete(job.id);
    this.publishChange(job.id);
    this.removeRevisions(job.id);
  }

  /** Returns the oldest archived jobs, beyond the limit of the history. */
  listExpired(): Job[] {
    const ids = this.archivedJobs.listIds();
    if (ids.length <= MAX_ARCHIVED_JOBS) return [];
    return ids
      .sort()
      .slice(0, -MAX_ARCHIVED_JOBS)
      .filter((id) => this.isArchived(id))
      .flatMap((id) => this.archivedJobs.find(id) ?? []);
  }

  removeArchived(jobId: string): void {
    this.removeRevisions(jobId);
    this.archivedJobs.remove(jobId);
    this.recordTimesByJobId.delete(jobId);
  }

  /** Calls `listener` after every change to the active jobs. */
  subscribe(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** The history can hold an outdated copy of a job that is active again, or whose active record is unreadable. */
  private isArchived(jobId: string): boolean {
    return !this.activeJobs.has(jobId) && !this.baseRecords.isUnreadable(jobId);
  }

  /** Returns the ids newest first. */
  private listArchivedIds(projectId: string | undefined): string[] {
    const suffix = projectId ? getProjectSuffix(projectId) : "";
    return this.archivedJobs
      .listIds()
      .filter((id) => id.endsWith(suffix) && this.isArchived(id))
      .sort()
      .reverse();
  }

  private appendRevision(activeJob: ActiveJob, changedTasks: Task[]): void {
    const { job, revision } = activeJob;
    this.revisionRecords.save({ id: `${job.id}.${revision}`, job: { ...job, tasks: changedTasks } });
    this.activeJobs.set(job.id, activeJob);
  }

  private writeBaseRecord(job: Job): void {
    // A crash can leave revision records of a job that was archived, and those must not apply to the new base record.
    const revision = this.activeJobs.get(job.id)?.revision ?? this.listRevisions(job.id).at(-1) ?? 0;
    this.baseRecords.save({ ...job, revision });
    this.activeJobs.set(job.id, { job, revision, revisedTaskCount: 0 });
    this.removeRevisions(job.id);
  }

  /** Read from disk at the first use. */
  private get activeJobs(): Map<string, ActiveJob> {
    this.loadedJobs ??= new Map(
      this.baseRecords
        .list()
        .flatMap(({ revision, ...job }) => this.loadJob(job, revision) ?? [])
        .map((activeJob) => [activeJob.job.id, activeJob]),
    );
    return this.loadedJobs;
  }

  /** Returns undefined if a revision is unreadable or missing, because the job's older state could run a task twice. */
  private loadJob(baseJob: Job, baseRevision: number): ActiveJob | undefined {
    const activeJob = { job: baseJob, revision: baseRevision, revisedTaskCount: 0 };
    for (const revision of this.listRevisions(baseJob.id).filter((number) => number > baseRevision)) {
      const record = this.revisionRecords.find(`${baseJob.id}.${revision}`);
      if (!record || revision !== activeJob.revision + 1) {
        return this.baseRecords.markUnreadable(baseJob.id, "corrupt");
      }
      activeJob.job = applyRevision(activeJob.job, record.job);
      activeJob.revision = revision;
      activeJob.revisedTaskCount += record.job.tasks.length;
    }
    return activeJob;
  }

  /** Returns the numbers of the job's revision records, in ascending order. */
  private listRevisions(jobId: string): number[] {
    const prefix = `${jobId}.`;
    return this.revisionRecords
      .listIds()
      .filter((id) => id.startsWith(prefix))
      .map((id) => Number(id.slice(prefix.length)))
      .sort((a, b) => a - b);
  }

  /** Never throws, because the save has already succeeded and obsolete revisions are ignored. */
  private removeRevisions(jobId: string): void {
    try {
      for (const revision of this.listRevisions(jobId)) {
        this.revisionRecords.removeIfReadable(`${jobId}.${revision}`);
      }
    } catch {
      // The next write of the base record retries the removal.
    }
  }

  private publishChange(jobId: string): void {
    this.store.changeFeed.publish("jobs");
    this.store.changeFeed.publish(`job:${jobId}`);
    for (const listener of this.listeners) listener();
  }
}
