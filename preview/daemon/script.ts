// The interface through which tests and the demo define the behaviour of scripted agents.
import type { SessionConfig } from "../sdk/protocol.ts";
import type {
  Agent,
  PermissionRequest,
  PermissionResponse,
  StringRecord,
  UnknownRecord,
} from "../sdk/types.ts";

export interface ToolResult {
  isError: boolean;
  /** The tool's text, or the reason that the call was denied or failed. */
  text: string;
  /** The structured content, if the tool returned any. */
  data?: unknown;
}

/** Every action rejects once the turn is cancelled, which ends the script. */
export interface Turn {
  agent: Agent;
  config: SessionConfig;
  /** The environment of the agent's current process. */
  env: StringRecord;
  /** The environment of shell commands. Differs from `env` on a shared OpenCode 2 server. */
  shellEnv: StringRecord;
  prompt: string;
  /** Undefined when the provider drops it. */
  systemPrompt: string | undefined;
  /** Undefined when the provider ignores it. */
  outputSchema: UnknownRecord | undefined;
  /** Messages that have joined this turn by steering. */
  steered: string[];
  signal: AbortSignal;
  write(path: string, text: string): Promise<boolean>;
  shell(command: string): Promise<boolean>;
  tool(name: string, input?: UnknownRecord): Promise<ToolResult>;
  /** Starts a native subagent, which runs until `operation` settles. */
  subagent(title: string, operation?: () => unknown): Promise<boolean>;
  /** Returns the user's answer, or null if the user declines. */
  ask(question: string): Promise<string | null>;
  /** Raises exactly this request, regardless of the mode. For scripts that drive a real provider. */
  request(request: Omit<PermissionRequest, "id" | "provider">): Promise<PermissionResponse>;
  say(text: string): void;
  sleep(durationMs: number): Promise<void>;
  fail(message: string): never;
  /** Marks `text` as a final message that used no model request, like Claude Code's errors and `/cost` output. */
  unanswered(text: string): string;
}

/** The returned text is the turn's last message. Undefined passes the turn on to the default script. */
export type Script = (turn: Turn) => string | undefined | Promise<string | undefined>;

export interface TurnRecord {
  agentId: string;
  prompt: string;
  /** One, plus one for each round of tool calls. */
  modelRequests: number;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt: number | null;
  outcome: "running" | "completed" | "failed" | "canceled";
}
