import type { Clock } from "../../base/clock";
import type { StoredRun } from "../../domain/checks";
import type { JobEvent } from "../../domain/jobs/events";
import type { CheckBaseline, JobTask, Task } from "../../domain/jobs/model";
import { findEndedStatus, hasStartedWork, listEarlierTries } from "../../domain/jobs/task";
import type { CheckRunRepository } from "../../storage/repositories/check-runs";
import type { ChangeTracker } from "../changes/change-tracker";
import type { JobScheduler } from "../job-scheduler";
import type { JobService } from "../job-service";
import type { CheckRequest, CheckRoundRunner, TimedRun } from "./check-round";
import { describeSetupProblem } from "./outcomes";

interface CheckBaselinesDependencies {
  changeTracker: Pick<ChangeTracker, "getCurrentSnapshot">;
  checkRounds: Pick<CheckRoundRunner, "runRound">;
  checkRuns: Pick<CheckRunRepository, "findLatestRun" | "findRunOnTree">;
  clock: Pick<Clock, "now">;
  jobService: Pick<JobService, "dispatchAll">;
  scheduler: Pick<JobScheduler, "listCheckCommands">;
}

function toBaseline(runs: StoredRun[]): CheckBaseline {
  return Object.fromEntries(runs.map(({ command, id }) => [command, id]));
}

/**
 * A check that could not run holds a task once. Its retry runs regardless, because it may be what provides the check.
 */
function wasHeldBeforeStart(task: Task): boolean {
  return listEarlierTries(task).some(
    (earlierTry) => findEndedStatus(earlierTry)?.isHeldByChecks && !hasStartedWork(earlierTry),
  );
}

/** Finds or takes the check results that a task's own results are later compared with. */
export class CheckBaselines {
  constructor(private readonly dependencies: CheckBaselinesDependencies) {}

  /** Returns the baseline of a turn that was noticed only after it had started: each check's last run before then. */
  findLatestBaseline(jobTask: JobTask, startedAt: number): CheckBaseline {
    const { checkRuns, scheduler } = this.dependencies;
    const { directory } = jobTask.job.workspace;
    const commands = scheduler.listCheckCommands(jobTask);
    return toBaseline(
      commands.flatMap((command) => checkRuns.findLatestRun(directory, command, startedAt) ?? []),
    );
  }

  /** Runs the checks that have no recent run on the current files. Returns undefined if the round was invalid. */
  async takeBaseline(request: CheckRequest): Promise<CheckBaseline | undefined> {
    const { changeTracker, checkRounds, checkRuns, clock, scheduler } = this.dependencies;
    const { directory, waitingTasks } = request;
    const snapshot = await changeTracker.getCurrentSnapshot(directory);
    const taskPerConversation = new Map(
      waitingTasks.map((jobTask) => [jobTask.task.conversationId, jobTask]),
    );
    const commands = [
      ...new Set(
        [...taskPerConversation.values()].flatMap((jobTask) => scheduler.listCheckCommands(jobTask)),
      ),
    ];
    const reusedRuns = snapshot
      ? commands.flatMap(
          (command) =>
            checkRuns.findRunOnTree({ directory, command, snapshotId: snapshot.id }, clock.now()) ?? [],
        )
      : [];
    const missingCommands = commands.filter((command) => !reusedRuns.some((run) => run.command === command));
    const result = await checkRounds.runRound(request, missingCommands, snapshot);
    if (!result) return undefined;
    const unrunnableRuns = result.runs.filter(({ setupProblem }) => setupProblem);
    if (unrunnableRuns.length > 0) this.holdTasks(waitingTasks, unrunnableRuns);
    return toBaseline([...reusedRuns, ...result.storedRuns]);
  }

  private holdTasks(waitingTasks: JobTask[], unrunnableRuns: TimedRun[]): void {
    const { jobService, scheduler } = this.dependencies;
    const jobEvents = waitingTasks.flatMap(({ job, task }) => {
      const commands = scheduler.listCheckCommands({ job, task });
      const checks = unrunnableRuns
        .filter(({ command }) => commands.includes(command))
        .map(({ failures, endedAt, ...check }) => ({ ...check, isPreexistingFailure: false }));
      if (checks.length === 0 || wasHeldBeforeStart(task)) return [];
      const event: JobEvent = {
        type: "baselineFailed",
        tryId: task.tryId,
        checks,
        reason: describeSetupProblem(checks),
      };
      return { jobId: job.id, event };
    });
    jobService.dispatchAll(jobEvents);
  }
}
