import type { Provider } from "../domain/provider";
import { adaptAgentConfig, listToggleKeys } from "./compat";
import { readProviders } from "./provider-catalog";
import { readAllPages } from "./sdk/paging";
import type {
  AgentFilter,
  AgentHandle,
  AgentOptions,
  PaseoAgent,
  PaseoApi,
  PaseoProject,
  PaseoWorkspace,
  PermissionResponse,
  SendOptions,
  TimelineCard,
  TimelineCursor,
  TimelinePage,
} from "./sdk/types";

/** How long `isWorking` waits for a turn to end before it reports the turn as running. */
const TURN_PROBE_TIMEOUT_MS = 25;

/** Everything that the server asks of Paseo. */
export interface Host {
  listProjects(): Promise<PaseoProject[]>;
  /** Returns the active workspaces, including background ones. */
  listWorkspaces(projectId?: string): Promise<PaseoWorkspace[]>;
  createWorkspace(spec: {
    projectId?: string;
    path: string;
    title: string;
    background?: boolean;
  }): Promise<PaseoWorkspace>;
  /** Also archives every agent in the workspace, and deletes a worktree that nothing else uses. */
  archiveWorkspace(workspaceId: string): Promise<void>;
  /** Waits a few seconds if a provider is still loading. With `requiredIds`, only those providers cause a wait. */
  listProviders(cwd?: string, requiredIds?: string[]): Promise<Provider[]>;
  /** Returns whether a provider has the `auto_accept` toggle. `model` is "provider/model". */
  hasAutoAccept(model: string, cwd: string): Promise<boolean>;
  listAgents(filter?: AgentFilter): Promise<PaseoAgent[]>;
  findAgent(agentId: string): Promise<PaseoAgent | null>;
  createAgent(workspaceId: string, options: AgentOptions): Promise<void>;
  /** Returns whether a turn is in progress. After a hard restart, an agent's status still says `running`. */
  isWorking(agentId: string): Promise<boolean>;
  /** Kills a running turn and unarchives an archived agent, so only the outbox calls it. */
  sendMessage(agentId: string, text: string, options: Omit<SendOptions, "activeTurnBehavior">): Promise<void>;
  respondToPermission(agentId: string, requestId: string, response: PermissionResponse): Promise<void>;
  /** Also archives the agent's children in the same workspace. */
  archiveAgent(agentId: string): Promise<void>;
  detachAgent(agentId: string): Promise<void>;
  /** Starts the process of a closed agent. */
  readTimeline(agentId: string, limit: number, beforeCursor?: TimelineCursor): Promise<TimelinePage>;
  /** Reports each update of an agent's tool calls as it happens. Returns the function that unsubscribes. */
  watchToolCalls(
    agentId: string,
    listener: (callId: string, time: number) => void,
  ): Promise<() => Promise<void>>;
  appendCard(agentId: string, card: TimelineCard): Promise<void>;
  /** Reports every change to the agents that have `labels`, including archived ones. */
  watchAgents(labels: Record<string, string>, listener: (agent: PaseoAgent) => void): Promise<void>;
}

/** `getPaseo` is a function because the SDK arrives only with the first RPC or hook. */
export function createHost(getPaseo: () => PaseoApi): Host {
  /** The key is "provider/model". */
  const toggleKeysByModel = new Map<string, string[]>();

  function getAgentHandle(agentId: string): AgentHandle {
    return getPaseo().agents.ref(agentId);
  }

  async function findAgent(agentId: string): Promise<PaseoAgent | null> {
    const entry = await getAgentHandle(agentId).refresh();
    return entry?.agent ?? null;
  }

  return {
    async listProjects() {
      const { projects } = await getPaseo().projects.list();
      return projects;
    },

    async listWorkspaces(projectId) {
      const filter = { projectId, includeBackground: true };
      const sort = [{ key: "name", direction: "asc" } as const];
      const workspaces = await readAllPages((page) => getPaseo().workspaces.list({ filter, sort, page }));
      return workspaces.filter((workspace) => !workspace.archivingAt);
    },

    async createWorkspace({ projectId, path, ...options }) {
      const handle = await getPaseo().workspaces.create({
        source: { kind: "directory", path, projectId },
        ...options,
      });
      const workspace = handle.current() ?? (await handle.refresh());
      if (!workspace) throw new Error(`Workspace not found: ${handle.id}`);
      return workspace;
    },

    async archiveWorkspace(workspaceId) {
      const { error } = await getPaseo().workspaces.archive(workspaceId);
      if (error) throw new Error(error);
    },

    listProviders: (cwd, requiredIds) => readProviders(getPaseo(), cwd, requiredIds),

    async hasAutoAccept(model, cwd) {
      // The query can start the provider's process, so a successful answer is cached.
      const toggleKeys =
        toggleKeysByModel.get(model) ?? (await listToggleKeys(getPaseo(), { provider: model, cwd }));
      if (toggleKeys) toggleKeysByModel.set(model, toggleKeys);
      return toggleKeys?.includes("auto_accept") ?? false;
    },

    async listAgents(agentFilter) {
      const filter = { ...agentFilter, includeBackground: true };
      const sort = [{ key: "created_at", direction: "asc" } as const];
      const entries = await readAllPages((page) => getPaseo().agents.list({ filter, sort, page }));
      return entries.map((entry) => entry.agent);
    },

    findAgent,

    async createAgent(workspaceId, options) {
      const paseo = getPaseo();
      const config = adaptAgentConfig(paseo, options.config);
      await paseo.workspaces.ref(workspaceId).agents.create({ ...options, config });
    },

    async isWorking(agentId) {
      const { status } = await getAgentHandle(agentId).waitForFinish(TURN_PROBE_TIMEOUT_MS);
      return status === "timeout" || status === "permission";
    },

    // If the user starts a turn at the same instant, steering joins that turn where the provider supports it.
    sendMessage: (agentId, text, options) =>
      getAgentHandle(agentId).send(text, { ...options, activeTurnBehavior: "steer" }),

    respondToPermission: (agentId, requestId, response) =>
      getAgentHandle(agentId).respondToPermission({ requestId, response }),

    async archiveAgent(agentId) {
      try {
        await getAgentHandle(agentId).archive();
      } catch (error) {
        // Of two concurrent requests to archive, as when Delete coincides with a cancelled task, Paseo fails the later.
        const agent = await findAgent(agentId);
        if (!agent?.archivedAt) throw error;
      }
    },

    detachAgent: (agentId) => getAgentHandle(agentId).detach(),

    readTimeline: (agentId, limit, cursor) =>
      getAgentHandle(agentId).timeline.refetch({ direction: cursor ? "before" : "tail", cursor, limit }),

    async watchToolCalls(agentId, listener) {
      const subscription = getAgentHandle(agentId).timeline.subscribe(({ event: { item }, timestamp }) => {
        if (item?.type === "tool_call" && timestamp) listener(item.callId, Date.parse(timestamp));
      });
      await subscription.ready;
      return () => subscription.release();
    },

    async appendCard(agentId, card) {
      await getAgentHandle(agentId).timeline.append({ type: "plugin", ...card });
    },

    async watchAgents(labels, listener) {
      const filter = { labels, includeArchived: true, includeBackground: true };
      const { subscription } = await getPaseo().agents.list({ filter, page: { limit: 1 }, subscribe: {} });
      subscription?.subscribe({
        snapshot: () => undefined,
        update({ payload }) {
          if (payload.kind === "upsert") listener(payload.agent);
        },
      });
    },
  };
}

/** Only this error of `createAgent` shows that a provider has MCP turned off. No query does. */
export function isMcpUnsupportedError(error: unknown): boolean {
  return String(error).includes("does not support MCP");
}
