// How a turn's end and its report become the outcome of an attempt.
import { createMessage, type LocalizedMessage } from "../../i18n/message";

const MAX_PLAN_LENGTH = 100_000;
const MAX_CAUSE_LENGTH = 2000;
const MAX_VERDICT_LINE_LENGTH = 200;

/** How Paseo says that a turn ended. `unknown`: the agent is idle, but no event for this turn has arrived. */
export type TurnEnd = { type: "completed" | "canceled" | "unknown" } | { type: "failed"; cause: string };

export type TurnOutcome =
  | { type: "done" | "blocked" | "noVerdict" | "cancelled" }
  | { type: "failed" | "interrupted"; reason: LocalizedMessage };

interface EndedTurn {
  end: TurnEnd;
  answer: string;
  /** False if a tool call follows `answer`. */
  endsOnAnswer: boolean;
  /** `answer` is the provider's error text. */
  isProviderError: boolean;
  /** False for a message that the user typed. */
  expectsVerdict: boolean;
}

/**
 * Parses the last line of `report`, ignoring the Markdown and labels that models add. Some models translate the word.
 */
export function parseVerdict(report: string): "done" | "blocked" | undefined {
  const lastLine = report.split("\n").findLast((line) => /\p{L}/u.test(line)) ?? "";
  const text = lastLine
    .slice(0, MAX_VERDICT_LINE_LENGTH)
    .replace(/[*_`#>]|\uFE0F/g, "")
    .replace(/^\P{L}*(status|verdict|result|상태|결과)(?!\p{L})/iu, "");
  // Any other punctuation may negate the word: "3/5 done", "[ ] done", "done?".
  if (/^[-–—•:=\s(["'“✅✔✓]*(done|완료)[.!。\s)\]"'”✅✔✓🎉]*$/iu.test(text)) return "done";
  return /^\P{L}*(blocked|차단됨)\s*($|[^\p{L}\s])/iu.test(text) ? "blocked" : undefined;
}

/** An idle agent proves nothing. Without a turn event, only a verdict at the very end shows that the role finished. */
export function classifyTurnOutcome(turn: EndedTurn): TurnOutcome {
  const { end, answer, endsOnAnswer } = turn;
  if (end.type === "failed") return toFailure(end.cause.slice(0, MAX_CAUSE_LENGTH));
  if (end.type === "canceled") return { type: "interrupted", reason: createMessage("jobs.stopped") };
  const verdict = parseVerdict(answer);
  if (verdict && endsOnAnswer) return { type: verdict };
  if (turn.isProviderError) return toFailure(answer.slice(-MAX_CAUSE_LENGTH));
  // Turn ids repeat, so even an event may belong to an earlier turn. A finished turn never ends on a tool call.
  if (end.type === "unknown" || !endsOnAnswer) {
    return { type: "interrupted", reason: createMessage("jobs.endUnseen") };
  }
  return { type: turn.expectsVerdict ? "noVerdict" : "done" };
}

function toFailure(cause: string): TurnOutcome {
  return { type: "failed", reason: createMessage("jobs.turnFailed", { cause }) };
}

/** Returns `answer` without its verdict, or undefined if that is empty or too long to show for approval. */
export function extractPlanText(answer: string): string | undefined {
  const text = parseVerdict(answer) ? answer.slice(0, answer.lastIndexOf("\n") + 1).trim() : answer;
  return text && text.length <= MAX_PLAN_LENGTH ? text : undefined;
}
