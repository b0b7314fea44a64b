import { useSyncExternalStore } from "react";

export interface Store<T> {
  get: () => T;
  set: (nextValue: T) => void;
  subscribe: (listener: () => void) => () => void;
}

export function createStore<T>(value: T): Store<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(nextValue) {
      value = nextValue;
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** Returns a store that is saved in `localStorage` under `name`. */
export function createPersistentStore<T>(name: string, initialValue: T): Store<T> {
  const storedJson = localStorage.getItem(name);
  const store = createStore(storedJson === null ? initialValue : (JSON.parse(storedJson) as T));
  store.subscribe(() => localStorage.setItem(name, JSON.stringify(store.get())));
  return store;
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}
