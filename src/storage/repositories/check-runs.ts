import { createId, formatSortableTime, hashJson } from "../../base/ids";
import { storedRunSchema, type CheckRun, type StoredRun } from "../../domain/checks";
import { getTreeId } from "../../domain/snapshots";
import { Collection, type Store } from "../collection";

const MAX_RUNS_PER_CHECK = 30;
const MAX_RUNS = 1000;
/** A result also depends on what no tree holds, such as installed packages and running services. */
const MAX_REUSE_AGE_MS = 30 * 60_000;

interface RunContext {
  directory: string;
  ranAt: number;
  snapshotId: string | undefined;
  /** False if files changed while the check ran, so that its result belongs to no one tree. */
  isTreeStable: boolean;
}

function getIdPrefix(directory: string, command: string): string {
  return `${hashJson([directory, command])}-`;
}

/** Each run of a check, with the tree that it ran on. Lookups use only the ids, and read one record. */
export class CheckRunRepository extends Collection<StoredRun> {
  constructor(store: Store) {
    super(store, { directory: "check-runs", schema: storedRunSchema, isCached: false });
  }

  saveRun(
    { failures, ...result }: CheckRun,
    { directory, ranAt, snapshotId, isTreeStable }: RunContext,
  ): StoredRun {
    const treeId = snapshotId && isTreeStable ? getTreeId(snapshotId) : "none";
    const id = `${getIdPrefix(directory, result.command)}${formatSortableTime(ranAt)}${createId(4)}-${treeId}`;
    const run = this.save({ ...result, id, ranAt, snapshotId, failureKeys: failures.map(({ key }) => key) });
    this.removeOldRuns(directory, result.command);
    return run;
  }

  /** Returns undefined for a run with a setup problem, which says nothing about the files. */
  findRun(runId: string | undefined): StoredRun | undefined {
    const run = this.find(runId);
    return run?.setupProblem ? undefined : run;
  }

  /** Returns the latest run that started before the time `until`. */
  findLatestRun(directory: string, command: string, until: number): StoredRun | undefined {
    const idLimit = getIdPrefix(directory, command) + formatSortableTime(until);
    return this.findRun(this.listRunIds(directory, command).find((id) => id < idLimit));
  }

  /** Returns the latest run on the tree of `snapshotId`, if it is recent enough at the time `now`. */
  findRunOnTree(
    { directory, command, snapshotId }: { directory: string; command: string; snapshotId: string },
    now: number,
  ): StoredRun | undefined {
    const suffix = `-${getTreeId(snapshotId)}`;
    const run = this.findRun(this.listRunIds(directory, command).find((id) => id.endsWith(suffix)));
    return run && run.ranAt <= now && now - run.ranAt <= MAX_REUSE_AGE_MS ? run : undefined;
  }

  /** Returns the ids newest first. */
  private listRunIds(directory: string, command: string): string[] {
    const prefix = getIdPrefix(directory, command);
    return this.listIds()
      .filter((id) => id.startsWith(prefix))
      .sort()
      .reverse();
  }

  private removeOldRuns(directory: string, command: string): void {
    const omitPrefix = (id: string): string => id.slice(id.indexOf("-"));
    const idsOldestFirst = this.listIds().sort((a, b) => omitPrefix(a).localeCompare(omitPrefix(b)));
    const excessIds = [
      ...idsOldestFirst.slice(0, -MAX_RUNS),
      ...this.listRunIds(directory, command).slice(MAX_RUNS_PER_CHECK),
    ];
    for (const id of excessIds) this.removeIfReadable(id);
  }
}
