import { z } from "zod";
import type { ProviderAdapter } from "../adapter";
import { createWriteOperation } from "../requests";
import { buildCodexConfig } from "./launch-config";

/**
 * A request to patch names no path. Codex asks about a command only if no sandbox would contain it, so such a request
 * does not match, and is left to the user.
 */
const requestSchema = z
  .object({ name: z.literal("CodexFileChange") })
  .transform(() => createWriteOperation([]));

export const CODEX_ADAPTER: ProviderAdapter = {
  confinementSupport: "onlyDirectories",
  mcpSupport: "preapproved",
  supportsSystemPrompt: true,
  requiresInitialMessage: true,
  isPreferredForPlanning: true,
  patchToolName: "apply_patch",
  buildRestrictedConfig: buildCodexConfig,
  requestSchema,
};
