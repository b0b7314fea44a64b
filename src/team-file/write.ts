import { lstatSync, rmSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { createDirectories, requireCheckout } from "../base/directories";
import { AppError, throwError } from "../base/errors";
import { normalizeName } from "../base/names";
import { escapesRoot } from "../base/real-paths";
import { MAX_TEXT_FILE_BYTES, normalizeText } from "../base/text-files";
import { isRecord } from "../base/values";
import type { FieldProblem, Team, TeamFile } from "../domain/team";
import { formatNewFile } from "./format";
import { isJsonFile, isTeamFilePath, listDirectory, TEAMS_DIRECTORY } from "./locations";
import { parseSource } from "./parse";
import { generatePatchedTexts } from "./patch/patch";
import { listSymlinkProblems } from "./path-rules";
import { TeamFileReader, type FileReadResult } from "./read";
import { findError, normalizeTeam } from "./validate";

const MAX_FILE_STEM_LENGTH = 50;
const BYTE_ORDER_MARK = "\uFEFF";
/** Windows has no file with a device's name, whatever its extension. */
const WINDOWS_DEVICE_NAME_PATTERN = /^(con|prn|aux|nul|(com|lpt)\d)$/;

interface TeamWrite {
  file: string;
  /** The hash of the file as it was read, or null for a new file. */
  hash: string | null;
  team: Team;
  /** For each role, its name in the file as it was read, or null for a new role. */
  origins: (string | null)[];
}

/** Also true for a broken symbolic link. */
function hasDirectoryEntry(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Returns `file` as it is now, or undefined if it does not exist. Throws if the plugin may not modify it. */
function readFileForUpdate(root: string, file: string): FileReadResult | undefined {
  if (!isTeamFilePath(file)) throwError("invalidFileName", { file });
  if (escapesRoot(root, file) || escapesRoot(root, dirname(file))) {
    throwError("linkOutsideProject", { folder: file });
  }
  if (!hasDirectoryEntry(join(root, file))) return undefined;
  const currentFile = new TeamFileReader(root).readFile(file);
  if (currentFile.teamFile.kind === "foreign") throwError("foreignFile", { file });
  return currentFile;
}

/** Returns the normalized `team`. Throws its first error. */
function requireValidTeam(root: string, input: Team): Team {
  const { team, problems } = normalizeTeam(input);
  const error = findError(problems) ?? findError(listSymlinkProblems(root, team));
  if (error) throw new AppError("invalidTeam", error.message);
  return team;
}

function findParsedTeam(teamFile: TeamFile): Team | undefined {
  if (teamFile.kind === "team") return teamFile.team;
  return teamFile.kind === "invalid" ? teamFile.partialTeam : undefined;
}

/**
 * Returns a copy of `team` with null in each field that has an error. Such a field was read as a substitute value, and
 * must be written even if the user kept that value.
 */
function clearInvalidFields(team: Team, problems: FieldProblem[]): Team {
  const clearedTeam = structuredClone(team);
  for (const { path } of problems.filter(({ severity }) => severity === "error")) {
    const parent = path
      .slice(0, -1)
      .reduce<unknown>((value, segment) => (Object(value) as Record<string, unknown>)[segment], clearedTeam);
    const key = String(path.at(-1));
    if (isRecord(parent) && key in parent) parent[key] = null;
  }
  return clearedTeam;
}

/** Returns `text` with the byte order mark and the line endings of `originalText`. */
function restoreTextFormat(text: string, originalText: string): string {
  const byteOrderMark = originalText.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const lineEnding = /\r\n?|\n/.exec(originalText)?.[0] ?? "\n";
  return byteOrderMark + text.replaceAll("\n", lineEnding);
}

/** Yields texts that should parse to `team`, the closest to the existing file first. */
function* generateUpdatedTexts(
  { teamFile, text }: FileReadResult,
  { file, team, origins }: TeamWrite,
): Generator<string> {
  const parsedTeam = findParsedTeam(teamFile);
  if (!parsedTeam || text === undefined) return;
  const before = clearInvalidFields(parsedTeam, teamFile.problems);
  if (isDeepStrictEqual(before, team)) yield text;
  const roleNames = parsedTeam.roles.map(({ name }) => normalizeName(name));
  const originIndexes = origins.map((name) => (name === null ? -1 : roleNames.indexOf(normalizeName(name))));
  const source = parseSource(normalizeText(text), isJsonFile(file));
  for (const patchedText of generatePatchedTexts(source, { before, after: team, originIndexes })) {
    yield restoreTextFormat(patchedText, text);
  }
}

/** Rewrites only what differs, and only with a text that is known to parse to the team. Returns the file's new hash. */
export async function writeTeamFile(directory: string, write: TeamWrite): Promise<string> {
  requireCheckout({ directory });
  // Nothing is awaited after this, so that no other write of the plugin comes between the hash check and the rename.
  const root = await realpath(directory);
  const { file, hash } = write;
  const currentFile = readFileForUpdate(root, file);
  if (hash !== (currentFile?.teamFile.hash ?? null)) throwError("fileChanged", { file });
  const team = requireValidTeam(root, write.team);
  const candidateTexts = currentFile
    ? generateUpdatedTexts(currentFile, { ...write, team })
    : [formatNewFile(team, isJsonFile(file))];
  for (const text of candidateTexts) {
    if (Buffer.byteLength(text) > MAX_TEXT_FILE_BYTES) throwError("fileTooLarge");
    const teamFile = new TeamFileReader(root).parseFile(file, text);
    if (teamFile.kind !== "team" || !isDeepStrictEqual(teamFile.team, team)) continue;
    if (text !== currentFile?.text) {
      createDirectories({ directory: root }, [dirname(join(root, file))]);
      writeFileAtomic.sync(join(root, file), text);
    }
    return teamFile.hash;
  }
  return throwError("fileNotWritable", { file });
}

/** A missing file counts as deleted. Throws if `expectedHash` is passed and the file has another hash. */
export async function deleteTeamFile(directory: string, file: string, expectedHash?: string): Promise<void> {
  const root = await realpath(directory);
  const path = join(root, file);
  if (!hasDirectoryEntry(path)) return;
  const currentHash = readFileForUpdate(root, file)?.teamFile.hash;
  if (expectedHash !== undefined && expectedHash !== currentHash) throwError("fileChanged", { file });
  rmSync(path);
}

function toFileStem(title: string): string {
  const words = normalizeName(title).match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["team"];
  const stem = [...words.join("-")].slice(0, MAX_FILE_STEM_LENGTH).join("");
  return WINDOWS_DEVICE_NAME_PATTERN.test(stem) ? `${stem}-team` : stem;
}

/** Returns an unused path for a new team whose home workspace has the title `homeTitle`. */
export async function findAvailableFilePath(root: string, homeTitle: string): Promise<string> {
  const existingFiles = await listDirectory(root, TEAMS_DIRECTORY);
  const usedPaths = new Set(existingFiles.map((file) => normalizeName(file).replace(/\.\w+$/, "")));
  const preferredPath = `${TEAMS_DIRECTORY}/${toFileStem(homeTitle)}`;
  let path = preferredPath;
  for (let suffix = 2; usedPaths.has(path); suffix++) path = `${preferredPath}-${suffix}`;
  return `${path}.yaml`;
}
