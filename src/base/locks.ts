import AsyncLock from "async-lock";

/**
 * The scopes of the shared locks, in lock order: code that holds a lock may only wait for one that is listed after it.
 * No lock is reentrant.
 */
type LockScope =
  | "teams"
  | "idempotency"
  | "rewind"
  | "endpoint"
  | "reconciler"
  | "agent"
  | "team-leads"
  | "lead"
  | "proposal"
  | "task"
  | "checks"
  | "conversation"
  | "changes"
  | "snapshot"
  | "facts"
  | "workspace"
  | "outbox";

export type LockKey = `${LockScope}:${string}`;

/** Runs operations with the same key one at a time, in the order of the calls. */
export class KeyedMutex<Key extends string = LockKey> {
  private readonly lock = new AsyncLock({ maxPending: Infinity });

  /** `operation` never starts synchronously, so the caller finishes its own statements first. */
  runExclusive<Value>(key: Key, operation: () => Value | Promise<Value>): Promise<Value> {
    return this.lock.acquire(key, () => Promise.resolve().then(operation));
  }
}
