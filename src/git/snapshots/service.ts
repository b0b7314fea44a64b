import type { ExecFileException } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AppError, throwError } from "../../base/errors";
import { hashJson } from "../../base/ids";
import { KeyedMutex } from "../../base/locks";
import type { Diff, FileChange, HeadChange, RestoreOperation, RestorePreview } from "../../domain/snapshots";
import { createStoreGitRunner } from "../client";
import { listEntryNames, tryStat } from "../files";
import { captureSnapshot, type Capture } from "./capture/capture";
import { compareHeads, listFileChanges, readFileDiff, type ManifestPair } from "./compare";
import { createSnapshotCopy, type SnapshotCopy } from "./copy";
import { createExclusionFinder, type ExclusionFinder } from "./manifest";
import { planRestore, verifyPlanContents, type PlannedOperation, type SnapshotStore } from "./restore/plan";
import { restoreFiles, type RestoreRequest } from "./restore/restore-files";
import { DamagedObjectError, readTreeFiles } from "./store/contents";
import { readManifest } from "./store/manifests";
import { pruneStore } from "./store/prune";
import { prepareStore } from "./store/setup";

/** The stores are pruned once no snapshot has been taken for this long. */
const PRUNE_DELAY_MS = 10_000;

/** `directory` is a workspace's real, absolute directory. */
export interface SnapshotService {
  /** Returns an id, which is equal for equal contents, exclusions and HEADs. */
  takeSnapshot(directory: string): Promise<string>;
  /** `paths` restricts the result to those exact paths. Moves are still detected among all changes. */
  listChanges(directory: string, beforeId: string, afterId: string, paths?: string[]): Promise<FileChange[]>;
  /** Returns the contents of `paths`, without absent and excluded ones. A link's content is its target. */
  readFiles(directory: string, snapshotId: string, paths: string[]): Promise<Map<string, Buffer>>;
  getExclusionFinder(directory: string, snapshotId: string): ExclusionFinder;
  listHeadChanges(directory: string, beforeId: string, afterId: string): HeadChange[];
  readDiff(directory: string, beforeId: string, afterId: string, path: string): Promise<Diff>;
  createCopy(directory: string, snapshotId: string): Promise<SnapshotCopy>;
  previewRestore(directory: string, operations: RestoreOperation[]): Promise<RestorePreview>;
  /** Returns the paths that could not be restored. */
  restore(directory: string, request: RestoreRequest): Promise<string[]>;
  /** Removes old snapshots. Also runs automatically after `PRUNE_DELAY_MS`. */
  prune(): Promise<void>;
}

/** Git exits with a status when it cannot read the store; a timeout or a failed spawn has none. */
function isStoreDamageError(error: unknown): boolean {
  return error instanceof DamagedObjectError || typeof (error as ExecFileException).code === "number";
}

/** Calls `read`, and calls it once more after `repair` if the store is damaged. */
async function readWithRepair<Value>(
  read: () => Promise<Value>,
  repair: () => Promise<unknown>,
): Promise<Value> {
  try {
    return await read();
  } catch (error) {
    if (!isStoreDamageError(error)) throw error;
  }
  await repair().catch((error: unknown) => {
    if (!(error instanceof AppError)) console.error(error);
  });
  return read().catch((error: unknown) => {
    if (isStoreDamageError(error)) throwError("snapshotDamaged");
    throw error;
  });
}

/** Keeps one bare git directory for each checkout, under `checkpoints` in `dataDirectory`. */
export function createSnapshotService(dataDirectory: string): SnapshotService {
  const storesDirectory = join(dataDirectory, "checkpoints");
  /** The key is a store's directory. */
  const storeLocks = new KeyedMutex<string>();
  const lastCaptures = new Map<string, Capture>();
  let snapshotCount = 0;

  function getStoreDirectory(directory: string): string {
    return join(storesDirectory, hashJson(directory));
  }

  function openStore(directory: string): SnapshotStore {
    const storeDirectory = getStoreDirectory(directory);
    return {
      directory,
      runGit: createStoreGitRunner(storeDirectory),
      readManifest: (snapshotId) => readManifest(storeDirectory, snapshotId),
    };
  }

  function readManifestPair(directory: string, beforeId: string, afterId: string): ManifestPair {
    const storeDirectory = getStoreDirectory(directory);
    return { before: readManifest(storeDirectory, beforeId), after: readManifest(storeDirectory, afterId) };
  }

  function runWithStoreLock<Value>(directory: string, action: () => Promise<Value>): Promise<Value> {
    return storeLocks.runExclusive(getStoreDirectory(directory), action);
  }

  async function pruneStores(): Promise<void> {
    for (const name of listEntryNames(storesDirectory)) {
      const storeDirectory = join(storesDirectory, name);
      await storeLocks.runExclusive(storeDirectory, () => pruneStore(storeDirectory)).catch(console.error);
    }
  }

  async function pruneWhenIdle(): Promise<void> {
    const initialCount = snapshotCount;
    await sleep(PRUNE_DELAY_MS, undefined, { ref: false });
    if (snapshotCount === initialCount) await pruneStores();
  }

  /** The caller holds the store's lock. */
  async function takeSnapshotLocked(directory: string): Promise<string> {
    if (!tryStat(directory, statSync)?.isDirectory()) throwError("snapshotDirectoryMissing", { directory });
    snapshotCount += 1;
    pruneWhenIdle().catch(console.error);
    const previousCapture = lastCaptures.get(directory);
    lastCaptures.delete(directory);
    const capture = await captureSnapshot(directory, getStoreDirectory(directory), previousCapture);
    lastCaptures.set(directory, capture);
    return capture.snapshotId;
  }

  /** Stores again each lost object whose content is still in the workspace. The caller holds the store's lock. */
  async function repairStoreLocked(directory: string): Promise<void> {
    lastCaptures.delete(directory);
    await prepareStore(getStoreDirectory(directory), "all");
    await takeSnapshotLocked(directory);
  }

  /** Takes the store's lock only if the store needs a repair. */
  function readFromStore<Value>(
    directory: string,
    read: (store: SnapshotStore) => Promise<Value>,
  ): Promise<Value> {
    return readWithRepair(
      () => read(openStore(directory)),
      () => runWithStoreLock(directory, () => repairStoreLocked(directory)),
    );
  }

  async function previewRestoreLocked(
    directory: string,
    operations: RestoreOperation[],
  ): Promise<RestorePreview> {
    const store = openStore(directory);
    const currentSnapshotId = await takeSnapshotLocked(directory);
    const plan = await readWithRepair(
      () => planRestore(store, currentSnapshotId, operations),
      () => repairStoreLocked(directory),
    );
    const { excludedPaths } = store.readManifest(currentSnapshotId);
    return { files: plan.map(({ preview }) => preview), currentSnapshotId, excludedPaths };
  }

  async function restoreLocked(directory: string, request: RestoreRequest): Promise<string[]> {
    const store = openStore(directory);
    const currentSnapshotId = await takeSnapshotLocked(directory);

    async function createVerifiedPlan(): Promise<PlannedOperation[]> {
      const plan = await planRestore(store, currentSnapshotId, request.operations);
      await verifyPlanContents(store, plan);
      return plan;
    }

    const verifiedPlan = await readWithRepair(createVerifiedPlan, () => repairStoreLocked(directory));
    return restoreFiles(store, currentSnapshotId, request, verifiedPlan);
  }

  return {
    takeSnapshot: (directory) => runWithStoreLock(directory, () => takeSnapshotLocked(directory)),
    listChanges: (directory, beforeId, afterId, paths) =>
      readFromStore(directory, ({ runGit }) =>
        listFileChanges(runGit, readManifestPair(directory, beforeId, afterId), paths),
      ),
    readFiles: (directory, snapshotId, paths) =>
      readFromStore(directory, (store) =>
        readTreeFiles(store.runGit, store.readManifest(snapshotId).treeId, paths),
      ),
    getExclusionFinder: (directory, snapshotId) =>
      createExclusionFinder(readManifest(getStoreDirectory(directory), snapshotId)),
    listHeadChanges: (directory, beforeId, afterId) =>
      compareHeads(readManifestPair(directory, beforeId, afterId)),
    readDiff: (directory, beforeId, afterId, path) =>
      readFromStore(directory, ({ runGit }) =>
        readFileDiff(runGit, readManifestPair(directory, beforeId, afterId), path),
      ),
    async createCopy(directory, snapshotId) {
      const storeDirectory = getStoreDirectory(directory);
      return createSnapshotCopy(directory, storeDirectory, readManifest(storeDirectory, snapshotId));
    },
    previewRestore: (directory, operations) =>
      runWithStoreLock(directory, () => previewRestoreLocked(directory, operations)),
    restore: (directory, request) => runWithStoreLock(directory, () => restoreLocked(directory, request)),
    prune: pruneStores,
  };
}
