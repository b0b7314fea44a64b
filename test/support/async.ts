const LONGER_THAN_ANY_TEST_MS = 600_000;

/** For a wait that is itself the assertion, so that its failure is reported well before the test times out. */
export const SHORT_TIMEOUT_MS = 15_000;

/** Returns a promise with a `resolve` method. An agent script that awaits it keeps its turn running until then. */
export function createDeferred<Value = void>() {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((resolvePromise) => {
    resolve = resolvePromise;
  });
  return Object.assign(promise, { resolve });
}

/** An agent script whose turn runs until it is cancelled. */
export function blockUntilCancelled(turn) {
  return turn.sleep(LONGER_THAN_ANY_TEST_MS);
}
