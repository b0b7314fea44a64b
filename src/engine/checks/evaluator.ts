import type { MemberResolver } from "../../agents/members";
import { decideAfterChecks, type CheckedTask } from "../../checks/blame";
import { findNewFailures } from "../../checks/failures";
import { isCertain } from "../../domain/changes";
import type { JobEvent } from "../../domain/jobs/events";
import type { JobTask } from "../../domain/jobs/model";
import { countRepairs, findLastAttempt, listAccountableTries } from "../../domain/jobs/task";
import type { SnapshotService } from "../../git/snapshots/service";
import type { CheckRunRepository } from "../../storage/repositories/check-runs";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import type { JobScheduler } from "../job-scheduler";
import type { CheckRequest, TimedRun } from "./check-round";
import { listFailureTexts, toCheckOutcome, toTaskCheck, type Comparison } from "./outcomes";
import type { TrialRunner } from "./trial-runner";

interface CheckEvaluatorDependencies {
  checkRuns: Pick<CheckRunRepository, "findRun">;
  members: Pick<MemberResolver, "findConversationMember">;
  scheduler: Pick<JobScheduler, "listCheckCommands">;
  snapshots: Pick<SnapshotService, "listChanges">;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet">;
  trialRunner: Pick<TrialRunner, "addTrialVerdicts">;
}

const hasNewFailures = ({ newFailures }: Comparison): boolean => newFailures.length > 0;

/** Compares a round of the checks with each waiting task's baseline, and decides what it means for each task. */
export class CheckEvaluator {
  constructor(private readonly dependencies: CheckEvaluatorDependencies) {}

  /** Returns an event for each task that stops waiting. `runs` ran on the files of the snapshot `snapshotId`. */
  async evaluateRuns(
    request: CheckRequest,
    runs: TimedRun[],
    snapshotId: string | undefined,
  ): Promise<{ jobId: string; event: JobEvent }[]> {
    const { scheduler, trialRunner } = this.dependencies;
    const { waitingTasks } = request;
    const comparisonsByTask = waitingTasks.map((jobTask) => {
      const commands = scheduler.listCheckCommands(jobTask);
      return runs
        .filter(({ command }) => commands.includes(command))
        .map((run) => this.compareWithBaseline(jobTask, run));
    });
    let checkedTasks = await Promise.all(
      waitingTasks.map((jobTask, index) =>
        this.toCheckedTask(jobTask, comparisonsByTask[index]!, snapshotId),
      ),
    );
    const regressions = comparisonsByTask.flat().filter(hasNewFailures);
    if (snapshotId) {
      checkedTasks = await trialRunner.addTrialVerdicts(
        { ...request, snapshotId },
        regressions,
        checkedTasks,
      );
    }
    return decideAfterChecks(checkedTasks).flatMap((decision, index) => {
      const { job, task } = waitingTasks[index]!;
      const checks = comparisonsByTask[index]!.map((comparison) => toTaskCheck(comparison, decision));
      const outcome = toCheckOutcome(decision, checks);
      return outcome
        ? { jobId: job.id, event: { type: "checksCompleted", tryId: task.tryId, checks, outcome } }
        : [];
    });
  }

  /**
   * A failure is old only if it was there before every try: an earlier try may have caused it, or the user fixed it.
   */
  private compareWithBaseline(jobTask: JobTask, run: TimedRun): Comparison {
    if (run.exitCode === 0 || run.setupProblem) return { run, baselines: [], newFailures: [] };
    const runIds = listAccountableTries(jobTask).flatMap(
      ({ checkBaseline }) => checkBaseline?.[run.command] ?? [],
    );
    const baselines = runIds.flatMap((runId) => this.dependencies.checkRuns.findRun(runId) ?? []);
    if (baselines.length === 0 || baselines.length < runIds.length) {
      return { run, baselines: [], newFailures: run.failures };
    }
    const newFailures = new Set(
      baselines.flatMap(({ failureKeys }) => findNewFailures(failureKeys, run.failures)),
    );
    return { run, baselines, newFailures: [...newFailures] };
  }

  private async toCheckedTask(
    { job, task }: JobTask,
    comparisons: Comparison[],
    snapshotId: string | undefined,
  ): Promise<CheckedTask> {
    const { members, taskResults } = this.dependencies;
    const { directory } = job.workspace;
    const regressions = comparisons.filter(hasNewFailures);
    const changeSets = listAccountableTries({ job, task }).map((taskTry) =>
      taskResults.loadFullChangeSet(taskTry),
    );
    const changes = changeSets.flatMap((changeSet) => changeSet.changes ?? []);
    // A file that is merely in the task's write paths is usually the user's. But a provider may report no tool calls at
    // all.
    const hasEvidence = job.origin === "chat" || changeSets.some(({ hasToolCalls }) => hasToolCalls);
    const ownChanges = changes.filter(({ attribution }) => attribution !== "folder" || !hasEvidence);
    return {
      key: task.key,
      directory,
      repairCount: countRepairs(task),
      hasDeclinedRepair: findLastAttempt(task)?.result?.hasDeclinedRepair ?? false,
      verdicts: {},
      canRepair: members.findConversationMember(task.conversationId) !== undefined,
      hasSetupProblem: comparisons.some(({ run }) => run.setupProblem),
      hasBaseline: regressions.every(({ baselines }) => baselines.length > 0),
      regressions: regressions.map(({ run, newFailures }) => ({
        command: run.command,
        texts: listFailureTexts(newFailures),
      })),
      paths: ownChanges.map(({ path }) => path),
      certainPaths: changes.filter(isCertain).map(({ path }) => path),
      changedPaths: await this.listPathsChangedSinceBaseline(directory, regressions, snapshotId),
    };
  }

  /** Returns undefined if a snapshot is missing. */
  private async listPathsChangedSinceBaseline(
    directory: string,
    comparisons: Comparison[],
    snapshotId: string | undefined,
  ): Promise<string[] | undefined> {
    const paths = new Set<string>();
    for (const baselineId of new Set(comparisons.map(({ baselines }) => baselines[0]?.snapshotId))) {
      if (!baselineId || !snapshotId) return undefined;
      const changes = await this.dependencies.snapshots
        .listChanges(directory, baselineId, snapshotId)
        .catch(() => undefined);
      if (!changes) return undefined;
      for (const { path } of changes) paths.add(path);
    }
    return [...paths];
  }
}
