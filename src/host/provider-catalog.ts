// Reads the host's providers.
import type { Provider } from "../domain/provider";
import { isRecentHost } from "./compat";
import type { PaseoApi, ProviderEntry } from "./sdk/types";

const PROVIDER_TIMEOUT_MS = 8000;

async function waitForProviders(
  { providers }: PaseoApi,
  cwd?: string,
): Promise<{ entries: ProviderEntry[] }> {
  try {
    return await providers.waitForReady({ cwd, timeoutMs: PROVIDER_TIMEOUT_MS });
  } catch {
    // One slow provider makes the wait fail; the others are still usable.
    return providers.snapshot({ cwd });
  }
}

/** Waits up to `PROVIDER_TIMEOUT_MS` if one of `requiredIds` is still loading. By default all are required. */
export async function readProviders(
  paseo: PaseoApi,
  cwd?: string,
  requiredIds?: string[],
): Promise<Provider[]> {
  const [snapshot, { config }] = await Promise.all([paseo.providers.snapshot({ cwd }), paseo.config.get()]);
  const isLoading = snapshot.entries.some(
    ({ provider, status }) => status === "loading" && (requiredIds?.includes(provider) ?? true),
  );
  const { entries } = isLoading ? await waitForProviders(paseo, cwd) : snapshot;
  return entries.map((entry) => ({
    id: entry.provider,
    baseProviderId: config.providers[entry.provider]?.extends ?? entry.provider,
    label: entry.label ?? entry.provider,
    isReady: entry.enabled && entry.status === "ready",
    status: entry.enabled ? (entry.error ?? entry.status) : "disabled",
    models: (entry.models ?? []).filter((model) => model.isSelectable !== false),
    modes: entry.modes ?? [],
    defaultModeId: entry.defaultModeId ?? null,
    isOnRecentHost: isRecentHost(paseo),
  }));
}
