import { watchFeedRpc, type ChangeBatch, type FeedCursor } from "../../contracts/change-feed";
import type { ChangeTopic } from "../../contracts/change-topic";
import { noop, type Disposer } from "../runtime/callbacks";
import { client } from "../runtime/client";
import { createSignal } from "../runtime/signal";
import { callRpc } from "./rpc";

type ChangedTopics = ChangeBatch["topics"];

const INITIAL_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 15_000;

const feedSignal = createSignal<ChangedTopics>();
let lastSentLanguage: string | undefined;

/** Runs the app's only long poll. The server also gets its SDK from the first call after a restart. */
export function startChangeFeed(): Disposer {
  let isRunning = true;
  let retryTimer: ReturnType<typeof setTimeout> | undefined;

  function handleBatch({ cursor, topics }: ChangeBatch): void {
    if (!isRunning) return;
    pollChanges(cursor);
    feedSignal.emit(topics);
  }

  function scheduleRetry(backoffMs: number): void {
    if (!isRunning) return;
    // A call without a cursor returns "all", which also refetches the queries that failed in the meantime.
    retryTimer = setTimeout(() => pollChanges(null, Math.min(backoffMs * 2, MAX_BACKOFF_MS)), backoffMs);
  }

  function pollChanges(cursor: FeedCursor | null, backoffMs = INITIAL_BACKOFF_MS): void {
    lastSentLanguage = client.i18n.locale;
    callRpc(watchFeedRpc, { cursor, language: lastSentLanguage })
      .then(handleBatch, () => scheduleRetry(backoffMs))
      .catch(console.error);
  }

  pollChanges(null);
  return () => {
    isRunning = false;
    clearTimeout(retryTimer);
  };
}

/** The pending poll carries the previous language, and may not return before the server titles its next agent. */
export function sendLanguage(language: string): void {
  if (language === lastSentLanguage) return;
  lastSentLanguage = language;
  callRpc(watchFeedRpc, { cursor: null, language }).catch(noop);
}

export function includesAnyTopic(changedTopics: ChangedTopics, topics: readonly ChangeTopic[]): boolean {
  return changedTopics === "all" || topics.some((topic) => changedTopics.includes(topic));
}

export const subscribeToFeed = feedSignal.subscribe;

/** Calls `listener` when one of `topics` changes, and whenever the feed connects. */
export function subscribeToTopics(topics: readonly ChangeTopic[], listener: () => void): Disposer {
  return subscribeToFeed((changedTopics) => {
    if (includesAnyTopic(changedTopics, topics)) listener();
  });
}
