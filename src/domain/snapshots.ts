import { z } from "zod";

export const BYTES_PER_MB = 2 ** 20;
const TREE_ID_LENGTH = 40;

/** The locale files interpolate these property names. */
export const SNAPSHOT_LIMITS = {
  /** A larger file is excluded. */
  fileMb: 10,
  /** The files that one snapshot reads. */
  files: 200_000,
  /** The new content in one snapshot. */
  totalMb: 2048,
  /** How many snapshots a store retains, and for how long. */
  snapshots: 500,
  days: 30,
  diffLength: 60_000,
};

export const exclusionReasonSchema = z.enum(["large", "nested", "unreadable", "ignored"]);
/** Why a snapshot does not cover a path. */
export type ExclusionReason = z.infer<typeof exclusionReasonSchema>;

/** The path of a directory ends in a slash. */
export type ExcludedPath = [path: string, reason: ExclusionReason];

export const fileChangeSchema = z.object({
  /** Relative to the checkout's directory, with forward slashes. */
  path: z.string(),
  kind: z.enum(["added", "changed", "deleted"]),
  /** Line counts; null for a binary file. */
  added: z.number().nullable(),
  removed: z.number().nullable(),
  /** On the added half of a move: the path of the deleted half. */
  movedFrom: z.string().optional(),
  /** On the deleted half of a move: the path of the added half. */
  movedTo: z.string().optional(),
  /** On both halves of a move whose bytes are identical. */
  isExactMove: z.literal(true).optional(),
  /** The file changed, but a snapshot lacks its content, so the change has no line counts, diff or rewind. */
  uncovered: exclusionReasonSchema.optional(),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

/** `branch` is null when HEAD is detached, `commit` before the first commit, and both without a repository. */
export const headSchema = z.object({ branch: z.string().nullable(), commit: z.string().nullable() });
export type Head = z.infer<typeof headSchema>;

export const headChangeSchema = z.object({
  /** The repository's relative path, without a trailing slash; "" for the workspace's root. */
  repository: z.string(),
  before: headSchema,
  after: headSchema,
});
export type HeadChange = z.infer<typeof headChangeSchema>;

/**
 * Returns an id that is equal for snapshots whose covered files have equal bytes, whatever their HEADs and exclusions.
 */
export function getTreeId(snapshotId: string): string {
  return snapshotId.slice(0, TREE_ID_LENGTH);
}

/** Restores a file to its state in the snapshot `target`. A file that is not as in `expected` is a conflict. */
export const restoreOperationSchema = z.object({
  path: z.string(),
  expected: z.string(),
  target: z.string(),
  /** On the deletion of a move's destination: the source path, which must be restored first. */
  requires: z.string().optional(),
});
export type RestoreOperation = z.infer<typeof restoreOperationSchema>;

export interface RestoreOperationPreview extends RestoreOperation {
  action: "restore" | "delete";
  /** `same`: there is nothing to do. `blocked`: a link or a file has replaced one of the file's ancestors. */
  state: "ready" | "conflict" | "same" | "blocked" | "uncovered";
  /** Identifies the file's current content and mode, so that a confirmation applies only to what the user saw. */
  contentHash: string;
}

export interface RestorePreview {
  currentSnapshotId: string;
  files: RestoreOperationPreview[];
  excludedPaths: ExcludedPath[];
}

export interface Diff {
  /** The hunks of a unified diff. */
  text: string;
  isTruncated: boolean;
}
