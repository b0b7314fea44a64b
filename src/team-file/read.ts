import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { hasErrorCode, throwError, toLocalizedMessage } from "../base/errors";
import { hashJson } from "../base/ids";
import { normalizeName } from "../base/names";
import { escapesRoot } from "../base/real-paths";
import { normalizeText, readTextFile } from "../base/text-files";
import type { FieldProblem, Team, TeamFile } from "../domain/team";
import { createMessage } from "../i18n/message";
import { locateProblems, selectProblems, type LineProblem, type RejectedContent } from "./content";
import { ContentCache } from "./content-cache";
import { AGENTS_DIRECTORY, isJsonFile, isTeamFilePath, listDirectory, TEAMS_DIRECTORY } from "./locations";
import { parseSource } from "./parse";
import { listSymlinkProblems } from "./path-rules";
import { hasErrors } from "./validate";

export interface FileReadResult {
  teamFile: TeamFile;
  /** Absent if the file could not be read. */
  text?: string;
}

function createRejectedFile(
  file: string,
  hash: string,
  { kind, message, line = 1 }: RejectedContent,
): TeamFile {
  const severity = kind === "foreign" ? "notice" : "error";
  return { file, hash, kind, problems: [{ file, line, path: [], severity, message }] };
}

/** Returns the result for a file that could not be read. What is not a regular file belongs to another tool. */
export function createUnreadableFile(file: string, error: unknown): TeamFile {
  const kind = hasErrorCode(error, "notAFile") ? "foreign" : "invalid";
  return createRejectedFile(file, "", { kind, message: toLocalizedMessage(error) });
}

/** Returns `problems` with their line numbers in `text`. The cache keeps no positions, so this parses `text` again. */
function locateInText(file: string, text: string, problems: FieldProblem[]): LineProblem[] {
  if (problems.length === 0) return [];
  return locateProblems(parseSource(normalizeText(text), isJsonFile(file)), problems);
}

/** Reads the team files of one project. A file conflicts with those that the same reader has read before it. */
export class TeamFileReader {
  private readonly filesByWorkspaceName = new Map<string, string>();

  /** `root` is the project's real directory. */
  constructor(
    private readonly root: string,
    private readonly cache = new ContentCache(),
  ) {}

  /** Never throws: a failure is a problem in the result. */
  readFile(file: string): FileReadResult {
    try {
      if (escapesRoot(this.root, file)) throwError("linkOutsideProject", { folder: file });
      const text = readTextFile(join(this.root, file));
      return { teamFile: this.parseFile(file, text), text };
    } catch (error) {
      return { teamFile: createUnreadableFile(file, error) };
    }
  }

  /** Returns what `readFile` would return if `file` contained `text`. */
  parseFile(file: string, text: string): TeamFile {
    const hash = hashJson(text);
    const content = this.cache.getContent(text, isJsonFile(file));
    if (content.kind !== "parsed") return createRejectedFile(file, hash, content);
    const { team } = content;
    const projectProblems = hasErrors(content.problems) ? [] : this.checkAgainstProject(file, team);
    const allProblems = [...content.problems, ...locateInText(file, text, projectProblems)];
    const problems = selectProblems(allProblems).map((problem) => ({ ...problem, file }));
    if (hasErrors(problems)) return { file, hash, kind: "invalid", partialTeam: team, problems };
    return { file, hash, kind: "team", team, problems };
  }

  private checkAgainstProject(file: string, team: Team): FieldProblem[] {
    const symlinkProblems = listSymlinkProblems(this.root, team);
    if (hasErrors(symlinkProblems)) return symlinkProblems;
    return [...symlinkProblems, ...this.reserveWorkspaces(file, team)];
  }

  /** Records the workspaces that `team` names. Returns a warning for each that an earlier file has named. */
  private reserveWorkspaces(file: string, { orchestrator }: Team): FieldProblem[] {
    const warnings: FieldProblem[] = [];
    for (const workspace of [orchestrator.workspace, ...orchestrator.sharedWorkspaces]) {
      const ownerFile = this.filesByWorkspaceName.get(normalizeName(workspace)) ?? file;
      this.filesByWorkspaceName.set(normalizeName(workspace), ownerFile);
      if (ownerFile === file) continue;
      warnings.push({
        path: ["orchestrator", workspace === orchestrator.workspace ? "workspace" : "sharedWorkspaces"],
        severity: "warning",
        message: createMessage("files.claimed", { workspace, other: ownerFile }),
      });
    }
    return warnings;
  }
}

/** Returns the project's team files in order of precedence: of two that name one workspace, the earlier one counts. */
export async function readTeamFiles(directory: string, cache?: ContentCache): Promise<TeamFile[]> {
  const root = await realpath(directory);
  const paths = [
    ...(await listDirectory(root, AGENTS_DIRECTORY)),
    ...(await listDirectory(root, TEAMS_DIRECTORY)),
  ];
  const reader = new TeamFileReader(root, cache);
  return paths.filter(isTeamFilePath).map((file) => reader.readFile(file).teamFile);
}
