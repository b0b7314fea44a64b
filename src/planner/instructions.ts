import { joinParagraphs, QUOTE_RULE, quoteUntrustedText } from "../base/text";
import type { LocalizedMessage } from "../i18n/message";
import { renderMessage } from "../i18n/render";

export const PLANNER_BRIEF =
  "You make proposals for a person to review. You only read: change no file and start no agent.";

const ANSWER_INSTRUCTION =
  "End your turn with the whole answer as one JSON object in a ```json block. Ask no questions.";

export function buildProposalPrompt(prompt: string): string {
  return joinParagraphs(prompt, PLANNER_BRIEF, QUOTE_RULE, ANSWER_INSTRUCTION);
}

export function buildCorrectionPrompt(problems: LocalizedMessage[]): string {
  const problemList = problems.map((problem) => `- ${renderMessage(problem)}`).join("\n");
  return joinParagraphs(
    "Your answer has problems. Correct them.",
    quoteUntrustedText("problems", problemList),
    ANSWER_INSTRUCTION,
  );
}
