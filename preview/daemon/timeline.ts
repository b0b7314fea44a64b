import { randomUUID } from "node:crypto";
import type { Params } from "../sdk/protocol.ts";
import type { StreamEvent, TimelineCursor, TimelineEntry, TimelineItem, TimelinePage } from "../sdk/types.ts";
import { toAgentSnapshot } from "./snapshots.ts";
import { getTimestamp, publishEvent, type AgentRecord, type DaemonState } from "./state.ts";

const DEFAULT_TIMELINE_LIMIT = 200;

export function publishStreamEvent(
  state: DaemonState,
  agent: AgentRecord,
  event: StreamEvent,
  position?: TimelineCursor,
): void {
  const payload = {
    agentId: agent.id,
    timestamp: getTimestamp(),
    ...position,
    event: { ...event, provider: agent.config.provider },
  };
  publishEvent(state, "agent_stream", payload, agent.id);
}

function getItemIdentity(item: TimelineItem): string | undefined {
  if (item.type === "tool_call") return item.callId;
  return item.type === "plugin" ? `plugin ${item.id}` : undefined;
}

/** Publishes `item` unchanged. The stored timeline merges text fragments and keeps one entry per tool call or card. */
export function appendTimelineItem(
  state: DaemonState,
  agent: AgentRecord,
  item: TimelineItem,
): TimelineCursor {
  const { entries, epoch } = agent.timeline;
  const seq = agent.timeline.nextSeq;
  agent.timeline.nextSeq++;
  const turnId = agent.turn?.id;
  const identity = getItemIdentity(item);
  const existingEntry = identity && entries.findLast((entry) => getItemIdentity(entry.item) === identity);
  const lastEntry = entries.at(-1);
  const isText = item.type === "assistant_message" || item.type === "reasoning";
  // A merged entry takes the timestamp of its last part, so a finished tool call carries its end time.
  const endFields = { seqEnd: seq, timestamp: getTimestamp() };
  if (existingEntry) {
    Object.assign(existingEntry, { item, ...endFields });
  } else if (isText && lastEntry?.item.type === item.type && lastEntry.turnId === turnId) {
    Object.assign(lastEntry, { item: { ...item, text: lastEntry.item.text + item.text }, ...endFields });
  } else {
    entries.push({
      provider: agent.config.provider,
      item,
      turnId,
      timestamp: getTimestamp(),
      seqStart: seq,
      seqEnd: seq,
    });
  }
  publishStreamEvent(state, agent, { type: "timeline", turnId, item }, { epoch, seq });
  return { epoch, seq };
}

export function findLastMessage(agent: AgentRecord): string | null {
  const item = agent.timeline.entries.findLast((entry) => entry.item.type === "assistant_message")?.item;
  return item?.type === "assistant_message" ? item.text : null;
}

/** Returns the timeline as rebuilt from a provider's `history`, which has no turn ids and no plugin items. */
export function rebuildTimeline(history: TimelineEntry[]): AgentRecord["timeline"] {
  const entries = history
    .filter(({ item }) => item.type !== "plugin")
    .map((entry, index) => ({ ...entry, turnId: undefined, seqStart: index + 1, seqEnd: index + 1 }));
  return { epoch: randomUUID(), nextSeq: entries.length + 1, entries };
}

export function readTimeline(agent: AgentRecord, params: Params<"timeline.fetch">): TimelinePage {
  const { epoch, nextSeq, entries: allEntries } = agent.timeline;
  const { cursor, direction = cursor ? "after" : "tail" } = params;
  const isCursorStale = !!cursor && cursor.epoch !== epoch;
  const limit = (params.limit ?? (direction === "after" ? 0 : DEFAULT_TIMELINE_LIMIT)) || Infinity;
  const entries =
    direction === "after" && !isCursorStale
      ? allEntries.filter(({ seqEnd }) => seqEnd > (cursor?.seq ?? 0)).slice(0, limit)
      : allEntries
          .filter(
            ({ seqStart }) => isCursorStale || direction === "tail" || seqStart < (cursor?.seq ?? nextSeq),
          )
          .slice(-limit);
  const [firstEntry] = entries;
  return {
    agentId: agent.id,
    agent: toAgentSnapshot(agent),
    direction,
    epoch,
    entries,
    projection: "projected",
    reset: isCursorStale,
    staleCursor: isCursorStale,
    gap: false,
    error: null,
    window: { minSeq: Math.min(1, allEntries.length), maxSeq: nextSeq - 1, nextSeq },
    startCursor: firstEntry ? { epoch, seq: firstEntry.seqStart } : null,
    endCursor: firstEntry ? { epoch, seq: Math.max(...entries.map(({ seqEnd }) => seqEnd)) } : null,
    hasOlder: !!firstEntry && firstEntry !== allEntries[0],
    hasNewer: !!firstEntry && entries.at(-1) !== allEntries.at(-1),
  };
}
