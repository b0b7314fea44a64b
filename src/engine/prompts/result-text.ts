// What a model is told about ended tasks: first what the plugin observed, then what the role says.
import { joinLines, joinParagraphs, quoteUntrustedText, truncateMiddle } from "../../base/text";
import { listFailedChecks } from "../../domain/checks";
import type { Job, JobTask, Task } from "../../domain/jobs/model";
import {
  countRepairs,
  findEndedStatus,
  getReport,
  isReportTruncated,
  listTries,
} from "../../domain/jobs/task";
import { renderMessage } from "../../i18n/render";
import { DEFAULT_FILE_LIST_LIMIT, formatTaskChanges, type FileListLimit } from "./change-text";
import { CheckFormatter } from "./check-text";

/** The results in one message share this length, so that a large job cannot fill its reader's context. */
const MAX_RESULTS_LENGTH = 31_000;
const MIN_REPORT_LENGTH = 200;
/** What the observations on a task that needs attention may take, however many tasks there are. */
const MIN_PRIORITY_LENGTH = 3000;
/** An allowance for the label around a report or a list of files, and the note of its truncation. */
const FRAME_LENGTH = 80;
const MAX_CAUSE_LENGTH = 1000;
const MAX_EVIDENCE_LENGTH = 300;

interface Section {
  task: Task;
  lines: string[];
}

export interface FormattedResults {
  text: string;
  /** A heading, the observations or the report of at least one task did not fit at all. */
  hasOmissions: boolean;
  hasTruncatedReport: boolean;
}

function needsAttention(task: Task): boolean {
  const changes = listTries(task).flatMap(({ changeSet }) => changeSet.changes ?? []);
  const hasOutOfScopeChange = changes.some(({ isOutOfScope }) => isOutOfScope);
  return task.status.state !== "done" || hasOutOfScopeChange || listFailedChecks(task).length > 0;
}

function formatHeading(task: Task): string {
  return `## ${task.key} (${JSON.stringify(task.role)}): ${task.status.state}`;
}

/** Check output takes at most half of `maxLength`, and the list of files what the other lines leave of it. */
function formatObservations(
  { job, task }: JobTask,
  checkFormatter: CheckFormatter,
  { maxCount, maxLength }: FileListLimit,
): string {
  const reason = findEndedStatus(task)?.reason;
  const repairCount = countRepairs(task);
  const { rewound } = task.changeSet;
  const introduction = joinLines(
    reason && quoteUntrustedText("cause", truncateMiddle(renderMessage(reason), MAX_CAUSE_LENGTH)),
    task.evidence &&
      `Evidence asked for: ${JSON.stringify(truncateMiddle(task.evidence, MAX_EVIDENCE_LENGTH))}`,
  );
  const conclusion = joinLines(
    rewound && `The person has since rewound ${rewound} of these changes.`,
    repairCount > 0 && `Repair turns: ${repairCount}. Their reports follow its first one.`,
    task.recheckedAt !== undefined && "The person had its checks run again.",
    checkFormatter.formatChecks(task, maxLength / 2),
  );
  const fileListLimit = {
    maxCount,
    maxLength: maxLength - introduction.length - conclusion.length - FRAME_LENGTH,
  };
  return joinLines(introduction, formatTaskChanges({ job, task }, fileListLimit), conclusion);
}

export function quoteReport(task: Task, report: string): string {
  return quoteUntrustedText(`report of ${task.role}`, report);
}

/** Returns the heading and the observations of one task, without its report. */
export function formatResultSummary({ job, task }: JobTask, fileListLimit = DEFAULT_FILE_LIST_LIMIT): string {
  return joinLines(
    formatHeading(task),
    formatObservations({ job, task }, new CheckFormatter(job), fileListLimit),
  );
}

/** Adds text to sections for as long as the total stays within `MAX_RESULTS_LENGTH`. */
class LengthBudget {
  remainingLength = MAX_RESULTS_LENGTH;
  hasOmissions = false;

  /** Omits `text` unless `reservedLength` remains after it. */
  append(section: Section, text: string, reservedLength: number): void {
    if (!text) return;
    const length = text.length + "\n\n".length;
    if (length > this.remainingLength - reservedLength) {
      this.hasOmissions = true;
      return;
    }
    section.lines.push(text);
    this.remainingLength -= length;
  }
}

/** Each task gets an equal share of what the earlier ones have left, apart from `reservedLength`. */
function appendObservations(
  job: Job,
  sections: Section[],
  budget: LengthBudget,
  reservedLength: number,
): void {
  const checkFormatter = new CheckFormatter(job);
  for (const [index, section] of sections.entries()) {
    const share = (budget.remainingLength - reservedLength) / (sections.length - index);
    const maxLength = needsAttention(section.task) ? Math.max(MIN_PRIORITY_LENGTH, share) : share;
    const observations = formatObservations({ job, task: section.task }, checkFormatter, {
      ...DEFAULT_FILE_LIST_LIMIT,
      maxLength,
    });
    budget.append(section, observations, reservedLength);
  }
}

/** Returns whether a report was truncated. Each report gets an equal share of what the earlier ones have left. */
function appendReports(sections: Section[], budget: LengthBudget): boolean {
  let hasTruncatedReport = false;
  for (const [index, section] of sections.entries()) {
    const { task } = section;
    const share =
      Math.floor(budget.remainingLength / (sections.length - index)) - FRAME_LENGTH - task.role.length;
    const maxLength = Math.max(MIN_REPORT_LENGTH, share);
    const report = getReport(task);
    hasTruncatedReport ||= report.length > maxLength || isReportTruncated(task);
    budget.append(section, quoteReport(task, truncateMiddle(report, maxLength)), 0);
  }
  return hasTruncatedReport;
}

/**
 * Where not everything fits, headings come before observations and reports, and tasks that need attention come first.
 */
export function formatResults(job: Job, tasks: Task[]): FormattedResults {
  const sections = tasks.map((task): Section => ({ task, lines: [] }));
  const sectionsByPriority = [...sections].sort(
    (a, b) => Number(needsAttention(b.task)) - Number(needsAttention(a.task)),
  );
  const budget = new LengthBudget();
  for (const section of sectionsByPriority) {
    budget.append(section, formatHeading(section.task), MAX_RESULTS_LENGTH / 2);
  }

  const listedSections = sectionsByPriority.filter(({ lines }) => lines.length > 0);
  const reportingSections = listedSections.filter(({ task }) => getReport(task) !== "");
  const totalReportLength = reportingSections.reduce(
    (sum, { task }) => sum + getReport(task).length + FRAME_LENGTH,
    0,
  );
  const reservedForReports = Math.min(totalReportLength, budget.remainingLength / 2);
  appendObservations(job, listedSections, budget, reservedForReports);
  const hasTruncatedReport = appendReports(reportingSections, budget);
  const text = joinParagraphs(...sections.map(({ lines }) => lines.join("\n")));
  return { text, hasOmissions: budget.hasOmissions, hasTruncatedReport };
}
