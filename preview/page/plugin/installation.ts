// Starts and stops the plugin's client bundle at the same points as Paseo's app.
import { QueryClient } from "@tanstack/react-query";
import { sendRequest, type Connection } from "../../sdk/protocol.ts";
import type { PluginInfo } from "../../sdk/types.ts";
import { languageStore } from "../appearance.ts";
import { connection } from "../connection.ts";
import { getErrorMessage, runUserAction } from "../kit/toast.tsx";
import { createStore, useStore } from "../store.ts";
import { createCapabilities, createEntryContext, type PluginClient } from "./client.ts";
import { createEmptyContributions, type Contribution, type ContributionKind } from "./contributions.ts";
import { createRequire } from "./modules.tsx";

interface Installation extends PluginClient {
  info: PluginInfo;
  queryClient: QueryClient;
  cleanups: (() => unknown)[];
}

type Bundle = (require: (name: string) => unknown) => { default?: (client: object) => unknown };

/** Set to a new object whenever the contributions change. */
export const pluginStore = createStore<{ installation?: Installation; error?: string | null }>({});

/** Browser tests fail on console errors with this prefix. */
export function reportPluginError(error: unknown): void {
  console.error("[plugin]", error instanceof Error ? error.stack : error);
}

function runCleanups(installation?: Installation): void {
  for (const cleanup of installation?.cleanups ?? []) {
    new Promise((resolve) => resolve(cleanup())).catch(reportPluginError);
  }
}

function startPlugin(info: PluginInfo, bundle: string): void {
  const queryClient = new QueryClient();
  const cleanups: Installation["cleanups"] = [() => queryClient.clear()];
  // The plugin's subscriptions must not be renewed on the next connection.
  const pluginConnection: Connection = {
    ...connection,
    onMessage(listener) {
      const unsubscribe = connection.onMessage(listener);
      cleanups.push(unsubscribe);
      return unsubscribe;
    },
  };
  const contributions = createEmptyContributions();
  const capabilities = createCapabilities(info.id, pluginConnection, contributions);
  const installation = { info, queryClient, cleanups, contributions, capabilities };
  try {
    // An indirect `eval` runs in the global scope.
    const loadBundle = globalThis.eval(bundle) as Bundle;
    const entry = loadBundle(createRequire(capabilities)).default;
    if (typeof entry !== "function") throw new Error("The client entry must default export a function");
    const cleanup = entry(createEntryContext(installation, () => pluginStore.set({ ...pluginStore.get() })));
    if (typeof cleanup !== "function") throw new Error("The client entry must return a cleanup function");
    cleanups.unshift(cleanup as () => unknown);
    pluginStore.set({ installation });
  } catch (error) {
    reportPluginError(error);
    runCleanups(installation);
    pluginStore.set({ error: getErrorMessage(error) });
  }
}

function stopPlugin(error?: string | null): void {
  const { installation } = pluginStore.get();
  pluginStore.set({ error });
  runCleanups(installation);
}

async function syncPlugin(): Promise<void> {
  const [info] = (await sendRequest(connection, "app.plugins", {})).plugins;
  const bundle = info?.status === "running" && info.clientBundle;
  if (bundle && info.revision === pluginStore.get().installation?.info.revision) return;
  stopPlugin(info?.error);
  if (bundle) startPlugin(info, bundle);
}

export async function runPlugin(): Promise<void> {
  const { profile } = await sendRequest(connection, "app.host", {});
  connection.onMessage(({ type }) => {
    if (type === "disconnected" && profile === "0.13") stopPlugin();
    if (type === "reconnected" || type === "plugins_changed") runUserAction(syncPlugin);
  });
  await syncPlugin();
}

/** Also rerenders when the language changes, because registered titles are translated. */
export function useContributions<K extends ContributionKind>(kind: K): Map<string, Contribution<K>> {
  useStore(languageStore);
  return useStore(pluginStore).installation?.contributions[kind] ?? new Map<string, never>();
}
