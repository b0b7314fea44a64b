import { sendRequest, type Connection, type Message } from "./protocol.ts";

type Snapshot<T> = T & { subscriptionId: string };

export interface Observer<T> {
  snapshot(snapshot: Snapshot<T>): void;
  update(message: Message): void;
  error?(error: unknown): void;
}

export interface OwnedSubscription<T> {
  readonly subscriptionId: string | null;
  readonly ready: Promise<Snapshot<T>>;
  subscribe(observer: Observer<T>): () => void;
  release(): Promise<void>;
}

/** A late observer receives the updates since the snapshot, or a new snapshot if there are more than this many. */
const MAX_BACKLOG_LENGTH = 128;
let subscriptionCount = 0;

/** `requestSnapshot` fetches a snapshot and subscribes under `subscriptionId`. It runs again after each reconnect. */
export function createOwnedSubscription<T>(
  connection: Connection,
  requestSnapshot: (subscriptionId: string) => Promise<T>,
): OwnedSubscription<T> {
  const observers = new Set<Observer<T>>();
  let currentId: string | null = null;
  let snapshot: Snapshot<T> | null = null;
  let backlog: Message[] = [];
  let isReleased = false;

  const replayUpdates = (observer: Observer<T>): void => {
    if (!snapshot) return;
    observer.snapshot(snapshot);
    backlog.forEach((message) => observer.update(message));
  };
  const releaseCurrentId = async (): Promise<void> => {
    const subscriptionId = currentId;
    currentId = null;
    if (subscriptionId) {
      await sendRequest(connection, "events.release", { subscriptionId }).catch(() => undefined);
    }
  };
  const release = (): Promise<void> => {
    isReleased = true;
    stopListening();
    observers.clear();
    return releaseCurrentId();
  };
  const handleError = (error: unknown): Promise<void> => {
    observers.forEach((observer) => observer.error?.(error));
    return release();
  };
  const renewSubscription = async (): Promise<Snapshot<T>> => {
    subscriptionCount++;
    const subscriptionId = `sub_${subscriptionCount}`;
    currentId = subscriptionId;
    snapshot = null;
    backlog = [];
    const newSnapshot = { ...(await requestSnapshot(subscriptionId)), subscriptionId };
    if (currentId !== subscriptionId) return newSnapshot;
    snapshot = newSnapshot;
    observers.forEach(replayUpdates);
    return newSnapshot;
  };
  const stopListening = connection.onMessage((message) => {
    if (message.type === "disconnected") {
      currentId = null;
    } else if (message.type === "reconnected") {
      renewSubscription().catch(handleError);
    } else if (message.subscriptionId === currentId) {
      if (!snapshot || backlog.length <= MAX_BACKLOG_LENGTH) backlog.push(message);
      if (snapshot) observers.forEach((observer) => observer.update(message));
    }
  });
  const ready = renewSubscription();
  ready.catch(handleError);

  return {
    get subscriptionId() {
      return currentId;
    },
    ready,
    release,
    subscribe(observer) {
      if (isReleased) throw new Error("Subscription released");
      observers.add(observer);
      if (backlog.length <= MAX_BACKLOG_LENGTH) {
        replayUpdates(observer);
      } else {
        Promise.all([releaseCurrentId(), renewSubscription()]).catch(handleError);
      }
      return () => {
        observers.delete(observer);
      };
    },
  };
}
