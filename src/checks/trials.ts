// Finds whose changes cause a check's new failures, by running it on a copy without each author's changes in turn.
import type { CheckRun } from "../domain/checks";
import type { SnapshotCopy } from "../git/snapshots/copy";
import { findNewFailures } from "./failures";

/** `joint`: the failures need this author's changes and another's. `cleared`: they do not depend on this author's. */
export type TrialVerdict = "cause" | "joint" | "cleared";

export interface Trial {
  copy: SnapshotCopy;
  /** The tree that an author's files are reverted to. */
  baseTreeId: string;
  /** The files of each author, by their paths in the checkout. */
  pathsByAuthor: string[][];
  /** The failing run in the checkout, and how many of its failures are new. */
  run: CheckRun;
  newFailureCount: number;
  runInCopy(): Promise<CheckRun>;
}

function listFailureKeys({ failures }: CheckRun): string[] {
  return failures.map(({ key }) => key);
}

/**
 * Returns how many failures of `controlRun` are gone in `variantRun`, or undefined if `variantRun` broke in another
 * way.
 */
function countRemovedFailures(controlRun: CheckRun, variantRun: CheckRun): number | undefined {
  const isComparable =
    !variantRun.setupProblem &&
    findNewFailures(listFailureKeys(controlRun), variantRun.failures).length === 0;
  return isComparable ? findNewFailures(listFailureKeys(variantRun), controlRun.failures).length : undefined;
}

/** `removedCounts` has, for each author, how many failures are gone without its changes. */
export function decideVerdicts(
  removedCounts: (number | undefined)[],
  newFailureCount: number,
): (TrialVerdict | undefined)[] {
  const isSufficient = (count: number | undefined): boolean =>
    count !== undefined && count >= newFailureCount;
  const sufficientCount = removedCounts.filter(isSufficient).length;
  const hasSingleCause = sufficientCount === 1 && !removedCounts.includes(undefined);
  return removedCounts.map((count) => {
    if (isSufficient(count)) return hasSingleCause ? "cause" : "joint";
    if (count === undefined) return undefined;
    // A test that an author added fails too when another broke the code under test.
    return count === 0 || sufficientCount > 0 ? "cleared" : "cause";
  });
}

/** Returns a verdict for each author. All are undefined if the copy does not fail as the checkout does. */
export async function runTrial(trial: Trial): Promise<(TrialVerdict | undefined)[]> {
  const { copy, baseTreeId, pathsByAuthor, run } = trial;
  await copy.write([], baseTreeId);
  const controlRun = await trial.runInCopy();
  // Keys can contain absolute paths, so only the counts can be compared across directories.
  const isReproduced =
    controlRun.exitCode === run.exitCode && controlRun.failures.length === run.failures.length;
  if (!isReproduced) return pathsByAuthor.map(() => undefined);
  const removedCounts: (number | undefined)[] = [];
  for (const paths of pathsByAuthor) {
    await copy.write(paths, baseTreeId);
    const variantRun = await trial.runInCopy();
    removedCounts.push(countRemovedFailures(controlRun, variantRun));
  }
  return decideVerdicts(removedCounts, trial.newFailureCount);
}
