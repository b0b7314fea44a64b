import { useSyncExternalStore } from "react";
import { AGENT_LABELS } from "../../host/sdk/labels";
import { readAllPages } from "../../host/sdk/paging";
import type { AgentEntry, AgentUpdate, Page, PaseoApi, Subagent, Subscription } from "../../host/sdk/types";
import { noop, type Disposer } from "../runtime/callbacks";
import { createSignal } from "../runtime/signal";

/** Every agent on the host. The object is replaced only when the agent tree may change, not on usage updates. */
interface AgentListState {
  status: "loading" | "ready" | "failed";
  entries: AgentEntry[];
  subagents: Subagent[];
}

const RETRY_DELAY_MS = 5000;
const FIRST_PAGE_SIZE = 200;
const LIST_OPTIONS = {
  filter: { includeBackground: true },
  // Rows that are sorted by creation time stay on their page while agents work.
  sort: [{ key: "created_at" as const, direction: "desc" as const }],
};

const entriesById = new Map<string, AgentEntry>();
const subagentsById = new Map<string, Subagent>();
const changeSignal = createSignal();
let listState: AgentListState = { status: "loading", entries: [], subagents: [] };

export const subscribeToAgents = changeSignal.subscribe;

export function findAgentEntry(agentId: string | null | undefined): AgentEntry | undefined {
  return agentId ? entriesById.get(agentId) : undefined;
}

export function getAgentListState(): AgentListState {
  return listState;
}

export function useAgentListState(): AgentListState {
  return useSyncExternalStore(subscribeToAgents, getAgentListState);
}

export function useAgentEntry(agentId: string | null | undefined): AgentEntry | undefined {
  return useSyncExternalStore(subscribeToAgents, () => findAgentEntry(agentId));
}

function publishListState(status = listState.status): void {
  listState = {
    status,
    entries: Array.from(entriesById.values()),
    subagents: Array.from(subagentsById.values()),
  };
  changeSignal.emit();
}

/** Serializes the fields that the agent tree and the attention items depend on. */
function serializeTreeFields({ agent, project }: AgentEntry): string {
  return JSON.stringify([
    agent.title,
    agent.status,
    agent.attentionReason,
    agent.currentModeId,
    agent.model,
    agent.pendingPermissions.map(({ id }) => id),
    agent.workspaceId,
    agent.labels[AGENT_LABELS.parent],
    project?.projectKey,
    project?.workspaceName,
  ]);
}

function applyAgentUpdate(update: AgentUpdate): void {
  if (update.kind === "remove") {
    const wasListed = entriesById.delete(update.agentId);
    if (wasListed) publishListState();
    return;
  }
  const previousEntry = entriesById.get(update.agent.id);
  const entry = { agent: update.agent, project: update.project ?? previousEntry?.project };
  entriesById.set(update.agent.id, entry);
  const isTreeUnchanged = previousEntry && serializeTreeFields(previousEntry) === serializeTreeFields(entry);
  if (isTreeUnchanged) changeSignal.emit();
  else publishListState();
}

/** Only running subagents are listed. */
function applySubagentUpdate(subagent: Subagent): void {
  if (subagent.status === "running") subagentsById.set(subagent.id, subagent);
  else subagentsById.delete(subagent.id);
}

function subscribeToSubagents(paseo: PaseoApi): Subscription<unknown, unknown> {
  const subscription = paseo.observeEvents(["agent.provider_subagents.update"]);
  subscription.subscribe({
    snapshot: noop,
    update({ payload }) {
      if (payload.kind === "timeline") return;
      if (payload.kind === "upsert") applySubagentUpdate(payload.subagent);
      else subagentsById.delete(payload.subagentId);
      publishListState();
    },
  });
  return subscription;
}

/** Keeps the agent list up to date through one subscription. */
export function watchAgents(paseo: PaseoApi): Disposer {
  let subscriptions: Subscription<unknown, unknown>[] = [];
  let retryTimer: ReturnType<typeof setTimeout> | undefined;
  let isStopped = false;
  /** The agents that were updated during the latest reload, whose rows in its pages may be stale. */
  let latestUpdatedIds = new Set<string>();

  function releaseSubscriptions(): void {
    clearTimeout(retryTimer);
    for (const subscription of subscriptions) subscription.release().catch(noop);
    subscriptions = [];
  }

  function handleFailure(): void {
    releaseSubscriptions();
    if (isStopped) return;
    publishListState("failed");
    retryTimer = setTimeout(connect, RETRY_DELAY_MS);
  }

  /** A snapshot is one page. Paseo sends a new one after a reconnect, and replays no updates. */
  async function reloadAgents(firstPage: Page<AgentEntry>): Promise<void> {
    const updatedIds = new Set<string>();
    latestUpdatedIds = updatedIds;
    function storeUnlessUpdated(entry: AgentEntry): void {
      if (!updatedIds.has(entry.agent.id)) entriesById.set(entry.agent.id, entry);
    }
    firstPage.entries.forEach(storeUnlessUpdated);
    subagentsById.clear();
    publishListState();
    const entries = await readAllPages(async (page) =>
      page.cursor ? paseo.agents.list({ ...LIST_OPTIONS, page }) : firstPage,
    );
    const isSuperseded = updatedIds !== latestUpdatedIds;
    if (isSuperseded) return;
    for (const agentId of entriesById.keys()) {
      if (!updatedIds.has(agentId)) entriesById.delete(agentId);
    }
    entries.forEach(storeUnlessUpdated);
    publishListState("ready");
  }

  async function openSubscriptions(): Promise<void> {
    const { subscription } = await paseo.agents.list({
      ...LIST_OPTIONS,
      page: { limit: FIRST_PAGE_SIZE },
      subscribe: {},
    });
    if (!subscription) return handleFailure();
    subscriptions = [subscription];
    if (isStopped) return releaseSubscriptions();
    subscription.subscribe({
      snapshot(firstPage) {
        reloadAgents(firstPage).catch(handleFailure);
      },
      update({ payload }) {
        latestUpdatedIds.add(payload.kind === "remove" ? payload.agentId : payload.agent.id);
        applyAgentUpdate(payload);
      },
      error: handleFailure,
    });
    subscriptions.push(subscribeToSubagents(paseo));
  }

  function connect(): void {
    openSubscriptions().catch(handleFailure);
  }

  connect();
  return () => {
    isStopped = true;
    releaseSubscriptions();
  };
}
