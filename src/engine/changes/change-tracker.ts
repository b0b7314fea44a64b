import type { RunInBackground } from "../../base/background";
import type { Clock } from "../../base/clock";
import type { KeyedMutex } from "../../base/locks";
import type { WriteJournal, WriteRecording } from "../../changes/journal/write-journal";
import type { SnapshotRef } from "../../domain/jobs/model";
import type { SnapshotService } from "../../git/snapshots/service";
import type { Host } from "../../host/adapter";
import { RecordingRegistry, type Recording } from "./recordings";

/** The write journal does not see HEAD move, so a snapshot is reused only by the step that directly follows it. */
const MAX_REUSE_AGE_MS = 1000;

interface ChangeTrackerDependencies {
  clock: Pick<Clock, "now">;
  host: Pick<Host, "watchToolCalls">;
  locks: KeyedMutex;
  runInBackground: RunInBackground;
  snapshots: Pick<SnapshotService, "getExclusionFinder" | "takeSnapshot">;
  writeJournal: WriteJournal;
}

/** Snapshots are best effort: work continues without one, and its result says so. */
export function logRecordingError(error: unknown): undefined {
  console.error("A snapshot or its comparison failed:", error);
  return undefined;
}

/**
 * Observes turns while they run: their first snapshot, the times of their tool calls and the writes in their checkout.
 */
export class ChangeTracker {
  readonly taskRecordings = new RecordingRegistry();
  /** A lead has a recording while it is in a turn. */
  readonly leadRecordings = new RecordingRegistry();
  /** By checkout, the snapshot that has yet to start. It serves every caller that asks before it does. */
  private readonly pendingSnapshots = new Map<string, Promise<SnapshotRef | undefined>>();
  /** By checkout. `version` is the write journal's from before the snapshot started. */
  private readonly latestSnapshots = new Map<string, { id: string; version: string; endedAt: number }>();
  private lastTimestamp = 0;

  constructor(private readonly dependencies: ChangeTrackerDependencies) {}

  takeSnapshot(directory: string): Promise<SnapshotRef | undefined> {
    const pendingSnapshot =
      this.pendingSnapshots.get(directory) ??
      this.dependencies.locks.runExclusive(`snapshot:${directory}`, () => this.runSnapshot(directory));
    this.pendingSnapshots.set(directory, pendingSnapshot);
    return pendingSnapshot;
  }

  /** Like `takeSnapshot`, but reuses one that has just ended if the write journal shows no write since it started. */
  async getCurrentSnapshot(directory: string): Promise<SnapshotRef | undefined> {
    const { clock, writeJournal } = this.dependencies;
    const version = await writeJournal.getVersion(directory);
    const latest = this.latestSnapshots.get(directory);
    const isCurrent =
      latest && latest.version === version && Math.abs(clock.now() - latest.endedAt) <= MAX_REUSE_AGE_MS;
    return isCurrent ? { id: latest.id, takenAt: this.createTimestamp() } : this.takeSnapshot(directory);
  }

  /** If `hasTurnStarted`, no time is spent on a second snapshot. */
  async startRecording(
    directory: string,
    agentId: string,
    { hasTurnStarted }: { hasTurnStarted: boolean },
  ): Promise<Recording> {
    const { clock, host, runInBackground, writeJournal } = this.dependencies;
    const writes = writeJournal.openRecording(directory);
    const callStartTimes = new Map<string, number>();
    function recordCallStart(callId: string, time: number): void {
      if (!callStartTimes.has(callId)) callStartTimes.set(callId, time);
    }
    const subscription = host.watchToolCalls(agentId, recordCallStart).catch(() => undefined);
    let baseSnapshot = await this.getCurrentSnapshot(directory);
    const readyAt = hasTurnStarted ? clock.now() : 0;
    if (baseSnapshot) await this.watchCheckout(directory, writes, baseSnapshot).catch(logRecordingError);
    // The write journal has missed whatever was written while it started, so that must be part of the base snapshot.
    if (baseSnapshot && !writes.wasWatching && !hasTurnStarted) {
      baseSnapshot = await this.takeSnapshot(directory);
    }
    const unsubscribe = await subscription;
    function close(): void {
      writes.close();
      // A subscription that cannot be released has ended with its connection.
      if (unsubscribe) runInBackground(unsubscribe().catch(() => undefined));
    }
    return { directory, agentId, baseSnapshot, readyAt, writes, callStartTimes, stashPairs: [], close };
  }

  private createTimestamp(): number {
    this.lastTimestamp = Math.max(this.dependencies.clock.now(), this.lastTimestamp + 1);
    return this.lastTimestamp;
  }

  private async runSnapshot(directory: string): Promise<SnapshotRef | undefined> {
    const { clock, snapshots, writeJournal } = this.dependencies;
    this.latestSnapshots.delete(directory);
    const version = await writeJournal.getVersion(directory);
    this.pendingSnapshots.delete(directory);
    const takenAt = this.createTimestamp();
    const id = await snapshots.takeSnapshot(directory).catch(logRecordingError);
    if (id === undefined) return undefined;
    if (version !== undefined) this.latestSnapshots.set(directory, { id, version, endedAt: clock.now() });
    return { id, takenAt };
  }

  private async watchCheckout(
    directory: string,
    writes: WriteRecording,
    snapshot: SnapshotRef,
  ): Promise<void> {
    const findExclusion = this.dependencies.snapshots.getExclusionFinder(directory, snapshot.id);
    await writes.watch((path) => findExclusion(path) !== undefined);
  }
}
