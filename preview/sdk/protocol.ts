// The messages between the SDK and the daemon. Both sides validate requests against these schemas.
import { z } from "zod";
import type {
  Agent,
  AgentEntry,
  Feature,
  ListPage,
  PluginInfo,
  Profile,
  Project,
  ProviderSnapshot,
  RunResult,
  TimelineCursor,
  TimelinePage,
  UnknownRecord,
  Workspace,
} from "./types.ts";

/**
 * A message that the daemon pushes. App connections receive `plugins_changed` in addition to subscription updates.
 * A transport that can disconnect, such as a WebSocket, adds `disconnected`, and `reconnected` once it has a new
 * daemon connection. On `reconnected` the SDK renews its subscriptions; missed updates are not replayed.
 */
export interface Message {
  type: string;
  subscriptionId?: string;
  payload?: unknown;
}

/** Carries JSON values only. A failed request rejects with an `Error`, of which only the message is preserved. */
export interface Connection {
  request(method: string, params: unknown): Promise<unknown>;
  onMessage(listener: (message: Message) => void): () => void;
}

export const MAX_PAGE_SIZE = 200;
const MAX_TITLE_LENGTH = 200;
const MAX_IDEMPOTENCY_KEY_LENGTH = 512;

const text = z.string();
const stringRecord = z.record(text, text);
const unknownRecord = z.record(text, z.unknown());
const emptyParams = z.object({});
const agentParams = z.object({ agentId: text });
const workspaceParams = z.object({ workspaceId: text });
const directoryParams = z.object({ cwd: text.optional() });
const subscriptionShape = { subscriptionId: text.optional() };

const buildListParams = <Key extends string, Filter extends z.ZodRawShape>(
  sortKeys: [Key, ...Key[]],
  filter: Filter,
) =>
  z.object({
    filter: z.object(filter).partial().optional(),
    sort: z.array(z.object({ key: z.enum(sortKeys), direction: z.enum(["asc", "desc"]) })).optional(),
    page: z.object({ limit: z.int().min(1).max(MAX_PAGE_SIZE), cursor: text.min(1).optional() }).optional(),
    ...subscriptionShape,
  });

const alwaysLoad = z.boolean().optional();
const mcpServerSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("stdio"),
    command: text,
    args: text.array().optional(),
    env: stringRecord.optional(),
    alwaysLoad,
  }),
  z.object({ type: z.enum(["http", "sse"]), url: text, headers: stringRecord.optional(), alwaysLoad }),
]);

const agentSettingsSchema = z
  .object({
    modeId: text,
    thinkingOptionId: text,
    featureValues: unknownRecord,
    systemPrompt: text,
    mcpServers: z.record(text, mcpServerSchema),
    toolPolicy: z.strictObject({
      preapproved: z.strictObject({ kind: z.literal("mcp"), server: text.min(1), tool: text.min(1) }).array(),
    }),
  })
  .partial();
const title = text.trim().min(1).max(MAX_TITLE_LENGTH).nullish();
const providerAndModel = text.regex(/^[^/]+\/.+/, 'Expected config.provider in "provider/model" format');

/** An agent's configuration as it is stored and as hooks receive it. */
export const sessionConfigSchema = z.strictObject({
  ...agentSettingsSchema.shape,
  provider: text,
  model: text.optional(),
  cwd: text,
  title,
  providerOptions: unknownRecord.optional(),
});
export type SessionConfig = z.infer<typeof sessionConfigSchema>;

export const requestSchemas = {
  "projects.list": emptyParams,
  "workspaces.list": buildListParams(["status_priority", "activity_at", "name", "project_id"], {
    query: text,
    projectId: text,
    includeBackground: z.boolean(),
  }),
  "workspaces.open": z.object({ cwd: text }),
  "workspaces.create": z.object({
    source: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("directory"), path: text, projectId: text.optional() }),
      z.object({
        kind: z.literal("worktree"),
        ...z
          .object({ cwd: text, projectId: text, refName: text, baseBranch: text, branchName: text })
          .partial().shape,
      }),
    ]),
    title: text.optional(),
    background: z.boolean().optional(),
    idempotencyKey: text.min(1).max(MAX_IDEMPOTENCY_KEY_LENGTH).optional(),
  }),
  "workspaces.archive": workspaceParams,
  "workspaces.setTitle": workspaceParams.extend({ title: text.nullable() }),
  "agents.list": buildListParams(["status_priority", "created_at", "updated_at", "title"], {
    labels: stringRecord,
    projectKeys: text.array(),
    statuses: z.enum(["initializing", "idle", "running", "error", "closed"]).array(),
    includeArchived: z.boolean(),
    includeBackground: z.boolean(),
    requiresAttention: z.boolean(),
  }).extend({ scope: z.literal("active").optional() }),
  "agents.create": z
    .object({
      workspaceId: text,
      parentId: text,
      title,
      labels: stringRecord,
      env: stringRecord,
      prompt: text,
      clientMessageId: text,
      outputSchema: unknownRecord,
      background: z.boolean(),
      idempotencyKey: text.min(1).max(MAX_IDEMPOTENCY_KEY_LENGTH),
      agentId: z.uuid(),
    })
    .partial()
    .extend({
      cwd: text,
      config: agentSettingsSchema.extend({ provider: providerAndModel, options: unknownRecord.optional() }),
    }),
  "agents.get": agentParams,
  "agents.send": agentParams.extend({
    text,
    activeTurnBehavior: z.enum(["interrupt", "steer"]).optional(),
    messageId: text.optional(),
    sessionMode: text.optional(),
    sourceAgentId: text.optional(),
  }),
  "agents.wait": agentParams.extend({ timeoutMs: z.number().nonnegative() }),
  "agents.respond": agentParams.extend({
    requestId: text,
    response: z.object({
      behavior: z.enum(["allow", "deny"]),
      selectedActionId: text.optional(),
      updatedInput: unknownRecord.optional(),
      message: text.optional(),
      interrupt: z.boolean().optional(),
    }),
  }),
  "agents.archive": agentParams,
  "agents.detach": agentParams,
  "timeline.fetch": agentParams.extend({
    direction: z.enum(["tail", "before", "after"]).optional(),
    cursor: z.object({ epoch: text, seq: z.int().nonnegative() }).optional(),
    limit: z.int().nonnegative().optional(),
  }),
  "timeline.append": agentParams.extend({
    item: z.object({
      type: z.literal("plugin"),
      id: text.min(1),
      kind: text.min(1),
      version: z.int().positive(),
      data: z.json(),
    }),
  }),
  "providers.snapshot": directoryParams,
  "providers.waitForReady": directoryParams.extend({ timeoutMs: z.number().optional() }),
  "providers.features": z.object({
    provider: providerAndModel,
    cwd: text,
    featureValues: unknownRecord.optional(),
  }),
  "config.get": emptyParams,
  "events.observe": z.object({ events: text.array(), agentId: text.optional(), ...subscriptionShape }),
  "events.release": z.object({ subscriptionId: text }),

  // Only the app may send these requests; the SDK has no such methods.
  "app.host": emptyParams,
  "app.plugins": emptyParams,
  "app.rpc": z.object({ pluginId: text, name: text, input: z.unknown() }),
  "app.stopTurn": agentParams,
  "app.setMode": agentParams.extend({ modeId: text }),
  "app.setTabOpen": agentParams.extend({ open: z.boolean() }),
};

export interface Results {
  "projects.list": { projects: Project[] };
  "workspaces.list": ListPage<Workspace>;
  "workspaces.open": Workspace;
  "workspaces.create": Workspace;
  "workspaces.archive": { workspaceId: string; archivedAt: string | null; error: string | null };
  "workspaces.setTitle": { title: string | null };
  "agents.list": ListPage<AgentEntry>;
  "agents.create": Agent;
  "agents.get": AgentEntry | null;
  "agents.send": void;
  "agents.wait": RunResult;
  "agents.respond": void;
  "agents.archive": { archivedAt: string };
  "agents.detach": void;
  "timeline.fetch": TimelinePage;
  "timeline.append": TimelineCursor;
  "providers.snapshot": ProviderSnapshot;
  "providers.waitForReady": ProviderSnapshot;
  "providers.features": { provider: string; features?: Feature[]; error: string | null; fetchedAt: string };
  "config.get": { config: UnknownRecord };
  "events.observe": object;
  "events.release": void;
  "app.host": { serverId: string; version: string; profile: Profile };
  "app.plugins": { plugins: PluginInfo[] };
  /** The handler's output. The caller parses the input before and the output after, as Paseo's app does. */
  "app.rpc": unknown;
  "app.stopTurn": void;
  "app.setMode": void;
  "app.setTabOpen": void;
}

export type Method = keyof typeof requestSchemas;
export type Params<M extends Method> = z.infer<(typeof requestSchemas)[M]>;

export const SERVER_ID = "srv_preview";

/** Sends a typed request. Rejects without sending if `params` fails validation. */
export async function sendRequest<M extends Method>(
  connection: Connection,
  method: M,
  params: Params<M>,
): Promise<Results[M]> {
  return (await connection.request(method, requestSchemas[method].parse(params))) as Results[M];
}
