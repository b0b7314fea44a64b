import { z } from "zod";
import type { ProviderAdapter } from "../adapter";
import { createToolRequestSchema, createWriteOperation, requestPathSchema } from "../requests";
import { buildClaudeConfig } from "./launch-config";
import { matchesClaudeAskRule } from "./settings";

/** Claude Code asks about a command only if no sandbox would contain it, so such a request is left to the user. */
const requestSchema = z.union([
  createToolRequestSchema(["Edit", "Write"], { file_path: requestPathSchema }).transform(({ input }) =>
    createWriteOperation([input.file_path]),
  ),
  createToolRequestSchema(["NotebookEdit"], { notebook_path: requestPathSchema }).transform(({ input }) =>
    createWriteOperation([input.notebook_path]),
  ),
]);

/** Paseo reports Claude Code's API errors as a completed turn whose answer is the error. */
export function isApiErrorText(answer: string): boolean {
  return /(^|\n)API Error(:| \().*$/.test(answer);
}

export const CLAUDE_ADAPTER: ProviderAdapter = {
  confinementSupport: "someDirectory",
  mcpSupport: "preapproved",
  supportsSystemPrompt: true,
  isPreferredForPlanning: true,
  // `inputTokens` excludes the cached tokens.
  turnTokenFields: ["inputTokens", "cachedInputTokens", "outputTokens"],
  buildRestrictedConfig: buildClaudeConfig,
  requestSchema,
  isReservedForUser: matchesClaudeAskRule,
  isErrorText: isApiErrorText,
};
