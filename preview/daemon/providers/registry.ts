import type { ProviderEntry, ProviderSnapshot, UnknownRecord } from "../../sdk/types.ts";
import {
  getTimestamp,
  publishEvent,
  waitUntil,
  type DaemonState,
  type Provider,
  type RequestHandlers,
} from "../state.ts";
import { createAcpProvider, type AcpAgent } from "./acp.ts";
import { listFeatures, SCRIPTED_PROVIDERS } from "./catalogue.ts";
import { openScriptedSession } from "./scripted.ts";

/** With `extends`, the id becomes an alias of that provider. */
export type ProviderPatch = Partial<ProviderEntry> & { extends?: string };

export function createProviders(agents: AcpAgent[], home: string): Map<string, Provider> {
  const scriptedProviders = SCRIPTED_PROVIDERS.map((provider): Provider => ({
    ...provider,
    open: openScriptedSession,
  }));
  const providers = [...scriptedProviders, ...agents.map((agent) => createAcpProvider(agent, home))];
  return new Map(providers.map((provider) => [provider.entry.provider, provider]));
}

const DEFAULT_READY_TIMEOUT_MS = 60_000;

function getStatus(entry: ProviderEntry, isLoading: boolean): ProviderEntry["status"] {
  if (!entry.enabled) return "unavailable";
  return isLoading ? "loading" : entry.status;
}

function toProviderEntry(provider: Provider, isLoading = false): ProviderEntry {
  const { models, modes, ...entry } = { ...provider.entry, ...provider.patch };
  const status = getStatus(entry, isLoading);
  if (status !== "ready") return { ...entry, status };
  return { ...entry, modes, models: models?.map((model) => ({ ...model, provider: entry.provider })) };
}

function buildSnapshot(state: DaemonState, cwd: string | undefined, isLoading = false): ProviderSnapshot {
  const entries = [...state.providers.values()].map((provider) => toProviderEntry(provider, isLoading));
  return { cwd, generatedAt: getTimestamp(), entries };
}

function publishProviders(state: DaemonState): void {
  state.discoveredDirectories.forEach((cwd) =>
    publishEvent(state, "providers_snapshot_update", buildSnapshot(state, cwd)),
  );
}

/** Returns the providers for `cwd`. The first request for a directory reports every provider as loading. */
function discoverProviders(state: DaemonState, cwd: string | undefined): ProviderSnapshot {
  if (state.discoveredDirectories.has(cwd)) return buildSnapshot(state, cwd);
  state.discoveredDirectories.add(cwd);
  const schedulePublish = (): void => {
    setImmediate(() => publishProviders(state));
  };
  schedulePublish();
  for (const provider of state.providers.values()) {
    provider.discover?.().then(schedulePublish, schedulePublish);
  }
  return buildSnapshot(state, cwd, true);
}

export function setProvider(
  state: DaemonState,
  id: string,
  { extends: baseId, ...patch }: ProviderPatch,
): void {
  const provider = state.providers.get(baseId ?? id);
  if (!provider) throw new Error(`Provider ${baseId ?? id} is not configured`);
  const alias = { provider: id, source: "custom", label: `${id} (scripted)` } as const;
  if (baseId) {
    state.providers.set(id, { ...provider, patch: { ...alias, ...patch } });
  } else {
    provider.patch = { ...provider.patch, ...patch };
  }
  publishProviders(state);
}

export async function getAvailableProvider(
  state: DaemonState,
  id: string,
): Promise<{ provider: Provider; entry: ProviderEntry }> {
  const provider = state.providers.get(id);
  if (!provider) throw new Error(`Provider ${id} is not configured`);
  await provider.discover?.();
  const entry = toProviderEntry(provider);
  if (!entry.enabled) throw new Error(`Provider '${id}' is disabled`);
  if (entry.status !== "ready") {
    throw new Error(`Provider '${id}' is not available: ${entry.error ?? entry.status}`);
  }
  return { provider, entry };
}

export function createProviderHandlers(state: DaemonState): RequestHandlers<"providers" | "config"> {
  return {
    "providers.snapshot": ({ cwd }) => discoverProviders(state, cwd),
    async "providers.waitForReady"({ cwd, timeoutMs = DEFAULT_READY_TIMEOUT_MS }) {
      const listLoadingProviders = (): string[] =>
        buildSnapshot(state, cwd)
          .entries.filter(({ status }) => status === "loading")
          .map(({ provider }) => provider);
      discoverProviders(state, cwd);
      const isReady = await waitUntil(state, () => listLoadingProviders().length === 0, timeoutMs);
      if (isReady) return buildSnapshot(state, cwd);
      throw new Error(`Timed out waiting for providers: ${listLoadingProviders().join(", ")}`);
    },
    "providers.features"({ provider: name, featureValues }) {
      const [provider = ""] = name.split("/");
      const family = state.providers.get(provider)?.family;
      const features = family && listFeatures(family, featureValues);
      return {
        provider,
        features,
        error: family ? null : `Unknown provider: ${provider}`,
        fetchedAt: getTimestamp(),
      };
    },
    "config.get"() {
      const providers = [...state.providers].map(([id, provider]): [string, UnknownRecord] => {
        const { enabled, source } = toProviderEntry(provider);
        return [id, { enabled, ...(source === "custom" && { extends: provider.family }) }];
      });
      const staticConfig = { mcp: { injectIntoAgents: false }, appendSystemPrompt: "", pluginsEnabled: true };
      return { config: { ...staticConfig, providers: Object.fromEntries(providers) } };
    },
  };
}
