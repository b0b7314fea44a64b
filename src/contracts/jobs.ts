import { z } from "zod";
import type { ChangeSet } from "../domain/change-set";
import type { TaskChange, UnattributedChange } from "../domain/changes";
import type { TaskCheck } from "../domain/checks";
import {
  MAX_OBJECTIVE_LENGTH,
  taskModeSchema,
  type Assignment,
  type Attempt,
  type AttemptResult,
  type Job,
  type Plan,
  type TaskState,
  type Usage,
} from "../domain/jobs/model";
import type { WaitReason } from "../domain/jobs/scheduler";
import { isTerminalState } from "../domain/jobs/task";
import type { LocalizedMessage } from "../i18n/message";
import type { ChangeTopic } from "./change-topic";
import { defineContract } from "./define-contract";

export interface AttemptView extends Pick<Attempt, "id" | "kind" | "writePaths" | "startedAt" | "model"> {
  agentId?: string;
  isPromptSent: boolean;
  endedAt?: number;
  outcome?: AttemptResult["outcome"];
  usage: Usage;
}

/** One try of a task, with everything that the app shows derived from its attempts. */
export interface TaskView extends Assignment, ChangeSet {
  id: string;
  tryId: string;
  key: string;
  state: TaskState;
  /** Set on an open task that is not running. */
  wait?: WaitReason;
  /** Why it ended in its state, where its report does not say. */
  reason?: LocalizedMessage;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  isCancelRequested: boolean;
  isStalled: boolean;
  isHeldByChecks: boolean;
  isUnresolvedFailure: boolean;
  /** The user has acknowledged how this try ended. */
  isDismissed: boolean;
  /** A retry has superseded this try. */
  isRetried: boolean;
  canRetry: boolean;
  canRecheck: boolean;
  plan?: Plan;
  report: string;
  /** `readReportRpc` returns the full text. */
  isReportTruncated: boolean;
  checks: TaskCheck[];
  /** Includes a repair that is queued. */
  repairCount: number;
  usage: Usage;
  /** "provider/model", once it has run. */
  model?: string;
  /** The attempts of this try, oldest first. */
  attempts: AttemptView[];
  lastAttempt?: AttemptView;
  /** Oldest first. Empty on an earlier try itself. */
  earlierTries: TaskView[];
}

export interface JobView extends Pick<
  Job,
  "id" | "origin" | "leadId" | "workspace" | "title" | "originAgentId" | "createdAt"
> {
  tasks: TaskView[];
}

export const taskRefSchema = z.object({ jobId: z.string(), taskId: z.string() });
export type TaskRef = z.infer<typeof taskRefSchema>;

/** Without `tryId`, names the task's current try. */
export const tryRefSchema = taskRefSchema.extend({ tryId: z.string().optional() });
export type TryRef = z.infer<typeof tryRefSchema>;

const jobRefSchema = z.object({ jobId: z.string() });
const objectiveSchema = z.string().trim().min(1).max(MAX_OBJECTIVE_LENGTH);

function listJobTopics({ jobId }: { jobId: string }): ChangeTopic[] {
  return [`job:${jobId}`];
}

/** Returns every job on this host that is in progress or has an unresolved failure. */
export const listOpenJobsRpc = defineContract("jobs.open", z.object({})).returns<JobView[]>({
  topics: ["jobs", "leads"],
});

/** Returns closed jobs, newest first, 20 at a time. `before` is the last id of the previous page. */
export const listPastJobsRpc = defineContract(
  "jobs.past",
  z.object({ projectId: z.string().optional(), before: z.string().optional() }),
).returns<{ jobs: JobView[]; hasMore: boolean }>({ topics: ["history"] });

export const readJobRpc = defineContract("jobs.read", jobRefSchema).returns<JobView | null>({
  topics: (input, job) => {
    // A long chat has many cards, so an ended job is not refetched for other jobs. An open task's wait reason depends
    // on them.
    const hasJobEnded = job?.tasks.every(({ state }) => isTerminalState(state));
    return hasJobEnded ? listJobTopics(input) : ["jobs", "history", "leads"];
  },
});

export const readReportRpc = defineContract("tasks.report", tryRefSchema).returns<string>();

/** Returns all of a task's changes, with those outside its write paths first. */
export const listChangesRpc = defineContract("tasks.changes", tryRefSchema).returns<TaskChange[]>({
  topics: listJobTopics,
});

/** Returns each file that an unknown author changed during a job, with the try that stores the change. */
export const listUnattributedChangesRpc = defineContract("jobs.unattributed-changes", jobRefSchema).returns<
  (UnattributedChange & { taskId: string; tryId: string })[]
>({ topics: listJobTopics });

export const assignTaskRpc = defineContract(
  "tasks.assign",
  z.object({
    to: z.union([
      z.object({ conversationId: z.string() }),
      z.object({ leadId: z.string(), memberId: z.string() }),
    ]),
    objective: objectiveSchema,
    mode: taskModeSchema,
    originAgentId: z.string().optional(),
  }),
).returns<TaskRef>();

/** What the user can do to a task. `planId` proves which plan they saw. */
const taskActionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["cancel", "recheck", "dismiss", "reject"]) }),
  z.object({ type: z.literal("retry") }),
  z.object({
    type: z.literal("approve"),
    objective: objectiveSchema.optional(),
    mode: taskModeSchema.optional(),
  }),
  z.object({ type: z.literal("approve-plan"), planId: z.string() }),
  z.object({ type: z.literal("change-plan"), planId: z.string(), feedback: objectiveSchema }),
]);
export type TaskAction = z.infer<typeof taskActionSchema>;

export const runTaskActionRpc = defineContract(
  "tasks.run-action",
  tryRefSchema.extend({ action: taskActionSchema }),
).returns();
