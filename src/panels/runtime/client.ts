import { type PluginClientContext } from "@getpaseo/plugin/client";

/** Paseo passes this only to the entry point, so it is stored here for the components. */
export let client: PluginClientContext;

export function setClient(context: PluginClientContext): void {
  client = context;
}
