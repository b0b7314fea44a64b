import { z } from "zod";
import { fileChangeSchema, headChangeSchema } from "./snapshots";

/** The two snapshots that a change is measured between, and the time at which `after` was taken. */
export const snapshotRangeSchema = z.object({
  before: z.string(),
  after: z.string(),
  recordedAt: z.number(),
});
export type SnapshotRange = z.infer<typeof snapshotRangeSchema>;

/**
 * Why a change is listed under a task. Every value but `certain` makes it probable.
 * - `certain`: the task's own tool calls account for all of it.
 * - `shared`: one of the task's calls wrote the file, but they do not account for all of the change.
 * - `command`: the file changed while the task ran a command.
 * - `check`: the task changed the file, which changed again while the checks ran.
 * - `folder`: the file is in the task's write paths.
 * - `unverified`: the record has no evidence.
 */
const attributionSchema = z.enum(["certain", "shared", "command", "check", "folder", "unverified"]);
export type Attribution = z.infer<typeof attributionSchema>;

export const recordedChangeSchema = fileChangeSchema.extend({
  /** Why the snapshots lack the file. `outside`: it is not in the checkout, and `path` is absolute. */
  uncovered: z.union([fileChangeSchema.shape.uncovered.unwrap(), z.literal("outside")]).optional(),
  /** Absent if it equals the range of the task that stores the change. */
  range: snapshotRangeSchema.optional(),
});
export type RecordedChange = z.infer<typeof recordedChangeSchema>;

export const taskChangeSchema = recordedChangeSchema.extend({
  /** The file is outside the task's write paths, or the task was read-only. */
  isOutOfScope: z.boolean(),
  attribution: attributionSchema.default("unverified"),
  isChangedByChecks: z.literal(true).optional(),
  /**
   * The file has no net change, but work was lost before a snapshot recorded it. `others`: the task discarded
   * someone else's change. `own`: someone else undid the task's.
   */
  lostWork: z.enum(["others", "own"]).optional(),
});
export type TaskChange = z.infer<typeof taskChangeSchema>;

export const unattributedChangeSchema = recordedChangeSchema.extend({
  isDuringChecks: z.literal(true).optional(),
});
export type UnattributedChange = z.infer<typeof unattributedChangeSchema>;

export const recordedHeadChangeSchema = headChangeSchema.extend({
  /** The task ran a git command that can move HEAD. */
  isByTask: z.boolean(),
});
export type RecordedHeadChange = z.infer<typeof recordedHeadChangeSchema>;

/** Returns whether the snapshots have both sides of the change, so that it has a diff and can be rewound. */
export function hasContent({ uncovered, lostWork }: TaskChange): boolean {
  return !uncovered && !lostWork;
}

export function isCertain(change: TaskChange): boolean {
  return change.attribution === "certain";
}

/** Returns `changes` with those outside the task's write paths first, and the certain ones before the probable. */
export function sortChanges(changes: TaskChange[]): TaskChange[] {
  return [...changes].sort(
    (first, second) =>
      Number(second.isOutOfScope) - Number(first.isOutOfScope) ||
      Number(isCertain(second)) - Number(isCertain(first)),
  );
}

export type WithRange<Change> = Change & { range: SnapshotRange };
