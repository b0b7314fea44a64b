import { ACP_ADAPTER } from "./acp";
import type { ProviderAdapter } from "./adapter";

/** For the providers `pi` and `omp`. */
export const PI_ADAPTER: ProviderAdapter = {
  ...ACP_ADAPTER,
  mcpSupport: "none",
  supportsSystemPrompt: true,
};
