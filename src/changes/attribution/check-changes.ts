// Attributes what changed while checks ran. A check such as `lint --fix` rewrites the files that a task has changed.
import { hasContent, isCertain, type TaskChange } from "../../domain/changes";
import type { CheckoutSnapshots } from "../ranges";
import { isSameExceptFormatting } from "../tool-calls";
import { collectFileFacts, loadTexts } from "./file-facts";
import { attributeChanges, type AttributedChanges, type FinishedTurn } from "./turn-changes";

/**
 * Returns the changes during `round`, whose author has one call for each check, for each list in `changesByTask`. What
 * a check may have done to a task's file goes to that task. Every other change is by an unknown author, and goes to
 * the first task.
 */
export async function attributeCheckChanges(
  checkout: CheckoutSnapshots,
  round: FinishedTurn,
  changesByTask: TaskChange[][],
): Promise<AttributedChanges[]> {
  const { changes, unattributedChanges } = await attributeChanges(checkout, round);
  const ownersByPath = new Map(
    changesByTask.flatMap((taskChanges, taskIndex) =>
      taskChanges.map(({ path, isOutOfScope }) => [path, { taskIndex, isOutOfScope }] as const),
    ),
  );
  const coveredChanges = changes.filter(hasContent);
  const ownedChanges = coveredChanges
    .filter(({ path }) => ownersByPath.has(path))
    .map(({ uncovered, ...change }) => change);
  const factsByPath = collectFileFacts(checkout.directory, ownedChanges, undefined);
  await loadTexts(checkout, ownedChanges, factsByPath);
  const results = changesByTask.map((): AttributedChanges => ({ changes: [], unattributedChanges: [] }));
  for (const change of ownedChanges) {
    const { taskIndex, isOutOfScope } = ownersByPath.get(change.path)!;
    const { baseText, resultText } = factsByPath.get(change.path)!;
    const attribution =
      isCertain(change) || isSameExceptFormatting(baseText, resultText) ? "certain" : "check";
    results[taskIndex]!.changes.push({ ...change, isOutOfScope, attribution, isChangedByChecks: true });
  }
  const unownedChanges = coveredChanges
    .filter(({ path }) => !ownersByPath.has(path))
    .map(({ isOutOfScope, attribution, ...change }) => change);
  for (const change of [...unownedChanges, ...unattributedChanges]) {
    results[0]?.unattributedChanges.push({ ...change, isDuringChecks: true });
  }
  return results;
}
