// Scans a workspace and its nested repositories, each with a separate index, and merges them into one snapshot.
import { join } from "node:path";
import { groupBy } from "../../../base/collections";
import { AppError } from "../../../base/errors";
import { KeyedMutex } from "../../../base/locks";
import {
  BYTES_PER_MB,
  SNAPSHOT_LIMITS,
  type ExcludedPath,
  type ExclusionReason,
} from "../../../domain/snapshots";
import {
  awaitAll,
  createStoreGitRunner,
  isDiskFullError,
  joinNulTerminated,
  splitNulTerminated,
  type GitRunner,
} from "../../client";
import { EMPTY_TREE_ID, GIT_MODES, parseTreeRow } from "../../object-format";
import type { SnapshotManifest } from "../manifest";
import { removeUnusedIndexes } from "../store/indexes";
import { removeTemporaryObjects } from "../store/objects";
import { scanRepository, type RepositoryScan, type ScanBudget } from "./repository-scan";
import { openScanCache, type ScanCache } from "./scan-cache";

const MAX_CONCURRENT_SCANS = 4;
/** Stands for bytes that are not UTF-8 in a decoded path. */
const REPLACEMENT_CHARACTER = "\uFFFD";

export interface WorkspaceScanState {
  directory: string;
  storeDirectory: string;
  /** The key is `ScanCache.relativePath`. */
  caches: Map<string, ScanCache>;
  /** The tree of the last snapshot, and the subtrees that it was merged from. */
  mergedTree?: { subtreesJson: string; treeId: string };
}

interface Subtree {
  /** Empty, or ending in a slash. */
  path: string;
  treeId: string;
}

type RepositoryManifest = RepositoryScan["manifest"];

/** A repository's manifest, or why it has none. */
type ScanResult = { relativePath: string } & (
  { manifest: RepositoryManifest } | { exclusionReason: ExclusionReason }
);

interface WorkspaceScan {
  workspace: WorkspaceScanState;
  previousCaches: WorkspaceScanState["caches"];
  budget: ScanBudget;
  isLastAttempt: boolean;
}

async function scanRecursively(scan: WorkspaceScan, relativePath: string): Promise<ScanResult[]> {
  const { workspace, previousCaches, budget } = scan;
  const directory = join(workspace.directory, relativePath.slice(0, -1));
  const location = { directory, relativePath, storeDirectory: workspace.storeDirectory };
  const cache = await openScanCache(location, previousCaches.get(relativePath));
  const { manifest, nestedRepositories } = await scanRepository(cache, budget);
  workspace.caches.set(relativePath, cache);
  const scanSlots = new KeyedMutex<string>();
  const nestedResults = await awaitAll(
    nestedRepositories.map((path, index) =>
      scanSlots.runExclusive(`${index % MAX_CONCURRENT_SCANS}`, () =>
        scanNestedRepository(scan, relativePath + path),
      ),
    ),
  );
  return [{ relativePath, manifest }, ...nestedResults.flat()];
}

/** Excludes a repository that is over the limits, or that still fails after a repair of the store. */
async function scanNestedRepository(scan: WorkspaceScan, relativePath: string): Promise<ScanResult[]> {
  // A directory whose name is not UTF-8 cannot be a process's working directory.
  if (relativePath.includes(REPLACEMENT_CHARACTER)) return [{ relativePath, exclusionReason: "unreadable" }];
  try {
    return await scanRecursively(scan, relativePath);
  } catch (error) {
    if (error instanceof AppError) return [{ relativePath, exclusionReason: "nested" }];
    if (!scan.isLastAttempt || isDiskFullError(error)) throw error;
    return [{ relativePath, exclusionReason: "unreadable" }];
  }
}

/** Writes `baseTreeId` with each of `subtrees` at its path. A subtree with an empty path replaces `baseTreeId`. */
async function mergeTrees(
  runGit: GitRunner,
  subtrees: Subtree[],
  baseTreeId = EMPTY_TREE_ID,
): Promise<string> {
  const rootTreeId = subtrees.find(({ path }) => path === "")?.treeId ?? baseTreeId;
  const descendants = subtrees.filter(({ path }) => path !== "");
  if (descendants.length === 0) return rootTreeId;
  const rows =
    rootTreeId === EMPTY_TREE_ID ? [] : splitNulTerminated(await runGit(["ls-tree", "-z", rootTreeId]));
  const rowsByName = new Map(rows.map((row) => [parseTreeRow(row).path, row]));
  for (const [name, group] of groupBy(descendants, ({ path }) => path.slice(0, path.indexOf("/")))) {
    const existingRow = rowsByName.get(name);
    const existingTreeId = existingRow?.startsWith(GIT_MODES.tree)
      ? parseTreeRow(existingRow).objectId
      : undefined;
    const children = group.map(({ path, treeId }) => ({ path: path.slice(`${name}/`.length), treeId }));
    const childTreeId = await mergeTrees(runGit, children, existingTreeId);
    rowsByName.set(name, `${GIT_MODES.tree} tree ${childTreeId}\t${name}`);
  }
  const output = await runGit(["mktree", "-z"], joinNulTerminated([...rowsByName.values()]));
  return output.toString().trim();
}

/** Sorts every list, so that equal files give equal snapshot ids. */
function mergeManifests(treeId: string, results: ScanResult[]): SnapshotManifest {
  const coveredResults = results.filter((result) => "manifest" in result);
  const excludedRepositories = results
    .filter((result) => "exclusionReason" in result)
    .map(({ relativePath, exclusionReason }): ExcludedPath => [relativePath, exclusionReason]);

  function mergePaths(selectPaths: (manifest: RepositoryManifest) => string[]): string[] {
    return coveredResults
      .flatMap(({ relativePath, manifest }) => selectPaths(manifest).map((path) => relativePath + path))
      .sort();
  }

  function mergeEntries<Value>(
    selectEntries: (manifest: RepositoryManifest) => [string, Value][],
  ): [string, Value][] {
    return coveredResults
      .flatMap(({ relativePath, manifest }) =>
        selectEntries(manifest).map(([path, value]): [string, Value] => [relativePath + path, value]),
      )
      .sort();
  }

  return {
    treeId,
    defaultFileMode: coveredResults[0]?.manifest.defaultFileMode ?? 0,
    fileModes: mergeEntries(({ fileModes }) => fileModes),
    excludedPaths: [...mergeEntries(({ excludedPaths }) => excludedPaths), ...excludedRepositories].sort(),
    missingTrackedPaths: mergePaths(({ missingTrackedPaths }) => missingTrackedPaths),
    fingerprints: mergeEntries(({ fingerprints }) => fingerprints),
    heads: mergeEntries(({ heads }) => heads).map(([path, head]) => [path.slice(0, -1), head]),
    emptyDirectories: mergePaths(({ emptyDirectories }) => emptyDirectories),
  };
}

function removeUnusedStoreFiles({ storeDirectory, caches }: WorkspaceScanState): void {
  const failedCaches = [...caches.values()].filter(({ hasFailedCommand }) => hasFailedCommand);
  if (failedCaches.length > 0) removeTemporaryObjects(storeDirectory);
  for (const cache of failedCaches) cache.hasFailedCommand = false;
  removeUnusedIndexes(storeDirectory, [...caches.keys()]);
}

/** Stores the workspace's files, and updates `workspace` for the next scan. */
export async function scanWorkspace(
  workspace: WorkspaceScanState,
  { isLastAttempt }: { isLastAttempt: boolean },
): Promise<SnapshotManifest> {
  const previousCaches = workspace.caches;
  const budget = {
    remainingFiles: SNAPSHOT_LIMITS.files,
    remainingBytes: SNAPSHOT_LIMITS.totalMb * BYTES_PER_MB,
  };
  workspace.caches = new Map();
  const results = await scanRecursively({ workspace, previousCaches, budget, isLastAttempt }, "");
  removeUnusedStoreFiles(workspace);
  const subtrees = results
    .filter((result) => "manifest" in result)
    .map(({ relativePath, manifest }) => ({ path: relativePath, treeId: manifest.treeId }))
    .filter(({ treeId }) => treeId !== EMPTY_TREE_ID);
  const subtreesJson = JSON.stringify(subtrees);
  if (workspace.mergedTree?.subtreesJson !== subtreesJson) {
    const treeId = await mergeTrees(createStoreGitRunner(workspace.storeDirectory), subtrees);
    workspace.mergedTree = { subtreesJson, treeId };
  }
  return mergeManifests(workspace.mergedTree.treeId, results);
}
