// The app's copy of the host's workspaces and agents: loaded once per connection, then updated by subscriptions.
import { useQuery } from "@tanstack/react-query";
import { MAX_PAGE_SIZE } from "../sdk/protocol.ts";
import type { OwnedSubscription } from "../sdk/subscription.ts";
import type {
  Agent,
  AgentUpdate,
  ListPage,
  ProviderEntry,
  Workspace,
  WorkspaceUpdate,
} from "../sdk/types.ts";
import { pageQueryClient, paseo } from "./connection.ts";
import { runUserAction } from "./kit/toast.tsx";
import { createStore } from "./store.ts";

export const workspaces = new Map<string, Workspace>();
export const agents = new Map<string, Agent>();
/** Incremented when either map changes. A burst of updates increments it once, which causes one render. */
export const entityRevisionStore = createStore(0);

const NOTIFY_DELAY_MS = 30;

let notifyTimer: number | undefined;
function scheduleNotification(): void {
  notifyTimer ??= window.setTimeout(() => {
    notifyTimer = undefined;
    entityRevisionStore.set(entityRevisionStore.get() + 1);
  }, NOTIFY_DELAY_MS);
}

interface ListOptions {
  page: { limit: number; cursor?: string };
  subscribe?: object;
}

async function syncEntities<Entry, Entity extends { id: string }>(
  entities: Map<string, Entity>,
  fetchPage: (
    options: ListOptions,
  ) => Promise<ListPage<Entry> & { subscription?: OwnedSubscription<ListPage<Entry>> }>,
  toEntity: (entry: Entry) => Entity,
  applyUpdate: (update: never) => unknown,
): Promise<void> {
  async function loadPages({ entries, pageInfo }: ListPage<Entry>): Promise<void> {
    entries.map(toEntity).forEach((entity) => entities.set(entity.id, entity));
    scheduleNotification();
    if (!pageInfo.nextCursor) return;
    const nextPage = await fetchPage({ page: { limit: MAX_PAGE_SIZE, cursor: pageInfo.nextCursor } });
    await loadPages(nextPage);
  }
  let pendingLoad: Promise<void> | undefined;
  const { subscription } = await fetchPage({ page: { limit: MAX_PAGE_SIZE }, subscribe: {} });
  subscription?.subscribe({
    snapshot(firstPage) {
      entities.clear();
      pendingLoad = loadPages(firstPage);
      runUserAction(() => pendingLoad);
    },
    update({ payload }) {
      applyUpdate(payload as never);
      scheduleNotification();
    },
  });
  await pendingLoad;
}

export async function loadEntities(): Promise<void> {
  const filter = { includeBackground: true };
  await syncEntities(
    workspaces,
    (options) => paseo.workspaces.list({ ...options, filter, sort: [{ key: "name", direction: "asc" }] }),
    (workspace) => workspace,
    (update: WorkspaceUpdate) =>
      update.kind === "upsert"
        ? workspaces.set(update.workspace.id, update.workspace)
        : workspaces.delete(update.id),
  );
  await syncEntities(
    agents,
    (options) => paseo.agents.list({ ...options, filter, sort: [{ key: "created_at", direction: "asc" }] }),
    ({ agent }) => agent,
    (update: AgentUpdate) =>
      update.kind === "upsert" ? agents.set(update.agent.id, update.agent) : agents.delete(update.agentId),
  );
}

export function findParentId(agent: Agent): string | null {
  return agent.labels["paseo.parent-agent-id"] ?? null;
}

export function listWorkspaceAgents(workspaceId: string): Agent[] {
  return [...agents.values()].filter((agent) => agent.workspaceId === workspaceId);
}

export function getAgentTitle(agent: Agent): string {
  return agent.title ?? agent.provider;
}

export function getAgentStatus(agent: Agent): Workspace["status"] {
  if (agent.pendingPermissions.length > 0) return "needs_input";
  if (agent.status === "running") return "running";
  return agent.status === "error" ? "failed" : "done";
}

export function useProviders(): ProviderEntry[] {
  const { data } = useQuery(
    { queryKey: ["providers"], queryFn: () => paseo.providers.waitForReady() },
    pageQueryClient,
  );
  return data?.entries.filter(({ enabled, status }) => enabled && status === "ready") ?? [];
}
