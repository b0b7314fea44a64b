import { z } from "zod";
import { joinParagraphs, truncateMiddle } from "../../base/text";
import { changeSetSchema, type ChangeSet } from "../../domain/change-set";
import { sortChanges } from "../../domain/changes";
import type { AttemptResult, Task, TaskTry } from "../../domain/jobs/model";
import { listReportingAttempts, listTries } from "../../domain/jobs/task";
import { Collection, type Store } from "../collection";

const MAX_REPORT_LENGTH = 4000;
const MAX_CHANGE_COUNT = 100;

/** The id is the attempt's. */
const reportSchema = z.object({ id: z.string(), text: z.string() });
/** The id is the try's. */
const changeListSchema = changeSetSchema
  .pick({ changes: true, unattributedChanges: true })
  .extend({ id: z.string() });

function isChangeSetTruncated(changeSet: ChangeSet): boolean {
  return changeSet.omittedChangeCount > 0 || changeSet.omittedUnattributedChangeCount > 0;
}

/** A job is sent to the app at every step, so it holds only the start of a long result. This stores the full result. */
export class TaskResultRepository {
  private readonly reports: Collection<z.infer<typeof reportSchema>>;
  private readonly changeLists: Collection<z.infer<typeof changeListSchema>>;

  constructor(store: Store) {
    this.reports = new Collection(store, { directory: "reports", schema: reportSchema, isCached: false });
    this.changeLists = new Collection(store, {
      directory: "change-lists",
      schema: changeListSchema,
      isCached: false,
    });
  }

  /** Returns `text` as the job holds it, and stores the full text if that is longer. */
  saveReport(attemptId: string, text: string): Pick<AttemptResult, "report" | "isReportTruncated"> {
    const isReportTruncated = text.length > MAX_REPORT_LENGTH;
    if (isReportTruncated) this.reports.save({ id: attemptId, text });
    return { report: truncateMiddle(text, MAX_REPORT_LENGTH), isReportTruncated };
  }

  /** Returns `changeSet` as the job holds it, and stores the full lists if those are longer. */
  saveChangeSet(tryId: string, changeSet: ChangeSet): ChangeSet {
    const { changes, unattributedChanges } = changeSet;
    const omittedChangeCount = Math.max(0, (changes?.length ?? 0) - MAX_CHANGE_COUNT);
    const truncatedChangeSet = {
      ...changeSet,
      changes: changes && omittedChangeCount > 0 ? sortChanges(changes).slice(0, MAX_CHANGE_COUNT) : changes,
      omittedChangeCount,
      unattributedChanges: unattributedChanges.slice(0, MAX_CHANGE_COUNT),
      omittedUnattributedChangeCount: Math.max(0, unattributedChanges.length - MAX_CHANGE_COUNT),
    };
    if (isChangeSetTruncated(truncatedChangeSet)) {
      this.changeLists.save({ id: tryId, changes, unattributedChanges });
    }
    return truncatedChangeSet;
  }

  /** Falls back to the truncated text of a report whose record is unreadable. */
  loadFullReport(task: Task): string {
    const reports = listReportingAttempts(task).map(({ id, result }) =>
      result.isReportTruncated ? (this.reports.find(id)?.text ?? result.report) : result.report,
    );
    return joinParagraphs(...reports);
  }

  /** If the record is unreadable, the result still counts its omitted changes. */
  loadFullChangeSet({ tryId, changeSet }: TaskTry): ChangeSet {
    const record = isChangeSetTruncated(changeSet) ? this.changeLists.find(tryId) : undefined;
    if (!record) return changeSet;
    const { changes, unattributedChanges } = record;
    return {
      ...changeSet,
      changes,
      unattributedChanges,
      omittedChangeCount: 0,
      omittedUnattributedChangeCount: 0,
    };
  }

  remove(task: Task): void {
    for (const { id } of task.attempts) this.reports.removeIfReadable(id);
    for (const { tryId } of listTries(task)) this.changeLists.removeIfReadable(tryId);
  }
}
