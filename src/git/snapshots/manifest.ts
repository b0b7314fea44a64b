import type { ExcludedPath, ExclusionReason, Head } from "../../domain/snapshots";
import { listParentPaths } from "../paths";

/** What a snapshot records besides its git tree. Paths are relative, and a directory's ends in a slash. */
export interface SnapshotManifest {
  treeId: string;
  /** The mode of a new file when the store was created. Git keeps only the executable bit of a mode. */
  defaultFileMode: number;
  /** The modes that differ from `getDefaultMode`. */
  fileModes: [path: string, mode: number][];
  excludedPaths: ExcludedPath[];
  /** Tracked files that match an ignore rule and are not in the tree. They are covered even in an ignored directory. */
  missingTrackedPaths: string[];
  /** The size and modification time of each large or unreadable file. Older manifests lack this and what follows. */
  fingerprints?: [path: string, fingerprint: string][];
  /** HEAD of each covered repository, by its path without a trailing slash. */
  heads?: [path: string, head: Head][];
  emptyDirectories?: string[];
}

/** Returns why a snapshot does not cover `path`, which is a file's, or a directory's with a trailing slash. */
export type ExclusionFinder = (path: string) => ExclusionReason | undefined;

export function createExclusionFinder(manifest: SnapshotManifest): ExclusionFinder {
  const reasonsByPath = new Map(manifest.excludedPaths);
  const missingTrackedPaths = new Set(manifest.missingTrackedPaths);
  return (path) => {
    const reason = reasonsByPath.get(path);
    if (reason || missingTrackedPaths.has(path)) return reason;
    return listParentPaths(path)
      .map((parent) => reasonsByPath.get(`${parent}/`))
      .find(Boolean);
  };
}
