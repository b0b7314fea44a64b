// Two snapshots show that a file changed, but not when or how often. The journal records the time of each write.
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { listParentPaths } from "../../git/paths";
import { CheckoutWatcher, type FileWrite } from "./checkout-watcher";

const MAX_WRITES_PER_PATH = 200;
/** File times lag behind `Date.now()` by up to a kernel tick. */
const CLOCK_MARGIN_MS = 10;
/** The next task usually follows within this time, and then needs no new scan. */
const IDLE_TIMEOUT_MS = 60_000;
/** Stands for writes that were dropped at the limit. No tool call accounts for it. */
const DROPPED_WRITES: FileWrite = { time: 0, isRemoval: false };

/** The writes in one checkout since the recording was opened. Paths are NFC, with forward slashes. */
export interface WriteRecording {
  /** Whether the checkout was already being watched when the recording was opened. */
  wasWatching: boolean;
  /** Starts watching if nothing does yet. `isIgnored` takes a directory's path with a trailing slash. */
  watch(isIgnored: (path: string) => boolean): Promise<void>;
  /** Resolves once the directories that have appeared so far are scanned. */
  flush(): Promise<void>;
  listPaths(): string[];
  /** Returns the observed writes, oldest first. None is observed in a directory that is not watched. */
  listWrites(path: string): FileWrite[];
  close(): void;
}

export interface WriteJournal {
  openRecording(directory: string): WriteRecording;
  /**
   * Returns a value that stays the same for as long as nothing is written in the checkout, or undefined if a write
   * could go unnoticed.
   */
  getVersion(directory: string): Promise<string | undefined>;
}

function createRecording(watcher: CheckoutWatcher, onClose: () => void): WriteRecording {
  const openedAt = Date.now();
  const writesByPath = new Map<string, FileWrite[]>();

  function addWrite(path: string, write: FileWrite): void {
    // A file in a renamed directory keeps its old change time.
    if (write.time < openedAt - CLOCK_MARGIN_MS) return;
    const writes = writesByPath.get(path) ?? [];
    if (writes.length >= MAX_WRITES_PER_PATH) writes.splice(0, MAX_WRITES_PER_PATH / 2, DROPPED_WRITES);
    writes.push(write);
    writesByPath.set(path, writes);
  }

  watcher.listeners.add(addWrite);
  return {
    wasWatching: watcher.isStarted,
    watch: (isIgnored) => watcher.start(isIgnored),
    flush: () => watcher.flush(),
    listPaths: () => [...writesByPath.keys()],
    listWrites(path) {
      // Moving a directory raises no event for the files in it.
      const ancestorWrites = listParentPaths(path).flatMap((ancestor) => writesByPath.get(ancestor) ?? []);
      const removals = ancestorWrites.filter(({ isRemoval }) => isRemoval);
      return [...(writesByPath.get(path) ?? []), ...removals].sort(
        (first, second) => first.time - second.time,
      );
    },
    close() {
      watcher.listeners.delete(addWrite);
      onClose();
    },
  };
}

/** Watches a checkout while a recording of it is open, and for `IDLE_TIMEOUT_MS` after the last one. */
export function createWriteJournal(): WriteJournal {
  const watchers = new Map<string, CheckoutWatcher>();
  /** By checkout, the number of the recording that was closed last. */
  const lastClosedNumbers = new Map<string, number>();
  let recordingCount = 0;

  async function stopWhenIdle(directory: string, recordingNumber: number): Promise<void> {
    lastClosedNumbers.set(directory, recordingNumber);
    await sleep(IDLE_TIMEOUT_MS, undefined, { ref: false });
    const watcher = watchers.get(directory);
    if (!watcher || watcher.listeners.size > 0 || lastClosedNumbers.get(directory) !== recordingNumber) {
      return;
    }
    watcher.stop();
    watchers.delete(directory);
    lastClosedNumbers.delete(directory);
  }

  return {
    async getVersion(directory) {
      await watchers.get(directory)?.flush();
      // The event loop polls for queued events between two immediates.
      await setImmediate();
      await setImmediate();
      return watchers.get(directory)?.getVersion();
    },
    openRecording(directory) {
      const watcher = watchers.get(directory) ?? new CheckoutWatcher(directory);
      watchers.set(directory, watcher);
      recordingCount += 1;
      const recordingNumber = recordingCount;
      return createRecording(watcher, () => {
        stopWhenIdle(directory, recordingNumber).catch(console.error);
      });
    },
  };
}
