import { useState, useSyncExternalStore } from "react";
import { createSignal } from "./signal";

type RetainedValues = Map<string, unknown>;

// Paseo 0.13 evaluates the bundle again after each lost connection, which would reset a module-level map.
const realm = globalThis as { agentTeamsRetainedState?: Record<string, RetainedValues> };
realm.agentTeamsRetainedState ??= {};
const valuesByHostId = realm.agentTeamsRetainedState;
const changeSignal = createSignal();
let retainedValues: RetainedValues = new Map();

/** Every host's copy of the bundle runs in the same realm, and only components receive the host's id. */
export function bindRetainedStateToHost(hostId: string): void {
  retainedValues = valuesByHostId[hostId] ?? retainedValues;
  valuesByHostId[hostId] = retainedValues;
}

export function setRetainedState(key: string, value: unknown): void {
  retainedValues.set(key, value);
  changeSignal.emit();
}

export type StateSetter<Value> = (update: Value | ((currentValue: Value) => Value)) => void;

/** Like `useState`, but the value outlives the component, because Paseo unmounts surfaces that are not visible. */
export function useRetainedState<Value>(key: string, initialValue: Value): [Value, StateSetter<Value>] {
  const [defaultValue] = useState(initialValue);
  const getValue = (): Value => (retainedValues.get(key) ?? defaultValue) as Value;
  const setValue: StateSetter<Value> = (update) =>
    setRetainedState(key, update instanceof Function ? update(getValue()) : update);
  return [useSyncExternalStore(changeSignal.subscribe, getValue), setValue];
}
