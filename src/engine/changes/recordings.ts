import type { StashPair } from "../../changes/attribution/stashes";
import type { WriteRecording } from "../../changes/journal/write-journal";
import type { SnapshotRef } from "../../domain/jobs/model";

/**
 * What is observed while a turn runs. It is kept in memory, so a turn that outlives the process has weaker evidence.
 */
export interface Recording {
  directory: string;
  agentId: string;
  baseSnapshot?: SnapshotRef;
  /** A call that started before this time may have written files that `baseSnapshot` already holds. */
  readyAt: number;
  writes: WriteRecording;
  /** By call id. */
  callStartTimes: Map<string, number>;
  /** Those of the turns that have ended while this one ran. */
  stashPairs: StashPair[];
  close(): void;
}

/** Recordings by the id of their task or lead. A recording is closed when it is removed or replaced. */
export class RecordingRegistry {
  private readonly recordings = new Map<string, Recording>();

  get(ownerId: string): Recording | undefined {
    return this.recordings.get(ownerId);
  }

  list(): Recording[] {
    return [...this.recordings.values()];
  }

  set(ownerId: string, recording: Recording): void {
    this.remove(ownerId);
    this.recordings.set(ownerId, recording);
  }

  remove(ownerId: string): void {
    this.recordings.get(ownerId)?.close();
    this.recordings.delete(ownerId);
  }

  /** Removes every recording for which `isInUse` returns false. */
  retain(isInUse: (ownerId: string, recording: Recording) => boolean): void {
    for (const [ownerId, recording] of this.recordings) {
      if (!isInUse(ownerId, recording)) this.remove(ownerId);
    }
  }
}
