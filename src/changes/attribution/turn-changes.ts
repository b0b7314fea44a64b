// Classifies what changed during a turn as the turn's changes, other tasks' changes or those of an unknown author.
import { isAbsolute } from "node:path";
import type {
  RecordedChange,
  SnapshotRange,
  TaskChange,
  UnattributedChange,
  WithRange,
} from "../../domain/changes";
import { tryStat } from "../../git/files";
import { normalizeUnicodePath } from "../../git/paths";
import type { WriteRecording } from "../journal/write-journal";
import { toAbsolutePath, toRelativePath } from "../paths";
import { compareFiles, unlinkPartialMoves, type CheckoutSnapshots } from "../ranges";
import type { Author } from "./author";
import {
  decideAttribution,
  evaluateEvidence,
  hasDiscardedForeignWrite,
  isDirectEvidence,
  wasUndoneByOthers,
  type AttributionDecision,
  type Evidence,
  type FileFacts,
} from "./evidence";
import { collectFileFacts, listEditedPaths, loadTexts, type CandidateChange } from "./file-facts";
import { listStashPairs, omitStashWrites, type StashPair } from "./stashes";

/** A turn that is still running in the same checkout. */
export interface RivalTurn {
  author: Author;
  baseSnapshotId: string;
  /**
   * A lead's turn is recorded only if it changed something, so a change is attributed to it only on direct evidence.
   */
  isLead: boolean;
}

export interface FinishedTurn {
  author: Author;
  range: SnapshotRange;
  /** Absent if the plugin started after the turn did. */
  recording?: WriteRecording;
  /** What other tasks have recorded since `range.before`, oldest first. */
  recordedChanges: WithRange<RecordedChange>[];
  /** The stashes of the turns that have ended since `range.before`. */
  stashPairs?: StashPair[];
  listRivals(): Promise<RivalTurn[]>;
}

export interface AttributedChanges {
  changes: WithRange<TaskChange>[];
  unattributedChanges: WithRange<UnattributedChange>[];
}

/** Returns whether a call of `turn` wrote the file at the relative `path` at or before `untilTime`. */
function hasWrittenFile(directory: string, turn: FinishedTurn, path: string, untilTime: number): boolean {
  const writes = (turn.recording?.listWrites(normalizeUnicodePath(path)) ?? []).filter(
    ({ time }) => time <= untilTime,
  );
  const file = { path: toAbsolutePath(directory, path), writes };
  const hasEdited = turn.author.calls.some(
    (call) => call.type === "edit" && call.path === file.path && call.endedAt <= untilTime,
  );
  return hasEdited || turn.author.listForeignWrites(file).length < writes.length;
}

/** Returns the turn's changes. For a file that another task has recorded meanwhile, only what came after that. */
async function listCandidates(checkout: CheckoutSnapshots, turn: FinishedTurn): Promise<CandidateChange[]> {
  const { snapshots, directory } = checkout;
  const { range } = turn;
  const recordedRanges = new Map(
    turn.recordedChanges
      .filter((change) => !hasWrittenFile(directory, turn, change.path, change.range.recordedAt))
      .map((change) => [change.path, change.range]),
  );
  const [allChanges, laterChanges] = await Promise.all([
    range.before === range.after ? [] : snapshots.listChanges(directory, range.before, range.after),
    compareFiles(
      checkout,
      [...recordedRanges].map(([path, { after }]) => ({ path, before: after, after: range.after })),
    ),
  ]);
  const unrecordedChanges = allChanges.filter(({ path }) => !recordedRanges.has(path));
  const continuedChanges = [...laterChanges.values()].map((change) => {
    const { after, recordedAt } = recordedRanges.get(change.path)!;
    return { ...change, range: { ...range, before: after }, recordedUntil: recordedAt };
  });
  return [...unrecordedChanges.map((change) => ({ ...change, range })), ...continuedChanges];
}

/** A running turn, and the files that it will find changed when it ends. Undefined stands for all candidates. */
type ComparedRival = RivalTurn & { visiblePaths?: Set<string> };

async function listRivals(
  { snapshots, directory }: CheckoutSnapshots,
  turn: FinishedTurn,
): Promise<ComparedRival[]> {
  const { before, after } = turn.range;
  if (before === after && turn.recordedChanges.length === 0) return [];
  const rivalTurns = await turn.listRivals();
  const rivals = rivalTurns.map(async (rival): Promise<ComparedRival> => {
    if (rival.baseSnapshotId === before && turn.recordedChanges.length === 0) return rival;
    const changes = await snapshots.listChanges(directory, rival.baseSnapshotId, after);
    return { ...rival, visiblePaths: new Set(changes.map(({ path }) => path)) };
  });
  return Promise.all(rivals);
}

function evaluateRivalEvidence(rivals: ComparedRival[], path: string, file: FileFacts): Evidence[] {
  return rivals.flatMap(({ author, visiblePaths, isLead }) => {
    if (visiblePaths && !visiblePaths.has(path)) return [];
    const evidence = evaluateEvidence(author, file);
    return !isLead || isDirectEvidence(evidence) ? evidence : [];
  });
}

/**
 * Loads the texts of the files that an edit tool of `authors` named, unless the write times already decide the author.
 */
function loadEditedTexts(
  checkout: CheckoutSnapshots,
  candidates: CandidateChange[],
  factsByPath: Map<string, FileFacts>,
  authors: Author[],
): Promise<void> {
  const editors = authors.map((author) => ({ author, paths: listEditedPaths(author.calls) }));
  const undecidedCandidates = candidates.filter(({ path }) => {
    const file = factsByPath.get(path)!;
    const fileEditors = editors.filter(
      ({ paths }) => paths.has(file.path) || paths.has(file.sourcePath ?? ""),
    );
    return fileEditors.some(({ author }) => evaluateEvidence(author, file) !== "complete");
  });
  return loadTexts(checkout, undecidedCandidates, factsByPath);
}

/** Returns what the turn's calls did that no snapshot shows: writes to uncovered files, and discarded work. */
function listUnrecordedChanges(
  { snapshots, directory }: CheckoutSnapshots,
  turn: FinishedTurn,
  recordedPaths: Set<string>,
): WithRange<TaskChange>[] {
  const { author, range, recording } = turn;
  const editedPaths = [...listEditedPaths(author.calls)].map((path) => toRelativePath(directory, path));
  const paths = [...new Set([...editedPaths, ...(recording?.listPaths() ?? [])])];
  const unrecordedPaths = paths.filter((path) => !recordedPaths.has(path));
  if (unrecordedPaths.length === 0) return [];
  const stashPairs = listStashPairs(author.calls);
  const findExclusionBefore = snapshots.getExclusionFinder(directory, range.before);
  const findExclusionAfter = snapshots.getExclusionFinder(directory, range.after);
  return unrecordedPaths.flatMap((path): WithRange<TaskChange> | [] => {
    const file = { path: toAbsolutePath(directory, path), writes: recording?.listWrites(path) ?? [] };
    const isOutOfScope = !author.ownsPath(file.path);
    const change = {
      path,
      kind: "changed",
      added: null,
      removed: null,
      isOutOfScope,
      attribution: "certain",
      range,
    } as const;
    const isOutsideCheckout = path.startsWith("../") || isAbsolute(path);
    if (isOutsideCheckout) return { ...change, path: file.path, uncovered: "outside" };
    const exclusionBefore = findExclusionBefore(path) ?? findExclusionBefore(`${path}/`);
    const uncovered = exclusionBefore ?? findExclusionAfter(path);
    if (!uncovered) {
      const fileWithoutStashes = { ...file, writes: omitStashWrites(file.writes, stashPairs) };
      if (hasDiscardedForeignWrite(author, fileWithoutStashes)) return { ...change, lostWork: "others" };
      return wasUndoneByOthers(author, fileWithoutStashes) ? { ...change, lostWork: "own" } : [];
    }
    if (!hasWrittenFile(directory, turn, path, Infinity)) return [];
    if (!tryStat(file.path)) return { ...change, kind: "deleted", uncovered };
    return { ...change, kind: exclusionBefore ? "changed" : "added", uncovered };
  });
}

function decideFileAttribution(
  author: Author,
  rivals: ComparedRival[],
  factsByPath: Map<string, FileFacts>,
  change: CandidateChange,
): AttributionDecision {
  const file = factsByPath.get(change.path)!;
  const evidence = evaluateEvidence(author, file);
  const rivalEvidence = evaluateRivalEvidence(rivals, change.path, file);
  const destination = factsByPath.get(change.movedTo ?? "");
  const hasDirectEvidence = [evidence, ...rivalEvidence].some(isDirectEvidence);
  if (!destination || hasDirectEvidence) return decideAttribution(evidence, rivalEvidence);
  // No call is known to have removed the source of this move, so it is attributed like its destination.
  const decision = decideAttribution(
    evaluateEvidence(author, destination),
    evaluateRivalEvidence(rivals, change.movedTo!, destination),
  );
  return decision === "certain" ? "shared" : decision;
}

export async function attributeChanges(
  checkout: CheckoutSnapshots,
  turn: FinishedTurn,
): Promise<AttributedChanges> {
  const { author } = turn;
  const [candidates, rivals] = await Promise.all([
    listCandidates(checkout, turn),
    listRivals(checkout, turn),
  ]);
  const authors = [author, ...rivals.map((rival) => rival.author)];
  const stashPairs = [...(turn.stashPairs ?? []), ...authors.flatMap(({ calls }) => listStashPairs(calls))];
  const factsByPath = collectFileFacts(checkout.directory, candidates, turn.recording, stashPairs);
  await loadEditedTexts(checkout, candidates, factsByPath, authors);
  const changes: AttributedChanges["changes"] = [];
  const unattributedChanges: AttributedChanges["unattributedChanges"] = [];
  for (const candidate of candidates) {
    const { recordedUntil, ...change } = candidate;
    const attribution = decideFileAttribution(author, rivals, factsByPath, candidate);
    const isOutOfScope = !author.ownsPath(factsByPath.get(change.path)!.path);
    if (attribution === "unknown") unattributedChanges.push(change);
    else if (attribution !== "deferred") changes.push({ ...change, isOutOfScope, attribution });
  }
  const recordedPaths = new Set(candidates.map(({ path }) => normalizeUnicodePath(path)));
  return {
    changes: [...unlinkPartialMoves(changes), ...listUnrecordedChanges(checkout, turn, recordedPaths)],
    unattributedChanges: unlinkPartialMoves(unattributedChanges),
  };
}
