import type { z } from "zod";
import { normalizeName } from "../base/names";
import { teamSchema, type FieldPath, type FieldProblem, type Team } from "../domain/team";
import { teammateSchema, type Teammate } from "../domain/teammate";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import { getFieldName } from "./keys";
import { createNormalizer } from "./normalize";
import { listOverlapNotices, listPathProblems, listTeammatePaths, listTeamPaths } from "./path-rules";

const normalizeTeamFields = createNormalizer(teamSchema);
const normalizeTeammateFields = createNormalizer(teammateSchema);

export function findError(problems: FieldProblem[]): FieldProblem | undefined {
  return problems.find(({ severity }) => severity === "error");
}

export function hasErrors(problems: FieldProblem[]): boolean {
  return findError(problems) !== undefined;
}

/**
 * Returns the normalized form of a team as a user or a model wrote it, with every problem that needs neither a file
 * system nor a host to find. With errors, `team` is what could be read: it has every field, but may fail the schema.
 */
export function normalizeTeam(input: unknown): { team: Team; problems: FieldProblem[] } {
  const { value: team, problems } = normalizeTeamFields(input);
  const reportedPaths = new Set(problems.map(({ path }) => path.join()));
  const furtherProblems = [
    ...listSchemaProblems(teamSchema, team),
    ...listRoleNameProblems(team),
    ...listPathProblems(listTeamPaths(team)),
    ...listOverlapNotices(team),
  ].filter(({ path }) => !reportedPaths.has(path.join()));
  return { team, problems: [...problems, ...furtherProblems] };
}

/** Does for one library teammate what `normalizeTeam` does for a team. */
export function normalizeTeammate(input: unknown): { teammate: Teammate; problems: FieldProblem[] } {
  const { value: teammate, problems } = normalizeTeammateFields(input);
  const schemaProblems = listSchemaProblems(teammateSchema, teammate);
  const pathProblems = listPathProblems(listTeammatePaths(teammate));
  return { teammate, problems: [...problems, ...schemaProblems, ...pathProblems] };
}

function describeExceededMaximum(
  { origin, maximum }: z.core.$ZodIssueTooBig,
  field: string,
): LocalizedMessage {
  const values = { field, max: Number(maximum) };
  // Only the lead's instructions have a maximum.
  if (field === "instructions") return createMessage("files.instructionsTooLong", values);
  if (origin === "array") return createMessage("files.tooMany", values);
  return createMessage(origin === "string" ? "files.tooLong" : "files.tooBig", values);
}

function describeIssue(issue: z.core.$ZodIssue, field: string): LocalizedMessage {
  if (field === "version") return createMessage("files.version");
  if (issue.code === "too_big") return describeExceededMaximum(issue, field);
  if (issue.code === "too_small") {
    return createMessage(issue.origin === "number" ? "files.tooSmall" : "files.missing", { field });
  }
  const expectsInteger = issue.code === "invalid_type" && issue.expected === "int";
  return createMessage(expectsInteger ? "files.expected.whole" : "files.wrongValue", { field });
}

function listSchemaProblems(schema: z.ZodType, value: unknown): FieldProblem[] {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return issues.map((issue) => {
    const path = issue.path as FieldPath;
    return { path, severity: "error", message: describeIssue(issue, getFieldName(path)) };
  });
}

function listRoleNameProblems({ roles }: Team): FieldProblem[] {
  const normalizedNames = roles.map(({ name }) => normalizeName(name));
  const problems: FieldProblem[] = [];
  for (const [roleIndex, { name, handoff }] of roles.entries()) {
    if (name.trim() && normalizedNames.indexOf(normalizeName(name)) !== roleIndex) {
      const message = createMessage("files.duplicateName", { name });
      problems.push({ path: ["roles", roleIndex, "name"], severity: "error", message });
    }
    for (const [targetIndex, targetName] of handoff.entries()) {
      if (normalizedNames.includes(normalizeName(targetName))) continue;
      const message = createMessage("files.handoffUnknown", { name: targetName });
      problems.push({ path: ["roles", roleIndex, "handoff", targetIndex], severity: "warning", message });
    }
  }
  return problems;
}
