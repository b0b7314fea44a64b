import type { TurnTranscript } from "../../agents/transcript";
import { listStashPairs } from "../../changes/attribution/stashes";
import { attributeChanges, type AttributedChanges } from "../../changes/attribution/turn-changes";
import { mayWrite, type ToolCall } from "../../changes/tool-calls";
import type { ChangeSet } from "../../domain/change-set";
import type { SnapshotRange } from "../../domain/changes";
import type { RunningTask } from "../../domain/jobs/job";
import type { AttemptResult } from "../../domain/jobs/model";
import { findAgentId } from "../../domain/jobs/task";
import type { SnapshotService } from "../../git/snapshots/service";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import { logRecordingError, type ChangeTracker } from "./change-tracker";
import type { EvidenceCollector } from "./evidence-collector";
import { mergeChangeSet } from "./merge-change-set";
import type { Recording } from "./recordings";
import { hasEarlyWrite, listToolCalls } from "./tool-calls";

export interface RecordedAttempt {
  /** The task's full change set, including this attempt. */
  changeSet: ChangeSet;
  result: Pick<AttemptResult, "resultSnapshotId" | "hasDeclinedRepair">;
}

interface ObservedAttempt extends RunningTask {
  /** Absent if the timeline cannot be read. */
  transcript: TurnTranscript | undefined;
  recording: Recording | undefined;
  calls: ToolCall[];
}

interface ChangeRecorderDependencies {
  changeTracker: Pick<ChangeTracker, "leadRecordings" | "takeSnapshot" | "taskRecordings">;
  evidenceCollector: EvidenceCollector;
  snapshots: SnapshotService;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet">;
}

/** Determines which files an attempt changed. */
export class ChangeRecorder {
  constructor(private readonly dependencies: ChangeRecorderDependencies) {}

  /**
   * The caller holds the checkout's `changes` lock until it has saved the result, so that the next task to end finds
   * it.
   */
  async recordAttempt(
    running: RunningTask,
    transcript?: TurnTranscript,
    recording?: Recording,
  ): Promise<RecordedAttempt> {
    const { directory } = running.attempt.checkout;
    const calls = listToolCalls(directory, transcript, recording);
    const writingCalls = calls.filter(mayWrite);
    const previousChangeSet = this.dependencies.taskResults.loadFullChangeSet(running.task);
    const changeSet: ChangeSet = {
      ...previousChangeSet,
      hasToolCalls: previousChangeSet.hasToolCalls || Boolean(transcript?.calls.length),
      hasRunCommands: previousChangeSet.hasRunCommands || writingCalls.some(({ type }) => type === "command"),
    };
    const observed = { ...running, transcript, recording, calls };
    const recordedAttempt = await this.compareSnapshots(observed, changeSet).catch(logRecordingError);
    this.shareStashPairs(directory, calls);
    if (recordedAttempt) return recordedAttempt;
    const hasUnrecordedWrites = changeSet.hasUnrecordedWrites || !transcript || writingCalls.length > 0;
    return { changeSet: { ...changeSet, hasUnrecordedWrites }, result: {} };
  }

  /** Returns undefined if either snapshot is missing. */
  private async compareSnapshots(
    observed: ObservedAttempt,
    changeSet: ChangeSet,
  ): Promise<RecordedAttempt | undefined> {
    const { changeTracker, snapshots } = this.dependencies;
    const { attempt, transcript, recording, calls } = observed;
    const { baseSnapshot } = attempt;
    const { directory } = attempt.checkout;
    const resultSnapshot = baseSnapshot && (await changeTracker.takeSnapshot(directory));
    if (!baseSnapshot || !resultSnapshot) return undefined;
    const range = { before: baseSnapshot.id, after: resultSnapshot.id, recordedAt: resultSnapshot.takenAt };
    const newChanges = await this.attributeAttemptChanges(observed, range, baseSnapshot.takenAt);
    const isByTask = calls.some((call) => call.type === "command" && call.effects.mayMoveHead);
    const headChanges = snapshots
      .listHeadChanges(directory, range.before, range.after)
      .map((change) => ({ ...change, isByTask }));
    const hasOwnChanges = newChanges.changes.some(({ attribution }) => attribution !== "folder");
    return {
      changeSet: {
        ...(await mergeChangeSet({ snapshots, directory }, changeSet, newChanges, range)),
        headChanges: [...changeSet.headChanges, ...headChanges],
        hasUnrecordedWrites: changeSet.hasUnrecordedWrites || hasEarlyWrite(directory, transcript, recording),
      },
      result: {
        resultSnapshotId: range.after,
        hasDeclinedRepair: attempt.kind === "repair" && !hasOwnChanges,
      },
    };
  }

  private async attributeAttemptChanges(
    { job, attempt, transcript, recording, calls }: ObservedAttempt,
    range: SnapshotRange,
    startedAt: number,
  ): Promise<AttributedChanges> {
    const { evidenceCollector, snapshots } = this.dependencies;
    const { directory } = attempt.checkout;
    const hasWritingCalls = calls.some(mayWrite);
    // A typed turn without a call that can write has only answered, so its write paths say nothing about a file.
    const hasOnlyAnswered = job.origin === "chat" && transcript !== undefined && !hasWritingCalls;
    const author = await evidenceCollector.buildAuthor({
      directory,
      baseSnapshotId: range.before,
      calls,
      writePaths: hasOnlyAnswered ? [] : attempt.writePaths,
      writes: recording?.writes,
    });
    const isUnchanged = range.before === range.after && !hasWritingCalls;
    return attributeChanges(
      { snapshots, directory },
      {
        author,
        range,
        recording: recording?.writes,
        recordedChanges: isUnchanged
          ? []
          : evidenceCollector.listRecordedChanges(attempt.checkout, startedAt, range.recordedAt),
        stashPairs: recording?.stashPairs,
        listRivals: () => evidenceCollector.listRivalTurns(directory, findAgentId(attempt)),
      },
    );
  }

  /** The turns that are still running must not take the writes of this turn's `git stash` for someone's edits. */
  private shareStashPairs(directory: string, calls: ToolCall[]): void {
    const { leadRecordings, taskRecordings } = this.dependencies.changeTracker;
    for (const recording of [...taskRecordings.list(), ...leadRecordings.list()]) {
      if (recording.directory === directory) recording.stashPairs.push(...listStashPairs(calls));
    }
  }
}
