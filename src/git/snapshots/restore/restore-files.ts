// Applies a restore's operations in an order that loses no file.
import { groupBy } from "../../../base/collections";
import { throwError } from "../../../base/errors";
import type { RestoreOperation, RestoreOperationPreview } from "../../../domain/snapshots";
import { forEachBlob, readBlobs } from "../store/contents";
import { readContentHash, tryDeleteFile, tryWriteFile, writeEntryAtomically } from "./file-writes";
import { isApplicable, type PlannedOperation, type SnapshotStore } from "./plan";
import { restoreDirectories } from "./restore-directories";
import { toContentHash, toTreeEntry } from "./snapshot-tree";

export interface RestoreRequest {
  operations: (RestoreOperation & { contentHash: string })[];
  /** For a target snapshot without `emptyDirectories`: directories created since this time are removed once empty. */
  changedSince: number;
  /** Throwing cancels the restore. */
  onBeforeWrite(currentSnapshotId: string, files: RestoreOperationPreview[]): void;
}

function isRequirementMet(directory: string, { preview, targetTree }: PlannedOperation): boolean {
  if (preview.requires === undefined) return true;
  const sourceEntry = toTreeEntry(targetTree.getPathState(preview.requires));
  return (
    sourceEntry !== undefined && readContentHash(directory, preview.requires) === toContentHash(sourceEntry)
  );
}

function applyDeletions({ directory }: SnapshotStore, pendingOperations: Set<PlannedOperation>): void {
  for (const operation of pendingOperations) {
    if (operation.targetEntry || !isRequirementMet(directory, operation)) continue;
    const isDeleted = tryDeleteFile(directory, operation.preview);
    if (isDeleted) pendingOperations.delete(operation);
  }
}

async function applyWrites(
  { directory, runGit }: SnapshotStore,
  pendingOperations: Set<PlannedOperation>,
): Promise<void> {
  const writesByBlobId = groupBy(pendingOperations, ({ targetEntry }) => targetEntry?.blobId ?? []);
  await forEachBlob(runGit, [...writesByBlobId.keys()], (blobId, content) => {
    for (const operation of writesByBlobId.get(blobId) ?? []) {
      const isWritten = tryWriteFile(directory, operation.preview, operation.targetEntry!, content);
      if (isWritten) pendingOperations.delete(operation);
    }
  });
}

/** Returns whether two files cannot both exist, on a file system that may ignore case. */
function arePathsExclusive(firstPath: string, secondPath: string): boolean {
  const firstPrefix = `${firstPath.toLowerCase()}/`;
  const secondPrefix = `${secondPath.toLowerCase()}/`;
  return firstPrefix.startsWith(secondPrefix) || secondPrefix.startsWith(firstPrefix);
}

/**
 * Reverts a move such as `a` to `a/b`, whose destination must be deleted before its source can be written.
 * If the source then fails, the destination is written back. Returns whether the move was reverted.
 */
async function revertExclusiveMove(
  { directory, runGit }: SnapshotStore,
  source: PlannedOperation,
  destination: PlannedOperation,
): Promise<boolean> {
  const sourceEntry = source.targetEntry;
  const destinationEntry = destination.currentEntry;
  if (!sourceEntry || !destinationEntry) return false;
  const contentsById = await readBlobs(runGit, [sourceEntry.blobId, destinationEntry.blobId]);
  const sourceContent = contentsById.get(sourceEntry.blobId);
  const destinationContent = contentsById.get(destinationEntry.blobId);
  if (!sourceContent || !destinationContent) return false;
  const isDeleted = tryDeleteFile(directory, destination.preview);
  if (!isDeleted) return false;
  const isWritten = tryWriteFile(directory, source.preview, sourceEntry, sourceContent);
  if (!isWritten) {
    writeEntryAtomically(directory, destination.preview.path, destinationEntry, destinationContent);
  }
  return isWritten;
}

async function revertExclusiveMoves(
  store: SnapshotStore,
  pendingOperations: Set<PlannedOperation>,
): Promise<void> {
  const operationsByPath = new Map(
    [...pendingOperations].map((operation) => [operation.preview.path, operation]),
  );
  for (const destination of pendingOperations) {
    const { path, requires: sourcePath = "" } = destination.preview;
    const source = operationsByPath.get(sourcePath);
    if (destination.targetEntry || !source || !arePathsExclusive(path, sourcePath)) continue;
    const isReverted = await revertExclusiveMove(store, source, destination);
    if (!isReverted) continue;
    pendingOperations.delete(source);
    pendingOperations.delete(destination);
  }
}

/** Returns the operations that could not be applied. */
async function applyOperations(
  store: SnapshotStore,
  operations: PlannedOperation[],
): Promise<Set<PlannedOperation>> {
  // Each step removes the operations that it has applied.
  const pendingOperations = new Set(operations);
  // A deletion waits for its source, and a write for the deletion of what blocks its path.
  let previousCount = Infinity;
  while (pendingOperations.size > 0 && pendingOperations.size < previousCount) {
    previousCount = pendingOperations.size;
    // Deleting first frees the path where a file has replaced a directory, or the reverse.
    applyDeletions(store, pendingOperations);
    await applyWrites(store, pendingOperations);
    await revertExclusiveMoves(store, pendingOperations);
  }
  return pendingOperations;
}

/** `plan` has an element for each of `request.operations`. Returns the paths that were not restored. */
export async function restoreFiles(
  store: SnapshotStore,
  currentSnapshotId: string,
  request: RestoreRequest,
  plan: PlannedOperation[],
): Promise<string[]> {
  const files = plan.map(({ preview }) => preview);
  const staleFile = files.find((file, index) => file.contentHash !== request.operations[index]?.contentHash);
  if (staleFile) throwError("restoreFileChanged", { path: staleFile.path });
  request.onBeforeWrite(currentSnapshotId, files);
  const applicableOperations = plan.filter(isApplicable);
  const failedOperations = await applyOperations(store, applicableOperations);
  const appliedOperations = applicableOperations.filter((operation) => !failedOperations.has(operation));
  restoreDirectories(store.directory, appliedOperations, request.changedSince);
  const refusedFiles = files.filter(({ state }) => state === "uncovered" || state === "blocked");
  const failedFiles = [...failedOperations].map(({ preview }) => preview);
  return [...refusedFiles, ...failedFiles].map(({ path }) => path);
}
