import type { AgentPermissions, Consent, Enforcement, McpGrant } from "../domain/permissions";
import type { Provider } from "../domain/provider";
import type { AgentOptions } from "../host/sdk/types";

export interface LaunchRequest {
  provider: Provider;
  /** Whether the provider has the `auto_accept` toggle. */
  hasAutoAccept: boolean;
  permissions: AgentPermissions;
  /** If the provider has no automatic mode, a role gets its default mode, and a lead or planner gets none. */
  kind: "lead" | "role" | "planner";
  mcp: McpGrant[];
  /** The plugin's data directory. */
  dataDirectory: string;
}

/** What a launch config depends on in this host's operating system. */
export interface Sandbox {
  /** Whether providers can run a shell in a sandbox here. */
  state: "works" | "missing" | "blocked" | "unsupported";
  /** A path that does not exist yet is classified by its name. */
  isFile: (path: string) => boolean;
}

/** Sessions store a hash of `cwd`, `config` and `env`, so a change to their keys or key order replaces every agent. */
export interface LaunchConfig {
  /** The directory of the workspace that the agent must start in. */
  cwd: string;
  /** Directories to create first, including `cwd`, because a sandbox cannot open one that does not exist. */
  requiredDirectories: string[];
  /** The contents of the files that the settings refer to, by path in the plugin's data directory. */
  files?: Record<string, string>;
  config: Pick<AgentOptions["config"], "modeId" | "options" | "featureValues" | "mcpServers" | "toolPolicy">;
  env?: Record<string, string>;
  /**
   * The mode that the agent's limits depend on. Every message restores it, and an agent that has left it is flagged.
   */
  requiredModeId?: string;
  /** Whether the plugin answers the agent's permission requests with `evaluatePermissionRequest`. */
  usesPermissionPolicy: boolean;
  /** False if the provider drops a system prompt, so that the brief must go in the first message. */
  supportsSystemPrompt: boolean;
  enforcement: Enforcement;
  consents: Consent[];
}

/** An omitted property gets its default, such as the checkout for `cwd`, and no `consents`. */
export type PartialLaunchConfig = Pick<LaunchConfig, "config" | "enforcement"> & Partial<LaunchConfig>;

export type LaunchConfigBuilder = (request: LaunchRequest, sandbox: Sandbox) => PartialLaunchConfig;
