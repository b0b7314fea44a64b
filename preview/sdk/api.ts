// Paseo's `PaseoApi` on top of a connection. Imports nothing from Node, because the page uses it too.
import { MAX_PAGE_SIZE, sendRequest, SERVER_ID, type Connection, type Params } from "./protocol.ts";
import { createOwnedSubscription, type OwnedSubscription } from "./subscription.ts";
import type {
  Agent,
  AgentEntry,
  AgentUpdate,
  ListPage,
  ProjectUpdate,
  ProviderSnapshot,
  RunResult,
  TimelineEvent,
  UnknownRecord,
  Workspace,
  WorkspaceUpdate,
} from "./types.ts";

export type PaseoApi = ReturnType<typeof createPaseoApi>;
export type AgentHandle = ReturnType<typeof createAgentHandle>;
export type WorkspaceHandle = ReturnType<typeof createWorkspaceHandle>;

type ListMethod = "agents.list" | "workspaces.list";
type ListOptions<M extends ListMethod> = Params<M> & { subscribe?: { subscriptionId?: string } };
type ListResult<Entry> = ListPage<Entry> & { subscription?: OwnedSubscription<ListPage<Entry>> };
type CreateOptions = Omit<Params<"agents.create">, "workspaceId" | "parentId"> & {
  parent?: string | { agentId: string } | { id: string };
};
type SendOptions = Omit<Params<"agents.send">, "agentId" | "text">;
type EventStream = (() => void) & Pick<OwnedSubscription<object>, "ready" | "release">;

const DEFAULT_WAIT_TIMEOUT_MS = 600_000;

function getId(reference: string | { id: string } | { agentId: string }): string {
  if (typeof reference === "string") return reference;
  return "id" in reference ? reference.id : reference.agentId;
}

/** Sends no request to the daemon, so `handler` receives only the updates of lists that are already subscribed. */
function listenLocally<Update>(
  connection: Connection,
  type: string,
  handler: (update: Update) => void,
): () => void {
  return connection.onMessage((message) => {
    if (message.type === type) handler(message.payload as Update);
  });
}

function observeEvents(
  connection: Connection,
  events: string[],
  agentId?: string,
): OwnedSubscription<object> {
  return createOwnedSubscription(connection, (subscriptionId) =>
    sendRequest(connection, "events.observe", { events, agentId, subscriptionId }),
  );
}

function createEventStream<Payload>(
  subscription: OwnedSubscription<object>,
  handler: (payload: Payload) => void,
  onRestored?: () => void,
): EventStream {
  let hasSnapshot = false;
  subscription.subscribe({
    snapshot() {
      if (hasSnapshot) onRestored?.();
      hasSnapshot = true;
    },
    update: (message) => handler(message.payload as Payload),
  });
  const release = (): Promise<void> => subscription.release();
  const unsubscribe = (): void => {
    release().catch(() => undefined);
  };
  return Object.assign(unsubscribe, { ready: subscription.ready, release });
}

async function listEntries<Entry>(
  connection: Connection,
  method: ListMethod,
  { subscribe, ...params }: ListOptions<ListMethod> = {},
): Promise<ListResult<Entry>> {
  const fetchPage = (subscriptionId?: string): Promise<ListPage<Entry>> =>
    sendRequest(connection, method, { ...params, subscriptionId }) as Promise<ListPage<Entry>>;
  if (!subscribe) return fetchPage();
  if (subscribe.subscriptionId) throw new Error("Subscription IDs are assigned by the host");
  const subscription = createOwnedSubscription(connection, fetchPage);
  return { ...(await subscription.ready), subscription };
}

/** Adds getters to `handle` that read its last snapshot. Each returns null if there is no snapshot. */
function addSnapshotGetters<Handle extends { current(): object | null }, Cached>(
  handle: Handle,
  sourceFields: Record<keyof Cached, string>,
): Handle & { readonly [Name in keyof Cached]: Cached[Name] | null } {
  for (const [name, sourceField] of Object.entries<string>(sourceFields)) {
    const readField = (): unknown => (handle.current() as UnknownRecord | null)?.[sourceField] ?? null;
    Object.defineProperty(handle, name, { get: readField, enumerable: true });
  }
  return handle as Handle & Cached;
}

const AGENT_FIELDS = [
  "workspaceId",
  "cwd",
  "status",
  "archivedAt",
  "capabilities",
  "availableModes",
  "pendingPermissions",
  "activeTurn",
  "lastUsage",
  "lastError",
  "features",
  "runtimeInfo",
] as const;
type AgentFields = Pick<Agent, (typeof AGENT_FIELDS)[number]>;
const AGENT_SOURCE_FIELDS = Object.fromEntries(AGENT_FIELDS.map((name) => [name, name]));

function createAgentHandle(connection: Connection, agent: string | Agent) {
  const agentId = getId(agent);
  let lastSnapshot = typeof agent === "string" ? null : agent;
  const sendMessage = (text: string, options?: SendOptions): Promise<void> =>
    sendRequest(connection, "agents.send", { ...options, agentId, text });
  const waitForFinish = async (timeoutMs = DEFAULT_WAIT_TIMEOUT_MS): Promise<RunResult> => {
    const result = await sendRequest(connection, "agents.wait", { agentId, timeoutMs });
    lastSnapshot = result.final ?? lastSnapshot;
    return result;
  };
  const handle = {
    id: agentId,
    address: { serverId: SERVER_ID, agentId },
    current: () => lastSnapshot,
    send: sendMessage,
    waitForFinish,
    run: (text: string, options?: SendOptions & { timeoutMs?: number }) =>
      sendMessage(text, options).then(() => waitForFinish(options?.timeoutMs)),
    async refresh() {
      const entry = await sendRequest(connection, "agents.get", { agentId });
      lastSnapshot = entry?.agent ?? null;
      return entry;
    },
    respondToPermission: (options: Omit<Params<"agents.respond">, "agentId">) =>
      sendRequest(connection, "agents.respond", { ...options, agentId }),
    archive: () => sendRequest(connection, "agents.archive", { agentId }),
    detach: () => sendRequest(connection, "agents.detach", { agentId }),
    subscribe: (handler: (update: AgentUpdate) => void) =>
      listenLocally<AgentUpdate>(connection, "agent_update", (update) => {
        if ((update.kind === "upsert" ? update.agent.id : update.agentId) !== agentId) return;
        if (update.kind === "upsert") lastSnapshot = update.agent;
        handler(update);
      }),
    timeline: {
      refetch: (options?: Omit<Params<"timeline.fetch">, "agentId">) =>
        sendRequest(connection, "timeline.fetch", { ...options, agentId }),
      append: (item: Params<"timeline.append">["item"]) =>
        sendRequest(connection, "timeline.append", { agentId, item }),
      subscribe: (handler: (event: TimelineEvent) => void) =>
        createEventStream(observeEvents(connection, ["agent_stream"], agentId), handler, () =>
          handler({ agentId, event: { type: "subscription_restored" } }),
        ),
    },
  };
  return addSnapshotGetters<typeof handle, AgentFields>(
    handle,
    AGENT_SOURCE_FIELDS as Record<keyof AgentFields, string>,
  );
}

async function createAgent(
  connection: Connection,
  { parent, ...options }: CreateOptions,
  workspaceId?: string,
): Promise<AgentHandle> {
  const params = { ...options, workspaceId, parentId: parent && getId(parent) };
  return createAgentHandle(connection, await sendRequest(connection, "agents.create", params));
}

function createWorkspaceHandle(connection: Connection, workspace: string | Workspace) {
  const workspaceId = getId(workspace);
  let lastSnapshot = typeof workspace === "string" ? null : workspace;
  const findWorkspace = async (cursor?: string): Promise<Workspace | null> => {
    const params = { filter: { includeBackground: true }, page: { limit: MAX_PAGE_SIZE, cursor } };
    const { entries, pageInfo } = await sendRequest(connection, "workspaces.list", params);
    const match = entries.find(({ id }) => id === workspaceId);
    return match ?? (pageInfo.nextCursor ? findWorkspace(pageInfo.nextCursor) : null);
  };
  const refreshWorkspace = async (): Promise<Workspace | null> => {
    lastSnapshot = await findWorkspace();
    return lastSnapshot;
  };
  const handle = {
    id: workspaceId,
    current: () => lastSnapshot,
    refresh: refreshWorkspace,
    setTitle: (title: string | null) =>
      sendRequest(connection, "workspaces.setTitle", { workspaceId, title }),
    archive: () => sendRequest(connection, "workspaces.archive", { workspaceId }),
    subscribe: (handler: (update: WorkspaceUpdate) => void) =>
      listenLocally<WorkspaceUpdate>(connection, "workspace_update", (update) => {
        if ((update.kind === "upsert" ? update.workspace.id : update.id) !== workspaceId) return;
        if (update.kind === "upsert") lastSnapshot = update.workspace;
        handler(update);
      }),
    agents: {
      async create(options: Omit<CreateOptions, "cwd">): Promise<AgentHandle> {
        const cwd = (lastSnapshot ?? (await refreshWorkspace()))?.workspaceDirectory;
        if (!cwd) throw new Error(`Workspace ${workspaceId} has no available directory`);
        return createAgent(connection, { ...options, cwd }, workspaceId);
      },
    },
  };
  type Cached = Pick<Workspace, "projectId" | "name" | "status"> & { directory: string };
  const sourceFields = {
    projectId: "projectId",
    directory: "workspaceDirectory",
    name: "name",
    status: "status",
  };
  return addSnapshotGetters<typeof handle, Cached>(handle, sourceFields);
}

export function createPaseoApi(connection: Connection) {
  const toWorkspaceHandle = (workspace: string | Workspace): WorkspaceHandle =>
    createWorkspaceHandle(connection, workspace);
  return {
    projects: {
      list: () => sendRequest(connection, "projects.list", {}),
      subscribe: (handler: (update: ProjectUpdate) => void): (() => void) =>
        createEventStream(observeEvents(connection, ["project.update"]), handler),
    },
    workspaces: {
      list: (options?: ListOptions<"workspaces.list">) =>
        listEntries<Workspace>(connection, "workspaces.list", options),
      ref: toWorkspaceHandle,
      open: (input: string | { cwd: string }) =>
        sendRequest(connection, "workspaces.open", typeof input === "string" ? { cwd: input } : input).then(
          toWorkspaceHandle,
        ),
      create: (options: Params<"workspaces.create">) =>
        sendRequest(connection, "workspaces.create", options).then(toWorkspaceHandle),
      archive: (workspace: string | { id: string }) => toWorkspaceHandle(getId(workspace)).archive(),
      subscribe: (handler: (update: WorkspaceUpdate) => void) =>
        listenLocally(connection, "workspace_update", handler),
    },
    agents: {
      list: (options?: ListOptions<"agents.list">) =>
        listEntries<AgentEntry>(connection, "agents.list", options),
      ref: (agent: string | Agent) => createAgentHandle(connection, agent),
      create: (options: CreateOptions) => createAgent(connection, options),
      subscribe: (handler: (update: AgentUpdate) => void) =>
        listenLocally(connection, "agent_update", handler),
    },
    providers: {
      snapshot: (options: Params<"providers.snapshot"> = {}) =>
        sendRequest(connection, "providers.snapshot", options),
      waitForReady: (options: Params<"providers.waitForReady"> = {}) =>
        sendRequest(connection, "providers.waitForReady", options),
      listFeatures: (draft: Params<"providers.features">) =>
        sendRequest(connection, "providers.features", draft),
      subscribe: (handler: (update: ProviderSnapshot) => void): (() => void) =>
        createEventStream(observeEvents(connection, ["providers_snapshot_update"]), handler),
    },
    config: { get: () => sendRequest(connection, "config.get", {}) },
    observeEvents: (events: string[]) => observeEvents(connection, events),
  };
}
