// What a team file's text means by itself, without the file system and the project's other files.
import { findPasteProblem, normalizeText } from "../base/text-files";
import { isRecord } from "../base/values";
import type { FieldProblem, FileProblem, Team } from "../domain/team";
import { createMessage, type LocalizedMessage } from "../i18n/message";
import { findClosestKey } from "./keys";
import {
  findFieldOffset,
  getLineNumber,
  listTruncationOffsets,
  parseSource,
  SourceSyntaxError,
  type ParsedSource,
} from "./parse";
import { normalizeTeam } from "./validate";

const MAX_PROBLEM_COUNT = 100;
/** How many typical fields make a file ours if it does not name a home workspace. */
const MIN_TEAM_INDICATOR_COUNT = 3;

export type LineProblem = Omit<FileProblem, "file">;

/** A file that has no team to show, not even a partial one. */
export interface RejectedContent {
  kind: "invalid" | "foreign";
  message: LocalizedMessage;
  line?: number;
}

/** With an error in `problems`, `team` is only what could be read. */
export type TeamFileContent = RejectedContent | { kind: "parsed"; team: Team; problems: LineProblem[] };

/** Tolerates a misspelt key. */
function findFieldValue(record: unknown, fieldName: string): unknown {
  if (!isRecord(record)) return undefined;
  return Object.entries(record).find(([key]) => findClosestKey(key, [fieldName]))?.[1];
}

/** Other tools use the same paths, and an invalid team must not be mistaken for one of their files. */
function isForeignFormat(value: unknown): boolean {
  const version = Number(findFieldValue(value, "version"));
  if (version >= 2) return true;
  const orchestrator = findFieldValue(value, "orchestrator");
  if (findFieldValue(orchestrator, "workspace") !== undefined) return false;
  const roles = findFieldValue(value, "roles");
  const hasProvider = [roles].flat().some((role) => findFieldValue(role, "provider"));
  const indicators = [version === 1, findFieldValue(value, "goal"), orchestrator, roles, hasProvider];
  return indicators.filter(Boolean).length < MIN_TEAM_INDICATOR_COUNT;
}

/** Returns the problems to list for one file: errors first, and at most `MAX_PROBLEM_COUNT`. */
export function selectProblems<Problem extends FieldProblem>(problems: Problem[]): Problem[] {
  const errors = problems.filter(({ severity }) => severity === "error");
  const otherProblems = problems.filter(({ severity }) => severity !== "error");
  return [...errors, ...otherProblems].slice(0, MAX_PROBLEM_COUNT);
}

/** Returns the problems that `selectProblems` selects, with their line numbers. */
export function locateProblems({ root, text }: ParsedSource, problems: FieldProblem[]): LineProblem[] {
  return selectProblems(problems).map((problem) => ({
    ...problem,
    line: getLineNumber(text, findFieldOffset(root, problem.path) ?? 0),
  }));
}

function listTruncationWarnings(source: ParsedSource): LineProblem[] {
  return listTruncationOffsets(source)
    .slice(0, MAX_PROBLEM_COUNT)
    .map((offset) => ({
      path: [],
      severity: "warning",
      message: createMessage("files.cutAtHash"),
      line: getLineNumber(source.text, offset),
    }));
}

export function parseContent(text: string, isJson: boolean): TeamFileContent {
  const normalizedText = normalizeText(text);
  try {
    const source = parseSource(normalizedText, isJson);
    if (source.value === null) return { kind: "invalid", message: createMessage("files.empty") };
    if (isForeignFormat(source.value)) return { kind: "foreign", message: createMessage("files.foreign") };
    const { team, problems } = normalizeTeam(source.value);
    return {
      kind: "parsed",
      team,
      problems: [...locateProblems(source, problems), ...listTruncationWarnings(source)],
    };
  } catch (error) {
    if (!(error instanceof SourceSyntaxError)) throw error;
    const line = getLineNumber(normalizedText, error.offset);
    const message = findPasteProblem(normalizedText, line) ?? error.localizedMessage;
    return { kind: "invalid", message, line };
  }
}
