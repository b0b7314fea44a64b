import { setImmediate as nextTick } from "node:timers/promises";
import { requestSchemas, type Connection, type Message, type Method } from "../sdk/protocol.ts";
import {
  getErrorMessage,
  type Caller,
  type DaemonState,
  type RequestHandlers,
  type StateChange,
} from "./state.ts";

export type ConnectionKind = "app" | "plugin";
export type OpenConnection = Connection & { close(): void };

export interface FailureOptions {
  /** The number of calls that succeed before the failure. */
  skip?: number;
  /** Handles the request and then fails, which simulates a lost reply. */
  after?: boolean;
}

export interface ConnectionManager {
  connect(kind: ConnectionKind, pluginId?: string): OpenConnection;
  /** Request counts by connection kind and method. */
  requests: Record<ConnectionKind, Partial<Record<Method, number>>>;
  failNext(method: Method, message: string, failure?: FailureOptions): void;
  /** Going offline releases all subscriptions and rejects the pending requests. */
  setOnline(isOnline: boolean): void;
  broadcastToApps(message: Message): void;
}

interface InjectedFailure extends FailureOptions {
  method: Method;
  message: string;
}

interface Channel {
  kind: ConnectionKind;
  pushMessage(message: Message): void;
  disconnect(): void;
}

const cloneAsJson = <Value>(value: Value): Value =>
  value === undefined ? value : (JSON.parse(JSON.stringify(value)) as Value);

type RequestDispatcher = (method: string, params: unknown, caller: Caller) => Promise<unknown>;

function openChannel(
  state: DaemonState,
  kind: ConnectionKind,
  pluginId: string | null,
  dispatchRequest: RequestDispatcher,
): Channel & Connection {
  const listeners = new Set<(message: Message) => void>();
  const subscriptions = new Map<string, (change: StateChange) => void>();
  const pendingRejectors = new Set<(error: Error) => void>();
  const pushMessage = (message: Message): void => {
    const copy = cloneAsJson(message);
    queueMicrotask(() => listeners.forEach((listener) => listener(copy)));
  };
  const caller: Caller = {
    pluginId,
    subscribe(subscriptionId, toMessage) {
      if (!subscriptionId) return;
      const listener = (change: StateChange): void => {
        const message = toMessage(change);
        if (message) pushMessage({ ...message, subscriptionId });
      };
      subscriptions.set(subscriptionId, listener);
      state.changeListeners.add(listener);
    },
    release(subscriptionId) {
      const listener = subscriptions.get(subscriptionId);
      if (listener) state.changeListeners.delete(listener);
      subscriptions.delete(subscriptionId);
    },
  };
  return {
    kind,
    pushMessage,
    disconnect() {
      for (const id of subscriptions.keys()) caller.release(id);
      pendingRejectors.forEach((reject) => reject(new Error("Connection closed")));
      pendingRejectors.clear();
    },
    request: (method, params) =>
      new Promise((resolve, reject) => {
        pendingRejectors.add(reject);
        nextTick(cloneAsJson(params))
          .then((copy) => (pendingRejectors.has(reject) ? dispatchRequest(method, copy, caller) : undefined))
          .finally(() => pendingRejectors.delete(reject))
          .then(
            (result) => resolve(cloneAsJson(result)),
            (error: unknown) => reject(new Error(getErrorMessage(error))),
          );
      }),
    onMessage(listener) {
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
      };
    },
  };
}

export function createConnectionManager(state: DaemonState, handlers: RequestHandlers): ConnectionManager {
  const channels = new Set<Channel>();
  const requestCounts: ConnectionManager["requests"] = { app: {}, plugin: {} };
  const failures: InjectedFailure[] = [];
  let isOnline = true;

  const takeNextFailure = (method: Method): InjectedFailure | undefined => {
    const failure = failures.find((candidate) => candidate.method === method);
    if (!failure) return undefined;
    if (failure.skip) {
      failure.skip--;
      return undefined;
    }
    failures.splice(failures.indexOf(failure), 1);
    return failure;
  };
  const parseMethod = (method: string): Method => {
    if (!Object.hasOwn(requestSchemas, method)) throw new Error(`Unknown request: ${method}`);
    return method as Method;
  };
  const dispatchRequest: RequestDispatcher = async (name, params, caller) => {
    const method = parseMethod(name);
    const kind = caller.pluginId === null ? "app" : "plugin";
    if (kind === "app" && !isOnline) throw new Error("Connection closed");
    if (kind === "plugin" && method.startsWith("app.")) throw new Error(`Unknown request: ${method}`);
    requestCounts[kind][method] = (requestCounts[kind][method] ?? 0) + 1;
    const failure = takeNextFailure(method);
    if (failure && !failure.after) throw new Error(failure.message);
    const result = await handlers[method](requestSchemas[method].parse(params) as never, caller);
    if (failure) throw new Error(failure.message);
    return result;
  };
  const broadcastToApps = (message: Message): void =>
    channels.forEach((channel) => {
      if (channel.kind === "app") channel.pushMessage(message);
    });

  return {
    requests: requestCounts,
    broadcastToApps,
    failNext(method, message, options) {
      failures.push({ ...options, method: parseMethod(method), message });
    },
    setOnline(shouldBeOnline) {
      isOnline = shouldBeOnline;
      if (!isOnline) channels.forEach((channel) => channel.disconnect());
      broadcastToApps({ type: isOnline ? "reconnected" : "disconnected" });
    },
    connect(kind, pluginId = "test") {
      const channel = openChannel(state, kind, kind === "plugin" ? pluginId : null, dispatchRequest);
      channels.add(channel);
      return {
        request: (method, params) =>
          channels.has(channel)
            ? channel.request(method, params)
            : Promise.reject(new Error("Connection closed")),
        onMessage: (listener) => channel.onMessage(listener),
        close() {
          if (!channels.has(channel)) return;
          channels.delete(channel);
          channel.disconnect();
        },
      };
    },
  };
}
