import { z } from "zod";
import { toLocalizedMessage } from "../../base/errors";
import type { Lead } from "../../domain/lead";
import { renderMessage } from "../../i18n/render";
import { InvalidToolCallError, TOOL_NAMES, type LeadTool } from "./tool";

const MAX_VALIDATION_MESSAGE_LENGTH = 2000;

export interface ToolResult {
  text: string;
  isError: boolean;
}

/** Runs a lead's tool calls, whether they arrive over MCP or in a fenced block. */
export class ToolRouter {
  constructor(private readonly tools: Record<(typeof TOOL_NAMES)[number], LeadTool>) {}

  listTools(): (Pick<LeadTool, "description" | "inputSchema"> & { name: string })[] {
    return TOOL_NAMES.map((name) => ({
      name,
      description: this.tools[name].description,
      inputSchema: this.tools[name].inputSchema,
    }));
  }

  async callTool(lead: Lead, name: string, input: unknown): Promise<ToolResult> {
    try {
      return { text: await this.runTool(lead, name, input), isError: false };
    } catch (error) {
      const cause =
        error instanceof InvalidToolCallError ? error.message : renderMessage(toLocalizedMessage(error));
      return { text: `Nothing was started or changed. ${cause}`, isError: true };
    }
  }

  private runTool(lead: Lead, name: string, input: unknown): string | Promise<string> {
    const toolName = TOOL_NAMES.find((candidate) => candidate === name);
    if (!toolName) throw new InvalidToolCallError(`The tools are ${TOOL_NAMES.join(", ")}.`);
    const tool = this.tools[toolName];
    const { success, data, error } = tool.inputSchema.safeParse(input ?? {});
    if (!success) {
      throw new InvalidToolCallError(z.prettifyError(error).slice(0, MAX_VALIDATION_MESSAGE_LENGTH));
    }
    return tool.run(lead, data);
  }
}
