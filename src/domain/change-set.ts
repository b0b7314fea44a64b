import { z } from "zod";
import {
  recordedHeadChangeSchema,
  snapshotRangeSchema,
  taskChangeSchema,
  unattributedChangeSchema,
  type RecordedChange,
  type RecordedHeadChange,
  type UnattributedChange,
  type WithRange,
} from "./changes";
import type { Head } from "./snapshots";

/** The files that one try of a task changed, merged over its attempts and its checks. */
export const changeSetSchema = z.object({
  /** The checkout whose snapshot store holds `range`. */
  directory: z.string().optional(),
  /** From the first snapshot to the last. Absent until something is recorded. */
  range: snapshotRangeSchema.optional(),
  /** Absent if no attempt has been recorded, which differs from an empty list. */
  changes: z.array(taskChangeSchema).optional(),
  /** A job holds only the start of a long list. The full list is stored apart. */
  omittedChangeCount: z.number(),
  /** Changes by an unknown author. The first task to end after such a change stores it, for its job to show. */
  unattributedChanges: z.array(unattributedChangeSchema),
  omittedUnattributedChangeCount: z.number(),
  headChanges: z.array(recordedHeadChangeSchema),
  /** The provider reported a tool call of any kind. */
  hasToolCalls: z.boolean(),
  /** The task ran a command that may have written files, ignored ones included. */
  hasRunCommands: z.boolean(),
  /** The task may have written files before an attempt's first snapshot, or in an attempt that has none. */
  hasUnrecordedWrites: z.boolean(),
  /** How much of `changes` the user has rewound. */
  rewound: z.enum(["all", "part"]).optional(),
});
export type ChangeSet = z.infer<typeof changeSetSchema>;

export const EMPTY_CHANGE_SET: ChangeSet = {
  omittedChangeCount: 0,
  unattributedChanges: [],
  omittedUnattributedChangeCount: 0,
  headChanges: [],
  hasToolCalls: false,
  hasRunCommands: false,
  hasUnrecordedWrites: false,
};

export function countChanges({ changes = [], omittedChangeCount }: ChangeSet): number {
  return changes.length + omittedChangeCount;
}

/** Returns whether the checkout may hold changes of the try that the user has not rewound. */
export function mayHaveLeftChanges(changeSet: ChangeSet): boolean {
  return (countChanges(changeSet) > 0 && changeSet.rewound !== "all") || changeSet.hasUnrecordedWrites;
}

/** Returns `changes` of `changeSet`, each with its own range or else with that of `changeSet`. */
export function addRanges<Change extends RecordedChange>(
  { range }: ChangeSet,
  changes: Change[] = [],
): WithRange<Change>[] {
  return range ? changes.map((change) => ({ ...change, range: change.range ?? range })) : [];
}

function sortByRecordTime<Owner extends ChangeSet>(changeSets: Owner[]): Owner[] {
  return [...changeSets].sort((a, b) => (a.range?.recordedAt ?? 0) - (b.range?.recordedAt ?? 0));
}

/** Returns the latest change by an unknown author to each file, with the change set that stores it. */
export function collectUnattributedChanges<Owner extends ChangeSet>(
  changeSets: Owner[],
): { change: UnattributedChange; owner: Owner }[] {
  const entries = sortByRecordTime(changeSets).flatMap((owner) =>
    owner.unattributedChanges.map((change) => ({ change, owner })),
  );
  return Array.from(new Map(entries.map((entry) => [entry.change.path, entry])).values());
}

/** Includes the changes that the job omits, among which a file can count more than once. */
export function countUnattributedChanges(changeSets: ChangeSet[]): number {
  const listedCount = collectUnattributedChanges(changeSets).length;
  return changeSets.reduce(
    (count, changeSet) => count + changeSet.omittedUnattributedChangeCount,
    listedCount,
  );
}

export function formatHead({ branch, commit }: Head): string {
  return [branch, commit?.slice(0, 8)].filter(Boolean).join("@");
}

/** Returns each move of HEAD once. `causedBy` is the change set of a task that ran a git command which can cause it. */
export function collectHeadChanges<Owner extends ChangeSet>(
  changeSets: Owner[],
): (RecordedHeadChange & { causedBy?: Owner })[] {
  const changes = new Map<string, RecordedHeadChange & { causedBy?: Owner }>();
  for (const owner of sortByRecordTime(changeSets)) {
    for (const change of owner.headChanges) {
      const key = `${change.repository} ${formatHead(change.after)}`;
      if (change.isByTask) changes.set(key, { ...change, causedBy: owner });
      else if (!changes.has(key)) changes.set(key, change);
    }
  }
  return Array.from(changes.values());
}
