import type { CommandEffects } from "./shell/command-effects";

interface TimeRange {
  startedAt: number;
  /** Infinity while the call runs. */
  endedAt: number;
}

/** A successful call of an edit tool. Providers omit or truncate the text fields. */
export interface EditCall extends TimeRange {
  type: "edit";
  /** Absolute and NFC. */
  path: string;
  /** The whole new content of the file. */
  content?: string;
  oldString?: string;
  newString?: string;
  /** The call may have written further files: Paseo names only the first one of a patch. */
  isPatch: boolean;
}

/** A shell command, a subagent or a check. */
export interface CommandCall extends TimeRange {
  type: "command";
  effects: CommandEffects;
  /** The call was denied, or ended with a status other than 0. */
  isFailed: boolean;
}

export type ToolCall = EditCall | CommandCall;

/**
 * File times come from the kernel's coarse clock, and the daemon may be notified of a call just after it has started.
 */
const START_TOLERANCE_MS = 25;
/** File times have fractions of a millisecond, and timeline times have none. */
const END_TOLERANCE_MS = 1;

/** A file utility takes no longer than this to reach its next file, or to end after its last. */
export const MAX_STEP_MS = 500;

export function isDuringCall(time: number, call: ToolCall): boolean {
  return time >= call.startedAt - START_TOLERANCE_MS && time <= call.endedAt + END_TOLERANCE_MS;
}

/** Returns whether `time` is when the first or the last program of `call` ran. */
export function isNearCallBoundary(time: number, call: ToolCall): boolean {
  return isDuringCall(time, call) && Math.min(time - call.startedAt, call.endedAt - time) <= MAX_STEP_MS;
}

export function mayWrite(call: ToolCall): boolean {
  return call.type === "edit" || call.effects.mayWrite;
}

function replayEdit(
  text: string | undefined,
  { content, oldString, newString }: EditCall,
): string | undefined {
  if (content !== undefined) return content;
  if (oldString === "" && !text) return newString;
  if (!oldString || newString === undefined || !text?.includes(oldString)) return undefined;
  // An edit tool refuses a string that occurs twice, unless it was told to replace all.
  return text.replaceAll(oldString, () => newString);
}

/** Returns `baseText` after `calls`, or undefined if one of them does not apply or lacks its text fields. */
export function replayEdits(baseText: string | undefined, calls: EditCall[]): string | undefined {
  return calls.reduce(replayEdit, baseText);
}

/** Returns whether two texts differ only in white space, quotes, parentheses, commas and semicolons. */
export function isSameExceptFormatting(first: string | undefined, second: string | undefined): boolean {
  const stripFormatting = (text: string): string => text.replace(/[\s'"(),;]/g, "");
  return first !== undefined && second !== undefined && stripFormatting(first) === stripFormatting(second);
}
