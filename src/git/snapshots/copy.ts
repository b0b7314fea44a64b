// Writes a snapshot to a temporary directory, so that a check can run on files that the checkout never had.
import { copyFile, mkdir, mkdtemp, readdir, readlink, realpath, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createStoreGitRunner, joinNulTerminated, type GitRunner } from "../client";
import type { SnapshotManifest } from "./manifest";

const LINKED_DIRECTORIES = new Set([".venv", "venv", "vendor"]);
/** Tools write to these directories of `node_modules`, and would mistake the copy's results for the checkout's. */
const PACKAGE_CACHES = new Set([".cache", ".vite", ".vite-temp", ".vitest", ".tmp"]);
const ENVIRONMENT_FILE_PATTERN = /^\.env(\.|$)/;

/** A snapshot's files in a temporary directory, with links to the checkout's installed dependencies. */
export interface SnapshotCopy {
  directory: string;
  /** Replaces the directory's contents, with each of `revertedPaths` as it is in the tree `baseTreeId`. */
  write(revertedPaths: string[], baseTreeId: string): Promise<void>;
  remove(): Promise<void>;
}

/**
 * Links each installed package separately. A package manager that clears `targetDirectory` then removes only links,
 * and the relative link to a package of the project resolves to its copy.
 */
async function linkPackages(sourceDirectory: string, targetDirectory: string): Promise<void> {
  await mkdir(targetDirectory, { recursive: true });
  const entries = await readdir(sourceDirectory, { withFileTypes: true });
  for (const entry of entries.filter(({ name }) => !PACKAGE_CACHES.has(name))) {
    const sourcePath = join(sourceDirectory, entry.name);
    const targetPath = join(targetDirectory, entry.name);
    if (entry.isSymbolicLink()) await symlink(await readlink(sourcePath), targetPath);
    else if (entry.isFile()) await copyFile(sourcePath, targetPath);
    else if (entry.name.startsWith("@")) await linkPackages(sourcePath, targetPath);
    else await symlink(sourcePath, targetPath, "junction");
  }
}

/** Adds the ignored dependencies and `.env` files. Build output is omitted, so that a check cannot overwrite it. */
async function addIgnoredFiles(
  directory: string,
  copyDirectory: string,
  { excludedPaths }: SnapshotManifest,
): Promise<void> {
  for (const [path] of excludedPaths.filter(([, reason]) => reason === "ignored")) {
    const name = basename(path);
    const sourcePath = join(directory, dirname(path), name);
    const targetPath = join(copyDirectory, dirname(path), name);
    const isEnvironmentFile = ENVIRONMENT_FILE_PATTERN.test(name) && !path.endsWith("/");
    if (name !== "node_modules" && !LINKED_DIRECTORIES.has(name) && !isEnvironmentFile) continue;
    await mkdir(dirname(targetPath), { recursive: true });
    if (name === "node_modules") await linkPackages(sourcePath, targetPath);
    else if (isEnvironmentFile) await copyFile(sourcePath, targetPath);
    else await symlink(sourcePath, targetPath, "junction");
  }
}

/** `directory` is the checkout that the snapshot was taken of. */
export async function createSnapshotCopy(
  directory: string,
  storeDirectory: string,
  manifest: SnapshotManifest,
): Promise<SnapshotCopy> {
  const temporaryDirectory = await realpath(await mkdtemp(join(tmpdir(), "agent-teams-copy-")));
  // Some tools derive a project's name from its directory's.
  const copyDirectory = join(temporaryDirectory, "copy", basename(directory));
  const runStoreGit = createStoreGitRunner(storeDirectory, {
    directory: copyDirectory,
    rootDirectory: copyDirectory,
    indexFile: join(temporaryDirectory, "index"),
  });
  // A split index would write its shared part to the store.
  const runGit: GitRunner = (args, input) => runStoreGit(["-c", "core.splitIndex=false", ...args], input);
  return {
    directory: copyDirectory,
    async write(revertedPaths, baseTreeId) {
      await rm(copyDirectory, { recursive: true, force: true });
      await mkdir(copyDirectory, { recursive: true });
      await runGit(["read-tree", manifest.treeId]);
      if (revertedPaths.length > 0) {
        const options = ["--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
        await runGit(["reset", ...options, baseTreeId], joinNulTerminated(revertedPaths));
      }
      await runGit(["checkout-index", "--all"]);
      await addIgnoredFiles(directory, copyDirectory, manifest);
    },
    remove: () => rm(temporaryDirectory, { recursive: true, force: true }),
  };
}
