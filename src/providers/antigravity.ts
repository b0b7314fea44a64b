import { ACP_ADAPTER } from "./acp";
import type { ProviderAdapter } from "./adapter";

export const ANTIGRAVITY_ADAPTER: ProviderAdapter = {
  ...ACP_ADAPTER,
  mcpSupport: "none",
  supportsSystemPrompt: true,
  turnTokenFields: ["inputTokens", "outputTokens"],
};
