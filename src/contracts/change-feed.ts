import { z } from "zod";
import type { ChangeTopic } from "./change-topic";
import { defineContract } from "./define-contract";

const cursorSchema = z.object({ epoch: z.string(), revision: z.number() });
export type FeedCursor = z.infer<typeof cursorSchema>;

export interface ChangeBatch {
  cursor: FeedCursor;
  /** "all" on the first call and after the plugin has restarted. */
  topics: ChangeTopic[] | "all";
}

/** `language` is the app's. The server uses it for the titles of the agents that it starts. */
export const watchFeedRpc = defineContract(
  "feed.next",
  z.object({ cursor: cursorSchema.nullable(), language: z.string().optional() }),
).returns<ChangeBatch>();
