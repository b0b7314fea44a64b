// Reads an agent's timeline. Reading starts the process of a closed or archived agent.
import { truncateMiddle } from "../base/text";
import { parseVerdict } from "../domain/jobs/verdict";
import type { Host } from "../host/adapter";
import type { PaseoAgent, TimelinePage, ToolDetail } from "../host/sdk/types";
import { parseMessageId } from "./message-ids";

const FIRST_PAGE_SIZE = 40;
const PAGE_SIZE = 200;
const MAX_PAGES = 50;

type TimelineEntry = TimelinePage["entries"][number];
export type TimelineHost = Pick<Host, "readTimeline">;

export interface TimelineCall {
  callId: string;
  name: string;
  detail: ToolDetail;
  isFailed: boolean;
  /** The timeline keeps no start time, so this is the time of the entry before the call. */
  earliestStart: number;
  /** Infinity while the call runs. */
  endedAt: number;
}

/** What an agent did since one message. */
export interface TurnTranscript {
  agent: PaseoAgent | null;
  /** The message. Absent if the timeline does not have it. */
  prompt?: { text: string; sentAt: number; messageId: string | undefined };
  turnId?: string;
  /** The agent's last uninterrupted text after the last message that it received. */
  answer: string;
  /** False if a tool call follows `answer`, which never happens after a report. */
  endsOnAnswer: boolean;
  calls: TimelineCall[];
}

const getText = ({ item }: TimelineEntry): string => ("text" in item ? item.text : "");
const isPrompt = ({ item }: TimelineEntry): boolean => item.type === "user_message";
const isAnswer = ({ item }: TimelineEntry): boolean => item.type === "assistant_message";

/** Reads pages from the end until `isComplete` accepts the entries. Returns them oldest first. */
async function readBackwards(
  host: TimelineHost,
  agentId: string,
  isComplete: (entries: TimelineEntry[]) => boolean,
): Promise<Pick<TimelinePage, "agent" | "entries">> {
  let page = await host.readTimeline(agentId, FIRST_PAGE_SIZE);
  const { agent } = page;
  let { entries } = page;
  for (let pageCount = 1; pageCount < MAX_PAGES; pageCount++) {
    if (!page.hasOlder || !page.startCursor || isComplete(entries)) break;
    page = await host.readTimeline(agentId, PAGE_SIZE, page.startCursor);
    entries = [...page.entries, ...entries];
  }
  return { agent, entries };
}

function listCalls(entries: TimelineEntry[], agent: PaseoAgent | null): TimelineCall[] {
  return entries.flatMap(({ item, timestamp }, index) => {
    if (item.type !== "tool_call") return [];
    const updatedAt = Date.parse(timestamp);
    const isRunning = item.status === "running" && agent?.status === "running";
    return {
      callId: item.callId,
      name: item.name,
      detail: item.detail,
      isFailed: ["failed", "canceled"].includes(item.status) || Boolean(item.detail.exitCode),
      earliestStart: Math.min(updatedAt, Date.parse(entries[index - 1]?.timestamp ?? timestamp)),
      endedAt: isRunning ? Infinity : updatedAt,
    };
  });
}

function isBareVerdict(text: string): boolean {
  return /^\P{L}*\p{L}+\P{L}*$/u.test(text.slice(0, 100)) && parseVerdict(text) !== undefined;
}

function extractAnswer(turnEntries: TimelineEntry[]): Pick<TurnTranscript, "answer" | "endsOnAnswer"> {
  const entries = turnEntries.filter(
    (entry) => isPrompt(entry) || isAnswer(entry) || entry.item.type === "tool_call",
  );
  const endIndex = entries.findLastIndex((entry) => isAnswer(entry) || isPrompt(entry)) + 1;
  const startIndex = entries.slice(0, endIndex).findLastIndex((entry) => !isAnswer(entry)) + 1;
  let answerEntries = entries.slice(startIndex, endIndex);
  // A model may write its report, call one more tool, and then add only the verdict.
  if (isBareVerdict(answerEntries.map(getText).join("").trim())) {
    answerEntries = entries.slice(entries.findLastIndex(isPrompt)).filter(isAnswer).slice(-2);
  }
  return { answer: answerEntries.map(getText).join("\n").trim(), endsOnAnswer: endIndex === entries.length };
}

/** Reads from the plugin's message `messageId` or, without one, from the last message of any sender. */
export async function readTurn(
  host: TimelineHost,
  agentId: string,
  messageId?: string,
): Promise<TurnTranscript> {
  const startsTurn = (entry: TimelineEntry): boolean =>
    isPrompt(entry) && (!messageId || parseMessageId(getText(entry)) === messageId);
  const { agent, entries } = await readBackwards(host, agentId, (readEntries) =>
    readEntries.some(startsTurn),
  );
  const promptIndex = entries.findLastIndex(startsTurn);
  const promptEntry = entries[promptIndex];
  if (!promptEntry) return { agent, answer: "", endsOnAnswer: true, calls: [] };
  const turnEntries = entries.slice(promptIndex);
  const text = getText(promptEntry);
  return {
    agent,
    prompt: { text, sentAt: Date.parse(promptEntry.timestamp), messageId: parseMessageId(text) },
    turnId: turnEntries.findLast(({ turnId }) => turnId)?.turnId,
    ...extractAnswer(turnEntries),
    calls: listCalls(turnEntries, agent),
  };
}

/** Formats one message of a conversation for another agent to read. */
export function formatTranscriptLine(side: "Asked" | "Answered", text: string, maxLength: number): string {
  return `${side}: ${truncateMiddle(text, maxLength)}`;
}

/** Returns the latest messages of both sides as plain text. */
export async function readRecentMessages(
  host: TimelineHost,
  agentId: string,
  maxLength: number,
): Promise<string> {
  const maxMessageLength = Math.floor(maxLength / 2);
  function formatMessages(entries: TimelineEntry[]): string {
    return entries
      .filter((entry) => isPrompt(entry) || isAnswer(entry))
      .map((entry) =>
        formatTranscriptLine(isPrompt(entry) ? "Asked" : "Answered", getText(entry), maxMessageLength),
      )
      .join("\n\n");
  }
  const { entries } = await readBackwards(
    host,
    agentId,
    (readEntries) => formatMessages(readEntries).length >= maxLength,
  );
  return formatMessages(entries).slice(-maxLength);
}

/** Returns 0 for an empty timeline. */
export async function readLastActivityTime(host: TimelineHost, agentId: string): Promise<number> {
  const { entries } = await host.readTimeline(agentId, 1);
  const lastEntry = entries.at(-1);
  return lastEntry ? Date.parse(lastEntry.timestamp) : 0;
}
