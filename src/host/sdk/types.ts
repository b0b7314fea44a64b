// The part of Paseo's `paseo` object that this plugin uses, as of Paseo 0.13.

export interface PaseoProject {
  projectId: string;
  projectDisplayName: string;
  projectRootPath: string;
}

export interface PaseoWorkspace extends PaseoProject {
  id: string;
  workspaceDirectory: string;
  workspaceKind: "directory" | "local_checkout" | "checkout" | "worktree";
  name: string;
  title?: string | null;
  archivingAt: string | null;
  background?: boolean;
}

export interface AgentUsage {
  inputTokens?: number;
  cachedInputTokens?: number;
  outputTokens?: number;
  totalCostUsd?: number;
  contextWindowUsedTokens?: number;
  contextWindowMaxTokens?: number;
}

export interface ToolDetail {
  type: string;
  filePath?: string;
  content?: string;
  oldString?: string;
  newString?: string;
  command?: string;
  cwd?: string;
  exitCode?: number | null;
  text?: string;
}

export interface PermissionRequest {
  id: string;
  provider: string;
  name: string;
  kind: "tool" | "plan" | "question" | "mode" | "other";
  title?: string;
  description?: string;
  input?: Record<string, unknown>;
  detail?: ToolDetail;
  actions?: { id: string; label: string; behavior: "allow" | "deny" }[];
  metadata?: Record<string, unknown>;
}

export type PermissionResponse = { selectedActionId?: string } & (
  { behavior: "allow"; updatedInput?: Record<string, unknown> } | { behavior: "deny"; message?: string }
);

export interface PaseoAgent {
  id: string;
  provider: string;
  model: string | null;
  cwd: string;
  workspaceId?: string;
  title: string | null;
  labels: Record<string, string>;
  status: "initializing" | "idle" | "running" | "error" | "closed";
  activeTurn?: { turnId: string; startedAt: string | null } | null;
  createdAt: string;
  updatedAt: string;
  lastUserMessageAt: string | null;
  archivedAt?: string | null;
  currentModeId: string | null;
  availableModes: AgentMode[];
  thinkingOptionId?: string | null;
  effectiveThinkingOptionId?: string | null;
  pendingPermissions: PermissionRequest[];
  lastUsage?: AgentUsage;
  lastError?: string;
  attentionReason?: "finished" | "error" | "permission" | null;
}

export interface AgentMode {
  id: string;
  label: string;
  colorTier?: string;
  isUnattended?: boolean;
}

export interface AgentModel {
  id: string;
  label: string;
  isDefault?: boolean;
  isSelectable?: boolean;
  thinkingOptions?: { id: string; label: string }[];
}

export interface ProviderEntry {
  provider: string;
  status: "ready" | "loading" | "error" | "unavailable";
  enabled: boolean;
  label?: string;
  error?: string;
  models?: AgentModel[];
  modes?: AgentMode[];
  defaultModeId?: string | null;
}

export type McpServerConfig = { alwaysLoad?: boolean } & (
  | { type: "stdio"; command: string; args?: string[]; env?: Record<string, string> }
  | { type: "http" | "sse"; url: string; headers?: Record<string, string> }
);

export interface AgentOptions {
  agentId: string;
  title: string;
  labels: Record<string, string>;
  env?: Record<string, string>;
  config: {
    provider: string;
    modeId?: string;
    thinkingOptionId?: string;
    featureValues?: Record<string, unknown>;
    options?: Record<string, unknown>;
    systemPrompt?: string;
    mcpServers?: Record<string, McpServerConfig>;
    toolPolicy?: { preapproved: { kind: "mcp"; server: string; tool: string }[] };
  };
}

export type TimelineItem =
  | { type: "user_message" | "assistant_message" | "reasoning"; text: string }
  | { type: "tool_call"; callId: string; name: string; status: string; detail: ToolDetail }
  | { type: "todo" | "error" | "notification" | "compaction" | "plugin" };

export interface TimelineCursor {
  epoch: string;
  seq: number;
}

export interface TimelinePage {
  agent: PaseoAgent | null;
  entries: { item: TimelineItem; turnId?: string; timestamp: string }[];
  startCursor: TimelineCursor | null;
  hasOlder: boolean;
}

/** Only an event of the type `timeline` has an `item`, and notices about the subscription have no `timestamp`. */
export interface TimelineEvent {
  timestamp?: string;
  event: { type: string; item?: TimelineItem };
}

export interface TimelineCard {
  id: string;
  kind: string;
  version: number;
  data: Record<string, string | boolean>;
}

export interface SendOptions {
  messageId?: string;
  sessionMode?: string;
  activeTurnBehavior: "interrupt" | "steer";
}

export interface Subscription<Snapshot, Update> {
  subscribe(observer: {
    snapshot(snapshot: Snapshot): void;
    update(message: { type: string; payload: Update }): void;
    error?(error: unknown): void;
  }): () => void;
  release(): Promise<void>;
}

export interface Page<Entry> {
  entries: Entry[];
  pageInfo: { nextCursor: string | null };
}

export interface AgentEntry {
  agent: PaseoAgent;
  /** `projectKey` is the project's id. */
  project?: { projectKey: string; projectName: string; workspaceName?: string | null } | null;
}

export type AgentUpdate = ({ kind: "upsert" } & AgentEntry) | { kind: "remove"; agentId: string };

export interface Subagent {
  id: string;
  parentAgentId: string;
  parentSubagentId?: string | null;
  provider: string;
  title: string | null;
  description: string | null;
  status: "running" | "completed" | "failed" | "canceled";
  createdAt: string;
}

export type SubagentUpdate =
  { kind: "upsert"; subagent: Subagent } | { kind: "remove" | "timeline"; subagentId: string };

export interface AgentHandle {
  id: string;
  refresh(): Promise<AgentEntry | null>;
  send(text: string, options: SendOptions): Promise<void>;
  waitForFinish(timeoutMs: number): Promise<{ status: "idle" | "permission" | "error" | "timeout" }>;
  respondToPermission(options: { requestId: string; response: PermissionResponse }): Promise<void>;
  archive(): Promise<unknown>;
  detach(): Promise<void>;
  timeline: {
    refetch(options: {
      direction: "tail" | "before";
      cursor?: TimelineCursor;
      limit: number;
    }): Promise<TimelinePage>;
    subscribe(handler: (event: TimelineEvent) => void): { ready: Promise<unknown>; release(): Promise<void> };
    append(item: TimelineCard & { type: "plugin" }): Promise<unknown>;
  };
}

interface WorkspaceHandle {
  id: string;
  current(): PaseoWorkspace | null;
  refresh(): Promise<PaseoWorkspace | null>;
  agents: { create(options: AgentOptions): Promise<AgentHandle> };
}

interface ListOptions<Filter, SortKey> {
  filter?: Filter & { includeBackground?: boolean };
  sort?: { key: SortKey; direction: "asc" | "desc" }[];
  page?: { limit: number; cursor?: string };
  subscribe?: Record<string, never>;
}

export interface AgentFilter {
  labels?: Record<string, string>;
  projectKeys?: string[];
  includeArchived?: boolean;
}

export interface ModelQuery {
  /** "provider/model". */
  provider: string;
  cwd: string;
}

export interface PaseoApi {
  projects: { list(): Promise<{ projects: PaseoProject[] }> };
  workspaces: {
    list(options: ListOptions<{ projectId?: string }, "name">): Promise<Page<PaseoWorkspace>>;
    ref(id: string): WorkspaceHandle;
    create(options: {
      source: { kind: "directory"; path: string; projectId?: string };
      title: string;
      background?: boolean;
    }): Promise<WorkspaceHandle>;
    archive(id: string): Promise<{ error: string | null }>;
  };
  agents: {
    list(
      options: ListOptions<AgentFilter, "created_at">,
    ): Promise<Page<AgentEntry> & { subscription?: Subscription<Page<AgentEntry>, AgentUpdate> }>;
    ref(id: string): AgentHandle;
  };
  providers: {
    snapshot(options: { cwd?: string }): Promise<{ entries: ProviderEntry[] }>;
    waitForReady(options: { cwd?: string; timeoutMs: number }): Promise<{ entries: ProviderEntry[] }>;
    /** From 0.15, `listControls` replaces this, and `options` replaces `featureValues`. */
    listFeatures?(query: ModelQuery): Promise<{ features?: { id: string; type: string }[] }>;
    listControls?(query: ModelQuery): Promise<{ controls?: { key: string; type: string }[] }>;
  };
  config: { get(): Promise<{ config: { providers: Record<string, { extends?: string } | undefined> } }> };
  observeEvents(events: ["agent.provider_subagents.update"]): Subscription<unknown, SubagentUpdate>;
}
