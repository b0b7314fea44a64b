// Converts the comparison of a check run with a baseline to what a task stores.
import type { CheckDecision } from "../../checks/blame";
import type { CheckFailure, CheckResult, StoredRun, TaskCheck } from "../../domain/checks";
import type { CheckOutcome } from "../../domain/jobs/events";
import { createMessage, type LocalizedMessage } from "../../i18n/message";
import type { TimedRun } from "./check-round";

const MAX_EXCERPTS = 10;
const MAX_EXCERPT_LENGTH = 600;
const SHORT_OUTPUT_LENGTH = 3000;
const MAX_PATHS_IN_REASON = 5;

export interface Comparison {
  run: TimedRun;
  /** One for each try that the task answers for. Empty if any of them is unknown. */
  baselines: StoredRun[];
  newFailures: CheckFailure[];
}

/** One line of output can stand for several failures, as a count does. */
export function listFailureTexts(failures: CheckFailure[]): string[] {
  return [...new Set(failures.map(({ text }) => text))];
}

export function toTaskCheck({ run, baselines, newFailures }: Comparison, decision: CheckDecision): TaskCheck {
  const { failures, endedAt, ...result } = run;
  const excerpts = listFailureTexts(newFailures)
    .slice(0, MAX_EXCERPTS)
    .map((text) => text.slice(0, MAX_EXCERPT_LENGTH));
  const hasOldFailures = newFailures.length > 0 && newFailures.length < failures.length;
  // The end of a long output may be nothing but passing tests and totals.
  const needsExcerpts =
    hasOldFailures || (newFailures.length > 0 && run.output.length >= SHORT_OUTPUT_LENGTH);
  return {
    ...result,
    isPreexistingFailure: baselines.length > 0 && newFailures.length === 0,
    newFailures: needsExcerpts ? excerpts : undefined,
    hasOldFailures: hasOldFailures || undefined,
    causedBy: decision.type === "done" ? decision.causes?.[run.command] : undefined,
  };
}

/** At least one of `results` must have a setup problem. */
export function describeSetupProblem(results: CheckResult[]): LocalizedMessage {
  const { command, setupProblem } = results.find((result) => result.setupProblem)!;
  return createMessage(`jobs.checkSetup.${setupProblem!}`, { command });
}

/** Returns undefined for a task that keeps waiting. */
export function toCheckOutcome(decision: CheckDecision, checks: TaskCheck[]): CheckOutcome | undefined {
  const commands = "commands" in decision ? decision.commands.join(", ") : "";
  const block = (reason: LocalizedMessage): CheckOutcome => ({ type: "held", state: "blocked", reason });
  switch (decision.type) {
    case "wait":
      return undefined;
    case "repair":
    case "done":
      return { type: decision.type };
    case "failed":
      return { type: "held", state: "failed", reason: createMessage("jobs.checksFailed", { commands }) };
    case "setupProblem":
      return block(describeSetupProblem(checks));
    case "noBaseline":
      return block(createMessage("jobs.checksNoBaseline", { commands }));
    case "cleared":
      return block(createMessage("jobs.checksFailWithoutIt", { commands }));
    case "unproven": {
      const paths = decision.otherPaths.slice(0, MAX_PATHS_IN_REASON).join(", ");
      return block(
        createMessage(paths ? "jobs.checksFailElsewhere" : "jobs.checksUnproven", { commands, paths }),
      );
    }
  }
}
