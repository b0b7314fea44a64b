// Reads what the disk, the snapshots and the write journal know of changed files.
import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { groupBy } from "../../base/collections";
import type { WithRange } from "../../domain/changes";
import type { FileChange } from "../../domain/snapshots";
import { tryStat } from "../../git/files";
import { normalizeUnicodePath } from "../../git/paths";
import type { FileWrite } from "../journal/checkout-watcher";
import type { WriteRecording } from "../journal/write-journal";
import { toAbsolutePath } from "../paths";
import type { CheckoutSnapshots } from "../ranges";
import type { ToolCall } from "../tool-calls";
import type { FileFacts } from "./evidence";
import { omitStashWrites, type StashPair } from "./stashes";

/** A change whose author is to be found. Writes up to `recordedUntil` are accounted for by another task's record. */
export type CandidateChange = WithRange<FileChange> & { recordedUntil?: number };

/** Returns the texts by path, of each file in its own snapshot. Binary and missing files are omitted. */
async function readTexts(
  { snapshots, directory }: CheckoutSnapshots,
  files: { path: string; snapshotId: string }[],
): Promise<Map<string, string>> {
  const filesBySnapshotId = groupBy(files, ({ snapshotId }) => snapshotId);
  const reads = [...filesBySnapshotId].map(([snapshotId, group]) => {
    const paths = group.map(({ path }) => path);
    return snapshots.readFiles(directory, snapshotId, paths);
  });
  const results = await Promise.all(reads);
  const contents = results.flatMap((contentsByPath) => [...contentsByPath]);
  return new Map(
    contents.filter(([, content]) => isUtf8(content)).map(([path, content]) => [path, content.toString()]),
  );
}

function listWrites(
  { path, movedFrom, recordedUntil = -Infinity }: CandidateChange,
  recording?: WriteRecording,
): FileWrite[] {
  const paths = movedFrom === undefined ? [path] : [path, movedFrom];
  return paths
    .flatMap((filePath) => recording?.listWrites(normalizeUnicodePath(filePath)) ?? [])
    .filter(({ time }) => time > recordedUntil)
    .sort((first, second) => first.time - second.time);
}

/** Returns the facts of each candidate by its path, without the file's texts. */
export function collectFileFacts(
  directory: string,
  candidates: CandidateChange[],
  recording: WriteRecording | undefined,
  stashPairs: StashPair[] = [],
): Map<string, FileFacts> {
  const toFacts = (candidate: CandidateChange): FileFacts => {
    const { path, movedFrom } = candidate;
    const writes = omitStashWrites(listWrites(candidate, recording), stashPairs);
    return {
      path: toAbsolutePath(directory, path),
      sourcePath: movedFrom === undefined ? undefined : toAbsolutePath(directory, movedFrom),
      writes,
      changedAt: writes.length > 0 ? undefined : tryStat(join(directory, path))?.ctimeMs,
    };
  };
  return new Map(candidates.map((candidate) => [candidate.path, toFacts(candidate)]));
}

/** Adds the texts before and after the change to the entries of `factsByPath` for `candidates`. */
export async function loadTexts(
  checkout: CheckoutSnapshots,
  candidates: CandidateChange[],
  factsByPath: Map<string, FileFacts>,
): Promise<void> {
  const baseFiles = candidates
    .filter(({ kind, movedFrom }) => kind !== "added" || movedFrom)
    .map(({ path, movedFrom, range }) => ({ path: movedFrom ?? path, snapshotId: range.before }));
  const resultFiles = candidates.map(({ path, range }) => ({ path, snapshotId: range.after }));
  const [baseTexts, resultTexts] = await Promise.all([
    readTexts(checkout, baseFiles),
    readTexts(checkout, resultFiles),
  ]);
  for (const { path, movedFrom } of candidates) {
    const baseText = baseTexts.get(movedFrom ?? path);
    factsByPath.set(path, { ...factsByPath.get(path)!, baseText, resultText: resultTexts.get(path) });
  }
}

/** Returns the absolute paths that the edit tools among `calls` named. */
export function listEditedPaths(calls: ToolCall[]): Set<string> {
  return new Set(calls.flatMap((call) => (call.type === "edit" ? call.path : [])));
}
