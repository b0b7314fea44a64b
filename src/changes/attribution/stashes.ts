// `git stash` and its `pop` rewrite every uncommitted file, whoever changed it, with no net change. Pure.
import type { FileWrite } from "../journal/checkout-watcher";
import { isNearCallBoundary, type CommandCall, type ToolCall } from "../tool-calls";

export interface StashPair {
  push: CommandCall;
  pop: CommandCall;
}

/** Returns each stash that `calls` both pushed and popped. */
export function listStashPairs(calls: ToolCall[]): StashPair[] {
  const openPushes: CommandCall[] = [];
  const pairs: StashPair[] = [];
  for (const call of calls) {
    if (call.type !== "command") continue;
    for (const operation of call.effects.stashOperations) {
      if (operation === "push") {
        openPushes.push(call);
        continue;
      }
      const pushCall = openPushes.pop();
      if (pushCall) pairs.push({ push: pushCall, pop: call });
    }
  }
  return pairs;
}

/** Returns `writes` of one file without those of each pair whose push and pop both wrote the file. */
export function omitStashWrites(writes: FileWrite[], pairs: StashPair[]): FileWrite[] {
  const stashWrites = pairs.flatMap(({ push, pop }) => {
    const pushWrites = writes.filter(({ time }) => isNearCallBoundary(time, push));
    const popWrites = writes.filter(({ time }) => isNearCallBoundary(time, pop));
    return pushWrites.length > 0 && popWrites.length > 0 ? [...pushWrites, ...popWrites] : [];
  });
  return writes.filter((write) => !stashWrites.includes(write));
}
