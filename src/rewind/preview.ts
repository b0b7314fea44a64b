import type { z } from "zod";
import type { readDiffRpc, RewindPreview, RewindRef } from "../contracts/rewind";
import { addRanges } from "../domain/change-set";
import type { TaskChange } from "../domain/changes";
import type { Diff, RestoreOperationPreview, RestorePreview } from "../domain/snapshots";
import type { SnapshotService } from "../git/snapshots/service";
import { selectDefaultPaths } from "./selection";
import type { TryChangeLoader, TryChanges } from "./try-changes";

const MAX_LISTED_EXCLUDED_PATHS = 50;

interface RewindPreviewerDependencies {
  snapshots: Pick<SnapshotService, "previewRestore" | "readDiff">;
  tryChangeLoader: Pick<TryChangeLoader, "listOperations" | "loadChanges">;
}

/** Lists ignored paths last, because they are numerous and expected. */
function truncateExcludedPaths(
  excludedPaths: RestorePreview["excludedPaths"],
): RestorePreview["excludedPaths"] {
  const ignoredPaths = excludedPaths.filter(([, reason]) => reason === "ignored");
  const otherPaths = excludedPaths.filter(([, reason]) => reason !== "ignored");
  return [...otherPaths, ...ignoredPaths].slice(0, MAX_LISTED_EXCLUDED_PATHS);
}

function listUnselectedPaths(
  { task, restorableChanges }: TryChanges,
  files: RestoreOperationPreview[],
): string[] {
  const selectedPaths = selectDefaultPaths(restorableChanges, files, task.changeSet.hasToolCalls === true);
  return files
    .filter(({ path, state }) => state === "ready" && !selectedPaths.has(path))
    .map(({ path }) => path);
}

function listProbableChanges(changes: TaskChange[]): RewindPreview["probableChanges"] {
  return changes.flatMap(({ path, attribution }): RewindPreview["probableChanges"] =>
    attribution === "certain" ? [] : [[path, attribution]],
  );
}

/** Shows what a task changed and what a rewind would write, without writing to the checkout. */
export class RewindPreviewer {
  constructor(private readonly dependencies: RewindPreviewerDependencies) {}

  async readDiff(request: z.output<typeof readDiffRpc.input>): Promise<Diff> {
    const { snapshots, tryChangeLoader } = this.dependencies;
    const { path, snapshotIds, isUnattributed } = request;
    const { directory, task, restorableChanges } = tryChangeLoader.loadChanges(request);
    if (snapshotIds) return snapshots.readDiff(directory, ...snapshotIds, path);
    const changes = isUnattributed
      ? addRanges(task.changeSet, task.changeSet.unattributedChanges)
      : restorableChanges;
    const range = changes.find((change) => change.path === path)?.range;
    if (!range) return { text: "", isTruncated: false };
    return snapshots.readDiff(directory, range.before, range.after, path);
  }

  async previewRewind(ref: RewindRef): Promise<RewindPreview> {
    const { snapshots, tryChangeLoader } = this.dependencies;
    const tryChanges = tryChangeLoader.loadChanges(ref);
    const operations = tryChangeLoader.listOperations(ref, tryChanges);
    const { currentSnapshotId, excludedPaths, files } = await snapshots.previewRestore(
      tryChanges.directory,
      operations,
    );
    const preview = {
      files,
      currentSnapshotId,
      excludedPaths: truncateExcludedPaths(excludedPaths),
      excludedPathCount: excludedPaths.length,
    };
    if (ref.isUndo) return { ...preview, unselectedPaths: [], probableChanges: [], unrestorablePaths: [] };
    return {
      ...preview,
      unselectedPaths: listUnselectedPaths(tryChanges, files),
      probableChanges: listProbableChanges(tryChanges.restorableChanges),
      unrestorablePaths: tryChanges.unrestorablePaths,
    };
  }
}
