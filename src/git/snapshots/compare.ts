// Compares two snapshots of one workspace.
import { isDeepStrictEqual } from "node:util";
import {
  SNAPSHOT_LIMITS,
  type Diff,
  type ExclusionReason,
  type FileChange,
  type Head,
  type HeadChange,
} from "../../domain/snapshots";
import { splitNulTerminated, type GitRunner } from "../client";
import { parseDiffHeader } from "../object-format";
import { createExclusionFinder, type SnapshotManifest } from "./manifest";

/** Git looks for similar files only while deleted times added files are at most the square of this. */
const RENAME_LIMIT = 1000;
/** A header, a path and line counts; or, for a rename, a header and two paths. */
const RECORDS_PER_FILE = 3;
const NO_HEAD: Head = { branch: null, commit: null };
const KIND_BY_STATUS: Record<string, FileChange["kind"]> = { A: "added", D: "deleted" };
/** The lines of a patch before a file's first hunk. */
const FILE_HEADER_PATTERN = /(?<=^|\n)diff --git [^\n]*\n(?:(?!@@)[^\n]*\n)*/g;

export interface ManifestPair {
  before: SnapshotManifest;
  after: SnapshotManifest;
}

type ChangesByPath = Map<string, FileChange>;

/** Git prints "-" for a binary file. */
function parseLineCount(count: string): number | null {
  return count === "-" ? null : Number(count);
}

async function listTreeChanges(runGit: GitRunner, { before, after }: ManifestPair): Promise<ChangesByPath> {
  const changes: ChangesByPath = new Map();
  if (before.treeId === after.treeId) return changes;
  const output = await runGit(["diff-tree", "-r", "-z", "--raw", "--numstat", before.treeId, after.treeId]);
  // The header and path of every file come first, then the line counts of every file.
  const records = splitNulTerminated(output);
  const fileCount = records.length / RECORDS_PER_FILE;
  for (const [index, lineCounts] of records.slice(fileCount * 2).entries()) {
    const [header = "", path = ""] = records.slice(index * 2, index * 2 + 2);
    const [added = null, removed = null] = lineCounts.split("\t", 2).map(parseLineCount);
    const kind = KIND_BY_STATUS[parseDiffHeader(header).status] ?? "changed";
    changes.set(path, { path, kind, added, removed });
  }
  return changes;
}

function addModeChanges(changes: ChangesByPath, { before, after }: ManifestPair): void {
  const modesBefore = new Map(before.fileModes);
  const modesAfter = new Map(after.fileModes);
  for (const path of [...modesBefore.keys(), ...modesAfter.keys()]) {
    if (modesBefore.get(path) === modesAfter.get(path) || changes.has(path)) continue;
    changes.set(path, { path, kind: "changed", added: 0, removed: 0 });
  }
}

/** Returns the exclusions that stand for one existing file, as opposed to paths of which nothing is known. */
function getExcludedFiles({ excludedPaths }: SnapshotManifest): Map<string, ExclusionReason> {
  return new Map(excludedPaths.filter(([path, reason]) => reason !== "ignored" && !path.endsWith("/")));
}

/** Rewrites the changes of large and unreadable files, and removes those that only entered or left coverage. */
function applyExclusions(changes: ChangesByPath, { before, after }: ManifestPair): void {
  const excludedBefore = getExcludedFiles(before);
  const excludedAfter = getExcludedFiles(after);
  const fingerprintsBefore = new Map(before.fingerprints);
  const fingerprintsAfter = new Map(after.fingerprints);
  for (const [path, reason] of new Map([...excludedBefore, ...excludedAfter])) {
    let kind: FileChange["kind"] = "changed";
    if (excludedBefore.has(path) && excludedAfter.has(path)) {
      const isComparable = fingerprintsBefore.has(path) && fingerprintsAfter.has(path);
      if (!isComparable || fingerprintsBefore.get(path) === fingerprintsAfter.get(path)) continue;
    } else if (!changes.has(path)) {
      kind = excludedAfter.has(path) ? "added" : "deleted";
    }
    changes.set(path, { path, kind, added: null, removed: null, uncovered: reason });
  }
  const findExclusionBefore = createExclusionFinder(before);
  const findExclusionAfter = createExclusionFinder(after);
  for (const path of changes.keys()) {
    const isUnknownBefore = findExclusionBefore(path) && !excludedBefore.has(path);
    const isUnknownAfter = findExclusionAfter(path) && !excludedAfter.has(path);
    if (isUnknownBefore || isUnknownAfter) changes.delete(path);
  }
}

async function markMoves(
  runGit: GitRunner,
  changes: ChangesByPath,
  { before, after }: ManifestPair,
): Promise<void> {
  const kinds = new Set([...changes.values()].map(({ kind }) => kind));
  if (!kinds.has("added") || !kinds.has("deleted")) return;
  const options = ["-r", "-z", "--raw", "--find-renames", `-l${RENAME_LIMIT}`, "--diff-filter=R"];
  const records = splitNulTerminated(await runGit(["diff-tree", ...options, before.treeId, after.treeId]));
  for (let index = 0; index < records.length; index += RECORDS_PER_FILE) {
    const [header = "", sourcePath = "", destinationPath = ""] = records.slice(
      index,
      index + RECORDS_PER_FILE,
    );
    const source = changes.get(sourcePath);
    const destination = changes.get(destinationPath);
    if (source?.kind !== "deleted" || destination?.kind !== "added") continue;
    source.movedTo = destinationPath;
    destination.movedFrom = sourcePath;
    const { oldId, newId } = parseDiffHeader(header);
    if (oldId !== newId) continue;
    source.isExactMove = true;
    destination.isExactMove = true;
  }
}

/** `paths` restricts the result to those exact paths. */
export async function listFileChanges(
  runGit: GitRunner,
  manifests: ManifestPair,
  paths?: string[],
): Promise<FileChange[]> {
  const changes = await listTreeChanges(runGit, manifests);
  addModeChanges(changes, manifests);
  applyExclusions(changes, manifests);
  await markMoves(runGit, changes, manifests);
  const selectedPaths = paths && new Set(paths);
  return [...changes.values()].filter(({ path }) => selectedPaths?.has(path) ?? true);
}

export function compareHeads({ before, after }: ManifestPair): HeadChange[] {
  if (!before.heads || !after.heads) return [];
  const headsBefore = new Map(before.heads);
  const headsAfter = new Map(after.heads);
  const exclusionFinders = [before, after].map(createExclusionFinder);
  return [...new Set([...headsBefore.keys(), ...headsAfter.keys()])]
    .filter((repository) => !exclusionFinders.some((findExclusion) => findExclusion(`${repository}/`)))
    .map((repository) => ({
      repository,
      before: headsBefore.get(repository) ?? NO_HEAD,
      after: headsAfter.get(repository) ?? NO_HEAD,
    }))
    .filter((change) => !isDeepStrictEqual(change.before, change.after));
}

export async function readFileDiff(
  runGit: GitRunner,
  { before, after }: ManifestPair,
  path: string,
): Promise<Diff> {
  const isExcluded = [before, after].map(createExclusionFinder).some((findExclusion) => findExclusion(path));
  if (isExcluded) return { text: "", isTruncated: false };
  const patch = await runGit(["diff-tree", "-r", "-p", before.treeId, after.treeId, "--", path]);
  const hunks = patch.toString().replace(FILE_HEADER_PATTERN, "");
  return {
    text: hunks.slice(0, SNAPSHOT_LIMITS.diffLength),
    isTruncated: hunks.length > SNAPSHOT_LIMITS.diffLength,
  };
}
