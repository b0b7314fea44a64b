// Finds the user's repository and its ignore rules.
import { homedir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import {
  createStoreGitRunner,
  createUserGitRunner,
  queryGit,
  splitNulTerminated,
  type GitRunner,
} from "../../client";
import { isRegularFile } from "../../files";
import { findEnclosingGitDirectory, type GitDirectory } from "../../git-directory";
import { toGitPath } from "../../paths";
import { getDefaultExcludesFile } from "../store/setup";

/** The repository that contains a scanned directory. A directory outside any is its own `rootDirectory`. */
export interface Repository {
  rootDirectory: string;
  /** The scanned directory relative to `rootDirectory`: empty, or ending in a slash. */
  prefix: string;
  /** Files of ignore rules, in order of increasing precedence. */
  excludeFiles: string[];
  gitDirectory?: GitDirectory;
  /** Returns the files that are tracked although they match an ignore rule. */
  listTrackedIgnoredPaths(): Promise<string[]>;
}

/** Returns the options with which `git ls-files` applies `.gitignore` and `excludeFiles`. */
export function buildIgnoreOptions(excludeFiles: string[]): string[] {
  const fileOptions = excludeFiles.filter(isRegularFile).map((file) => `--exclude-from=${file}`);
  return ["--exclude-per-directory=.gitignore", ...fileOptions];
}

/** Returns the value of `core.excludesFile`. `refusedConfigFile` belongs to a repository that git refuses. */
async function findExcludesFile(directory: string, refusedConfigFile?: string): Promise<string> {
  const runGit = createUserGitRunner(directory);
  const queryArgs = ["--path", "core.excludesFile"];
  if (refusedConfigFile) {
    // With `--file`, git parses the file as data and applies none of its settings.
    const localFile = await queryGit(runGit, ["config", "--file", refusedConfigFile, ...queryArgs]);
    if (localFile) return localFile;
  }
  const configuredFile = await queryGit(runGit, ["config", ...queryArgs]);
  return configuredFile || join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
}

/** Returns whether the repository ignores the working directory of `runGit`, under any of `extraExcludeFiles`. */
async function isWorkingDirectoryIgnored(runGit: GitRunner, extraExcludeFiles: string[]): Promise<boolean> {
  // Git takes one excludes file at a time.
  const configVariants = extraExcludeFiles
    .filter(isRegularFile)
    .map((file) => ["-c", `core.excludesFile=${file}`]);
  for (const configArgs of configVariants.length > 0 ? configVariants : [[]]) {
    const ignoredPath = await queryGit(runGit, [
      "--no-literal-pathspecs",
      ...configArgs,
      "check-ignore",
      ".",
    ]);
    if (ignoredPath) return true;
  }
  return false;
}

/**
 * Returns undefined if the repository ignores `directory`. If git refuses the repository, the store's runner reads its
 * index and ignore files instead, so none of its configuration takes effect.
 */
async function openRepository(
  directory: string,
  gitDirectory: GitDirectory,
  storeDirectory: string,
): Promise<Repository | undefined> {
  const { rootDirectory, path, commonPath } = gitDirectory;
  const runUserGit = createUserGitRunner(directory);
  const reportedGitPath = await queryGit(runUserGit, ["rev-parse", "--git-dir"]);
  const isRefused = reportedGitPath === "";
  const workTree = { directory, rootDirectory, indexFile: join(path, "index") };
  const runGit = isRefused ? createStoreGitRunner(storeDirectory, workTree) : runUserGit;
  const excludesFile = await findExcludesFile(directory, isRefused ? join(commonPath, "config") : undefined);
  const excludeFiles = [resolve(rootDirectory, excludesFile), join(commonPath, "info", "exclude")];
  const relativePath = toGitPath(relative(rootDirectory, directory)).replaceAll(sep, "/");
  const prefix = rootDirectory === directory ? "" : `${relativePath}/`;
  if (prefix) {
    // The store's runner reads neither the user's excludes file nor the repository's `info/exclude`.
    const isIgnored = await isWorkingDirectoryIgnored(runGit, isRefused ? excludeFiles : []);
    if (isIgnored) return undefined;
  }

  function listTrackedIgnoredPaths(): Promise<string[]> {
    const args = ["ls-files", "-z", "--cached", "--ignored", ...buildIgnoreOptions(excludeFiles)];
    return runGit(args).then(splitNulTerminated, () => []);
  }

  return { rootDirectory, prefix, excludeFiles, gitDirectory, listTrackedIgnoredPaths };
}

/** A directory that the enclosing repository ignores counts as being in none. */
export async function resolveRepository(directory: string, storeDirectory: string): Promise<Repository> {
  const gitDirectory = findEnclosingGitDirectory(directory);
  if (gitDirectory) {
    const repository = await openRepository(directory, gitDirectory, storeDirectory);
    if (repository) return repository;
  }
  const excludesFile = await findExcludesFile(directory);
  return {
    rootDirectory: directory,
    prefix: "",
    excludeFiles: [getDefaultExcludesFile(storeDirectory), resolve(directory, excludesFile)],
    listTrackedIgnoredPaths: () => Promise.resolve([]),
  };
}
