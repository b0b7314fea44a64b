import { join } from "node:path";
import type { z } from "zod";
import { throwError } from "../base/errors";
import type { KeyedMutex } from "../base/locks";
import { isPathInsideIgnoringCase } from "../base/paths";
import type { TryRef } from "../contracts/jobs";
import type { RewindResult, runRewindRpc } from "../contracts/rewind";
import { listOpenTasks } from "../domain/jobs/job";
import type { Task } from "../domain/jobs/model";
import { getWritePaths } from "../domain/jobs/task";
import type { RestoreOperation, RestoreOperationPreview } from "../domain/snapshots";
import type { JobService } from "../engine/job-service";
import type { RestoreRequest } from "../git/snapshots/restore/restore-files";
import type { SnapshotService } from "../git/snapshots/service";
import type { JobRepository } from "../storage/repositories/jobs";
import type { OperationList, RewindUndoRepository } from "../storage/repositories/rewind-undo-records";
import { getOperationList, type TryChangeLoader, type TryChanges } from "./try-changes";

type RewindRequest = z.output<typeof runRewindRpc.input>;

interface RewindServiceDependencies {
  jobs: Pick<JobRepository, "listActive">;
  jobService: Pick<JobService, "dispatch" | "getTask">;
  locks: KeyedMutex;
  rewindUndoRecords: Pick<RewindUndoRepository, "listOperations" | "updateOperations">;
  snapshots: Pick<SnapshotService, "previewRestore" | "restore">;
  tryChangeLoader: Pick<TryChangeLoader, "listOperations" | "loadChanges">;
}

interface RestoreOutcome {
  writtenPaths: string[];
  failedPaths: string[];
}

/** Returns the operations for `files`. Throws if one of them is not among `operations`. */
function selectOperations(
  operations: RestoreOperation[],
  files: RewindRequest["files"],
): RestoreRequest["operations"] {
  const operationsByPath = new Map(operations.map((operation) => [operation.path, operation]));
  const contentHashesByPath = new Map(files.map(({ path, contentHash }) => [path, contentHash]));
  return [...contentHashesByPath].map(([path, contentHash]) => {
    const operation = operationsByPath.get(path) ?? throwError("pathNotInTask", { path });
    return { ...operation, contentHash };
  });
}

/** Returns the operations that restore `files` from their targets to `currentSnapshotId`. */
function reverseOperations(files: RestoreOperation[], currentSnapshotId: string): RestoreOperation[] {
  return files.map(({ path, target }) => ({ path, expected: target, target: currentSnapshotId }));
}

function listConflicts(files: RestoreOperationPreview[]): RestoreOperationPreview[] {
  return files.filter(({ state }) => state === "conflict");
}

/** Runs the rewind of a task's try, its undo, and the recovery of what an undo overwrote. */
export class RewindService {
  constructor(private readonly dependencies: RewindServiceDependencies) {}

  /** Returns the paths that an undo or a recovery would restore. */
  listStoredPaths(ref: TryRef, list: OperationList): string[] {
    const { jobService, rewindUndoRecords } = this.dependencies;
    const { tryId } = jobService.getTask(ref).task;
    return rewindUndoRecords.listOperations(tryId, list).map(({ path }) => path);
  }

  runRewind(request: RewindRequest): Promise<RewindResult> {
    const { jobService, locks } = this.dependencies;
    // The try is resolved before the wait for its lock, during which the task may be retried.
    const { tryId } = jobService.getTask(request).task;
    return locks.runExclusive(`rewind:${tryId}`, () => this.rewindTry({ ...request, tryId }));
  }

  private async rewindTry(request: RewindRequest): Promise<RewindResult> {
    const { tryChangeLoader } = this.dependencies;
    const tryChanges = tryChangeLoader.loadChanges(request);
    const operations = tryChangeLoader.listOperations(request, tryChanges);
    const selectedOperations = selectOperations(operations, request.files);
    const { writtenPaths, failedPaths } = request.isUndo
      ? await this.restoreRewoundFiles(request, tryChanges, selectedOperations)
      : await this.revertFiles(request, tryChanges, selectedOperations);

    const differingPaths = await this.listDifferingPaths(
      tryChanges.directory,
      operations,
      new Set(writtenPaths),
    );
    const remainingPaths = request.isUndo
      ? differingPaths
      : [...differingPaths, ...tryChanges.unrestorablePaths];
    if (!request.isRecovery) {
      const isFullyRewound = !request.isUndo && remainingPaths.length === 0;
      this.recordRewoundExtent(request.jobId, tryChanges.task, isFullyRewound);
    }
    return { failedPaths, remainingPaths };
  }

  /** Runs a rewind, and stores the operations that undo it. */
  private async revertFiles(
    request: RewindRequest,
    tryChanges: TryChanges,
    operations: RestoreRequest["operations"],
  ): Promise<RestoreOutcome> {
    const { rewindUndoRecords } = this.dependencies;
    const { tryId } = tryChanges.task;
    const previousOperations = rewindUndoRecords.listOperations(tryId, "undo");
    const outcome = await this.restoreFiles(request, tryChanges, operations, (currentSnapshotId, files) => {
      const changingFiles = files.filter(({ state }) => state !== "same");
      const addedOperations = reverseOperations(changingFiles, currentSnapshotId);
      rewindUndoRecords.updateOperations(tryId, "undo", { addedOperations });
    });
    // A file that could not be written keeps the undo operation that it had before, if any.
    const failedPaths = new Set(outcome.failedPaths);
    rewindUndoRecords.updateOperations(tryId, "undo", {
      addedOperations: previousOperations.filter(({ path }) => failedPaths.has(path)),
      removedPaths: outcome.failedPaths,
    });
    return outcome;
  }

  /** Runs an undo or a recovery, and stores the operations that recover the later work that it overwrites. */
  private async restoreRewoundFiles(
    request: RewindRequest,
    tryChanges: TryChanges,
    operations: RestoreRequest["operations"],
  ): Promise<RestoreOutcome> {
    const { rewindUndoRecords } = this.dependencies;
    const { tryId } = tryChanges.task;
    let overwrittenPaths = new Set<string>();
    const outcome = await this.restoreFiles(request, tryChanges, operations, (currentSnapshotId, files) => {
      const addedOperations = reverseOperations(listConflicts(files), currentSnapshotId);
      overwrittenPaths = new Set(addedOperations.map(({ path }) => path));
      rewindUndoRecords.updateOperations(tryId, "recovery", { addedOperations });
    });
    // A recovery that overwrote later work has replaced its own operation with one that restores that work.
    const removedPaths = outcome.writtenPaths.filter(
      (path) => !request.isRecovery || !overwrittenPaths.has(path),
    );
    rewindUndoRecords.updateOperations(tryId, getOperationList(request), { removedPaths });
    return outcome;
  }

  /** Calls `saveReverseOperations` before the first write, so that an interrupted restore loses nothing. */
  private async restoreFiles(
    { shouldOverwrite }: RewindRequest,
    { directory, task }: TryChanges,
    operations: RestoreRequest["operations"],
    saveReverseOperations: RestoreRequest["onBeforeWrite"],
  ): Promise<RestoreOutcome> {
    const failedPaths = await this.dependencies.snapshots.restore(directory, {
      operations,
      changedSince: task.startedAt ?? task.createdAt,
      onBeforeWrite: (currentSnapshotId, files) => {
        this.requireNoActiveWriter(directory, files);
        const [conflict] = listConflicts(files);
        if (conflict && !shouldOverwrite) throwError("overwriteNotConfirmed", { path: conflict.path });
        saveReverseOperations(currentSnapshotId, files);
      },
    });
    const failedPathSet = new Set(failedPaths);
    const writtenPaths = operations.map(({ path }) => path).filter((path) => !failedPathSet.has(path));
    return { writtenPaths, failedPaths };
  }

  /** Throws if one of `files` is inside the write paths of an open task. */
  private requireNoActiveWriter(directory: string, files: RestoreOperation[]): void {
    for (const task of this.dependencies.jobs.listActive().flatMap(listOpenTasks)) {
      const writePaths = getWritePaths(task);
      const file = files.find(({ path }) =>
        writePaths.some((writePath) => isPathInsideIgnoringCase(join(directory, path), writePath)),
      );
      if (file) throwError("restorePathInUse", { role: task.role, path: file.path });
    }
  }

  /** Returns the paths of `operations`, other than `writtenPaths`, that still differ from their targets. */
  private async listDifferingPaths(
    directory: string,
    operations: RestoreOperation[],
    writtenPaths: Set<string>,
  ): Promise<string[]> {
    const otherOperations = operations.filter(({ path }) => !writtenPaths.has(path));
    if (otherOperations.length === 0) return [];
    const { files } = await this.dependencies.snapshots.previewRestore(directory, otherOperations);
    return files.filter(({ state }) => state !== "same").map(({ path }) => path);
  }

  private recordRewoundExtent(jobId: string, { tryId, changeSet }: Task, isFullyRewound: boolean): void {
    const { jobService, rewindUndoRecords } = this.dependencies;
    const hasRewoundFiles = rewindUndoRecords.listOperations(tryId, "undo").length > 0;
    const extent = isFullyRewound ? "all" : "part";
    const rewound = hasRewoundFiles ? extent : undefined;
    if (rewound !== changeSet.rewound) jobService.dispatch(jobId, { type: "rewindChanged", tryId, rewound });
  }
}
