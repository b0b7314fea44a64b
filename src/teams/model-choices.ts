import { findModelChoiceProblem, type ModelChoice, type Provider } from "../domain/provider";
import type { FieldPath, FieldProblem, Team } from "../domain/team";

/** Reports each provider, model and effort of the team that `providers` do not offer. */
export function listModelChoiceProblems(
  { orchestrator, roles }: Team,
  providers: Provider[],
): FieldProblem[] {
  function checkChoice(choice: ModelChoice, ownerPath: FieldPath): FieldProblem[] {
    // A missing provider is reported by the schema.
    const problem = choice.provider ? findModelChoiceProblem(providers, choice) : null;
    return problem
      ? [{ path: [...ownerPath, problem.field], severity: "error", message: problem.message }]
      : [];
  }
  return [
    ...checkChoice(orchestrator, ["orchestrator"]),
    ...roles.flatMap((role, index) => checkChoice(role, ["roles", index])),
  ];
}
