import { z } from "zod";

export const checkResultSchema = z.object({
  command: z.string(),
  /** Null when the runner stopped the command, at the timeout or on abort. */
  exitCode: z.number().nullable(),
  /** The tail of the command's output. */
  output: z.string(),
  /** Set when the command gave no verdict on the code: it could not run, timed out, or ended by a signal. */
  setupProblem: z.enum(["notRunnable", "timedOut", "killed"]).optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

export interface CheckFailure {
  /** A short identity that is equal for the same failure in two runs. One run can have a key several times. */
  key: string;
  /** A truncated excerpt with the test name or diagnostic and the file paths printed for it. */
  text: string;
}

/** `failures` is empty if and only if `exitCode` is 0. */
export type CheckRun = CheckResult & { failures: CheckFailure[] };

export type RunCheck = (command: string, directory: string, signal: AbortSignal) => Promise<CheckRun>;

export const storedRunSchema = checkResultSchema.extend({
  /** Starts with a hash of the checkout and the command, then sorts by time, and ends with the tree. */
  id: z.string(),
  ranAt: z.number(),
  /** The snapshot of the files as they were when the checks ended. */
  snapshotId: z.string().optional(),
  failureKeys: z.array(z.string()),
});
export type StoredRun = z.infer<typeof storedRunSchema>;

/** A check's result as one task sees it. */
export const taskCheckSchema = checkResultSchema.extend({
  /** The check failed before this task, and has no failure that it did not have then. */
  isPreexistingFailure: z.boolean(),
  ranAt: z.number().optional(),
  /** Truncated excerpts of the failures that are new since this task began, unless `output` is only those. */
  newFailures: z.array(z.string()).optional(),
  hasOldFailures: z.boolean().optional(),
  /** The key of the task that was found at fault for its new failures, if that is another task. */
  causedBy: z.string().optional(),
});
export type TaskCheck = z.infer<typeof taskCheckSchema>;

export function listFailedChecks({ checks }: { checks: TaskCheck[] }): TaskCheck[] {
  return checks.filter(({ exitCode }) => exitCode !== 0);
}
