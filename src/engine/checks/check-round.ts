import type { Clock } from "../../base/clock";
import type { KeyedMutex } from "../../base/locks";
import { attributeCheckChanges } from "../../changes/attribution/check-changes";
import type { RivalTurn } from "../../changes/attribution/turn-changes";
import type { WriteJournal, WriteRecording } from "../../changes/journal/write-journal";
import { analyzeCommand } from "../../changes/shell/command-effects";
import type { CommandCall } from "../../changes/tool-calls";
import type { SnapshotRange } from "../../domain/changes";
import type { CheckRun, RunCheck, StoredRun } from "../../domain/checks";
import { hasActiveWriter } from "../../domain/jobs/job";
import type { JobTask, SnapshotRef } from "../../domain/jobs/model";
import { getTreeId } from "../../domain/snapshots";
import type { SnapshotService } from "../../git/snapshots/service";
import type { CheckRunRepository } from "../../storage/repositories/check-runs";
import type { JobRepository } from "../../storage/repositories/jobs";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import { logRecordingError, type ChangeTracker } from "../changes/change-tracker";
import type { EvidenceCollector } from "../changes/evidence-collector";
import { mergeChangeSet } from "../changes/merge-change-set";
import type { JobService } from "../job-service";

export interface CheckRequest {
  directory: string;
  /** The tasks that wait for the checks. There is at least one. */
  waitingTasks: JobTask[];
  signal: AbortSignal;
}

export type TimedRun = CheckRun & { ranAt: number; endedAt: number };

interface RoundResult {
  runs: TimedRun[];
  storedRuns: StoredRun[];
  /** Of the files after the last check. */
  snapshotId: string | undefined;
}

/** What was observed while the checks ran. */
interface Observation {
  runs: TimedRun[];
  startedAt: number;
  range: SnapshotRange;
  recording: WriteRecording;
}

interface CheckRoundRunnerDependencies {
  changeTracker: Pick<ChangeTracker, "getCurrentSnapshot">;
  checkRuns: CheckRunRepository;
  clock: Pick<Clock, "now">;
  evidenceCollector: EvidenceCollector;
  jobs: Pick<JobRepository, "listActive">;
  jobService: Pick<JobService, "dispatch" | "getTask">;
  locks: KeyedMutex;
  runCheck: RunCheck;
  /** Aborts when the plugin stops. */
  signal: AbortSignal;
  snapshots: SnapshotService;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet" | "saveChangeSet">;
  writeJournal: Pick<WriteJournal, "openRecording">;
}

function toCommandCall({ command, exitCode, ranAt, endedAt }: TimedRun, directory: string): CommandCall {
  const effects = analyzeCommand(command, directory);
  return { type: "command", effects, isFailed: exitCode !== 0, startedAt: ranAt, endedAt };
}

/** Runs check commands once, stores their results, and records the files that changed meanwhile. */
export class CheckRoundRunner {
  constructor(private readonly dependencies: CheckRoundRunnerDependencies) {}

  /**
   * Runs `commands` in order on the files of `startSnapshot`. Returns undefined if they were aborted, or if a writer
   * ran beside them: a turn that the user types cannot be delayed, and its unfinished work is nobody's failure.
   */
  async runRound(
    request: CheckRequest,
    commands: string[],
    startSnapshot: SnapshotRef | undefined,
  ): Promise<RoundResult | undefined> {
    const { changeTracker, checkRuns, locks, signal, writeJournal } = this.dependencies;
    const { directory } = request;
    if (commands.length === 0) return { runs: [], storedRuns: [], snapshotId: startSnapshot?.id };
    const recording = writeJournal.openRecording(directory);
    try {
      const { runs, isValid } = await this.runCommands(request, commands);
      if (signal.aborted) return undefined;
      const endSnapshot = await changeTracker.getCurrentSnapshot(directory);
      const hasSnapshots = startSnapshot !== undefined && endSnapshot !== undefined;
      const isTreeStable = hasSnapshots && getTreeId(startSnapshot.id) === getTreeId(endSnapshot.id);
      if (hasSnapshots && !isTreeStable) {
        const range = { before: startSnapshot.id, after: endSnapshot.id, recordedAt: endSnapshot.takenAt };
        const observation = { runs, startedAt: startSnapshot.takenAt, range, recording };
        const hadWriter = await locks
          .runExclusive(`changes:${directory}`, () => this.recordChanges(request, observation))
          .catch(logRecordingError);
        if (hadWriter) return undefined;
      }
      if (!isValid) return undefined;
      const snapshotId = endSnapshot?.id;
      const storedRuns = runs.map(({ endedAt, ranAt, ...run }) =>
        checkRuns.saveRun(run, { directory, snapshotId, isTreeStable, ranAt }),
      );
      return { runs, storedRuns, snapshotId };
    } finally {
      recording.close();
    }
  }

  private async runCommands(
    { directory, signal }: CheckRequest,
    commands: string[],
  ): Promise<{ runs: TimedRun[]; isValid: boolean }> {
    const { clock, jobs, runCheck } = this.dependencies;
    const runs: TimedRun[] = [];
    for (const command of commands) {
      const ranAt = clock.now();
      const run = await runCheck(command, directory, signal);
      runs.push({ ...run, ranAt, endedAt: clock.now() });
      if (signal.aborted || hasActiveWriter(jobs.listActive(), directory)) return { runs, isValid: false };
    }
    return { runs, isValid: true };
  }

  /** Adds the changes during the round to the waiting tasks. Returns whether an agent's turn made any meanwhile. */
  private async recordChanges(
    { directory, waitingTasks }: CheckRequest,
    observation: Observation,
  ): Promise<boolean> {
    const { evidenceCollector, jobService, snapshots, taskResults } = this.dependencies;
    const { runs, startedAt, range, recording } = observation;
    const checkout = { snapshots, directory };
    const calls = runs.map((run) => toCommandCall(run, directory));
    const recordedChanges = evidenceCollector.listRecordedChanges(
      waitingTasks[0]!.job.workspace,
      startedAt,
      range.recordedAt,
    );
    const author = await evidenceCollector.buildAuthor({
      directory,
      baseSnapshotId: range.before,
      calls,
      writePaths: [],
      writes: recording,
    });
    const listRivals = (): Promise<RivalTurn[]> => evidenceCollector.listRivalTurns(directory);
    const changeSets = waitingTasks.map(({ job, task }) =>
      taskResults.loadFullChangeSet(
        jobService.getTask({ jobId: job.id, taskId: task.id, tryId: task.tryId }).task,
      ),
    );
    const changesByTask = await attributeCheckChanges(
      checkout,
      { author, range, recording, recordedChanges, listRivals },
      changeSets.map(({ changes = [] }) => changes),
    );
    for (const [index, newChanges] of changesByTask.entries()) {
      if (newChanges.changes.length + newChanges.unattributedChanges.length === 0) continue;
      const { job, task } = waitingTasks[index]!;
      const previousChangeSet = changeSets[index]!;
      const mergedChangeSet = await mergeChangeSet(checkout, previousChangeSet, newChanges, range);
      // A task that has not run has no changes, which differs from an empty list.
      const changes = previousChangeSet.changes && mergedChangeSet.changes;
      const changeSet = taskResults.saveChangeSet(task.tryId, { ...mergedChangeSet, changes });
      jobService.dispatch(job.id, { type: "changesRecorded", tryId: task.tryId, changeSet });
    }
    return recordedChanges.some(({ attribution }) => attribution === "certain" || attribution === "shared");
  }
}
