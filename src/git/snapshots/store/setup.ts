// Creates and repairs the store of one workspace, which is a bare git directory.
import { chmodSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createStoreGitRunner } from "../../client";
import { removeMatchingFiles, tryReadText, tryStat } from "../../files";
import { areIndexesIntact, removeIndexes } from "./indexes";
import { findDamagedObjects, getObjectFile, removeTemporaryObjects } from "./objects";

/** Names that tools generate and that no project uses for sources, which rules out `build`, `dist` and `vendor`. */
const GENERATED_DIRECTORIES = [
  "node_modules",
  "bower_components",
  ".pnpm-store",
  ".npm",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".cache",
  ".venv",
  "venv",
  "__pycache__",
  ".tox",
  ".mypy_cache",
  ".pytest_cache",
  ".ruff_cache",
  ".gradle",
  ".dart_tool",
  ".terraform",
];
/** Turns off every conversion that a project's `.gitattributes` can ask for. */
const STORE_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n";
/** A power loss can truncate a file that was written this long before, even after it has been read back. */
const WRITE_BACK_DELAY_MS = 60_000;
const READ_WRITE_BITS = 0o666;

/** Returns the file of ignore rules for a workspace that is in no repository. */
export function getDefaultExcludesFile(storeDirectory: string): string {
  return join(storeDirectory, "info", "default-excludes");
}

export function isStoreInitialized(storeDirectory: string): boolean {
  const config = tryReadText(join(storeDirectory, "config"));
  const hasHead = /^ref: refs\/heads\/.+\n$/.test(tryReadText(join(storeDirectory, "HEAD")));
  return hasHead && config.includes("bare = true") && config.endsWith("\n");
}

/** Returns the mode that a new file had when the store was created. */
export function readDefaultFileMode(storeDirectory: string): number {
  return statSync(join(storeDirectory, "HEAD")).mode & READ_WRITE_BITS;
}

async function initializeStore(storeDirectory: string): Promise<void> {
  mkdirSync(join(storeDirectory, "info"), { recursive: true, mode: 0o700 });
  // Only this process uses the store, so any lock file is stale.
  removeMatchingFiles(storeDirectory, (name) => name.endsWith(".lock"));
  const headFile = join(storeDirectory, "HEAD");
  const headMode = tryStat(headFile)?.mode;
  // Git probes the file system for its settings only if it finds no HEAD.
  if (!isStoreInitialized(storeDirectory)) {
    removeMatchingFiles(storeDirectory, (name) => name === "HEAD" || name === "config");
  }
  const runGit = createStoreGitRunner(storeDirectory);
  await runGit(["init", "--bare", "--template="]);
  if (headMode !== undefined) chmodSync(headFile, headMode);
  writeFileSync(join(storeDirectory, "info", "attributes"), STORE_ATTRIBUTES);
  const defaultExcludes = GENERATED_DIRECTORIES.map((name) => `${name}/\n`).join("");
  writeFileSync(getDefaultExcludesFile(storeDirectory), defaultExcludes);
}

/**
 * Creates the store, or repairs it and removes its damaged objects. If `scope` is "recent", objects that an earlier
 * call has verified are not read again.
 */
export async function prepareStore(storeDirectory: string, scope: "recent" | "all"): Promise<void> {
  removeTemporaryObjects(storeDirectory);
  await initializeStore(storeDirectory);
  const markerFile = join(storeDirectory, "info", "verified");
  const verifiedAt = scope === "recent" ? tryStat(markerFile)?.mtimeMs : undefined;
  const damagedIds = await findDamagedObjects(
    storeDirectory,
    verifiedAt ? verifiedAt - WRITE_BACK_DELAY_MS : 0,
  );
  // The indexes are removed first, because they record these objects as stored.
  if (damagedIds.length > 0 || !areIndexesIntact(storeDirectory)) removeIndexes(storeDirectory);
  for (const objectId of damagedIds) rmSync(getObjectFile(storeDirectory, objectId), { force: true });
  writeFileSync(markerFile, "\n");
}
