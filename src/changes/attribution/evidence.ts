// Decides who changed a file, from the agents' tool calls and the times at which the file was written. Pure.
import type { Attribution } from "../../domain/changes";
import type { FileWrite } from "../journal/checkout-watcher";
import {
  isDuringCall,
  isSameExceptFormatting,
  mayWrite,
  replayEdits,
  type EditCall,
  type ToolCall,
} from "../tool-calls";
import { listFilePaths, type Author, type WrittenFile } from "./author";

/** What is known of one changed file. Paths are absolute and NFC, and `writes` is empty if the journal has none. */
export interface FileFacts extends WrittenFile {
  /** The file's change time, which stands in for missing `writes` as weak evidence. */
  changedAt?: number;
  /** Set only for a file that an edit tool named. Absent for a missing, uncovered or binary file. */
  baseText?: string;
  resultText?: string;
}

/** From the weakest to the strongest. `scope` means that the file is in the author's write paths. */
const EVIDENCE_LEVELS = [
  "none",
  "scope",
  "command",
  "commandInScope",
  "mention",
  "partial",
  "complete",
] as const;
export type Evidence = (typeof EVIDENCE_LEVELS)[number];

/** Writes that are closer together than this belong to one operation. */
const MAX_OPERATION_INTERVAL_MS = 100;

/** The plugin writes these itself, at Apply. */
const TEAM_FILE_PATTERN = /[\\/]\.agents[\\/]teams[\\/][^\\/]+$/;

function getStrength(evidence: Evidence): number {
  return EVIDENCE_LEVELS.indexOf(evidence);
}

/** Returns whether one of the author's calls is known to have written the file. */
export function isDirectEvidence(evidence: Evidence): boolean {
  return getStrength(evidence) >= getStrength("partial");
}

/** Returns whether the author's operations account for every observed write, each operation for one write at most. */
function canExplainWrites(author: Author, file: FileFacts): boolean {
  const usedCounts = new Map<ToolCall, number>();
  const getUsedCount = (call: ToolCall): number => usedCounts.get(call) ?? 0;
  let previousCall: ToolCall | undefined;
  let previousTime = -Infinity;
  for (const write of file.writes) {
    const countOperations = (call: ToolCall): number => author.countOperations(call, file, write);
    const isNearPreviousWrite = write.time - previousTime < MAX_OPERATION_INTERVAL_MS;
    previousTime = write.time;
    if (previousCall && isNearPreviousWrite && countOperations(previousCall) > 0) continue;
    const cause = author.calls.find((call) => getUsedCount(call) < countOperations(call));
    if (!cause) return false;
    usedCounts.set(cause, getUsedCount(cause) + 1);
    previousCall = cause;
  }
  return usedCounts.size > 0 && ![...usedCounts.keys()].some((call) => author.hasForeignInput(call));
}

/**
 * Returns whether replaying `edits` produces the file's content, apart from the work of a formatter that the author
 * ran.
 */
function canExplainContent(author: Author, file: FileFacts, edits: EditCall[]): boolean {
  const foreignWrites = author.listForeignWrites(file);
  // Content that replaces the whole file may include what someone else had written before it.
  const lastOverwrite = edits.findLast(({ content }) => content !== undefined);
  const earlierWrites = file.writes.filter(({ time }) => lastOverwrite && time <= lastOverwrite.endedAt);
  if (earlierWrites.length > 0 && !canExplainWrites(author, { ...file, writes: earlierWrites })) return false;
  const replayedText = replayEdits(file.baseText, edits);
  if (replayedText !== undefined && replayedText === file.resultText) return true;
  const isDuringAuthorCall = ({ time }: FileWrite): boolean =>
    author.calls.some((call) => mayWrite(call) && isDuringCall(time, call));
  const isFormattedByAuthor = file.writes.length > 0 && foreignWrites.every(isDuringAuthorCall);
  return isFormattedByAuthor && isSameExceptFormatting(replayedText, file.resultText);
}

/** Returns the commands that ran when the file changed. With no known time, any of them may have. */
function listConcurrentCalls(author: Author, file: FileFacts): ToolCall[] {
  const times = file.writes.length > 0 ? file.writes.map(({ time }) => time) : [file.changedAt];
  return author.calls
    .filter((call) => (call.type === "command" ? call.effects.mayWrite : call.isPatch))
    .filter((call) => times.some((time) => time === undefined || isDuringCall(time, call)));
}

function isFileMentioned(call: ToolCall, file: FileFacts): boolean {
  if (call.type === "edit") return false;
  const { mentions, writes, discards } = call.effects;
  return [...mentions, ...writes, ...discards].some((pattern) =>
    listFilePaths(file).some((path) => pattern.matches(path)),
  );
}

/** Returns how strongly the facts point to `author`. */
export function evaluateEvidence(author: Author, file: FileFacts): Evidence {
  const edits = author.calls.filter(
    (call): call is EditCall => call.type === "edit" && listFilePaths(file).includes(call.path),
  );
  if (edits.length > 0 && canExplainContent(author, file, edits)) return "complete";
  if (canExplainWrites(author, file)) return "complete";
  if (edits.length > 0 || author.listForeignWrites(file).length < file.writes.length) return "partial";
  const concurrentCalls = listConcurrentCalls(author, file);
  if (concurrentCalls.some((call) => isFileMentioned(call, file))) return "mention";
  if (TEAM_FILE_PATTERN.test(file.path)) return "none";
  const isInScope = author.ownsPath(file.path);
  if (concurrentCalls.length > 0) return isInScope ? "commandInScope" : "command";
  return isInScope ? "scope" : "none";
}

/** `deferred`: a rival will list the change when it ends. `unknown`: nothing singles out an author. */
export type AttributionDecision = Attribution | "deferred" | "unknown";

/** Returns how a turn with `evidence` lists a change. `rivalEvidence` is that of the turns that are still running. */
export function decideAttribution(evidence: Evidence, rivalEvidence: Evidence[]): AttributionDecision {
  const rivalStrength = Math.max(0, ...rivalEvidence.map(getStrength));
  if (rivalStrength > getStrength(evidence)) return "deferred";
  const isTied = rivalStrength === getStrength(evidence);
  if (evidence === "complete" && !isTied) return "certain";
  if (isDirectEvidence(evidence)) return "shared";
  if (isTied) return "unknown";
  return evidence === "scope" ? "folder" : "command";
}

/** Returns whether the author's last write to `file` discarded what someone else had written to it. */
export function hasDiscardedForeignWrite(author: Author, file: FileFacts): boolean {
  const lastWrite = file.writes.at(-1);
  const isDiscard = (call: ToolCall): boolean =>
    call.type === "command" &&
    lastWrite !== undefined &&
    isDuringCall(lastWrite.time, call) &&
    call.effects.discards.some((pattern) => pattern.matches(file.path));
  const isForeign = ({ time, isRemoval }: FileWrite): boolean =>
    !isRemoval && !author.calls.some((call) => mayWrite(call) && isDuringCall(time, call));
  return author.calls.some(isDiscard) && file.writes.some(isForeign);
}

/** Returns, for a file with no net change, whether the author edited it, and someone else wrote it last. */
export function wasUndoneByOthers(author: Author, file: FileFacts): boolean {
  const lastWrite = file.writes.at(-1);
  const hasWritten = author.listForeignWrites(file).length < file.writes.length;
  return (
    hasWritten && !author.calls.some((call) => mayWrite(call) && isDuringCall(lastWrite?.time ?? 0, call))
  );
}
