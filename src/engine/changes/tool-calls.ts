// Converts the calls in a timeline to the tool calls that change attribution weighs.
import type { TimelineCall, TurnTranscript } from "../../agents/transcript";
import { resolveRealPathOrLexical } from "../../base/real-paths";
import { analyzeCommand, createUnknownEffects } from "../../changes/shell/command-effects";
import { MAX_STEP_MS, mayWrite, type ToolCall } from "../../changes/tool-calls";
import { normalizeUnicodePath } from "../../git/paths";
import { isPatchTool } from "../../providers/registry";
import type { Recording } from "./recordings";

function toToolCall(
  call: TimelineCall,
  workingDirectory: string,
  recording?: Recording,
): ToolCall | undefined {
  const { name, detail, earliestStart, endedAt, isFailed } = call;
  // `earliestStart` includes the model's thinking, so an unobserved call counts only for the time just before its end.
  const assumedStart = Number.isFinite(endedAt)
    ? Math.max(earliestStart, endedAt - MAX_STEP_MS)
    : earliestStart;
  const times = { startedAt: recording?.callStartTimes.get(call.callId) ?? assumedStart, endedAt };
  if (detail.type === "sub_agent") {
    return { type: "command", effects: createUnknownEffects(), isFailed, ...times };
  }
  if (detail.type === "shell") {
    const commandDirectory = resolveRealPathOrLexical(detail.cwd ?? ".", workingDirectory);
    return {
      type: "command",
      effects: analyzeCommand(detail.command ?? "", commandDirectory),
      isFailed,
      ...times,
    };
  }
  if (!["edit", "write"].includes(detail.type) || isFailed || !detail.filePath) return undefined;
  const { content, oldString, newString } = detail;
  const path = normalizeUnicodePath(resolveRealPathOrLexical(detail.filePath, workingDirectory));
  return { type: "edit", path, content, oldString, newString, isPatch: isPatchTool(name), ...times };
}

export function listToolCalls(
  directory: string,
  transcript?: TurnTranscript,
  recording?: Recording,
): ToolCall[] {
  const workingDirectory = transcript?.agent?.cwd ?? directory;
  return transcript?.calls.flatMap((call) => toToolCall(call, workingDirectory, recording) ?? []) ?? [];
}

/** Returns whether a call that may write could have started before the base snapshot of `recording` was ready. */
export function hasEarlyWrite(
  directory: string,
  transcript?: TurnTranscript,
  recording?: Recording,
): boolean {
  if (!transcript || !recording) return false;
  const { callStartTimes, readyAt } = recording;
  const calls = transcript.calls.filter(
    ({ callId, earliestStart }) => (callStartTimes.get(callId) ?? earliestStart) < readyAt,
  );
  return listToolCalls(directory, { ...transcript, calls }).some(mayWrite);
}
