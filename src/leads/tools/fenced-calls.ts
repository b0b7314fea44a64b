import { z } from "zod";
import { readTurn } from "../../agents/transcript";
import { createId, hashJson } from "../../base/ids";
import type { Lead, LeadMessage } from "../../domain/lead";
import type { Host } from "../../host/adapter";
import type { LeadRepository } from "../../storage/repositories/leads";
import { FENCE_LANGUAGE } from "../prompts";
import type { ToolRouter } from "./tool-router";

/** A lead that keeps writing invalid blocks is not answered forever. */
const MAX_CONSECUTIVE_REPLIES = 5;
const MAX_PARSE_ERROR_LENGTH = 500;
const FENCE = "```";

const fencedCallSchema = z.object({ tool: z.string(), input: z.unknown().optional() });

interface FencedCallRunnerDependencies {
  host: Pick<Host, "readTimeline">;
  leads: Pick<LeadRepository, "get" | "update">;
  toolRouter: Pick<ToolRouter, "callTool">;
}

/** A lead whose provider takes no MCP server calls a tool by ending its turn with a fenced block. */
export class FencedCallRunner {
  constructor(private readonly dependencies: FencedCallRunnerDependencies) {}

  /** Runs the call in the lead's last turn once, and queues the reply if there is one. */
  async runLastCall(lead: Lead, agentId: string): Promise<void> {
    const { host, leads } = this.dependencies;
    const { agent, answer, prompt } = await readTurn(host, agentId);
    const textAfterFence = answer
      .split(FENCE + FENCE_LANGUAGE)
      .slice(1)
      .at(-1);
    // A restart can change the prompt's own time in the timeline, but not `lastUserMessageAt`.
    const lastToolCallHash = hashJson([agent?.lastUserMessageAt, answer]);
    if (textAfterFence === undefined || lastToolCallHash === lead.lastToolCallHash) return;
    const text = await this.runCall(lead, textAfterFence);
    const { lastToolReply, pendingMessages } = leads.get(lead.id);
    const count =
      lastToolReply && lastToolReply.messageId === prompt?.messageId ? lastToolReply.count + 1 : 1;
    if (!text || count > MAX_CONSECUTIVE_REPLIES) {
      leads.update(lead.id, { lastToolCallHash });
      return;
    }
    const reply: LeadMessage = { messageId: createId(), kind: "toolReply", status: "pending", text };
    leads.update(lead.id, {
      lastToolCallHash,
      lastToolReply: { messageId: reply.messageId, count },
      pendingMessages: [...pendingMessages, reply],
    });
  }

  /**
   * Returns the reply that the lead needs, if any. A block with text after it may only be an example, so it is not run.
   */
  private async runCall(lead: Lead, textAfterFence: string): Promise<string | undefined> {
    if (!textAfterFence.endsWith(FENCE)) {
      return "Nothing was started. To make a call, end your turn with its block.";
    }
    try {
      const { tool, input } = fencedCallSchema.parse(JSON.parse(textAfterFence.slice(0, -FENCE.length)));
      const { text, isError } = await this.dependencies.toolRouter.callTool(lead, tool, input);
      return isError || tool === "status" ? text : undefined;
    } catch (error) {
      return `Nothing was started: the block is not {"tool":…,"input":…} in JSON. ${String(error).slice(0, MAX_PARSE_ERROR_LENGTH)}`;
    }
  }
}
