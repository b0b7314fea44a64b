// The values that Paseo's SDK returns, limited to what the preview host simulates.

export type UnknownRecord = Record<string, unknown>;
export type StringRecord = Record<string, string>;
/** `opencode2` is `later` with OpenCode 2 installed in place of OpenCode 1. */
export type Profile = "0.13" | "later" | "opencode2";

export interface Project {
  projectId: string;
  projectDisplayName: string;
  projectRootPath: string;
  projectKind: "git" | "non_git";
}

export interface ProjectPlacement {
  projectKey: string;
  projectName: string;
  workspaceName: string;
  checkout: { cwd: string; isGit: boolean };
}

export interface Workspace extends Project {
  id: string;
  workspaceDirectory: string;
  workspaceKind: "directory" | "local_checkout" | "worktree";
  name: string;
  title: string | null;
  status: "needs_input" | "failed" | "running" | "attention" | "done";
  statusEnteredAt: string | null;
  activityAt: string | null;
  archivingAt: string | null;
  background: boolean;
  scripts: unknown[];
}

export interface SelectOption {
  id: string;
  label: string;
  isDefault?: boolean;
}

export interface Model extends SelectOption {
  provider: string;
  aliases?: string[];
  isSelectable?: boolean;
  thinkingOptions?: SelectOption[];
  defaultThinkingOptionId?: string;
}

export interface Mode extends SelectOption {
  colorTier?: string;
}

export interface Feature extends SelectOption {
  type: "toggle";
  value: boolean;
}

export interface ProviderEntry {
  provider: string;
  status: "ready" | "loading" | "error" | "unavailable";
  enabled: boolean;
  source?: "builtin" | "custom";
  label?: string;
  description?: string;
  error?: string;
  models?: Model[];
  modes?: Mode[];
  defaultModeId?: string | null;
}

export interface ProviderSnapshot {
  cwd?: string;
  generatedAt: string;
  entries: ProviderEntry[];
}

export interface Usage {
  inputTokens?: number;
  cachedInputTokens?: number;
  outputTokens?: number;
  totalCostUsd?: number;
  contextWindowUsedTokens?: number;
  contextWindowMaxTokens?: number;
}

export type ToolDetail =
  | { type: "shell"; command: string; cwd?: string; output?: string; exitCode?: number | null }
  | { type: "write" | "edit" | "read"; filePath: string; content?: string }
  | { type: "sub_agent"; description: string; log: string }
  | { type: "unknown"; input: unknown; output: unknown };

export interface ToolCall {
  type: "tool_call";
  callId: string;
  name: string;
  detail: ToolDetail;
  status: "running" | "completed" | "failed" | "canceled";
  error: unknown;
  agentMessage?: { event: "message"; sender: { id: string }; text: string };
}

export interface PluginItem {
  type: "plugin";
  id: string;
  pluginId: string;
  kind: string;
  version: number;
  data: unknown;
}

export type TimelineItem =
  | { type: "user_message"; text: string; messageId?: string; clientMessageId?: string }
  | { type: "assistant_message" | "reasoning"; text: string }
  | { type: "error"; message: string }
  | ToolCall
  | PluginItem;

export interface TimelineCursor {
  epoch: string;
  seq: number;
}

export interface TimelineEntry {
  provider: string;
  item: TimelineItem;
  turnId?: string;
  timestamp: string;
  seqStart: number;
  seqEnd: number;
}

export interface TimelinePage {
  agentId: string;
  agent: Agent;
  direction: "tail" | "before" | "after";
  projection: "projected";
  epoch: string;
  reset: boolean;
  staleCursor: boolean;
  gap: boolean;
  window: { minSeq: number; maxSeq: number; nextSeq: number };
  startCursor: TimelineCursor | null;
  endCursor: TimelineCursor | null;
  hasOlder: boolean;
  hasNewer: boolean;
  entries: TimelineEntry[];
  error: null;
}

export interface PermissionRequest {
  id: string;
  provider: string;
  name: string;
  kind: "tool" | "plan" | "question" | "mode" | "other";
  title?: string;
  description?: string;
  input?: UnknownRecord;
  detail?: ToolDetail;
  actions?: { id: string; label: string; behavior: "allow" | "deny" }[];
  metadata?: UnknownRecord;
}

export interface PermissionResponse {
  behavior: "allow" | "deny";
  selectedActionId?: string;
  updatedInput?: UnknownRecord;
  message?: string;
  interrupt?: boolean;
}

export type StreamEvent =
  | { type: "turn_started"; turnId: string }
  | { type: "turn_completed"; turnId: string; usage?: Usage }
  | { type: "turn_failed"; turnId: string; error: string }
  | { type: "turn_canceled"; turnId: string; reason: string }
  | { type: "timeline"; turnId?: string; item: TimelineItem }
  | { type: "permission_requested"; request: PermissionRequest }
  | { type: "permission_resolved"; requestId: string; resolution: PermissionResponse };

export interface TimelineEvent extends Partial<TimelineCursor> {
  agentId: string;
  timestamp?: string;
  event: (StreamEvent & { provider: string }) | { type: "subscription_restored" };
}

export interface Agent {
  id: string;
  provider: string;
  model: string | null;
  cwd: string;
  workspaceId: string;
  title: string | null;
  labels: StringRecord;
  status: "initializing" | "idle" | "running" | "error" | "closed";
  activeTurn: { turnId: string; startedAt: string } | null;
  createdAt: string;
  updatedAt: string;
  lastUserMessageAt: string | null;
  archivedAt: string | null;
  currentModeId: string | null;
  availableModes: Mode[];
  thinkingOptionId: string | null;
  effectiveThinkingOptionId: string | null;
  features: Feature[];
  capabilities: Record<string, boolean>;
  pendingPermissions: PermissionRequest[];
  persistence: { provider: string; sessionId: string } | null;
  runtimeInfo?: { provider: string; sessionId: string | null; model: string | null; modeId: string | null };
  lastUsage?: Usage;
  lastError?: string;
  requiresAttention: boolean;
  attentionReason: "finished" | "error" | "permission" | null;
}

export interface AgentEntry {
  agent: Agent;
  project: ProjectPlacement;
}

export interface RunResult {
  status: "idle" | "permission" | "error" | "timeout";
  final: Agent | null;
  error: string | null;
  lastMessage: string | null;
}

export interface ListPage<Entry> {
  entries: Entry[];
  pageInfo: { nextCursor: string | null; prevCursor: string | null; hasMore: boolean };
}

export type AgentUpdate = ({ kind: "upsert" } & AgentEntry) | { kind: "remove"; agentId: string };
export type WorkspaceUpdate = { kind: "upsert"; workspace: Workspace } | { kind: "remove"; id: string };
export type ProjectUpdate = { kind: "upsert"; project: Project };

export interface PluginInfo {
  id: string;
  manifest: { id: string; name?: string; requirements: { paseo: string } };
  status: "running" | "failed" | "disabled";
  error: string | null;
  /** Source of a function expression that takes `require` and returns the module's exports. */
  clientBundle: string | null;
  /** Incremented on every start of the plugin. */
  revision: number;
}
