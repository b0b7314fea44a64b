// Merges the changes of a task's later step, such as a repair turn or a fixing check, into its record.
import { hasContent, isCertain, type TaskChange, type WithRange } from "../domain/changes";
import { compareFiles, unlinkPartialMoves, type CheckoutSnapshots } from "./ranges";

type RangedChange = WithRange<TaskChange>;

/** `isContiguous` is false if the file also changed between the two steps. */
function mergeAttributions(
  earlierChange: RangedChange,
  laterChange: RangedChange,
  isContiguous: boolean,
): RangedChange["attribution"] {
  if (earlierChange.attribution === laterChange.attribution && isContiguous) return laterChange.attribution;
  // That a check rewrote the file says nothing about who had changed it.
  if (laterChange.isChangedByChecks && !isCertain(earlierChange)) return earlierChange.attribution;
  if (laterChange.attribution === "check") return "check";
  const hasDirectEvidence = [earlierChange, laterChange].some(
    (change) => isCertain(change) || change.attribution === "shared",
  );
  return hasDirectEvidence ? "shared" : laterChange.attribution;
}

/** A file in both lists gets the net change over both ranges. */
export async function mergeChanges(
  checkout: CheckoutSnapshots,
  earlierChanges: RangedChange[],
  laterChanges: RangedChange[],
): Promise<RangedChange[]> {
  const changesByPath = new Map(earlierChanges.map((change) => [change.path, change]));
  const pairs = laterChanges.flatMap((laterChange) => {
    const earlierChange = changesByPath.get(laterChange.path);
    return earlierChange && hasContent(earlierChange) && hasContent(laterChange)
      ? { path: laterChange.path, earlierChange, laterChange }
      : [];
  });
  const netRanges = pairs.map(({ path, earlierChange, laterChange }) => ({
    path,
    before: earlierChange.range.before,
    after: laterChange.range.after,
  }));
  const interveningRanges = pairs.map(({ path, earlierChange, laterChange }) => ({
    path,
    before: earlierChange.range.after,
    after: laterChange.range.before,
  }));
  const [netChanges, interveningChanges] = await Promise.all([
    compareFiles(checkout, netRanges),
    compareFiles(checkout, interveningRanges),
  ]);
  for (const change of laterChanges) {
    if (!change.lostWork || !changesByPath.has(change.path)) changesByPath.set(change.path, change);
  }
  for (const { path, earlierChange, laterChange } of pairs) {
    const isContiguous = !interveningChanges.has(path);
    const isSoleAuthor = isCertain(earlierChange) && isContiguous;
    const netChange = netChanges.get(path);
    if (!netChange) {
      // If the later step undid what someone else may have written, the change stays, so that a rewind can restore it.
      if (isSoleAuthor) changesByPath.delete(path);
      continue;
    }
    const { kind, added, removed } = netChange;
    changesByPath.set(path, {
      ...laterChange,
      kind,
      added,
      removed,
      attribution: mergeAttributions(earlierChange, laterChange, isContiguous),
      movedFrom: kind === "added" ? earlierChange.movedFrom : undefined,
      movedTo: kind === "deleted" ? laterChange.movedTo : undefined,
      isExactMove: undefined,
      range: { ...laterChange.range, before: earlierChange.range.before },
    });
    const destination = changesByPath.get(laterChange.movedTo ?? "");
    // The destination carries what the earlier step wrote, which the source's first snapshot lacks.
    if (destination) {
      const attribution = mergeAttributions(earlierChange, destination, isContiguous);
      changesByPath.set(destination.path, { ...destination, attribution, isExactMove: undefined });
    }
  }
  return unlinkPartialMoves([...changesByPath.values()]);
}
