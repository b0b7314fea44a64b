import type { PluginButton, PluginButtonRegistration } from "@getpaseo/plugin/client";
import { listRosterRpc, type AgentRoster, type LeadView, type SessionView } from "../../contracts/leads";
import type { PaseoAgent } from "../../host/sdk/types";
import type { MessageKey } from "../../i18n/message";
import { getAgentListState, subscribeToAgents } from "../api/agent-list";
import { subscribeToTopics } from "../api/change-feed";
import { callRpc } from "../api/rpc";
import { hasLeftRequiredMode } from "../components/agent-modes";
import { withSurface } from "../components/withSurface";
import { combineDisposers, noop, type Disposer } from "../runtime/callbacks";
import { client } from "../runtime/client";
import { createHostLabel } from "../runtime/translation";
import { PillPopover } from "./PillPopover";

interface PillContent {
  labelKey: MessageKey;
  icon: string;
}

interface RegisteredPill {
  labelKey: MessageKey;
  registration: PluginButtonRegistration;
}

const EMPTY_ROSTER: AgentRoster = { leads: [], sessions: [] };
const PillPopoverSurface = withSurface(PillPopover);

function getLeadPillContent({ pauseReason, delegationSettings }: LeadView): PillContent {
  if (pauseReason) return { labelKey: "dashboard.paused", icon: "Pause" };
  return { labelKey: `dashboard.pill.${delegationSettings.mode}`, icon: "Network" };
}

function getSessionPillContent(agent: PaseoAgent, session: SessionView): PillContent {
  if (hasLeftRequiredMode(agent, session)) return { labelKey: "dashboard.need.mode", icon: "ShieldAlert" };
  if (session.canWrite) return { labelKey: "ui.canEdit", icon: "Pencil" };
  return { labelKey: "ui.authority.read-only", icon: "Eye" };
}

/** Paseo cannot register one pill for all agents, so this adds a pill to each of the plugin's agents as it appears. */
export function registerComposerPills(): Disposer {
  const pillsByAgentId = new Map<string, RegisteredPill>();
  let roster = EMPTY_ROSTER;
  let syncedListState = getAgentListState();
  let latestRequestId = 0;

  function upsertPill(agentId: string, workspaceId: string, { labelKey, icon }: PillContent): void {
    const existingPill = pillsByAgentId.get(agentId);
    if (existingPill?.labelKey === labelKey) return;
    const appearance = { title: createHostLabel(labelKey), label: createHostLabel(labelKey), icon };
    if (existingPill) {
      existingPill.registration.update(appearance);
      existingPill.labelKey = labelKey;
      return;
    }
    const button: PluginButton = {
      ...appearance,
      behavior: { kind: "popover", Content: PillPopoverSurface },
    };
    const registration = client.addComposerPill({ id: "agent-teams", workspaceId, agentId, button });
    pillsByAgentId.set(agentId, { labelKey, registration });
  }

  function syncPills(): void {
    syncedListState = getAgentListState();
    const leadsByAgentId = new Map(roster.leads.map((lead) => [lead.agentId, lead]));
    const sessionsByAgentId = new Map(roster.sessions.map((session) => [session.agentId, session]));
    const staleAgentIds = new Set(Array.from(pillsByAgentId.keys()));
    for (const { agent } of syncedListState.entries) {
      const lead = leadsByAgentId.get(agent.id);
      const session = sessionsByAgentId.get(agent.id);
      const content = lead ? getLeadPillContent(lead) : session && getSessionPillContent(agent, session);
      if (!content || !agent.workspaceId) continue;
      staleAgentIds.delete(agent.id);
      upsertPill(agent.id, agent.workspaceId, content);
    }
    for (const agentId of staleAgentIds) {
      pillsByAgentId.get(agentId)?.registration.remove();
      pillsByAgentId.delete(agentId);
    }
  }

  async function reloadRoster(): Promise<void> {
    latestRequestId += 1;
    const requestId = latestRequestId;
    const loadedRoster = await callRpc(listRosterRpc, {});
    if (requestId !== latestRequestId) return;
    roster = loadedRoster;
    syncPills();
  }

  function handleRosterChange(): void {
    // A failed call is retried when the feed reconnects.
    reloadRoster().catch(noop);
  }

  function handleAgentsChange(): void {
    if (syncedListState !== getAgentListState()) syncPills();
  }

  function removePills(): void {
    // Discards the response of a pending request.
    latestRequestId += 1;
    roster = EMPTY_ROSTER;
    syncPills();
  }

  return combineDisposers(
    subscribeToTopics(listRosterRpc.listTopics({}), handleRosterChange),
    subscribeToAgents(handleAgentsChange),
    removePills,
  );
}
