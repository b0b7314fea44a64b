// Every branch between Paseo 0.15 and the versions before it. The older branches can go once 0.13 is unsupported.
import type { PluginHook, PluginServerContext } from "@getpaseo/plugin/server";
import type { AgentOptions, ModelQuery, PaseoApi } from "./sdk/types";

/** For each hook, the method that registers it before 0.15, and its name there. */
const LEGACY_HOOKS = {
  "agent.turn.before": { method: "on", name: "agent.turn_started" },
  "agent.turn.after": { method: "on", name: "agent.turn_ended" },
  "agent.permission.before": { method: "on", name: "agent.permission_requested" },
  "agent.close.after": { method: "on", name: "agent.closed" },
  "agent.archive.after": { method: "on", name: "agent.archived" },
  "agent.open.before": { method: "before", name: "agent.session_open" },
} as const;

export type HookName = keyof typeof LEGACY_HOOKS;

export function registerHook<Event>(
  server: PluginServerContext,
  name: HookName,
  hook: PluginHook<Event>,
): void {
  const legacyHook = LEGACY_HOOKS[name];
  if (server.addHook) server.addHook(name, hook);
  else server[legacyHook.method]?.(legacyHook.name, hook);
}

/** Returns whether the host is Paseo 0.15 or later. */
export function isRecentHost({ providers }: PaseoApi): boolean {
  return providers.listControls !== undefined;
}

/** Returns the keys of a model's toggles, or undefined if the host has no answer. */
export async function listToggleKeys(
  { providers }: PaseoApi,
  query: ModelQuery,
): Promise<string[] | undefined> {
  if (providers.listControls) {
    const { controls } = await providers.listControls(query);
    return controls?.filter(({ type }) => type === "toggle").map(({ key }) => key);
  }
  const response = await providers.listFeatures?.(query);
  return response?.features?.filter(({ type }) => type === "toggle").map(({ id }) => id);
}

/** From 0.15, the values of toggles go in `options` instead of `featureValues`. */
export function adaptAgentConfig(paseo: PaseoApi, config: AgentOptions["config"]): AgentOptions["config"] {
  const { featureValues, ...otherSettings } = config;
  if (!featureValues || !isRecentHost(paseo)) return config;
  return { ...otherSettings, options: { ...featureValues, ...config.options } };
}
