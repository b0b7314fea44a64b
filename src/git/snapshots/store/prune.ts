// Frees the disk space of expired and failed snapshots.
import { rm } from "node:fs/promises";
import { getTreeId, SNAPSHOT_LIMITS } from "../../../domain/snapshots";
import { createStoreGitRunner, type GitRunner } from "../../client";
import { removeIndexes } from "./indexes";
import { getSnapshotTime, listSnapshotIds, removeManifest, removeUnreferencedLists } from "./manifests";
import { removeTemporaryObjects } from "./objects";
import { prepareStore } from "./setup";

const MS_PER_DAY = 86_400_000;

async function listReadableTrees(runGit: GitRunner, treeIds: string[]): Promise<string[]> {
  const readableTreeIds: string[] = [];
  for (const treeId of treeIds) {
    const isReadable = await runGit(["ls-tree", "-r", "-d", treeId]).then(
      () => true,
      () => false,
    );
    if (isReadable) readableTreeIds.push(treeId);
  }
  return readableTreeIds;
}

async function removeUnreferencedObjects(storeDirectory: string): Promise<void> {
  const runGit = createStoreGitRunner(storeDirectory);
  const treeIds = [...new Set(listSnapshotIds(storeDirectory).map(getTreeId))];
  try {
    await runGit(["prune", "--expire=now", ...treeIds]);
  } catch {
    // One unreadable tree or index stops git from pruning anything.
    removeIndexes(storeDirectory);
    await prepareStore(storeDirectory, "all");
    const readableTreeIds = await listReadableTrees(runGit, treeIds);
    await runGit(["prune", "--expire=now", ...readableTreeIds]);
  }
}

/** Removes what a snapshot wrote if it failed before its manifest was saved. */
export async function discardPartialSnapshot(storeDirectory: string): Promise<void> {
  removeTemporaryObjects(storeDirectory);
  removeIndexes(storeDirectory);
  await removeUnreferencedObjects(storeDirectory);
  await removeUnreferencedLists(storeDirectory);
}

/** Removes the snapshots that exceed `SNAPSHOT_LIMITS`, and the whole store if none remains. */
export async function pruneStore(storeDirectory: string): Promise<void> {
  const cutoffTime = Date.now() - SNAPSHOT_LIMITS.days * MS_PER_DAY;
  const snapshots = listSnapshotIds(storeDirectory)
    .map((id) => ({ id, takenAt: getSnapshotTime(storeDirectory, id) }))
    .sort((first, second) => second.takenAt - first.takenAt);
  const recentCount = snapshots.filter(({ takenAt }) => takenAt > cutoffTime).length;
  const retainedCount = Math.min(recentCount, SNAPSHOT_LIMITS.snapshots);
  if (retainedCount === 0) return rm(storeDirectory, { recursive: true, force: true });
  if (retainedCount === snapshots.length) return;
  for (const { id } of snapshots.slice(retainedCount)) removeManifest(storeDirectory, id);
  await removeUnreferencedObjects(storeDirectory);
  await removeUnreferencedLists(storeDirectory);
}
