// Lists the paths of one repository that may differ from the store's index.
import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { awaitAll, splitNulTerminated } from "../../client";
import { findBlockingAncestor, tryStat } from "../../files";
import { findGitDirectory } from "../../git-directory";
import { listParentPaths } from "../../paths";
import { buildIgnoreOptions, type Repository } from "./repository";
import { createPluginDataMatcher, type ScanCache } from "./scan-cache";

export interface CandidatePaths {
  /** In the index, and possibly changed. */
  dirtyPaths: Set<string>;
  /** Not in the index. */
  newPaths: Set<string>;
  /** In the index, and to be removed from it. */
  removedPaths: Set<string>;
  /** Each ends in a slash. */
  nestedRepositories: Set<string>;
  /** For each new path that is not UTF-8, the bytes of its absolute path. */
  rawPaths: Map<string, Buffer>;
}

/** Covers the user's index, and the ignore files outside the scanned directory. */
function computeIgnoreRulesFingerprint({
  rootDirectory,
  prefix,
  excludeFiles,
  gitDirectory,
}: Repository): string {
  const ancestorFiles = ["", ...listParentPaths(prefix)].map((parent) =>
    join(rootDirectory, parent, ".gitignore"),
  );
  const indexFiles = gitDirectory ? [join(gitDirectory.path, "index")] : [];
  return [...excludeFiles, ...ancestorFiles, ...indexFiles]
    .map((file) => tryStat(file, statSync)?.ctimeMs)
    .join();
}

function listFiles({ runGit }: ScanCache, options: string[]): Promise<Buffer> {
  return runGit(["ls-files", "-z", ...options]);
}

/** Updates `trackedIgnoredPaths` and `missingTrackedPaths`. Returns the paths in the index that are now ignored. */
async function applyIgnoreRules(cache: ScanCache): Promise<string[]> {
  const { repository } = cache;
  const ignoreOptions = buildIgnoreOptions(repository.excludeFiles);
  const [trackedIgnoredPaths, indexedIgnoredPaths] = await awaitAll([
    repository.listTrackedIgnoredPaths(),
    listFiles(cache, ["--cached", "--ignored", ...ignoreOptions]).then(splitNulTerminated),
  ]);
  const indexedPaths = new Set(indexedIgnoredPaths);
  cache.trackedIgnoredPaths = new Set(trackedIgnoredPaths);
  cache.missingTrackedPaths = new Set(trackedIgnoredPaths.filter((path) => !indexedPaths.has(path)));
  return indexedIgnoredPaths.filter((path) => !cache.trackedIgnoredPaths.has(path));
}

function parseRawPaths(directory: string, output: Buffer): Map<string, Buffer> {
  const names = isUtf8(output) ? [] : output.toString("latin1").split("\0");
  return new Map(
    names
      .map((name) => Buffer.from(name, "latin1"))
      .filter((bytes) => !isUtf8(bytes))
      .map((bytes) => [bytes.toString(), Buffer.concat([Buffer.from(`${directory}/`), bytes])]),
  );
}

/** Returns a function from a path to the outermost nested repository that contains it, with a trailing slash. */
function createRepositoryFinder(directory: string): (path: string) => string | undefined {
  const repositoriesByParent = new Map<string, string | undefined>([[".", undefined]]);
  return function findEnclosingRepository(path): string | undefined {
    const parent = posix.dirname(path);
    if (!repositoriesByParent.has(parent)) {
      const isRepository =
        findGitDirectory(join(directory, parent)) && !findBlockingAncestor(directory, `${parent}/.git`);
      const parentRepository = isRepository ? `${parent}/` : undefined;
      repositoriesByParent.set(parent, findEnclosingRepository(parent) ?? parentRepository);
    }
    return repositoriesByParent.get(parent);
  };
}

export async function listCandidatePaths(cache: ScanCache): Promise<CandidatePaths> {
  const { runGit, directory, repository } = cache;
  const rulesFingerprint = computeIgnoreRulesFingerprint(repository);
  const [statusRecords, untrackedOutput, indexedPaths] = await awaitAll([
    runGit(["diff-files", "-z", "--name-status", "--relative"]).then(splitNulTerminated),
    listFiles(cache, ["--others", ...buildIgnoreOptions(repository.excludeFiles)]),
    cache.treeId ? [] : listFiles(cache, ["--cached"]).then(splitNulTerminated),
  ]);
  const isPluginData = createPluginDataMatcher(cache);
  const untrackedPaths = splitNulTerminated(untrackedOutput).filter((path) => !isPluginData(path));
  // Statuses alternate with paths.
  const changedPaths = statusRecords.filter((_, index) => index % 2 === 1);
  const removedPaths = new Set(changedPaths.filter((_, index) => statusRecords[index * 2] === "D"));
  const dirtyPaths = new Set([...indexedPaths, ...changedPaths]);
  const listedPaths = [...dirtyPaths, ...untrackedPaths];

  if (
    rulesFingerprint !== cache.ignoreRulesFingerprint ||
    listedPaths.some((path) => path.endsWith(".gitignore"))
  ) {
    cache.ignoreRulesFingerprint = rulesFingerprint;
    const ignoredPaths = await applyIgnoreRules(cache);
    for (const path of ignoredPaths) removedPaths.add(path);
  }

  const findEnclosingRepository = createRepositoryFinder(directory);
  const newPaths = new Set(untrackedPaths);
  const nestedRepositories = new Set<string>();
  // Git lists a nested repository as one path, unless the index has files in it from before its `.git` appeared.
  for (const path of listedPaths.filter((listedPath) => !removedPaths.has(listedPath))) {
    const repositoryPath = findEnclosingRepository(path) ?? path;
    if (!repositoryPath.endsWith("/")) continue;
    nestedRepositories.add(repositoryPath);
    newPaths.delete(path);
    if (dirtyPaths.has(path)) removedPaths.add(path);
  }
  for (const path of cache.missingTrackedPaths) {
    const isExcluded =
      findBlockingAncestor(directory, path) || findEnclosingRepository(path) || isPluginData(path);
    if (!isExcluded) newPaths.add(path);
  }
  const rawPaths = parseRawPaths(directory, untrackedOutput);
  return { dirtyPaths, newPaths, removedPaths, nestedRepositories, rawPaths };
}
