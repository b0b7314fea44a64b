// Decides what a restore would do to each file, and writes nothing.
import type { RestoreOperation, RestoreOperationPreview } from "../../../domain/snapshots";
import type { GitRunner } from "../../client";
import { findBlockingAncestor } from "../../files";
import type { SnapshotManifest } from "../manifest";
import { forEachBlob } from "../store/contents";
import {
  readSnapshotTree,
  toContentHash,
  toTreeEntry,
  type PathState,
  type SnapshotTree,
  type TreeEntry,
} from "./snapshot-tree";

/** A checkout's directory, and access to its snapshots. */
export interface SnapshotStore {
  directory: string;
  runGit: GitRunner;
  readManifest(snapshotId: string): SnapshotManifest;
}

export interface PlannedOperation {
  preview: RestoreOperationPreview;
  targetTree: SnapshotTree;
  expectedTree: SnapshotTree;
  /** What to write; undefined for a deletion. */
  targetEntry?: TreeEntry;
  /** Undefined if the file is absent now. */
  currentEntry?: TreeEntry;
}

function classifyOperation(
  states: Record<"current" | "expected" | "target", PathState>,
  isBlocked: boolean,
): RestoreOperationPreview["state"] {
  if (states.target === "uncovered" || states.current === "uncovered") return "uncovered";
  const currentHash = toContentHash(states.current);
  if (currentHash === toContentHash(states.target)) return "same";
  if (isBlocked) return "blocked";
  return currentHash === toContentHash(states.expected) ? "ready" : "conflict";
}

/** Returns one element for each of `operations`. */
export async function planRestore(
  store: SnapshotStore,
  currentSnapshotId: string,
  operations: RestoreOperation[],
): Promise<PlannedOperation[]> {
  const treesById = new Map<string, SnapshotTree>();

  async function loadTree(snapshotId: string): Promise<SnapshotTree> {
    const cachedTree = treesById.get(snapshotId);
    if (cachedTree) return cachedTree;
    const tree = await readSnapshotTree(store.runGit, store.readManifest(snapshotId));
    treesById.set(snapshotId, tree);
    return tree;
  }

  const currentTree = await loadTree(currentSnapshotId);
  const restoredPaths = new Set(operations.map(({ path }) => path));
  const plan: PlannedOperation[] = [];
  for (const operation of operations) {
    const targetTree = await loadTree(operation.target);
    const expectedTree = await loadTree(operation.expected);
    const states = {
      current: currentTree.getPathState(operation.path),
      expected: expectedTree.getPathState(operation.path),
      target: targetTree.getPathState(operation.path),
    };
    const blockingPath = findBlockingAncestor(store.directory, operation.path);
    const isBlocked = blockingPath !== undefined && !restoredPaths.has(blockingPath);
    plan.push({
      preview: {
        ...operation,
        action: states.target === "absent" ? "delete" : "restore",
        state: classifyOperation(states, isBlocked),
        contentHash: toContentHash(states.current),
      },
      targetTree,
      expectedTree,
      targetEntry: toTreeEntry(states.target),
      currentEntry: toTreeEntry(states.current),
    });
  }
  return plan;
}

export function isApplicable({ preview }: PlannedOperation): boolean {
  return preview.state === "ready" || preview.state === "conflict";
}

/** Throws unless the store has all that `plan` writes, and all that it overwrites, which an undo needs. */
export async function verifyPlanContents({ runGit }: SnapshotStore, plan: PlannedOperation[]): Promise<void> {
  const entries = plan
    .filter(isApplicable)
    .flatMap(({ targetEntry, currentEntry }) => [targetEntry, currentEntry]);
  const blobIds = entries.flatMap((entry) => entry?.blobId ?? []);
  await forEachBlob(runGit, blobIds, () => undefined);
}
