import type { DraftProblem } from "../../contracts/teams";
import { translateMessage } from "../runtime/translation";
import type { FormProps } from "../ui/form";

/** Returns the problems whose path starts with `pathPrefix`, such as `"roles", 2`, with that prefix removed. */
export function selectProblems(problems: DraftProblem[], ...pathPrefix: (string | number)[]): DraftProblem[] {
  return problems
    .filter(({ path }) => pathPrefix.every((segment, index) => path[index] === segment))
    .map((problem) => ({ ...problem, path: problem.path.slice(pathPrefix.length) }));
}

export function isBlockingProblem({ severity }: DraftProblem): boolean {
  return severity === "error";
}

/** Translates `problems`, and groups them by the first segment of their paths. */
export function groupProblemsByField(
  problems: DraftProblem[],
): Pick<FormProps<unknown>, "errors" | "warnings"> {
  const errors: Record<string, string> = {};
  const warnings: Record<string, string> = {};
  for (const problem of problems) {
    const textsByField = isBlockingProblem(problem) ? errors : warnings;
    const fieldName = String(problem.path[0]);
    const previousText = textsByField[fieldName];
    const text = translateMessage(problem.message);
    textsByField[fieldName] = previousText ? `${previousText}\n${text}` : text;
  }
  return { errors, warnings };
}
