import type { TaskView } from "../../contracts/jobs";
import { t, translateMessage } from "../runtime/translation";
import { formatCompactNumber, formatCost, joinLabels } from "../ui/format";
import { getTaskStatus } from "./statuses";

const TRAILING_VERDICT_PATTERN = /\n(done|blocked|완료)\s*$/i;
/** Matches a line that is not blank, indented, a heading or code. */
const PROSE_LINE_PATTERN = /^[^#`\s]/;
const INLINE_MARKUP_PATTERN = /\*\*|`/g;

/** Returns the report without its trailing verdict, which the status already shows. */
export function formatReport(task: TaskView): string {
  return task.report.replace(TRAILING_VERDICT_PATTERN, "").trim();
}

/** Returns one line about an ended task: its reason, or else the first line of prose in its report. */
export function summarizeResult(task: TaskView): string {
  if (task.reason) return translateMessage(task.reason);
  const lines = formatReport(task).split("\n");
  const firstProseLine = lines.find((line) => PROSE_LINE_PATTERN.test(line));
  return firstProseLine?.replace(INLINE_MARKUP_PATTERN, "") ?? "";
}

/** Returns the task's wait reason, or else its status. */
export function formatProgress(task: TaskView): string {
  const { wait } = task;
  if (wait) return t(`dashboard.wait.${wait.type}`, { on: wait.subject ?? "" });
  return t(`dashboard.state.${getTaskStatus(task)}`);
}

function formatTokenCount(tokenCount: number): string {
  return t("dashboard.tokens", { tokens: formatCompactNumber(tokenCount) });
}

function formatUsageTotal(
  tries: TaskView[],
  field: keyof TaskView["usage"],
  formatValue: (total: number) => string,
): string {
  const values = tries.flatMap(({ usage }) => usage[field] ?? []);
  if (values.length === 0) return "";
  const formattedTotal = formatValue(values.reduce((total, value) => total + value));
  const isLowerBound = tries.some(({ startedAt, usage }) => startedAt && usage[field] === undefined);
  return isLowerBound ? `≥ ${formattedTotal}` : formattedTotal;
}

/** Returns the total tokens and cost of `tries`. A total is marked as a lower bound if a started try reported none. */
export function formatUsage(tries: TaskView[]): string {
  return joinLabels(
    formatUsageTotal(tries, "tokens", formatTokenCount),
    formatUsageTotal(tries, "costUsd", formatCost),
  );
}
