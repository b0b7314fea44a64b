import { z } from "zod";
import { joinParagraphs } from "../../base/text";
import { Collection, type Store } from "../collection";

const MAX_TRANSCRIPT_LENGTH = 12_000;
const transcriptSchema = z.object({ id: z.string(), text: z.string() });

/** By conversation id, the last messages. An agent that takes over the conversation receives them. */
export class RecentTranscriptRepository extends Collection<z.infer<typeof transcriptSchema>> {
  constructor(store: Store) {
    super(store, { directory: "recent", schema: transcriptSchema, isCached: false });
  }

  getText(conversationId: string): string {
    return this.find(conversationId)?.text ?? "";
  }

  /** Does nothing if the record is unreadable, because a task must be able to end without it. */
  append(conversationId: string, messages: string[]): void {
    const text = joinParagraphs(this.getText(conversationId), ...messages).slice(-MAX_TRANSCRIPT_LENGTH);
    if (!this.isUnreadable(conversationId)) this.save({ id: conversationId, text });
  }
}
