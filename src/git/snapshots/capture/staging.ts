// Adds files to the store's index while other processes may be changing them.
import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { join } from "node:path";
import { BYTES_PER_MB, SNAPSHOT_LIMITS, type ExclusionReason } from "../../../domain/snapshots";
import { isDiskFullError, joinNulTerminated, type GitRunner } from "../../client";
import { findBlockingAncestor } from "../../files";
import { getGitMode } from "../file-modes";
import type { ScanCache } from "./scan-cache";

const ABSENT_ERROR_CODES = ["ENOENT", "ENOTDIR", "ELOOP"];

/** A directory, a pipe, a socket and a device are `absent`, because git lists none of them. */
export type FileState =
  | { type: "covered"; stats: Stats }
  | { type: "excluded"; reason: ExclusionReason; fingerprint: string }
  | { type: "absent" };

export const ABSENT_FILE: FileState = { type: "absent" };

function createExcludedState(reason: ExclusionReason, stats?: Stats): FileState {
  return { type: "excluded", reason, fingerprint: stats ? `${stats.size}:${stats.mtimeMs}` : "" };
}

function createErrorState(error: unknown, stats?: Stats): FileState {
  const isAbsent = ABSENT_ERROR_CODES.includes((error as NodeJS.ErrnoException).code ?? "");
  return isAbsent ? ABSENT_FILE : createExcludedState("unreadable", stats);
}

/** `file` is a Buffer if its name is not UTF-8. Such a file is excluded, because a manifest stores paths as text. */
export function inspectFile(file: string | Buffer): FileState {
  let stats: Stats | undefined;
  try {
    stats = lstatSync(file);
    if (!stats.isFile() && !stats.isSymbolicLink()) return ABSENT_FILE;
    if (typeof file !== "string") return createExcludedState("unreadable", stats);
    if (stats.isFile()) accessSync(file, constants.R_OK);
    if (stats.size > SNAPSHOT_LIMITS.fileMb * BYTES_PER_MB) return createExcludedState("large", stats);
    return { type: "covered", stats };
  } catch (error) {
    return createErrorState(error, stats);
  }
}

async function updateIndex(runGit: GitRunner, options: string[], records: string[]): Promise<void> {
  if (records.length > 0) await runGit(["update-index", "-z", ...options], joinNulTerminated(records));
}

export function unstageFiles(runGit: GitRunner, paths: string[]): Promise<void> {
  return updateIndex(runGit, ["--force-remove", "--stdin"], paths);
}

/** The content of a link is its target. */
function readContent(file: string, stats: Stats): Buffer {
  if (stats.isSymbolicLink()) return readlinkSync(file, "buffer");
  // The flags keep a pipe or a link that has just replaced the file from blocking or redirecting the read.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Git reads a file twice and fails if the two reads differ, so this passes it the content of a single read. */
async function stageFromMemory(
  { directory, runGit, repository }: ScanCache,
  path: string,
  stats: Stats,
): Promise<FileState> {
  let content: Buffer;
  try {
    content = readContent(join(directory, path), stats);
  } catch (error) {
    await unstageFiles(runGit, [path]);
    return createErrorState(error, stats);
  }
  const output = await runGit(["hash-object", "-w", "--stdin"], content);
  const blobId = output.toString().trim();
  const indexEntry = `${getGitMode(stats)} ${blobId}\t${repository.prefix}${path}`;
  await updateIndex(runGit, ["--add", "--replace", "--index-info"], [indexEntry]);
  return { type: "covered", stats };
}

/**
 * Adds `paths` to the index. One file fails git's whole command, so a failure bisects `paths` to isolate it.
 * `fileStates` receives the state of each file that is inspected again.
 */
export async function stageFiles(
  cache: ScanCache,
  paths: string[],
  fileStates: Map<string, FileState>,
): Promise<void> {
  const { directory, runGit } = cache;
  try {
    await updateIndex(runGit, ["--add", "--replace", "--stdin"], paths);
    return;
  } catch (error) {
    if (isDiskFullError(error)) throw error;
  }
  for (const path of paths) {
    const state = findBlockingAncestor(directory, path) ? ABSENT_FILE : inspectFile(join(directory, path));
    fileStates.set(path, state);
  }
  const isCovered = (path: string): boolean => fileStates.get(path)?.type === "covered";
  const uncoveredPaths = paths.filter((path) => !isCovered(path));
  await unstageFiles(runGit, uncoveredPaths);
  const coveredPaths = paths.filter(isCovered);
  if (coveredPaths.length > 1) {
    const middleIndex = Math.ceil(coveredPaths.length / 2);
    await stageFiles(cache, coveredPaths.slice(0, middleIndex), fileStates);
    await stageFiles(cache, coveredPaths.slice(middleIndex), fileStates);
    return;
  }
  const [path = ""] = coveredPaths;
  const state = fileStates.get(path);
  if (state?.type === "covered") fileStates.set(path, await stageFromMemory(cache, path, state.stats));
}
