// Each recorded change has its own pair of snapshots, because others may write the file before or after the task.
import { groupBy } from "../base/collections";
import type { RecordedChange } from "../domain/changes";
import type { FileChange } from "../domain/snapshots";
import type { SnapshotService } from "../git/snapshots/service";

/** The snapshots of the checkout at `directory`. */
export interface CheckoutSnapshots {
  snapshots: Pick<SnapshotService, "getExclusionFinder" | "listChanges" | "readFiles">;
  directory: string;
}

/** Returns, by path, the change of each file between its own `before` and `after`. Unchanged files are omitted. */
export async function compareFiles(
  { snapshots, directory }: CheckoutSnapshots,
  files: { path: string; before: string; after: string }[],
): Promise<Map<string, FileChange>> {
  const differingFiles = files.filter(({ before, after }) => before !== after);
  const filesByRange = groupBy(differingFiles, ({ before, after }) => `${before} ${after}`);
  const comparisons = [...filesByRange.values()].map((group) => {
    const { before, after } = group[0]!;
    const paths = group.map(({ path }) => path);
    return snapshots.listChanges(directory, before, after, paths);
  });
  const changeLists = await Promise.all(comparisons);
  return new Map(changeLists.flat().map((change) => [change.path, change]));
}

/** Removes the link between the halves of a move from each change whose other half is not in `changes`. */
export function unlinkPartialMoves<Change extends RecordedChange>(changes: Change[]): Change[] {
  const changesByPath = new Map(changes.map((change) => [change.path, change]));
  return changes.map((change) => {
    const otherPath = change.movedFrom ?? change.movedTo;
    if (otherPath === undefined) return change;
    const otherHalf = changesByPath.get(otherPath);
    const isLinked = (otherHalf?.movedTo ?? otherHalf?.movedFrom) === change.path;
    if (isLinked) return change;
    return { ...change, movedFrom: undefined, movedTo: undefined, isExactMove: undefined };
  });
}
