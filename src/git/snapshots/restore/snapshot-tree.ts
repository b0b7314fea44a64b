import type { GitRunner } from "../../client";
import { GIT_MODES } from "../../object-format";
import { listParentPaths } from "../../paths";
import { getDefaultMode } from "../file-modes";
import { createExclusionFinder, type SnapshotManifest } from "../manifest";
import { listTreeFiles } from "../store/contents";

export interface TreeEntry {
  blobId: string;
  /** The permission bits of a regular file. */
  mode: number | "link";
}

/** What a snapshot knows of one path. */
export type PathState = TreeEntry | "absent" | "uncovered";

/** A snapshot's git tree, combined with its manifest. */
export interface SnapshotTree {
  manifest: SnapshotManifest;
  getPathState(path: string): PathState;
  /** Returns whether the snapshot is known to have the directory `path`, which has no trailing slash. */
  hasDirectory(path: string): boolean;
}

function collectDirectories(filePaths: Iterable<string>, manifest: SnapshotManifest): Set<string> {
  const { excludedPaths, emptyDirectories = [] } = manifest;
  const paths = [...filePaths, ...excludedPaths.map(([path]) => path), ...emptyDirectories];
  // The suffix makes a path with a trailing slash one of its own parents.
  return new Set(paths.flatMap((path) => listParentPaths(`${path}.`)));
}

export async function readSnapshotTree(runGit: GitRunner, manifest: SnapshotManifest): Promise<SnapshotTree> {
  const findExclusion = createExclusionFinder(manifest);
  const fileModes = new Map(manifest.fileModes);
  const rowsByPath = await listTreeFiles(runGit, manifest.treeId);
  let directories: Set<string> | undefined;
  return {
    manifest,
    getPathState(path) {
      const row = rowsByPath.get(path);
      if (!row) return findExclusion(path) ? "uncovered" : "absent";
      if (row.gitMode === GIT_MODES.link) return { blobId: row.objectId, mode: "link" };
      const defaultMode = getDefaultMode(manifest.defaultFileMode, row.gitMode === GIT_MODES.executable);
      return { blobId: row.objectId, mode: fileModes.get(path) ?? defaultMode };
    },
    hasDirectory(path) {
      directories ??= collectDirectories(rowsByPath.keys(), manifest);
      return directories.has(path);
    },
  };
}

/** Returns a value that is equal for equal content and mode. */
export function toContentHash(state: PathState): string {
  return typeof state === "string" ? state : `${state.blobId}:${state.mode}`;
}

export function toTreeEntry(state: PathState): TreeEntry | undefined {
  return typeof state === "string" ? undefined : state;
}
