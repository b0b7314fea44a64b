import { joinLines, joinParagraphs, quoteUntrustedText, truncateMiddle } from "../../base/text";
import { isCertain } from "../../domain/changes";
import { listFailedChecks, type TaskCheck } from "../../domain/checks";
import { listDependencies } from "../../domain/jobs/graph";
import type { RunningTask } from "../../domain/jobs/job";
import type { JobTask, Task, TaskMode } from "../../domain/jobs/model";
import {
  findEndedStatus,
  findLastAttempt,
  hasStartedWork,
  listAccountableTries,
  listEarlierTries,
} from "../../domain/jobs/task";
import { formatCheckStatus, quoteCheckOutput } from "./check-text";
import { formatResults, formatResultSummary } from "./result-text";

const MAX_REPAIR_OUTPUT_LENGTH = 4000;
const MAX_PATH_LIST_LENGTH = 2000;

const MODE_INSTRUCTIONS: Record<TaskMode, string> = {
  complete: "",
  review:
    "This is a review: change nothing. Look at the code and its latest changes, and list your findings, worst first, each with file and line.",
  harden:
    "Harden the work: run the tests, type checker and linters that the project has. Repair only failures that plainly belong to this task, and report the others. Never loosen, skip or delete a test.",
  explore: "Explore: change nothing. Compare two or three approaches and recommend one, with your reasons.",
};

const VERDICT_INSTRUCTION =
  "Your last message is your report: what you did, the evidence, and what is left. Its last line must be the one word done, or blocked if you could not finish.";

function buildPlanInstructions({ plan }: Task): string {
  return joinParagraphs(
    "Change nothing yet. Your report is a plan for a person to approve: the steps, the files and the risks.",
    plan?.feedback &&
      `${quoteUntrustedText("your last plan", plan.text)}\nThe person wants it changed: ${plan.feedback}`,
    "End it with a line that has the one word done.",
  );
}

function buildWorkInstructions({ plan }: Task): string {
  return joinParagraphs(
    plan?.isApproved &&
      `The person approved this plan. Carry it out, and no more.\n${quoteUntrustedText("approved plan", plan.text)}`,
    VERDICT_INSTRUCTION,
  );
}

function describeBrokenCheck(check: TaskCheck): string {
  const oldFailureNote = check.hasOldFailures
    ? " It also has older failures, which are not yours to repair."
    : "";
  const status = `Check ${JSON.stringify(check.command)}: ${formatCheckStatus(check)}.${oldFailureNote}`;
  return `${status}\n${quoteCheckOutput(check, MAX_REPAIR_OUTPUT_LENGTH)}`;
}

function buildRepairPrompt({ job, task }: JobTask): string {
  const brokenChecks = listFailedChecks(task).filter(({ isPreexistingFailure }) => !isPreexistingFailure);
  const changes = listAccountableTries({ job, task }).flatMap(({ changeSet }) => changeSet.changes ?? []);
  const paths = [...new Set(changes.filter(isCertain).map(({ path }) => JSON.stringify(path)))];
  return joinParagraphs(
    `Checks failed after your task ${task.key}. Repair what your work broke. Never loosen, skip or delete a test.`,
    ...brokenChecks.map(describeBrokenCheck),
    paths.length > 0 &&
      `Files that you were seen to change: ${truncateMiddle(paths.join(", "), MAX_PATH_LIST_LENGTH)}.`,
    "Other roles and the person edit this checkout too. If a failure comes from a change that you did not make, leave that change alone, say so, and end with done: the checks run again.",
    VERDICT_INSTRUCTION,
  );
}

/** A retry starts on the changes of the last try that ran, and has to know why that try ended. */
function describeLastTry({ job, task }: JobTask): string {
  const lastTry = listEarlierTries(task).findLast((earlierTry) => findLastAttempt(earlierTry) !== undefined);
  if (!lastTry) return "";
  const introduction =
    findEndedStatus(lastTry)?.isHeldByChecks && hasStartedWork(lastTry)
      ? "This is a retry, because the checks held the last try:"
      : "This is a retry. The last try:";
  return joinLines(introduction, formatResultSummary({ job, task: lastTry }));
}

function describeDependencies(jobTask: JobTask): string {
  const dependencies = listDependencies(jobTask);
  if (dependencies.length === 0) return "";
  const { text, hasOmissions } = formatResults(jobTask.job, dependencies);
  return joinParagraphs(
    "Results of the tasks before this one:",
    text,
    hasOmissions && "Some of those results did not fit here.",
  );
}

export function buildTaskPrompt({ job, task, attempt }: RunningTask): string {
  if (attempt.kind === "repair") return buildRepairPrompt({ job, task });
  return joinParagraphs(
    job.origin === "lead" ? `Task ${task.key}: ${task.objective}` : task.objective,
    task.evidence && `Evidence wanted: ${task.evidence}`,
    MODE_INSTRUCTIONS[task.mode],
    task.context,
    describeLastTry({ job, task }),
    describeDependencies({ job, task }),
    attempt.kind === "plan" ? buildPlanInstructions(task) : buildWorkInstructions(task),
  );
}
