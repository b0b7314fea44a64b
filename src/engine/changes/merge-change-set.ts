import { isDeepStrictEqual } from "node:util";
import type { AttributedChanges } from "../../changes/attribution/turn-changes";
import { mergeChanges } from "../../changes/merge";
import type { CheckoutSnapshots } from "../../changes/ranges";
import { addRanges, type ChangeSet } from "../../domain/change-set";
import type { RecordedChange, SnapshotRange, WithRange } from "../../domain/changes";

/** A change that has the range of its change set is stored without it. */
function omitDefaultRange<Change extends RecordedChange>(
  changes: WithRange<Change>[],
  defaultRange: SnapshotRange,
): Change[] {
  return changes.map((change) =>
    isDeepStrictEqual(change.range, defaultRange) ? { ...change, range: undefined } : change,
  );
}

/** Returns the full `changeSet` with the changes of one more attempt or check round, which happened over `range`. */
export async function mergeChangeSet(
  checkout: CheckoutSnapshots,
  changeSet: ChangeSet,
  newChanges: AttributedChanges,
  range: SnapshotRange,
): Promise<ChangeSet> {
  const changes = await mergeChanges(checkout, addRanges(changeSet, changeSet.changes), newChanges.changes);
  const newPaths = new Set(newChanges.unattributedChanges.map(({ path }) => path));
  const earlierChanges = addRanges(changeSet, changeSet.unattributedChanges).filter(
    ({ path }) => !newPaths.has(path),
  );
  const mergedRange = { ...range, before: changeSet.range?.before ?? range.before };
  return {
    ...changeSet,
    directory: checkout.directory,
    range: mergedRange,
    changes: omitDefaultRange(changes, mergedRange),
    unattributedChanges: omitDefaultRange(
      [...earlierChanges, ...newChanges.unattributedChanges],
      mergedRange,
    ),
  };
}
