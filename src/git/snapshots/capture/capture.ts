// Takes one snapshot, and repairs the store if that fails.
import { setImmediate } from "node:timers/promises";
import { AppError, throwError } from "../../../base/errors";
import { awaitAll, isDiskFullError } from "../../client";
import { getIndexFingerprint, removeIndexes } from "../store/indexes";
import { saveManifest } from "../store/manifests";
import { assertTreeIntact, verifyObjectSample, type VerificationTimes } from "../store/objects";
import { discardPartialSnapshot } from "../store/prune";
import { isStoreInitialized, prepareStore } from "../store/setup";
import { scanWorkspace, type WorkspaceScanState } from "./workspace-scan";

/** A snapshot, and the in-memory state that the next one starts from. */
export interface Capture {
  snapshotId: string;
  workspace: WorkspaceScanState;
  verificationTimes: VerificationTimes;
  indexFingerprint: string;
}

async function captureWithoutCache(
  directory: string,
  storeDirectory: string,
  { isRetry }: { isRetry: boolean },
): Promise<Capture> {
  await prepareStore(storeDirectory, isRetry ? "all" : "recent");
  const workspace: WorkspaceScanState = { directory, storeDirectory, caches: new Map() };
  const manifest = await scanWorkspace(workspace, { isLastAttempt: isRetry });
  // A retry has verified the whole store, and has then stored every file again.
  if (!isRetry) await assertTreeIntact(storeDirectory, manifest.treeId);
  const verificationTimes = { byDirectory: new Map(), initialTime: Date.now() };
  const snapshotId = saveManifest(storeDirectory, manifest);
  return { snapshotId, workspace, verificationTimes, indexFingerprint: getIndexFingerprint(storeDirectory) };
}

async function captureIncrementally(previousCapture: Capture): Promise<Capture> {
  const { workspace, verificationTimes } = previousCapture;
  const { storeDirectory } = workspace;
  const previousTreeId = workspace.mergedTree?.treeId;
  const [manifest, isSampleIntact] = await awaitAll([
    scanWorkspace(workspace, { isLastAttempt: false }),
    // Deferred, so that it runs while the scan waits for its first git processes.
    setImmediate().then(() => verifyObjectSample(storeDirectory, verificationTimes)),
  ]);
  if (!isSampleIntact) throw new Error(`Store ${storeDirectory} has a damaged object.`);
  await assertTreeIntact(storeDirectory, manifest.treeId, previousTreeId);
  const snapshotId = saveManifest(storeDirectory, manifest);
  return { ...previousCapture, snapshotId, indexFingerprint: getIndexFingerprint(storeDirectory) };
}

async function captureWithRetry(
  directory: string,
  storeDirectory: string,
  previousCapture?: Capture,
): Promise<Capture> {
  try {
    const isCacheValid =
      previousCapture?.indexFingerprint === getIndexFingerprint(storeDirectory) &&
      isStoreInitialized(storeDirectory);
    if (isCacheValid) return await captureIncrementally(previousCapture);
    return await captureWithoutCache(directory, storeDirectory, { isRetry: false });
  } catch (error) {
    if (error instanceof AppError || isDiskFullError(error)) throw error;
    removeIndexes(storeDirectory);
    return captureWithoutCache(directory, storeDirectory, { isRetry: true });
  }
}

/** If this throws, `previousCapture` must be discarded: a partial scan leaves it inconsistent with the indexes. */
export async function captureSnapshot(
  directory: string,
  storeDirectory: string,
  previousCapture?: Capture,
): Promise<Capture> {
  try {
    return await captureWithRetry(directory, storeDirectory, previousCapture);
  } catch (error) {
    if (error instanceof AppError) throw error;
    await discardPartialSnapshot(storeDirectory).catch(console.error);
    if (isDiskFullError(error)) throwError("diskFull");
    throw error;
  }
}
