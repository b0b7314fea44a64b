// Jobs, tasks and attempts as they are stored. Only `transitionJob` changes them.
import { z } from "zod";
import { localizedMessageSchema } from "../../i18n/message";
import { changeSetSchema } from "../change-set";
import { taskCheckSchema } from "../checks";
import { workspaceRefSchema } from "../workspace";

export const MAX_OBJECTIVE_LENGTH = 20_000;

export const TASK_MODES = ["complete", "review", "harden", "explore"] as const;
export const taskModeSchema = z.enum(TASK_MODES);
export type TaskMode = z.infer<typeof taskModeSchema>;

/** An absent field was not reported, which is not the same as zero. */
const usageSchema = z.object({ tokens: z.number().optional(), costUsd: z.number().optional() });
export type Usage = z.infer<typeof usageSchema>;

/** `takenAt` increases with each snapshot, even if the system clock is set back. */
const snapshotRefSchema = z.object({ id: z.string(), takenAt: z.number() });
export type SnapshotRef = z.infer<typeof snapshotRefSchema>;

const attemptResultSchema = z.object({
  endedAt: z.number(),
  outcome: z.enum(["done", "blocked", "noVerdict", "failed", "interrupted", "cancelled"]),
  /** If `isReportTruncated`, the full text is stored apart. */
  report: z.string(),
  isReportTruncated: z.boolean(),
  usage: usageSchema,
  resultSnapshotId: z.string().optional(),
  /** The attempt was a repair that changed nothing. */
  hasDeclinedRepair: z.boolean().optional(),
});
export type AttemptResult = z.infer<typeof attemptResultSchema>;

/** One turn of an agent on a task. */
const attemptSchema = z.object({
  /** Also the message id of its prompt. */
  id: z.string(),
  tryId: z.string(),
  kind: z.enum(["plan", "work", "repair"]),
  checkout: workspaceRefSchema,
  /** The absolute paths that it may edit. Empty for a read-only attempt. */
  writePaths: z.array(z.string()),
  startedAt: z.number(),
  /** `sending` is saved before the send, so that a crash never repeats the prompt. */
  delivery: z.discriminatedUnion("status", [
    z.object({ status: z.literal("pending") }),
    z.object({ status: z.enum(["sending", "sent"]), agentId: z.string() }),
  ]),
  /** "provider/model", once an agent is chosen. */
  model: z.string().optional(),
  /** Snapshots are best effort: an attempt runs without one, and its result says so. */
  baseSnapshot: snapshotRefSchema.optional(),
  result: attemptResultSchema.optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const TERMINAL_STATES = ["done", "blocked", "failed", "cancelled", "interrupted"] as const;

const endedStatusSchema = z.object({
  state: z.enum(TERMINAL_STATES),
  endedAt: z.number(),
  /** Why the task ended in this state, where its report does not say. */
  reason: localizedMessageSchema.optional(),
  /** The user has seen the failure. */
  isDismissed: z.boolean(),
  /** Only its checks keep the task from being done. */
  isHeldByChecks: z.boolean(),
});
export type EndedStatus = z.infer<typeof endedStatusSchema>;

const taskStatusSchema = z.discriminatedUnion("state", [
  /** Waits for the user to approve the task. */
  z.object({ state: z.literal("proposed") }),
  /** The scheduler puts a plan first where the role needs one. */
  z.object({ state: z.literal("queued"), nextAttemptKind: z.enum(["work", "repair"]) }),
  /** Its last attempt is in progress. A cancelled task stays here until its agent is archived. */
  z.object({ state: z.literal("running"), isCancelRequested: z.boolean(), isStalled: z.boolean() }),
  /** Waits for the user to approve `plan`. */
  z.object({ state: z.literal("planned") }),
  /** Waits for the checks, or runs them. */
  z.object({ state: z.literal("checking") }),
  endedStatusSchema,
]);
export type TaskStatus = z.infer<typeof taskStatusSchema>;
export type TaskState = TaskStatus["state"];

/** What is asked, and of whom. */
export const assignmentSchema = z.object({
  memberId: z.string(),
  /** The member's name. */
  role: z.string(),
  /** Null for edits that a lead made in its own turn. */
  conversationId: z.string().nullable(),
  objective: z.string(),
  evidence: z.string(),
  mode: taskModeSchema,
  /** The keys of the tasks that must be done first. */
  dependsOn: z.array(z.string()),
  /** Quoted messages that came with a handoff. */
  context: z.string().optional(),
});
export type Assignment = z.infer<typeof assignmentSchema>;

const planSchema = z.object({
  id: z.string(),
  text: z.string(),
  isApproved: z.boolean(),
  feedback: z.string(),
});
export type Plan = z.infer<typeof planSchema>;

/** By command, the id of the check run on the files that a task started from. */
const checkBaselineSchema = z.record(z.string(), z.string());
export type CheckBaseline = z.infer<typeof checkBaselineSchema>;

/** The part of a task that starts over at a retry. The first try has the task's own id. */
const taskTrySchema = assignmentSchema.extend({
  tryId: z.string(),
  status: taskStatusSchema,
  createdAt: z.number(),
  startedAt: z.number().optional(),
  /** The user approved it, or asked for the retry. */
  isApproved: z.boolean(),
  plan: planSchema.optional(),
  changeSet: changeSetSchema,
  checkBaseline: checkBaselineSchema.optional(),
  checks: z.array(taskCheckSchema),
  /** When the user last had its checks run again. */
  recheckedAt: z.number().optional(),
  /** The lead knows its result, or need not be told. */
  isReported: z.boolean(),
});
export type TaskTry = z.infer<typeof taskTrySchema>;

export const taskSchema = taskTrySchema.extend({
  id: z.string(),
  /** The lead's name for the task, unique in its job. */
  key: z.string(),
  /** The attempts of all tries, oldest first. */
  attempts: z.array(attemptSchema),
  /** The tries that a retry has superseded, as they ended, oldest first. */
  earlierTries: z.array(taskTrySchema),
});
export type Task = z.infer<typeof taskSchema>;

const notificationSchema = z.object({
  messageId: z.string(),
  agentId: z.string(),
  tryIds: z.array(z.string()),
});
export type ResultNotification = z.infer<typeof notificationSchema>;

export const jobSchema = z.object({
  id: z.string(),
  /** `chat`: a turn that the user typed into an agent's chat. Only a `lead` job notifies its lead. */
  origin: z.enum(["lead", "user", "chat"]),
  leadId: z.string().nullable(),
  workspace: workspaceRefSchema,
  title: z.string(),
  /** The agent in whose chat the job was requested, which is where its card goes. */
  originAgentId: z.string().nullable(),
  /** The hashes of the `delegate` calls that added its tasks, by which a repeated call is recognized. */
  requestHashes: z.array(z.string()),
  createdAt: z.number(),
  tasks: z.array(taskSchema),
  /** The result message that may have been sent to the lead. */
  pendingNotification: notificationSchema.optional(),
});
export type Job = z.infer<typeof jobSchema>;

export interface JobTask {
  job: Job;
  task: Task;
}
