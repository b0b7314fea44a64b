import { setImmediate as flushMicrotasks } from "node:timers/promises";

export function createVirtualClock() {
  /** The next timer is last. */
  const timers: { dueAt: number; callback: () => void }[] = [];
  let now = 1_800_000_000_000;
  return {
    now: () => now,
    schedule(delayMs, callback) {
      const dueAt = now + delayMs;
      const index = timers.findLastIndex((timer) => timer.dueAt > dueAt) + 1;
      timers.splice(index, 0, { dueAt, callback });
    },
    async advance(durationMs) {
      const endTime = now + durationMs;
      await flushMicrotasks();
      while (timers.length > 0 && timers.at(-1)!.dueAt <= endTime) {
        const { dueAt, callback } = timers.pop()!;
        now = dueAt;
        callback();
        await flushMicrotasks();
      }
      now = endTime;
    },
  };
}
