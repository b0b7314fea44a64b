import { EventEmitter, once } from "node:events";
import { nanoid } from "nanoid";
import type { ChangeBatch, FeedCursor } from "../contracts/change-feed";
import type { ChangeTopic } from "../contracts/change-topic";

/** Paseo ends an RPC after 30 s. */
const POLL_TIMEOUT_MS = 25_000;

/** Paseo 0.13 cannot push to the app, so the app holds one long poll on this feed and refetches what changed. */
export class ChangeFeed {
  private readonly epoch = nanoid();
  private readonly revisionsByTopic = new Map<ChangeTopic, number>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private revision = 0;

  publish(topic: ChangeTopic): void {
    this.revision += 1;
    this.revisionsByTopic.set(topic, this.revision);
    this.events.emit("change");
  }

  /** Returns the topics that changed after `cursor`. If there are none, waits for one or for the timeout. */
  async waitForChanges(cursor: FeedCursor | null): Promise<ChangeBatch> {
    if (cursor?.epoch !== this.epoch) return { cursor: this.getCursor(), topics: "all" };
    if (cursor.revision === this.revision) {
      const signal = AbortSignal.timeout(POLL_TIMEOUT_MS);
      await once(this.events, "change", { signal }).catch(() => undefined);
    }
    const topics = [...this.revisionsByTopic]
      .filter(([, revision]) => revision > cursor.revision)
      .map(([topic]) => topic);
    return { cursor: this.getCursor(), topics };
  }

  private getCursor(): FeedCursor {
    return { epoch: this.epoch, revision: this.revision };
  }
}
