import { throwError } from "../base/errors";
import type { TryRef } from "../contracts/jobs";
import type { RewindRef } from "../contracts/rewind";
import { addRanges } from "../domain/change-set";
import { hasContent, type TaskChange, type WithRange } from "../domain/changes";
import type { Task } from "../domain/jobs/model";
import type { RestoreOperation } from "../domain/snapshots";
import type { JobService } from "../engine/job-service";
import type { OperationList, RewindUndoRepository } from "../storage/repositories/rewind-undo-records";
import type { TaskResultRepository } from "../storage/repositories/task-results";

interface TryChangeLoaderDependencies {
  jobService: Pick<JobService, "getTask">;
  rewindUndoRecords: Pick<RewindUndoRepository, "listOperations">;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet">;
}

/** The file changes of one try of a task. */
export interface TryChanges {
  directory: string;
  /** The task as it is or was in that try, with its complete change set. */
  task: Task;
  /** The changes whose content is in the try's snapshots. */
  restorableChanges: WithRange<TaskChange>[];
  unrestorablePaths: string[];
}

/** Returns the stored list from which an undo takes its operations. */
export function getOperationList({ isRecovery }: RewindRef): OperationList {
  return isRecovery ? "recovery" : "undo";
}

export class TryChangeLoader {
  constructor(private readonly dependencies: TryChangeLoaderDependencies) {}

  loadChanges(ref: TryRef): TryChanges {
    const { jobService, taskResults } = this.dependencies;
    const { task } = jobService.getTask(ref);
    const changeSet = taskResults.loadFullChangeSet(task);
    const changes = addRanges(changeSet, changeSet.changes);
    return {
      directory: changeSet.directory ?? throwError("snapshotNotRecorded"),
      task: { ...task, changeSet },
      restorableChanges: changes.filter(hasContent),
      unrestorablePaths: changes.filter((change) => !hasContent(change)).map(({ path }) => path),
    };
  }

  /** Returns an operation for each file that the rewind, undo or recovery named by `ref` may write. */
  listOperations(ref: RewindRef, { task, restorableChanges }: TryChanges): RestoreOperation[] {
    if (ref.isUndo) {
      return this.dependencies.rewindUndoRecords.listOperations(task.tryId, getOperationList(ref));
    }
    // Changes are still omitted only if the stored result that has all of them is unreadable.
    if (task.changeSet.omittedChangeCount) throwError("snapshotDamaged");
    return restorableChanges.map(({ path, range, movedFrom }) => ({
      path,
      expected: range.after,
      target: range.before,
      requires: movedFrom,
    }));
  }
}
