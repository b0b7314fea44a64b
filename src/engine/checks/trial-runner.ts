import { listUnclearCommands, type CheckedTask } from "../../checks/blame";
import { runTrial, type TrialVerdict } from "../../checks/trials";
import type { RunCheck } from "../../domain/checks";
import { getTreeId } from "../../domain/snapshots";
import type { SnapshotService } from "../../git/snapshots/service";
import type { CheckRequest } from "./check-round";
import type { Comparison } from "./outcomes";

/** A trial that would take longer is skipped, and the order of repairs depends on the output alone. */
const TRIAL_TIMEOUT_MS = 5 * 60_000;

/** `snapshotId` is of the files on which the checks failed. */
type TrialRequest = CheckRequest & { snapshotId: string };

interface TrialRunnerDependencies {
  runCheck: RunCheck;
  snapshots: Pick<SnapshotService, "createCopy">;
}

/** Returns the changed paths of each of `suspects`. Whatever none of them changed counts as one more author's. */
function groupPathsByAuthor(suspects: CheckedTask[]): string[][] {
  const suspectPaths = new Set(suspects.flatMap(({ paths }) => paths));
  const changedPaths = new Set(suspects.flatMap((suspect) => suspect.changedPaths ?? []));
  const otherPaths = [...changedPaths].filter((path) => !suspectPaths.has(path));
  const pathsBySuspect = suspects.map(({ paths }) => paths.filter((path) => changedPaths.has(path)));
  return otherPaths.length > 0 ? [...pathsBySuspect, otherPaths] : pathsBySuspect;
}

/** Runs a trial for each failing check whose output does not show which task is at fault. */
export class TrialRunner {
  constructor(private readonly dependencies: TrialRunnerDependencies) {}

  async addTrialVerdicts(
    request: TrialRequest,
    regressions: Comparison[],
    tasks: CheckedTask[],
  ): Promise<CheckedTask[]> {
    const verdictsByTask = new Map(tasks.map((task): [CheckedTask, CheckedTask["verdicts"]] => [task, {}]));
    for (const command of listUnclearCommands(tasks)) {
      const regression = regressions.find(({ run }) => run.command === command)!;
      const suspects = tasks.filter((task) =>
        task.regressions.some((candidate) => candidate.command === command),
      );
      const verdicts = await this.tryRegression(request, regression, suspects).catch((error: unknown) => {
        console.error(`The trial of the check ${JSON.stringify(command)} failed:`, error);
        return [];
      });
      for (const [index, suspect] of suspects.entries()) {
        verdictsByTask.get(suspect)![command] = verdicts[index];
      }
    }
    return tasks.map((task) => ({ ...task, verdicts: verdictsByTask.get(task)! }));
  }

  /** Returns the verdict on each of `suspects`. */
  private async tryRegression(
    { directory, snapshotId, signal }: TrialRequest,
    { run, newFailures, baselines }: Comparison,
    suspects: CheckedTask[],
  ): Promise<(TrialVerdict | undefined)[]> {
    const { runCheck, snapshots } = this.dependencies;
    const authors = groupPathsByAuthor(suspects);
    const baselineSnapshotId = baselines[0]?.snapshotId;
    const expectedMs = (authors.length + 1) * (run.endedAt - run.ranAt);
    if (!baselineSnapshotId || authors.length < 2 || expectedMs > TRIAL_TIMEOUT_MS) return [];
    const copy = await snapshots.createCopy(directory, snapshotId);
    // Without its build output a check can be much slower in the copy.
    const trialSignal = AbortSignal.any([signal, AbortSignal.timeout(TRIAL_TIMEOUT_MS)]);
    try {
      return await runTrial({
        copy,
        baseTreeId: getTreeId(baselineSnapshotId),
        pathsByAuthor: authors,
        run,
        newFailureCount: newFailures.length,
        runInCopy: () => runCheck(run.command, copy.directory, trialSignal),
      });
    } finally {
      await copy.remove();
    }
  }
}
