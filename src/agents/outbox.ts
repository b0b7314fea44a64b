import { randomUUID } from "node:crypto";
import type { KeyedMutex } from "../base/locks";
import type { Host } from "../host/adapter";
import { isAgentBusy } from "./agent-lifecycle";
import { formatMessageHeader } from "./message-ids";
import { readTurn } from "./transcript";

export interface OutboundMessage {
  agentId: string;
  messageId: string;
  text: string;
  /** It may have been sent before a crash, so the timeline is searched for it first. */
  mayHaveBeenSent?: boolean;
  /** Send it even to an archived agent, which revives that agent. */
  shouldRevive?: boolean;
  /** The mode to restore before the turn starts. */
  requiredModeId?: string;
  /** Called with `beforeSend` and no wait in between. False postpones the message. */
  isStillValid?: () => boolean;
  /** Called just before the send, to save that the message may have been sent. */
  beforeSend?: () => void;
}

/**
 * `postponed`: the agent is busy, or the message is no longer valid. `unreachable`: the agent is archived or missing.
 */
export type DeliveryResult = "sent" | "postponed" | "unreachable";

interface OutboxDependencies {
  host: Pick<Host, "findAgent" | "isWorking" | "readTimeline" | "sendMessage">;
  locks: KeyedMutex;
}

/**
 * Every message to an agent passes through here, because Paseo's `send` kills a running turn and revives an archived
 * agent. The caller keeps the message in its stored state, and delivers it again until the result is "sent".
 */
export class Outbox {
  constructor(private readonly dependencies: OutboxDependencies) {}

  deliver(message: OutboundMessage): Promise<DeliveryResult> {
    return this.dependencies.locks.runExclusive(`outbox:${message.agentId}`, () => this.sendIfIdle(message));
  }

  async hasArrived(agentId: string, messageId: string): Promise<boolean> {
    const { host } = this.dependencies;
    const agent = await host.findAgent(agentId);
    if (!agent) return false;
    const { prompt } = await readTurn(host, agentId, messageId);
    return prompt !== undefined;
  }

  private async sendIfIdle(message: OutboundMessage): Promise<DeliveryResult> {
    const { host } = this.dependencies;
    const { agentId, messageId } = message;
    if (message.mayHaveBeenSent && (await this.hasArrived(agentId, messageId))) return "sent";
    const agent = await host.findAgent(agentId);
    if (!agent || (agent.archivedAt && !message.shouldRevive)) return "unreachable";
    const isBusy = await isAgentBusy(host, agent);
    if (isBusy || message.isStillValid?.() === false) return "postponed";
    message.beforeSend?.();
    await host.sendMessage(agentId, `${formatMessageHeader(messageId)}\n${message.text}`, {
      messageId: randomUUID(),
      sessionMode: message.requiredModeId,
    });
    return "sent";
  }
}
