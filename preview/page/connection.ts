import { QueryClient } from "@tanstack/react-query";
import { createPaseoApi } from "../sdk/api.ts";
import type { Connection, Message } from "../sdk/protocol.ts";
import { createStore } from "./store.ts";

type Reply = { id: number; result?: unknown; error?: string };

const listeners = new Set<(message: Message) => void>();
const pendingRequests = new Map<number, (reply: Omit<Reply, "id">) => void>();
const OFFLINE_REPLY = { error: "The host is not connected" };
const RECONNECT_DELAY_MS = 500;
let socket: WebSocket;
let lastRequestId = 0;

export const isOnlineStore = createStore(true);

function emitMessage(message: Message): void {
  if (message.type === "disconnected" || message.type === "reconnected") {
    isOnlineStore.set(message.type === "reconnected");
  }
  [...listeners].forEach((listener) => listener(message));
}

export function connectToHost(onOpen: () => void): void {
  socket = new WebSocket(`ws://${location.host}/`);
  let onNextOpen = onOpen;
  socket.onopen = () => {
    isOnlineStore.set(true);
    onNextOpen = () => emitMessage({ type: "reconnected" });
    onOpen();
  };
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const frame = JSON.parse(data) as Reply | Message;
    if ("type" in frame) return emitMessage(frame);
    pendingRequests.get(frame.id)?.(frame);
    pendingRequests.delete(frame.id);
  };
  socket.onclose = () => {
    if (isOnlineStore.get()) emitMessage({ type: "disconnected" });
    pendingRequests.forEach((settleRequest) => settleRequest(OFFLINE_REPLY));
    pendingRequests.clear();
    setTimeout(() => connectToHost(onNextOpen), RECONNECT_DELAY_MS);
  };
}

export const connection: Connection = {
  request: (method, params) =>
    new Promise((resolve, reject) => {
      if (socket.readyState !== WebSocket.OPEN) throw new Error(OFFLINE_REPLY.error);
      lastRequestId++;
      const id = lastRequestId;
      pendingRequests.set(id, ({ result, error }) =>
        error === undefined ? resolve(result) : reject(new Error(error)),
      );
      socket.send(JSON.stringify({ id, method, params }));
    }),
  onMessage(listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },
};

export const paseo = createPaseoApi(connection);

/** Separate from the plugin's cache. The host is on loopback, so queries also run while the browser is offline. */
export const pageQueryClient = new QueryClient({ defaultOptions: { queries: { networkMode: "always" } } });
