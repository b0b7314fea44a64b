import type { KeyedMutex } from "../base/locks";

/** A key is repeated when the user submits a form again, which happens long before this many others are submitted. */
export const MAX_IDEMPOTENCY_KEYS = 200;

/** Remembers the results of the most recent operations by idempotency key. */
export class IdempotencyCache<Value extends object> {
  /** In insertion order. */
  private readonly resultsByKey = new Map<string, Value>();

  constructor(private readonly locks: KeyedMutex) {}

  /** Returns the result stored for `key`, or runs `operation`. A failure is not stored, so it can be retried. */
  runOnce(key: string | undefined, operation: () => Promise<Value>): Promise<Value> {
    if (!key) return operation();
    return this.locks.runExclusive(`idempotency:${key}`, async () => {
      const storedResult = this.resultsByKey.get(key);
      if (storedResult) return storedResult;
      const result = await operation();
      this.storeResult(key, result);
      return result;
    });
  }

  private storeResult(key: string, result: Value): void {
    this.resultsByKey.set(key, result);
    const [oldestKey = key] = this.resultsByKey.keys();
    if (this.resultsByKey.size > MAX_IDEMPOTENCY_KEYS) this.resultsByKey.delete(oldestKey);
  }
}
