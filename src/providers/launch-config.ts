import type { McpGrant } from "../domain/permissions";
import { createMessage } from "../i18n/message";
import type { ProviderAdapter } from "./adapter";
import { createConsent, listModeConsents } from "./enforcement";
import type { LaunchConfig, LaunchRequest, PartialLaunchConfig, Sandbox } from "./launch-types";
import { findMode } from "./modes";
import { getProviderAdapter } from "./registry";

function buildUnconfinedConfig({
  provider,
  permissions,
  kind,
  hasAutoAccept,
}: LaunchRequest): PartialLaunchConfig {
  const automaticMode = findMode(provider, "automatic");
  const fallbackMode = kind === "role" ? findMode(provider, "default") : undefined;
  const mode = automaticMode ?? fallbackMode;
  const shouldAutoAccept = !automaticMode && hasAutoAccept;
  const autoAcceptConsents = shouldAutoAccept ? [createConsent("autoAccept", provider)] : [];
  const ownsCheckout = permissions.writePaths.includes(permissions.directory);
  return {
    config: { modeId: mode?.id, ...(shouldAutoAccept && { featureValues: { auto_accept: true } }) },
    enforcement: {
      level: "checked",
      notes: ownsCheckout ? [] : [createMessage("authority.note.unconfined")],
    },
    consents: [...autoAcceptConsents, ...listModeConsents(provider, mode)],
  };
}

function buildMcpConfig({ mcpSupport }: ProviderAdapter, grants: McpGrant[]): LaunchConfig["config"] {
  if (mcpSupport === "none" || grants.length === 0) return {};
  const mcpServers = Object.fromEntries(grants.map(({ name, server }) => [name, server]));
  const preapproved = grants.flatMap((grant) =>
    grant.preapproved.map((tool) => ({ kind: "mcp" as const, server: grant.name, tool })),
  );
  const hasToolPolicy = mcpSupport === "preapproved" && preapproved.length > 0;
  return { mcpServers, ...(hasToolPolicy && { toolPolicy: { preapproved } }) };
}

/** Returns the settings that grant an agent `request.permissions` and no more, and how far they are enforced. */
export function buildLaunchConfig(request: LaunchRequest, sandbox: Sandbox): LaunchConfig {
  const { provider, permissions, mcp } = request;
  const adapter = getProviderAdapter(provider.baseProviderId);
  const isRestricted = !permissions.canWrite || permissions.isConfined;
  const buildConfig = isRestricted ? adapter.buildRestrictedConfig : buildUnconfinedConfig;
  const { config, enforcement, ...overrides } = buildConfig(request, sandbox);
  const hasDroppedGrants = mcp.length > 0 && adapter.mcpSupport === "none";
  const mcpNotes = hasDroppedGrants
    ? [createMessage("authority.note.noMcp", { provider: provider.label })]
    : [];
  return {
    cwd: permissions.directory,
    requiredDirectories: [],
    consents: [],
    ...overrides,
    config: { ...config, ...buildMcpConfig(adapter, mcp) },
    usesPermissionPolicy: isRestricted,
    supportsSystemPrompt: adapter.supportsSystemPrompt,
    enforcement: { ...enforcement, notes: [...enforcement.notes, ...mcpNotes] },
  };
}
