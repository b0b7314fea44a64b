// After a restore, removes the directories that it emptied, and recreates the empty ones inside those that it
// recreated.
import { mkdirSync, readdirSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { findBlockingAncestor } from "../../files";
import { listParentPaths, toGitPath } from "../../paths";
import type { PlannedOperation } from "./plan";

/** Removes `path` if it contains only directories, and `isRemovable` accepts each of those. */
export function removeEmptyTree(
  rootDirectory: string,
  path: string,
  isRemovable: (path: string) => boolean,
): void {
  const directories = [path];
  for (const parent of directories) {
    for (const entry of readdirSync(join(rootDirectory, parent), { withFileTypes: true })) {
      const childPath = `${parent}/${toGitPath(entry.name)}`;
      if (!entry.isDirectory() || !isRemovable(childPath)) return;
      directories.push(childPath);
    }
  }
  for (const directory of directories.toReversed()) rmdirSync(join(rootDirectory, directory));
}

function isCreatedSince(directory: string, time: number): boolean {
  // A file system without birth times reports zero or the time of the last change.
  const { birthtimeMs, ctimeMs } = statSync(directory);
  return birthtimeMs >= time && birthtimeMs !== ctimeMs;
}

function removeDirectoryIfNew(
  rootDirectory: string,
  path: string,
  { targetTree, expectedTree }: PlannedOperation,
  changedSince: number,
): void {
  if (targetTree.hasDirectory(path)) return;
  // A manifest without `emptyDirectories` cannot tell whether the directory existed, so its birth time decides.
  if (!targetTree.manifest.emptyDirectories && !isCreatedSince(join(rootDirectory, path), changedSince)) {
    return;
  }
  removeEmptyTree(rootDirectory, path, (childPath) => expectedTree.hasDirectory(childPath));
}

/** Returns each ancestor directory of the files of `operations`, deepest first, with one of the operations below it. */
function listAffectedDirectories(operations: PlannedOperation[]): [string, PlannedOperation][] {
  const entries = operations.flatMap((operation) =>
    listParentPaths(operation.preview.path).map((path) => [path, operation] as const),
  );
  return [...new Map(entries)].sort(([firstPath], [secondPath]) => secondPath.length - firstPath.length);
}

function tryChangeDirectory(rootDirectory: string, path: string, applyChange: () => void): void {
  try {
    if (!findBlockingAncestor(rootDirectory, `${path}/.`)) applyChange();
  } catch {
    // The restore has succeeded once its files are written, so a directory that cannot be changed stays as it is.
  }
}

export function restoreDirectories(
  rootDirectory: string,
  appliedOperations: PlannedOperation[],
  changedSince: number,
): void {
  const deletions = appliedOperations.filter(({ targetEntry }) => !targetEntry);
  for (const [path, operation] of listAffectedDirectories(deletions)) {
    tryChangeDirectory(rootDirectory, path, () =>
      removeDirectoryIfNew(rootDirectory, path, operation, changedSince),
    );
  }
  const writes = appliedOperations.filter(({ targetEntry }) => targetEntry);
  for (const [path, { targetTree, expectedTree }] of listAffectedDirectories(writes)) {
    if (expectedTree.hasDirectory(path)) continue;
    const { emptyDirectories = [] } = targetTree.manifest;
    for (const emptyPath of emptyDirectories.filter((directory) => directory.startsWith(`${path}/`))) {
      tryChangeDirectory(rootDirectory, emptyPath.slice(0, -1), () =>
        mkdirSync(join(rootDirectory, emptyPath), { recursive: true }),
      );
    }
  }
}
