// The first line of every message that the plugin sends. Paseo stores it in timelines, so its format is fixed.
import { createId } from "../base/ids";

const GREETING_PREFIX = "hello-";

export const GREETING = 'Do nothing yet. Answer only "Ready." and wait for the next message.';

/** Unlike Paseo's own message id, this header is still in the timeline after the daemon restarts. */
export function formatMessageHeader(messageId: string): string {
  return `[agent-teams ${messageId}]`;
}

/** Returns undefined for a message that the plugin did not send. */
export function parseMessageId(text: string): string | undefined {
  return /^\[agent-teams ([\w-]+)\]/.exec(text)?.[1];
}

export function createGreetingId(): string {
  return GREETING_PREFIX + createId();
}

export function isGreetingId(messageId: string): boolean {
  return messageId.startsWith(GREETING_PREFIX);
}
