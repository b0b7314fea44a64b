import type { CheckBaseline, JobTask } from "../../domain/jobs/model";
import type { ChangeTracker } from "../changes/change-tracker";
import type { CheckBaselines } from "../checks/baselines";
import type { CheckRequest, CheckRoundRunner } from "../checks/check-round";
import type { CheckEvaluator } from "../checks/evaluator";
import type { JobScheduler } from "../job-scheduler";
import type { JobService } from "../job-service";

interface CheckServiceDependencies {
  changeTracker: Pick<ChangeTracker, "getCurrentSnapshot">;
  checkBaselines: Pick<CheckBaselines, "takeBaseline">;
  checkEvaluator: Pick<CheckEvaluator, "evaluateRuns">;
  checkRounds: Pick<CheckRoundRunner, "runRound">;
  jobService: Pick<JobService, "dispatchAll" | "getTask">;
  scheduler: Pick<JobScheduler, "listCheckCommands">;
}

const isChecking = ({ task }: JobTask): boolean => task.status.state === "checking";

/** Runs the checks in a checkout that has no active writer: before tasks, for their baseline, and after them. */
export class CheckService {
  constructor(private readonly dependencies: CheckServiceDependencies) {}

  /**
   * Checks the waiting tasks that have edited. If there are none, returns a baseline for those that are about to start.
   */
  async runChecks(request: CheckRequest): Promise<CheckBaseline | undefined> {
    const editedTasks = request.waitingTasks.filter(isChecking);
    if (editedTasks.length === 0) return this.dependencies.checkBaselines.takeBaseline(request);
    await this.checkEditedTasks({ ...request, waitingTasks: editedTasks });
    return undefined;
  }

  private async checkEditedTasks(request: CheckRequest): Promise<void> {
    const { changeTracker, checkEvaluator, checkRounds, jobService, scheduler } = this.dependencies;
    const commands = [
      ...new Set(request.waitingTasks.flatMap((jobTask) => scheduler.listCheckCommands(jobTask))),
    ];
    const snapshot = await changeTracker.getCurrentSnapshot(request.directory);
    const result = await checkRounds.runRound(request, commands, snapshot);
    if (!result) return;
    // A check that was applied during the round has yet to run, so its tasks wait for the next round.
    const waitingTasks = request.waitingTasks
      .map(({ job, task }) => jobService.getTask({ jobId: job.id, taskId: task.id, tryId: task.tryId }))
      .filter(
        (jobTask) =>
          isChecking(jobTask) &&
          scheduler.listCheckCommands(jobTask).every((command) => commands.includes(command)),
      );
    const jobEvents = await checkEvaluator.evaluateRuns(
      { ...request, waitingTasks },
      result.runs,
      result.snapshotId,
    );
    // An aborted trial has shown nothing.
    if (!request.signal.aborted) jobService.dispatchAll(jobEvents);
  }
}
