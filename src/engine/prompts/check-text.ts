// What a model is told about check results.
import { joinLines, quoteUntrustedText } from "../../base/text";
import { listFailedChecks, type TaskCheck } from "../../domain/checks";
import type { Job, Task } from "../../domain/jobs/model";
import { findLastAttempt, listTries } from "../../domain/jobs/task";

const MAX_OUTPUT_LENGTH = 1200;

const SETUP_PROBLEMS: Record<NonNullable<TaskCheck["setupProblem"]>, string> = {
  notRunnable: "could not run",
  timedOut: "did not end within the time limit",
  killed: "was killed",
};

export function formatCheckStatus({ exitCode, setupProblem }: TaskCheck): string {
  if (setupProblem) return SETUP_PROBLEMS[setupProblem];
  return exitCode === null ? SETUP_PROBLEMS.timedOut : `exit ${exitCode}`;
}

/**
 * Returns the output of a failed check: its new failures if it has excerpts of those, or else the end of its output.
 */
export function quoteCheckOutput({ newFailures, output }: TaskCheck, maxLength: number): string {
  if (!newFailures) return output.trim() && quoteUntrustedText("check output", output.slice(-maxLength));
  // The start of an excerpt names the failure, so each keeps its start.
  const excerptLength = Math.floor(maxLength / newFailures.length);
  const excerpts = newFailures.map((excerpt) => excerpt.slice(0, excerptLength));
  return quoteUntrustedText("check output: the new failures", excerpts.join("\n\n"));
}

/** A result that a later run contradicts is told as history, so that a message has one exit status for each check. */
function formatCheck(task: Task, check: TaskCheck, latestCheck: TaskCheck): string {
  const name = `Check ${JSON.stringify(check.command)}`;
  const status = formatCheckStatus(check);
  const isBeforeLastAttempt =
    check.ranAt !== undefined && check.ranAt < (findLastAttempt(task)?.startedAt ?? 0);
  const time = isBeforeLastAttempt ? "before this task's last repair turn" : "right after this task";
  if (status !== formatCheckStatus(latestCheck)) {
    const result = check.exitCode === 0 ? "passed" : "did not pass";
    return `${name}: ${result} ${time}. The job's latest run: ${formatCheckStatus(latestCheck)}.`;
  }
  if (isBeforeLastAttempt) return `${name}: ${status} ${time}; not run for it since.`;
  if (check.isPreexistingFailure) {
    return `${name}: ${status} (it failed before this task too), with no new failure.`;
  }
  if (check.causedBy) return `${name}: ${status}. Its new failures trace to task ${check.causedBy}.`;
  return `${name}: ${status}.`;
}

/** Formats the checks of the tasks in one message, which quotes the output of each command only once. */
export class CheckFormatter {
  private readonly latestChecksByCommand: Map<string, TaskCheck>;
  private readonly quotedCommands = new Set<string>();

  constructor(job: Job) {
    const checks = job.tasks.flatMap(listTries).flatMap((taskTry) => taskTry.checks);
    checks.sort((a, b) => (a.ranAt ?? 0) - (b.ranAt ?? 0));
    this.latestChecksByCommand = new Map(checks.map((check) => [check.command, check]));
  }

  /** Returns the status of every check, and as many outputs as fit in `maxLength` with those. */
  formatChecks(task: Task, maxLength: number): string {
    let text = joinLines(...task.checks.map((check) => formatCheck(task, check, this.getLatestCheck(check))));
    for (const check of listFailedChecks(task).filter((failedCheck) => this.needsOutput(failedCheck))) {
      const textWithOutput = joinLines(text, quoteCheckOutput(check, MAX_OUTPUT_LENGTH));
      if (textWithOutput.length > maxLength) return joinLines(text, "More check output does not fit here.");
      text = textWithOutput;
      this.quotedCommands.add(check.command);
    }
    return text;
  }

  private needsOutput(check: TaskCheck): boolean {
    return (
      !this.quotedCommands.has(check.command) &&
      !check.causedBy &&
      check.output === this.getLatestCheck(check).output
    );
  }

  private getLatestCheck(check: TaskCheck): TaskCheck {
    return this.latestChecksByCommand.get(check.command) ?? check;
  }
}
