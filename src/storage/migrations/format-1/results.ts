// Splits the records of `reports`. Format 1 had one per task, with both its report and its changes.
import type { z } from "zod";
import { jobSchema, type Task } from "../../../domain/jobs/model";
import { listCurrentAttempts, listTries } from "../../../domain/jobs/task";
import type { FileStorage } from "../../file-storage";
import { getRecordPath, listRecordIds, readEnvelope, serializeRecord } from "../../record-file";
import type { StagingArea } from "../staging-area";
import { format1ResultSchema } from "./job-schemas";
import { convertChange } from "./jobs";

export const REPORTS_DIRECTORY = "reports";
const CHANGE_LISTS_DIRECTORY = "change-lists";
/** A job of format 1 held a report of up to this length in full. */
const MAX_INLINE_REPORT_LENGTH = 4000;

type Format1Result = z.infer<typeof format1ResultSchema>;

/** Returns undefined unless the record exists and is a valid one of format 1. */
export function findFormat1Result(files: FileStorage, tryId: string): Format1Result | undefined {
  const envelope = readEnvelope(files, getRecordPath(REPORTS_DIRECTORY, tryId));
  return envelope?.format === 1 ? format1ResultSchema.safeParse(envelope.value).data : undefined;
}

/** Returns none unless `job` is a valid record of format 2. */
function listJobTries(job: unknown): Task[] {
  return jobSchema.safeParse(job).data?.tasks.flatMap(listTries) ?? [];
}

/** Returns whether a result of `job`, a record of format 2, has yet to be split. */
export function hasFormat1Results(files: FileStorage, job: unknown): boolean {
  return listJobTries(job).some(({ tryId }) => findFormat1Result(files, tryId) !== undefined);
}

/**
 * Stores the changes of a result by try id, and moves its report to the attempt id. Never replaces an existing record.
 */
export class ResultSplitter {
  private readonly reportIds: Set<string>;
  private readonly changeListIds: Set<string>;

  constructor(
    private readonly files: FileStorage,
    private readonly stagingArea: StagingArea,
  ) {
    this.reportIds = new Set(listRecordIds(files, REPORTS_DIRECTORY));
    this.changeListIds = new Set(listRecordIds(files, CHANGE_LISTS_DIRECTORY));
  }

  /** Returns the ids of the tries in `job` that need a result which is unreadable or missing. */
  stageResults(job: unknown): string[] {
    const skippedTryIds: string[] = [];
    for (const taskTry of listJobTries(job)) {
      const { tryId } = taskTry;
      const result = this.reportIds.has(tryId) ? findFormat1Result(this.files, tryId) : undefined;
      if (result) {
        this.stageResult(taskTry, result);
      } else if (this.findAttemptIdWithoutReport(taskTry) || this.needsChangeList(taskTry)) {
        skippedTryIds.push(tryId);
      }
    }
    return skippedTryIds;
  }

  private stageResult(taskTry: Task, { text, changes, unattributedChanges }: Format1Result): void {
    const { tryId } = taskTry;
    const attemptId = this.findAttemptIdWithoutReport(taskTry);
    if (this.needsChangeList(taskTry)) {
      const changeList = { id: tryId, changes: changes?.map(convertChange), unattributedChanges };
      this.stagingArea.stageWrite(getRecordPath(CHANGE_LISTS_DIRECTORY, tryId), serializeRecord(changeList));
    }
    const path = getRecordPath(REPORTS_DIRECTORY, tryId);
    if (attemptId && text.length > MAX_INLINE_REPORT_LENGTH) {
      this.stagingArea.stageMove(path, getRecordPath(REPORTS_DIRECTORY, attemptId));
    } else {
      this.stagingArea.stageRemoval(path);
    }
  }

  /** Returns the id of the try's first attempt with a truncated report, unless the full report is stored. */
  private findAttemptIdWithoutReport(taskTry: Task): string | undefined {
    const attempt = listCurrentAttempts(taskTry).find(({ result }) => result?.isReportTruncated);
    return attempt && !this.reportIds.has(attempt.id) ? attempt.id : undefined;
  }

  private needsChangeList({ tryId, changeSet }: Task): boolean {
    const isTruncated = changeSet.omittedChangeCount > 0 || changeSet.omittedUnattributedChangeCount > 0;
    return isTruncated && !this.changeListIds.has(tryId);
  }
}
