import type { KeyedMutex } from "../base/locks";
import type { ChangeFeed } from "../storage/change-feed";

interface TeamChangeLockDependencies {
  changeFeed: Pick<ChangeFeed, "publish">;
  locks: KeyedMutex;
}

/** Runs one change to teams at a time, so that a repeated request sees the result of the first. */
export class TeamChangeLock {
  constructor(private readonly dependencies: TeamChangeLockDependencies) {}

  /** Publishes the topic `teams` afterwards, because files and workspaces publish nothing themselves. */
  runExclusive<Value>(operation: () => Promise<Value>): Promise<Value> {
    const { changeFeed, locks } = this.dependencies;
    return locks.runExclusive("teams:changes", operation).finally(() => changeFeed.publish("teams"));
  }
}
