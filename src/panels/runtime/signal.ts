import type { Disposer } from "./callbacks";

interface Signal<Payload> {
  subscribe: (listener: (payload: Payload) => void) => Disposer;
  emit: (payload: Payload) => void;
}

export function createSignal<Payload = void>(): Signal<Payload> {
  const listeners = new Set<(payload: Payload) => void>();
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => {
        listeners.delete(listener);
      };
    },
    emit: (payload) => listeners.forEach((listener) => listener(payload)),
  };
}
