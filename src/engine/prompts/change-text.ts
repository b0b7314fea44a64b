// What a model is told about changed files.
import { joinLines, joinWithinLength } from "../../base/text";
import {
  addRanges,
  collectHeadChanges,
  collectUnattributedChanges,
  countChanges,
  countUnattributedChanges,
  formatHead,
  type ChangeSet,
} from "../../domain/change-set";
import {
  sortChanges,
  type Attribution,
  type RecordedChange,
  type RecordedHeadChange,
  type TaskChange,
} from "../../domain/changes";
import type { JobTask, Task } from "../../domain/jobs/model";
import { hasWriteAccess, listTriesThatLeftChanges } from "../../domain/jobs/task";

/** How many files a list names, and in how many characters. */
export interface FileListLimit {
  maxCount: number;
  maxLength: number;
}

export const DEFAULT_FILE_LIST_LIMIT: FileListLimit = { maxCount: 30, maxLength: 8000 };

const ATTRIBUTION_NOTES: Record<Attribution, string> = {
  certain: "",
  shared: "probable: the role wrote it, but someone else may have too",
  command: "probable: it changed while the role ran a command",
  check: "probable: the role wrote it, and it changed again while the checks ran",
  folder: "probable: it is in the role's folders, but the role was not seen writing it",
  unverified: "probable",
};

const UNCOVERED_REASONS: Record<NonNullable<RecordedChange["uncovered"]>, string> = {
  large: "too large for a snapshot",
  nested: "in a nested repository",
  unreadable: "unreadable",
  ignored: "ignored by git",
  outside: "outside the project",
};

const LOST_WORK_NOTES: Record<NonNullable<TaskChange["lostWork"]>, string> = {
  others: "its command discarded someone else's uncommitted change; cannot be rewound",
  own: "the role edited it, but someone else had undone or stashed that when the task ended",
};

function formatChange(change: RecordedChange, notes: (string | false | undefined)[]): string {
  const { path, kind, added, removed, movedFrom, uncovered } = change;
  const lineCounts = added === null ? "binary" : `+${added} -${removed}`;
  const size = uncovered ? `(${UNCOVERED_REASONS[uncovered]}; cannot be rewound)` : lineCounts;
  const allNotes = [movedFrom && `moved from ${JSON.stringify(movedFrom)}`, ...notes].filter(Boolean);
  return [JSON.stringify(path), kind, size, ...allNotes.map((note) => `[${note}]`)].join(" ");
}

function formatTaskChange(task: Task, change: TaskChange): string {
  if (change.lostWork) return `${JSON.stringify(change.path)} [${LOST_WORK_NOTES[change.lostWork]}]`;
  const scopeNote = hasWriteAccess(task) ? "outside its folders" : "during a read-only task";
  return formatChange(change, [
    change.isOutOfScope && scopeNote,
    ATTRIBUTION_NOTES[change.attribution],
    change.isChangedByChecks && change.attribution === "certain" && "also rewritten by a check",
  ]);
}

function formatTryChanges(task: Task, { maxCount, maxLength }: FileListLimit): string {
  const { changes, hasRunCommands, hasUnrecordedWrites } = task.changeSet;
  if (!changes) return hasWriteAccess(task) ? "Changed files: not recorded." : "";
  const caveat = hasUnrecordedWrites
    ? " Part of its work was not recorded, so it may have changed more."
    : "";
  if (changes.length === 0) {
    const scope = hasRunCommands ? " among the files that git does not ignore" : "";
    return `Changed files: none${scope}.${caveat}`;
  }
  const entries = sortChanges(changes)
    .slice(0, maxCount)
    .map((change) => formatTaskChange(task, change));
  const list = joinWithinLength(entries, {
    separator: "; ",
    maxLength,
    totalCount: countChanges(task.changeSet),
  });
  return `Changed files: ${list}.${caveat}`;
}

function formatEarlierTryChanges(earlierTry: Task, limit: FileListLimit): string {
  const { earlierTries, role, status, changeSet } = earlierTry;
  const name = `Try ${earlierTries.length + 1} (${JSON.stringify(role)}, ${status.state})`;
  const rewindNote = changeSet.rewound ? `, of which the person has rewound ${changeSet.rewound}` : "";
  return `${name} left changes too${rewindNote}. ${formatTryChanges(earlierTry, limit)}`;
}

/** Returns the changes of the task's current try, and those that its earlier tries left in the checkout. */
export function formatTaskChanges(jobTask: JobTask, { maxCount, maxLength }: FileListLimit): string {
  const earlierTries = listTriesThatLeftChanges(jobTask);
  const limit = { maxCount, maxLength: maxLength / (earlierTries.length + 1) };
  return joinLines(
    formatTryChanges(jobTask.task, limit),
    ...earlierTries.map((earlierTry) => formatEarlierTryChanges(earlierTry, limit)),
  );
}

/**
 * The lead already knows what a task recorded before its checks ran again, and the user may have undone it since. */
function omitReportedChanges({ key, changeSet, recheckedAt }: Task): ChangeSet & { key: string } {
  if (recheckedAt === undefined) return { ...changeSet, key };
  const unattributedChanges = addRanges(changeSet, changeSet.unattributedChanges).filter(
    ({ range }) => range.recordedAt > recheckedAt,
  );
  return { ...changeSet, key, unattributedChanges, omittedUnattributedChangeCount: 0 };
}

function formatHeadChange({
  repository,
  before,
  after,
  causedBy,
}: RecordedHeadChange & { causedBy?: { key: string } }): string {
  const name = repository ? `HEAD of ${JSON.stringify(repository)}` : "HEAD";
  const detachedNote = after.commit && !after.branch ? ", detached" : "";
  const cause = causedBy
    ? `Task ${causedBy.key} ran a git command that can do this.`
    : "No task was seen doing this.";
  return `${name} moved from ${JSON.stringify(formatHead(before))} to ${JSON.stringify(formatHead(after))}${detachedNote}. ${cause}`;
}

/**
 * Returns what changed while `tasks` ran and is not a file change of theirs, in at most twice `maxLength` characters.
 */
export function formatOtherChanges(tasks: Task[], { maxCount, maxLength }: FileListLimit): string {
  const changeSets = tasks.map(omitReportedChanges);
  const entries = collectUnattributedChanges(changeSets)
    .slice(0, maxCount)
    .map(({ change }) => formatChange(change, [change.isDuringChecks && "while the checks ran"]));
  const totalCount = countUnattributedChanges(changeSets);
  const list = joinWithinLength(entries, { separator: "; ", maxLength, totalCount });
  return joinLines(
    totalCount > 0 && `Changed meanwhile by an unknown author, such as the person: ${list}.`,
    joinWithinLength(collectHeadChanges(changeSets).map(formatHeadChange), { separator: "\n", maxLength }),
  );
}
