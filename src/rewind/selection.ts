import { isCertain, type TaskChange } from "../domain/changes";
import type { RestoreOperationPreview } from "../domain/snapshots";

/**
 * Returns the paths among `files` that a rewind reverts unless the user decides otherwise: certain changes, and those
 * whose reversal destroys nothing. Both halves of a move are selected, or neither. `hasToolCalls` is whether the task's
 * provider reports tool calls.
 */
export function selectDefaultPaths(
  changes: TaskChange[],
  files: RestoreOperationPreview[],
  hasToolCalls: boolean,
): Set<string> {
  const statesByPath = new Map(files.map(({ path, state }) => [path, state]));
  const changesByPath = new Map(changes.map((change) => [change.path, change]));

  /** Returns whether the file changed while the task ran no tool call that can write. */
  function isLikelyUserChange({ attribution }: TaskChange): boolean {
    return hasToolCalls && attribution === "folder";
  }

  function canRevertMove(sourcePath: string, destination: TaskChange): boolean {
    const sourceState = statesByPath.get(sourcePath);
    if (sourceState !== "ready" && sourceState !== "same") return false;
    const destinationState = statesByPath.get(destination.path);
    if (destinationState === "same") return true;
    const canDeleteDestination =
      isCertain(destination) || (destination.isExactMove === true && !isLikelyUserChange(destination));
    return destinationState === "ready" && canDeleteDestination;
  }

  function canRevertChange(change: TaskChange): boolean {
    if (change.movedFrom !== undefined) return canRevertMove(change.movedFrom, change);
    const destination = changesByPath.get(change.movedTo ?? "");
    if (destination) return canRevertMove(change.path, destination);
    return isCertain(change) || (change.kind === "deleted" && !isLikelyUserChange(change));
  }

  const selectedChanges = changes.filter(
    (change) => statesByPath.get(change.path) === "ready" && canRevertChange(change),
  );
  return new Set(selectedChanges.map(({ path }) => path));
}
