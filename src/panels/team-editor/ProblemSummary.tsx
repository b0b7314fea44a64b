import type { ReactNode } from "react";
import type { DraftProblem } from "../../contracts/teams";
import { translateMessage } from "../runtime/translation";
import { Text } from "../ui/Text";
import { isBlockingProblem } from "./draft-problems";

/** The summary of a collapsed row, so that collapsing hides no problem. */
export function ProblemSummary({ problems }: { problems: DraftProblem[] }): ReactNode {
  return problems.map((problem, index) => (
    <Text key={index} variant="small" tone={isBlockingProblem(problem) ? "danger" : "warning"}>
      {translateMessage(problem.message)}
    </Text>
  ));
}
