// The current route is stored in the URL. The open tabs and their state are stored in `localStorage`.
import { sendRequest } from "../sdk/protocol.ts";
import { connection, paseo } from "./connection.ts";
import { agents, findParentId } from "./entities.ts";
import { runUserAction } from "./kit/toast.tsx";
import type { PanelLocation } from "./plugin/contributions.ts";
import { createPersistentStore, createStore, type Store } from "./store.ts";

/** `params` is JSON. `tab` and `explorer` hold a tab: `agent:<id>`, `panel:<id>[:<agent id>]` or `draft`. */
export type Route = Partial<
  Record<"workspace" | "tab" | "explorer" | "screen" | "params" | "settings", string>
>;

export interface AgentDraft {
  provider: string;
  modeId?: string;
  thinkingOptionId?: string;
}

const readRouteFromUrl = (): Route => Object.fromEntries(new URLSearchParams(location.search));
export const routeStore = createStore(readRouteFromUrl());
addEventListener("popstate", () => routeStore.set(readRouteFromUrl()));

export const openTabsStore = createPersistentStore<Record<string, string[]>>("tabs", {});
export const tabStatesStore = createPersistentStore<Record<string, unknown>>("tab-states", {});
export const tabRevisionsStore = createStore<Record<string, number>>({});
export const modifiedTabsStore = createStore<Record<string, boolean>>({});
const lastRoutesStore = createPersistentStore<Record<string, Route>>("routes", {});

export const ROUTE_KEY_BY_LOCATION = { workspace: "tab", explorer: "explorer" } as const;

export function setStoreEntry<T>(store: Store<Record<string, T>>, key: string, value: T): void {
  if (store.get()[key] !== value) store.set({ ...store.get(), [key]: value });
}

export function navigateTo(nextRoute: Route): void {
  const search = `?${new URLSearchParams(Object.entries(nextRoute).filter(([, value]) => value !== undefined))}`;
  if (search !== location.search) history.pushState(null, "", search);
  if (nextRoute.workspace) setStoreEntry(lastRoutesStore, nextRoute.workspace, readRouteFromUrl());
  routeStore.set(readRouteFromUrl());
}

export function openWorkspace(workspace: string, overrides?: Route): void {
  navigateTo({ ...lastRoutesStore.get()[workspace], workspace, ...overrides });
}

export function openTab(
  workspaceId: string,
  tabId: string,
  panelLocation: PanelLocation = "workspace",
): void {
  const paneKey = `${workspaceId}/${panelLocation}`;
  const key = `${workspaceId}/${tabId}`;
  setStoreEntry(openTabsStore, paneKey, [...new Set([...(openTabsStore.get()[paneKey] ?? []), tabId])]);
  setStoreEntry(tabRevisionsStore, key, (tabRevisionsStore.get()[key] ?? 0) + 1);
  openWorkspace(workspaceId, { [ROUTE_KEY_BY_LOCATION[panelLocation]]: tabId });
}

export function closeTab(
  workspaceId: string,
  tabId: string,
  panelLocation: PanelLocation = "workspace",
): void {
  const paneKey = `${workspaceId}/${panelLocation}`;
  const key = `${workspaceId}/${tabId}`;
  const remainingTabs = (openTabsStore.get()[paneKey] ?? []).filter((openTabId) => openTabId !== tabId);
  setStoreEntry(openTabsStore, paneKey, remainingTabs);
  setStoreEntry(tabStatesStore, key, undefined);
  setStoreEntry(modifiedTabsStore, key, false);
  if (routeStore.get()[ROUTE_KEY_BY_LOCATION[panelLocation]] === tabId) {
    openWorkspace(workspaceId, { [ROUTE_KEY_BY_LOCATION[panelLocation]]: remainingTabs.at(-1) });
  }
  const agent = agents.get(tabId.replace("agent:", ""));
  if (!agent) return;
  runUserAction(() =>
    findParentId(agent)
      ? sendRequest(connection, "app.setTabOpen", { agentId: agent.id, open: false })
      : paseo.agents.ref(agent).archive(),
  );
}

export function openAgent(agentId: string): void {
  runUserAction(async () => {
    const agent = agents.get(agentId) ?? (await paseo.agents.ref(agentId).refresh())?.agent;
    if (!agent) throw new Error(`Unknown agent: ${agentId}`);
    if (agent.archivedAt) return openWorkspace(agent.workspaceId);
    openTab(agent.workspaceId, `agent:${agent.id}`);
    if (findParentId(agent)) await sendRequest(connection, "app.setTabOpen", { agentId, open: true });
  });
}

export function openDraft(workspaceId: string, draft: AgentDraft): void {
  setStoreEntry(tabStatesStore, `${workspaceId}/draft`, draft);
  openTab(workspaceId, "draft");
}
