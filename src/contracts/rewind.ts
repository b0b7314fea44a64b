import { z } from "zod";
import type { Attribution } from "../domain/changes";
import type { Diff, RestorePreview } from "../domain/snapshots";
import { defineContract } from "./define-contract";
import { tryRefSchema } from "./jobs";

const snapshotIdSchema = z.string().regex(/^[0-9a-f-]+$/);

export const readDiffRpc = defineContract(
  "changes.read-diff",
  tryRefSchema.extend({
    path: z.string(),
    /** Reads the change by an unknown author that the task stores, instead of the task's own. */
    isUnattributed: z.boolean().optional(),
    /** Compares these two snapshots instead, such as those of a conflict. */
    snapshotIds: z.tuple([snapshotIdSchema, snapshotIdSchema]).optional(),
  }),
).returns<Diff>();

/** Names a rewind, its undo, or the recovery of what an undo overwrote. */
const rewindRefSchema = tryRefSchema.extend({
  /** Restores the files that a rewind wrote to their state just before that rewind. */
  isUndo: z.boolean(),
  /** With `isUndo`, restores the files that an undo overwrote to their state just before that undo. */
  isRecovery: z.boolean().default(false),
});
export type RewindRef = z.output<typeof rewindRefSchema>;

export interface RewindPreview extends RestorePreview {
  /** The number of excluded paths before `excludedPaths` was truncated. */
  excludedPathCount: number;
  /** The files that are ready to revert but are not selected by default. */
  unselectedPaths: string[];
  /** The changes that are only probably the task's, each with the reason. */
  probableChanges: [path: string, attribution: Exclude<Attribution, "certain">][];
  /** The task's changes whose content is in no snapshot. */
  unrestorablePaths: string[];
}

export const previewRewindRpc = defineContract("rewind.preview", rewindRefSchema).returns<RewindPreview>();

export interface RewindResult {
  failedPaths: string[];
  /** Every file that still has the change to revert, including those in `failedPaths`. */
  remainingPaths: string[];
}

/** Restoring thousands of files outlasts one call. Pass `pendingRunId` to `awaitRewindRpc` until there is a result. */
export type RewindProgress = RewindResult | { pendingRunId: string };

export const runRewindRpc = defineContract(
  "rewind.run",
  rewindRefSchema.extend({
    /** Each `contentHash` comes from the preview. */
    files: z.array(z.object({ path: z.string(), contentHash: z.string() })).min(1),
    /** The user has confirmed that conflicting files are overwritten. */
    shouldOverwrite: z.boolean().default(false),
  }),
).returns<RewindProgress>();

export const awaitRewindRpc = defineContract(
  "rewind.await",
  z.object({ runId: z.string() }),
).returns<RewindProgress>();

/** Returns the task's files that are currently rewound. */
export const listRewoundPathsRpc = defineContract("rewind.list-rewound", tryRefSchema).returns<string[]>({
  topics: ["rewinds"],
});

/** Returns the files in which an undo of the task's rewind overwrote later work. */
export const listOverwrittenPathsRpc = defineContract("rewind.list-overwritten", tryRefSchema).returns<
  string[]
>({
  topics: ["rewinds"],
});
