import { canConfineToPaths, type Provider } from "../domain/provider";
import type { AgentUsage } from "../host/sdk/types";
import { ACP_ADAPTER } from "./acp";
import type { ProviderAdapter } from "./adapter";
import { ANTIGRAVITY_ADAPTER } from "./antigravity";
import { CLAUDE_ADAPTER } from "./claude/adapter";
import { CODEX_ADAPTER } from "./codex/adapter";
import { OPENCODE_ADAPTER } from "./opencode/adapter";
import { PI_ADAPTER } from "./pi";

/** By base provider id. The order is that of preference for planning. */
const ADAPTERS = new Map<string, ProviderAdapter>([
  ["claude", CLAUDE_ADAPTER],
  ["codex", CODEX_ADAPTER],
  ["opencode", OPENCODE_ADAPTER],
  ["pi", PI_ADAPTER],
  ["omp", PI_ADAPTER],
  ["antigravity", ANTIGRAVITY_ADAPTER],
]);

/** Every provider without an adapter of its own is an ACP agent. */
export function getProviderAdapter(baseProviderId: string): ProviderAdapter {
  return ADAPTERS.get(baseProviderId) ?? ACP_ADAPTER;
}

export function listProviderAdapters(): ProviderAdapter[] {
  return [...ADAPTERS.values(), ACP_ADAPTER];
}

export function supportsMcp(provider: Pick<Provider, "baseProviderId">): boolean {
  return getProviderAdapter(provider.baseProviderId).mcpSupport !== "none";
}

/** Returns whether an agent that may stay unused must be sent a message in order to survive a restart. */
export function requiresInitialMessage(baseProviderId: string): boolean {
  return getProviderAdapter(baseProviderId).requiresInitialMessage ?? false;
}

export function supportsSystemPrompt(baseProviderId: string): boolean {
  return getProviderAdapter(baseProviderId).supportsSystemPrompt;
}

export function isProviderErrorText(baseProviderId: string, answer: string): boolean {
  return getProviderAdapter(baseProviderId).isErrorText?.(answer) ?? false;
}

/** Returns whether `toolName` is the patch tool of any provider. */
export function isPatchTool(toolName: string): boolean {
  return listProviderAdapters().some(({ patchToolName }) => patchToolName === toolName);
}

export function canConfine(provider: Pick<Provider, "baseProviderId">, writePaths: string[]): boolean {
  return canConfineToPaths(getProviderAdapter(provider.baseProviderId).confinementSupport, writePaths);
}

/** Returns undefined if the provider's figures do not cover the whole turn. */
export function countTurnTokens(baseProviderId: string, usage: AgentUsage | undefined): number | undefined {
  if (usage?.outputTokens === undefined) return undefined;
  const { turnTokenFields } = getProviderAdapter(baseProviderId);
  return turnTokenFields?.reduce((sum, field) => sum + (usage[field] ?? 0), 0);
}

/** Returns a ready provider for a planner. */
export function findPreferredProvider(providers: Provider[]): Provider | undefined {
  const readyProviders = providers.filter(({ isReady, models }) => isReady && models.length > 0);
  const preferredProviders = [...ADAPTERS]
    .filter(([, adapter]) => adapter.isPreferredForPlanning)
    .flatMap(([id]) => readyProviders.filter(({ baseProviderId }) => baseProviderId === id));
  return preferredProviders[0] ?? readyProviders[0];
}
