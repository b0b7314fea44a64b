import type { z } from "zod";
import type { Lead } from "../../domain/lead";

export const TOOL_NAMES = ["delegate", "status", "cancel"] as const;

export interface LeadTool<Schema extends z.ZodType = z.ZodType> {
  description: string;
  inputSchema: Schema;
  /** Returns at once, and is safe to repeat. */
  run(lead: Lead, input: z.output<Schema>): string | Promise<string>;
}

/** A mistake in a call. Only a model reads the message, so it is in English and says how to correct the call. */
export class InvalidToolCallError extends Error {}

export function formatNames(names: string[]): string {
  return names.join(", ") || "none";
}
