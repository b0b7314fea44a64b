// Calls in both directions over the IPC channel between the daemon and the plugin's process.

type Packet =
  { id?: number; method: string; params: unknown } | { id: number; result?: unknown; error?: string };

export interface Peer {
  call(method: string, params?: unknown): Promise<unknown>;
  /** Sends a call that has no reply. */
  notify(method: string, params: unknown): void;
  rejectAll(message: string): void;
}

interface Channel {
  send?(packet: Packet, callback: (error: Error | null) => void): boolean;
  on(event: "message", listener: (packet: Packet) => void): unknown;
}

export function createPeer(channel: Channel, handlers: Record<string, (params: never) => unknown>): Peer {
  const pendingCalls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let lastCallId = 0;
  // Send errors are ignored: a closed channel is detected through the process's exit.
  const sendPacket = (packet: Packet): void => {
    channel.send?.(packet, () => undefined);
  };

  channel.on("message", (packet) => {
    if (!("method" in packet)) {
      const pendingCall = pendingCalls.get(packet.id);
      pendingCalls.delete(packet.id);
      if (packet.error === undefined) {
        pendingCall?.resolve(packet.result);
      } else {
        pendingCall?.reject(new Error(packet.error));
      }
      return;
    }
    const { id, method } = packet;
    const runHandler = (): unknown => handlers[method]?.(packet.params as never);
    if (id === undefined) {
      runHandler();
      return;
    }
    new Promise((resolve) => resolve(runHandler()))
      .then((result) => sendPacket({ id, result }))
      .catch((error: unknown) =>
        sendPacket({ id, error: error instanceof Error ? error.message : String(error) }),
      );
  });

  return {
    notify: (method, params) => sendPacket({ method, params }),
    call: (method, params) =>
      new Promise((resolve, reject) => {
        lastCallId++;
        pendingCalls.set(lastCallId, { resolve, reject });
        sendPacket({ id: lastCallId, method, params });
      }),
    rejectAll(message) {
      pendingCalls.forEach((pendingCall) => pendingCall.reject(new Error(message)));
      pendingCalls.clear();
    },
  };
}
