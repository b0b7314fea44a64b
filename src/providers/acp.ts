// Any agent that speaks the Agent Client Protocol.
import { z } from "zod";
import { createMessage } from "../i18n/message";
import type { ProviderAdapter } from "./adapter";
import { isApiErrorText } from "./claude/adapter";
import { createConsent, listModeConsents } from "./enforcement";
import type { LaunchRequest, PartialLaunchConfig } from "./launch-types";
import { findMode } from "./modes";
import { createRunOperation, createWriteOperation, requestPathSchema } from "./requests";

/** A move has a source and a destination. */
const MOVE_LOCATION_COUNT = 2;

const locationsSchema = z.array(z.object({ path: requestPathSchema.optional() })).nullish();

const writeCallSchema = z
  .object({ kind: z.enum(["edit", "delete", "move"]), locations: locationsSchema, content: locationsSchema })
  .transform(({ kind, locations, content }) => {
    if (kind === "move" && (locations?.length ?? 0) < MOVE_LOCATION_COUNT) return createWriteOperation([]);
    return createWriteOperation([...(locations ?? []), ...(content ?? [])].map(({ path }) => path));
  });

const runCallSchema = z
  .object({ kind: z.literal("execute"), rawInput: z.object({ command: z.string() }) })
  .transform(({ rawInput }) => createRunOperation([rawInput.command]));

const requestSchema = z
  .object({
    metadata: z.object({ rawRequest: z.object({ toolCall: z.union([writeCallSchema, runCallSchema]) }) }),
  })
  .transform(({ metadata }) => metadata.rawRequest.toolCall);

/** No setting is known to restrict the agent, so it runs in its strictest mode, and the plugin answers its requests. */
function buildFallbackConfig({ provider, permissions }: LaunchRequest): PartialLaunchConfig {
  const mode = findMode(provider, permissions.canWrite ? "asking" : "readOnly");
  const readOnlyConsents = permissions.canWrite ? [] : [createConsent("readOnly", provider)];
  const notes = [createMessage("authority.note.unenforced", { provider: provider.label })];
  return {
    config: { modeId: mode?.id },
    requiredModeId: mode?.id,
    enforcement: { level: "checked", notes },
    consents: [...readOnlyConsents, ...listModeConsents(provider, mode)],
  };
}

export const ACP_ADAPTER: ProviderAdapter = {
  confinementSupport: "none",
  mcpSupport: "plain",
  supportsSystemPrompt: false,
  // No limit is shown as enforced, so a check that writes outside the agent's paths breaks no promise.
  shouldAllowChecks: true,
  buildRestrictedConfig: buildFallbackConfig,
  requestSchema,
  // Claude Code can run behind ACP too.
  isErrorText: isApiErrorText,
};
