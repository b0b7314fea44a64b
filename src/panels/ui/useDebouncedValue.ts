import { useDebounce } from "use-debounce";

const DEBOUNCE_DELAY_MS = 300;

function isJsonEqual(first: unknown, second: unknown): boolean {
  return JSON.stringify(first) === JSON.stringify(second);
}

/** Returns `value` once its JSON has stopped changing, so that typing does not cause one RPC per keystroke. */
export function useDebouncedValue<Value>(value: Value): Value {
  const [debouncedValue] = useDebounce(value, DEBOUNCE_DELAY_MS, { equalityFn: isJsonEqual });
  return debouncedValue;
}
