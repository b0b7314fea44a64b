// Jobs and their results in format 1. These schemas describe existing files, so they never change.
// Fields marked "After 0.2.0" were added under the same format number.
import { z } from "zod";
import { localizedMessageSchema } from "../../../i18n/message";

export const workspaceSchema = z.object({
  projectId: z.string(),
  workspaceId: z.string(),
  directory: z.string(),
  root: z.string().optional(),
});

/** A message to an agent. `maybe` was saved before the send. */
export const outgoingMessageSchema = z.object({ ref: z.string(), sent: z.enum(["no", "maybe", "yes"]) });

const fileChangeSchema = z.object({
  path: z.string(),
  kind: z.enum(["added", "changed", "deleted"]),
  added: z.number().nullable(),
  removed: z.number().nullable(),
  // After 0.2.0:
  movedFrom: z.string().optional(),
  movedTo: z.string().optional(),
  isExactMove: z.literal(true).optional(),
  uncovered: z.enum(["large", "nested", "unreadable", "ignored", "outside"]).optional(),
  range: z.object({ before: z.string(), after: z.string(), recordedAt: z.number() }).optional(),
});

const taskChangeSchema = fileChangeSchema.extend({
  stray: z.boolean(),
  // After 0.2.0, whose `seen` was a guess and is dropped:
  attribution: z
    .enum(["certain", "shared", "command", "check", "folder", "unverified"])
    .default("unverified"),
  isChangedByChecks: z.literal(true).optional(),
  lostWork: z.enum(["others", "own"]).optional(),
});
export type Format1Change = z.infer<typeof taskChangeSchema>;

const unattributedChangeSchema = fileChangeSchema.extend({ isDuringChecks: z.literal(true).optional() });

const headSchema = z.object({ branch: z.string().nullable(), commit: z.string().nullable() });
const headChangeSchema = z.object({
  repository: z.string(),
  before: headSchema,
  after: headSchema,
  isByTask: z.boolean(),
});

const checkSchema = z.object({
  command: z.string(),
  exitCode: z.number().nullable(),
  output: z.string(),
  old: z.boolean(),
  // After 0.2.0:
  setupProblem: z.enum(["notRunnable", "timedOut", "killed"]).optional(),
  ranAt: z.number().optional(),
  newFailures: z.array(z.string()).optional(),
  hasOldFailures: z.boolean().optional(),
  causedBy: z.string().optional(),
});

const turnSchema = outgoingMessageSchema.extend({
  agentId: z.string().optional(),
  purpose: z.enum(["plan", "work", "repair"]),
  at: z.number(),
  // After 0.2.0:
  base: z.object({ id: z.string(), takenAt: z.number() }).optional(),
});
export type Format1Turn = z.infer<typeof turnSchema>;

const taskSchema = z.object({
  id: z.string(),
  /** A retry was a new task with the same key. */
  key: z.string(),
  memberId: z.string(),
  role: z.string(),
  /** Empty for a lead's own edits. */
  conversationId: z.string(),
  objective: z.string(),
  evidence: z.string(),
  mode: z.enum(["complete", "review", "harden", "explore"]),
  after: z.array(z.string()),
  context: z.string().optional(),
  state: z.enum([
    "proposed",
    "queued",
    "running",
    "planned",
    "checking",
    "done",
    "blocked",
    "failed",
    "cancelled",
    "interrupted",
  ]),
  /** The write paths of `turn`. */
  claims: z.array(z.string()),
  /** Only the current or last turn was stored. */
  turn: turnSchema.optional(),
  plan: z
    .object({ id: z.string(), text: z.string(), approved: z.boolean(), feedback: z.string() })
    .optional(),
  /** The report of the last plan or work, followed by those of the repairs. */
  report: z.string().default(""),
  reportCut: z.boolean().default(false),
  reason: localizedMessageSchema.optional(),
  /** The ids of the first and the last snapshot. */
  before: z.string().optional(),
  afterwards: z.string().optional(),
  changes: z.array(taskChangeSchema).optional(),
  moreChanges: z.number().default(0),
  checks: z.array(checkSchema).default([]),
  /** A repair was counted when it was queued. */
  repairs: z.number().default(0),
  /** The sum over all turns. */
  usage: z.object({ tokens: z.number().optional(), costUsd: z.number().optional() }).default({}),
  model: z.string().optional(),
  createdAt: z.number(),
  startedAt: z.number().optional(),
  endedAt: z.number().optional(),
  stopping: z.boolean().default(false),
  stalled: z.boolean().default(false),
  dismissed: z.boolean().default(false),
  // After 0.2.0:
  directory: z.string().optional(),
  recordedAt: z.number().optional(),
  unattributedChanges: z.array(unattributedChangeSchema).default([]),
  moreUnattributedChanges: z.number().default(0),
  headChanges: z.array(headChangeSchema).default([]),
  hasToolCalls: z.boolean().default(false),
  hasRunCommands: z.boolean().default(false),
  hasUnrecordedWrites: z.boolean().default(false),
  baseline: z.record(z.string(), z.string()).optional(),
  hasDeclinedRepair: z.boolean().optional(),
  rewound: z.enum(["all", "part"]).optional(),
  recheckedAt: z.number().optional(),
  isHeldByChecks: z.boolean().default(false),
  isApproved: z.boolean().default(false),
});
export type Format1Task = z.infer<typeof taskSchema>;

export const format1JobSchema = z.object({
  id: z.string(),
  origin: z.enum(["lead", "person", "typed"]),
  leadId: z.string().nullable(),
  place: workspaceSchema,
  title: z.string(),
  askedIn: z.string().nullable(),
  calls: z.array(z.string()),
  createdAt: z.number(),
  tasks: z.array(taskSchema),
  reported: z.array(z.string()),
  wake: outgoingMessageSchema.extend({ agentId: z.string(), taskIds: z.array(z.string()) }).optional(),
  /** Present only in a job that 0.2.0 or an earlier release saved last. */
  baseline: z.record(z.string(), z.boolean()).optional(),
});
export type Format1Job = z.infer<typeof format1JobSchema>;

/** The full report and changes of a task that its job holds truncated. The id is the task's. */
export const format1ResultSchema = taskSchema
  .pick({ id: true, changes: true, unattributedChanges: true })
  .extend({ text: z.string() });
