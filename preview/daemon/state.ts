// The daemon's in-memory state. A simulated restart removes the parts that Paseo does not persist.
import type { Message, Method, Params, Results, SessionConfig } from "../sdk/protocol.ts";
import type {
  Agent,
  Mode,
  PermissionRequest,
  PermissionResponse,
  Profile,
  Project,
  ProviderEntry,
  StringRecord,
  TimelineEntry,
  TimelineItem,
  UnknownRecord,
  Usage,
  Workspace,
} from "../sdk/types.ts";
import type { Script, TurnRecord } from "./script.ts";

export interface WorkspaceRecord {
  id: string;
  project: Project;
  directory: string;
  kind: Workspace["workspaceKind"];
  /** The branch or directory name, shown when there is no title. */
  defaultName: string;
  title: string | null;
  background: boolean;
  status: Workspace["status"];
  activityAt: string;
  archivedAt: string | null;
  agents: Set<AgentRecord>;
}

export interface AgentRecord {
  id: string;
  workspace: WorkspaceRecord;
  provider: Provider;
  config: SessionConfig;
  /** The environment passed at creation. `launchEnv` is that of the last process, after the hooks have run. */
  env: StringRecord;
  launchEnv: StringRecord;
  /** Whether the session runs on the shared OpenCode 2 server, where `launchEnv` applies only to shell commands. */
  usesSharedServer: boolean;
  labels: StringRecord;
  status: Agent["status"];
  createdAt: string;
  updatedAt: string;
  lastUserMessageAt: string | null;
  archivedAt: string | null;
  attention: Agent["attentionReason"];
  lastUsage?: Usage;
  /** The total over all turns, because a provider that resumes a conversation keeps accumulating its cost. */
  modelRequestCount?: number;
  lastError?: string;
  sessionId?: string;
  session: Session | null;
  sessionTurnCount: number;
  turn: ActiveTurn | null;
  pendingPermissions: Map<
    string,
    { request: PermissionRequest; resolve: (response: PermissionResponse) => void }
  >;
  timeline: { epoch: string; nextSeq: number; entries: TimelineEntry[] };
  /** Serializes the operations that open, prompt or close the agent. */
  queue: Promise<unknown>;
}

export type PermissionDraft = Omit<PermissionRequest, "id" | "provider">;

/** The interface through which a provider runs a turn. */
export interface ActiveTurn {
  id: string;
  record: TurnRecord;
  outputSchema?: UnknownRecord;
  steered: string[];
  abortController: AbortController;
  addItem(item: TimelineItem): void;
  requestPermission(request: PermissionDraft): Promise<PermissionResponse>;
}

/** An agent's process. */
export interface Session {
  id: string;
  model: string | null;
  modes: Mode[];
  /** Rejects when the turn fails. */
  run(turn: ActiveTurn): Promise<{ usage?: Usage; isCanceled?: boolean }>;
  setMode(modeId: string): Promise<void>;
  close(): Promise<void>;
}

export type ProviderFamily = "claude" | "codex" | "opencode" | "acp" | "pi" | "antigravity";

export interface Provider {
  family: ProviderFamily;
  entry: ProviderEntry;
  /** A test's overrides of `entry`. */
  patch?: Partial<ProviderEntry>;
  /** Completes `entry` for a provider that must be queried for its models and modes. */
  discover?(): Promise<void>;
  open(state: DaemonState, agent: AgentRecord): Promise<Session>;
  /** Stops the provider's remaining processes. */
  stop?(): Promise<unknown>;
}

export type StateChange =
  | { type: "shutdown" }
  | { type: "agent"; agent: AgentRecord }
  | { type: "workspace"; workspace: WorkspaceRecord }
  | { type: "event"; message: Message; agentId?: string };

export interface HookDispatcher {
  emit(name: string, event: UnknownRecord): void;
  before<Request>(name: string, request: Request): Promise<Request>;
}

export interface DaemonState {
  home: string;
  profile: Profile;
  projects: Map<string, Project>;
  workspaces: Map<string, WorkspaceRecord>;
  agents: Map<string, AgentRecord>;
  providers: Map<string, Provider>;
  /** Directories whose providers a client has requested. Discovery is lazy, and runs once per directory. */
  discoveredDirectories: Set<string | undefined>;
  receipts: Map<string, { request: string; result: Promise<unknown> }>;
  changeListeners: Set<(change: StateChange) => void>;
  hooks: HookDispatcher;
  scripts: { custom?: Script; fallback: Script };
  modelDelayMs: number;
  turns: TurnRecord[];
}

/** The connection that a request came from. */
export interface Caller {
  pluginId: string | null;
  subscribe(
    subscriptionId: string | undefined,
    toMessage: (change: StateChange) => Message | undefined,
  ): void;
  release(subscriptionId: string): void;
}

export type RequestHandlers<Prefix extends string = string> = {
  [M in Method as M extends `${Prefix}.${string}` ? M : never]: (
    params: Params<M>,
    caller: Caller,
  ) => Results[M] | Promise<Results[M]>;
};

export const getTimestamp = (): string => new Date().toISOString();
export const getErrorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export function publishChange(state: DaemonState, change: StateChange): void {
  state.changeListeners.forEach((listener) => listener(change));
}

export function publishEvent(state: DaemonState, type: string, payload: unknown, agentId?: string): void {
  publishChange(state, { type: "event", message: { type, payload }, agentId });
}

/** Resolves with whether `condition` became true within `timeoutMs`. A timeout of 0 means no limit. */
export function waitUntil(state: DaemonState, condition: () => boolean, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finishWaiting = (isMet: boolean): void => {
      state.changeListeners.delete(checkCondition);
      clearTimeout(timer);
      resolve(isMet);
    };
    const checkCondition = (change?: StateChange): void => {
      if (change?.type === "shutdown") {
        finishWaiting(false);
      } else if (condition()) {
        finishWaiting(true);
      }
    };
    const timer = timeoutMs ? setTimeout(() => finishWaiting(false), timeoutMs) : undefined;
    state.changeListeners.add(checkCondition);
    checkCondition();
  });
}

/** Runs `operation` once per `key`. A repeat with equal `params` returns the first result; other `params` throw. */
export function runIdempotently<Result>(
  state: DaemonState,
  kind: string,
  key: string | undefined,
  params: unknown,
  operation: () => Promise<Result>,
): Promise<Result> {
  if (key === undefined) return operation();
  const id = `${kind} ${key}`;
  const request = JSON.stringify(params);
  const receipt = state.receipts.get(id);
  if (receipt && receipt.request !== request) throw new Error(`${kind}_request_key_conflict`);
  if (receipt) return receipt.result as Promise<Result>;
  const result = operation();
  state.receipts.set(id, { request, result });
  result.catch(() => state.receipts.delete(id));
  return result;
}
