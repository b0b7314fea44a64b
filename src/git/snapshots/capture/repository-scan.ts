// Updates the store's index for one repository, without the repositories nested in it.
import type { Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { getErrorMessage, throwError } from "../../../base/errors";
import { SNAPSHOT_LIMITS, type ExcludedPath } from "../../../domain/snapshots";
import { awaitAll, splitNulTerminated } from "../../client";
import { readHead } from "../../head";
import { EMPTY_TREE_ID } from "../../object-format";
import { listParentPaths } from "../../paths";
import { getDefaultMode, getPermissionBits, isExecutableFile } from "../file-modes";
import type { SnapshotManifest } from "../manifest";
import { listCandidatePaths } from "./candidates";
import { TIME_RESOLUTION_MS, walkDirectories } from "./directory-walk";
import { buildIgnoreOptions } from "./repository";
import { createPluginDataMatcher, type ScanCache } from "./scan-cache";
import { ABSENT_FILE, inspectFile, stageFiles, unstageFiles, type FileState } from "./staging";

const FILES_PER_YIELD = 2000;
const WRITE_BITS = 0o222;

/** What one snapshot may still read, across all its repositories. */
export interface ScanBudget {
  remainingFiles: number;
  remainingBytes: number;
}

export interface RepositoryScan {
  /** Its paths are relative to the scanned directory. */
  manifest: Required<SnapshotManifest>;
  /** Each ends in a slash. */
  nestedRepositories: string[];
}

interface IndexUpdate {
  pathsToAdd: string[];
  pathsToRemove: string[];
  /** Has each path to add or remove, and each excluded file. */
  fileStates: Map<string, FileState>;
  nestedRepositories: Set<string>;
}

/** Claude Code's sandbox mounts over empty, read-only dotfiles, which exist only while a command runs. */
function isSandboxPlaceholder(path: string, stats: Stats): boolean {
  return stats.size === 0 && (stats.mode & WRITE_BITS) === 0 && /(^|\/)\./.test(path);
}

async function listIgnoredPaths({ runGit, repository }: ScanCache): Promise<string[]> {
  const ignoreOptions = buildIgnoreOptions(repository.excludeFiles);
  const output = await runGit(["ls-files", "-z", "--others", "--ignored", "--directory", ...ignoreOptions]);
  const paths = splitNulTerminated(output);
  // Git also lists a directory that contains only ignored files, just ahead of those files.
  return paths.filter((path, index) => !(path.endsWith("/") && paths[index + 1]?.startsWith(path)));
}

/** Decides what to add to the index and what to remove from it, and deducts that from `budget`. */
async function planIndexUpdate(cache: ScanCache, budget: ScanBudget): Promise<IndexUpdate> {
  const { directory, recentChangeTimes: previousChangeTimes } = cache;
  const { dirtyPaths, newPaths, removedPaths, nestedRepositories, rawPaths } =
    await listCandidatePaths(cache);
  const fileCount = dirtyPaths.size + newPaths.size;
  if (fileCount > budget.remainingFiles) throwError("snapshotTooLarge", SNAPSHOT_LIMITS);
  const update: IndexUpdate = {
    pathsToAdd: [],
    pathsToRemove: [],
    fileStates: new Map(),
    nestedRepositories,
  };
  const paths = [...new Set([...removedPaths, ...dirtyPaths, ...newPaths, ...previousChangeTimes.keys()])];
  const recentThreshold = Date.now() - TIME_RESOLUTION_MS;
  let newBytes = 0;
  cache.recentChangeTimes = new Map();
  for (const [index, path] of paths.entries()) {
    if ((index + 1) % FILES_PER_YIELD === 0) await setImmediate();
    const isNew = newPaths.has(path);
    const state = removedPaths.has(path)
      ? ABSENT_FILE
      : inspectFile(rawPaths.get(path) ?? join(directory, path));
    if (state.type !== "covered") {
      update.fileStates.set(path, state);
      if (!isNew) update.pathsToRemove.push(path);
      continue;
    }
    const { stats } = state;
    if (isNew && isSandboxPlaceholder(path, stats)) continue;
    if (stats.ctimeMs > recentThreshold) cache.recentChangeTimes.set(path, stats.ctimeMs);
    if (!isNew && !dirtyPaths.has(path)) {
      if (previousChangeTimes.get(path) === stats.ctimeMs) continue;
      // Git has missed this change, and hashes the file again only if the index lacks it.
      update.pathsToRemove.push(path);
    }
    update.pathsToAdd.push(path);
    update.fileStates.set(path, state);
    if (isNew) newBytes += stats.size;
  }
  if (newBytes > budget.remainingBytes) throwError("snapshotTooLarge", SNAPSHOT_LIMITS);
  budget.remainingFiles -= fileCount;
  budget.remainingBytes -= newBytes;
  return update;
}

/** Records in `cache` the modes that git would lose, and which tracked files the index lacks. */
function recordFileStates(cache: ScanCache, fileStates: Map<string, FileState>): void {
  for (const [path, state] of fileStates) {
    cache.fileModes.delete(path);
    if (state.type !== "covered") {
      cache.recentChangeTimes.delete(path);
      if (cache.trackedIgnoredPaths.has(path)) cache.missingTrackedPaths.add(path);
      continue;
    }
    cache.missingTrackedPaths.delete(path);
    const { stats } = state;
    const mode = getPermissionBits(stats);
    const defaultMode = getDefaultMode(cache.defaultFileMode, isExecutableFile(stats));
    if (!stats.isSymbolicLink() && mode !== defaultMode) cache.fileModes.set(path, mode);
  }
}

/** Returns the id of the tree that the index has for the scanned directory. */
async function writeTree({ runGit, repository }: ScanCache): Promise<string> {
  try {
    const output = await runGit(["write-tree", `--prefix=${repository.prefix}`]);
    return output.toString().trim();
  } catch (error) {
    if (/prefix .* not found/.test(getErrorMessage(error))) return EMPTY_TREE_ID;
    throw error;
  }
}

/** Updates `cache.directories`, and returns the ignored paths. */
async function scanUnindexedPaths(cache: ScanCache, nestedRepositories: Set<string>): Promise<string[]> {
  const isInNestedRepository = (path: string): boolean =>
    nestedRepositories.has(path) ||
    listParentPaths(path).some((parent) => nestedRepositories.has(`${parent}/`));
  const listedPaths = await listIgnoredPaths(cache);
  const ignoredPaths = new Set(listedPaths.filter((path) => !isInNestedRepository(path)));
  const isPluginData = createPluginDataMatcher(cache);
  const shouldSkip = (path: string): boolean =>
    ignoredPaths.has(path) || nestedRepositories.has(path) || isPluginData(path);
  cache.directories = await walkDirectories(cache.directory, cache.directories, shouldSkip);
  return [...ignoredPaths];
}

async function buildManifest(
  cache: ScanCache,
  treeId: string,
  fileStates: Map<string, FileState>,
  ignoredPaths: string[],
): Promise<Required<SnapshotManifest>> {
  const { directories, missingTrackedPaths, fileModes, defaultFileMode } = cache;
  const { gitDirectory } = cache.repository;
  const excludedFiles = [...fileStates].flatMap(([path, state]) =>
    state.type === "excluded" ? { path, ...state } : [],
  );
  return {
    treeId,
    defaultFileMode,
    fileModes: [...fileModes],
    excludedPaths: [
      ...excludedFiles.map(({ path, reason }): ExcludedPath => [path, reason]),
      ...ignoredPaths
        .filter((path) => !missingTrackedPaths.has(path))
        .map((path): ExcludedPath => [path, "ignored"]),
    ],
    missingTrackedPaths: [...missingTrackedPaths],
    fingerprints: excludedFiles.map(({ path, fingerprint }) => [path, fingerprint]),
    heads: gitDirectory ? [["", await readHead(gitDirectory)]] : [],
    emptyDirectories: [...directories].flatMap(([path, { isEmpty }]) => (path && isEmpty ? path : [])),
  };
}

export async function scanRepository(cache: ScanCache, budget: ScanBudget): Promise<RepositoryScan> {
  const { pathsToAdd, pathsToRemove, fileStates, nestedRepositories } = await planIndexUpdate(cache, budget);
  const previousDirectories = cache.directories;
  await unstageFiles(cache.runGit, pathsToRemove);
  const staging = stageFiles(cache, pathsToAdd, fileStates);
  // The ignored paths depend on a staged file only if a rule matches it. Otherwise both steps run concurrently.
  if (pathsToAdd.some((path) => cache.trackedIgnoredPaths.has(path))) await staging;
  const unchangedTreeId = pathsToAdd.length + pathsToRemove.length === 0 ? cache.treeId : undefined;
  const [treeId, ignoredPaths] = await awaitAll([
    staging.then(() => unchangedTreeId ?? writeTree(cache)),
    scanUnindexedPaths(cache, nestedRepositories),
  ]);
  recordFileStates(cache, fileStates);
  const hasNewRepository = [...cache.directories].some(
    ([path, { isRepository }]) => path && isRepository && !previousDirectories.get(path)?.isRepository,
  );
  if (hasNewRepository) {
    // Without `treeId`, a scan lists the whole index, and so finds the files that now belong to a nested repository.
    cache.treeId = undefined;
    return scanRepository(cache, budget);
  }
  cache.treeId = treeId;
  const manifest = await buildManifest(cache, treeId, fileStates, ignoredPaths);
  return { manifest, nestedRepositories: [...nestedRepositories] };
}
