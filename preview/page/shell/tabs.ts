import type { Agent } from "../../sdk/types.ts";
import { agents, findParentId, getAgentTitle, listWorkspaceAgents } from "../entities.ts";
import type { PluginIcon } from "../kit/icon.tsx";
import { openTabsStore, ROUTE_KEY_BY_LOCATION, routeStore, tabStatesStore } from "../navigation.ts";
import type { Contribution, PanelLocation } from "../plugin/contributions.ts";
import { pluginStore } from "../plugin/installation.ts";
import { resolveText } from "../plugin/translations.ts";

export type Tab = { id: string; title: string; icon: PluginIcon } & (
  | { kind: "agent"; agent: Agent }
  | { kind: "panel"; panel?: Contribution<"panel">; agent?: Agent }
  | { kind: "draft"; agent?: undefined }
);

/** Older agents have no tab until the Command Center or the plugin opens them. */
const MAX_AUTO_OPENED_TAB_COUNT = 6;

function resolveTab(workspaceId: string, id: string): Tab | [] {
  const [kind, name = "", agentId = ""] = id.split(":");
  if (kind === "draft") {
    return tabStatesStore.get()[`${workspaceId}/draft`] ? { id, kind, title: "", icon: "SquarePen" } : [];
  }
  if (kind === "panel") {
    const panel = pluginStore.get().installation?.contributions.panel.get(name);
    return {
      id,
      kind,
      panel,
      agent: agents.get(agentId),
      title: resolveText(panel?.title) || name,
      icon: panel?.icon ?? "Puzzle",
    };
  }
  const agent = agents.get(name);
  return agent ? { id, kind: "agent", agent, title: getAgentTitle(agent), icon: "Bot" } : [];
}

export function listTabs(
  workspaceId: string,
  panelLocation: PanelLocation,
): { tabs: Tab[]; activeTab?: Tab } {
  const selectedTabId = routeStore.get()[ROUTE_KEY_BY_LOCATION[panelLocation]];
  const rootAgents =
    panelLocation === "workspace"
      ? listWorkspaceAgents(workspaceId).filter((agent) => !findParentId(agent))
      : [];
  const ids = new Set([
    ...rootAgents.slice(-MAX_AUTO_OPENED_TAB_COUNT).map(({ id }) => `agent:${id}`),
    ...(openTabsStore.get()[`${workspaceId}/${panelLocation}`] ?? []),
    ...(selectedTabId ? [selectedTabId] : []),
  ]);
  const tabs = [...ids].flatMap((id) => resolveTab(workspaceId, id));
  return { tabs, activeTab: tabs.find(({ id }) => id === selectedTabId) ?? tabs[0] };
}
