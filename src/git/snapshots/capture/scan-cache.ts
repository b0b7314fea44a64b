import type { ExecFileException } from "node:child_process";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isPathInside } from "../../../base/real-paths";
import { createStoreGitRunner, type GitRunner } from "../../client";
import { findEnclosingGitDirectory } from "../../git-directory";
import { toGitPath } from "../../paths";
import { getIndexFile } from "../store/indexes";
import { readDefaultFileMode } from "../store/setup";
import type { DirectoryCache } from "./directory-walk";
import { resolveRepository, type Repository } from "./repository";

const MAX_BUS_ERROR_ATTEMPTS = 5;

/** A repository of a workspace, or the workspace's root directory. */
interface ScanLocation {
  directory: string;
  /** Relative to the workspace's directory: empty, or ending in a slash. */
  relativePath: string;
  storeDirectory: string;
}

/** What stays in memory between two scans of a location. Without it, a scan inspects every file. */
export interface ScanCache extends ScanLocation {
  /** Runs git on the store's index for this location. */
  runGit: GitRunner;
  repository: Repository;
  /** The git directory that enclosed `directory` when the cache was created. A change invalidates the cache. */
  enclosingGitPath?: string;
  defaultFileMode: number;
  /** The modes that differ from `getDefaultMode`, by path. */
  fileModes: Map<string, number>;
  /** The ctime of each recently changed file. Git compares times in whole seconds, so it can miss a second change. */
  recentChangeTimes: Map<string, number>;
  /** The files that the user's repository tracks although they match an ignore rule. */
  trackedIgnoredPaths: Set<string>;
  /** Those of `trackedIgnoredPaths` that the store's index lacks. */
  missingTrackedPaths: Set<string>;
  directories: DirectoryCache;
  /** Changes with the files that decide what is ignored. */
  ignoreRulesFingerprint?: string;
  /** The tree of the index, which excludes the nested repositories. */
  treeId?: string;
  /** A git command has failed, and may have left a temporary object. */
  hasFailedCommand?: boolean;
}

/** Git maps a file into memory to hash it, and is killed by SIGBUS if another process truncates it meanwhile. */
function addBusErrorRetry(runGit: GitRunner, onFailure: () => void): GitRunner {
  return async (args, input) => {
    for (let attemptCount = 1; ; attemptCount++) {
      try {
        return await runGit(args, input);
      } catch (error) {
        onFailure();
        const isBusError = (error as ExecFileException).signal === "SIGBUS";
        if (!isBusError || attemptCount === MAX_BUS_ERROR_ATTEMPTS) throw error;
      }
    }
  };
}

/** Returns `previousCache` if it is still valid for `location`, and otherwise an empty cache. */
export async function openScanCache(location: ScanLocation, previousCache?: ScanCache): Promise<ScanCache> {
  const { directory, relativePath, storeDirectory } = location;
  const enclosingGitPath = findEnclosingGitDirectory(directory)?.path;
  if (previousCache && previousCache.enclosingGitPath === enclosingGitPath) return previousCache;
  const repository = await resolveRepository(directory, storeDirectory);
  const indexFile = getIndexFile(storeDirectory, relativePath);
  const workTree = { directory, rootDirectory: repository.rootDirectory, indexFile };

  function handleFailure(): void {
    cache.hasFailedCommand = true;
    rmSync(`${indexFile}.lock`, { force: true });
  }

  const cache: ScanCache = {
    ...location,
    runGit: addBusErrorRetry(createStoreGitRunner(storeDirectory, workTree), handleFailure),
    repository,
    enclosingGitPath,
    defaultFileMode: readDefaultFileMode(storeDirectory),
    fileModes: new Map(),
    recentChangeTimes: new Map(),
    trackedIgnoredPaths: new Set(),
    missingTrackedPaths: new Set(),
    directories: new Map(),
  };
  return cache;
}

/** The plugin's data, connector secrets included, is inside `directory` when that is the home directory. */
export function createPluginDataMatcher({
  directory,
  storeDirectory,
}: ScanLocation): (path: string) => boolean {
  const dataDirectory = toGitPath(dirname(dirname(storeDirectory)));
  const scannedDirectory = toGitPath(directory);
  const hasOverlap =
    isPathInside(dataDirectory, scannedDirectory) || isPathInside(scannedDirectory, dataDirectory);
  return (path) => hasOverlap && isPathInside(join(scannedDirectory, path), dataDirectory);
}
