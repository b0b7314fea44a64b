// OpenCode 1, and OpenCode 2 on a server of its own, take their rules from `env`. OpenCode 2 on a shared server takes
// only `options.permission`. Paseo does not say which of them it will start, so an agent gets both.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { AgentPermissions, Enforcement, McpGrant } from "../../domain/permissions";
import { createMessage } from "../../i18n/message";
import { createConsent } from "../enforcement";
import type { LaunchRequest, PartialLaunchConfig } from "../launch-types";
import { findMode } from "../modes";
import {
  listCustomTools,
  listMcpServers,
  readOpenCodeConfig,
  type OpenCodeConfig,
  type PermissionRule,
} from "./config";
import { canGuardShell, createShellGuardEnvironment, GUARD_DIRECTORY, GUARD_FILES } from "./guard";
import {
  createAskPatterns,
  DEFAULT_AGENT_NAME,
  downgradeAllowToAsk,
  evaluateRules,
  listEffectiveRules,
  listLostRules,
  type EffectsByPattern,
} from "./rules";

type PermissionEntry = [action: string, patterns: EffectsByPattern];

const AGENT_NAME = "agent-teams";
const DENY_ALL: EffectsByPattern = { "*": "deny" };
/** A tool call is checked with the resource `*`. This pattern matches that, and no path of `external_directory`. */
const TOOL_CALL_PATTERN = "?";

function formatToolName(server: string, tool: string): string {
  return `${server}_${tool}`.replace(/[^\w-]/g, "_");
}

function createCorePermission(
  rules: PermissionRule[],
  permissions: AgentPermissions,
): Record<"edit" | "bash" | "task", EffectsByPattern> {
  return {
    edit: permissions.canWrite ? createAskPatterns(rules, "edit") : DENY_ALL,
    bash: createAskPatterns(rules, "shell"),
    task: DENY_ALL,
  };
}

/** An MCP tool is named `server_tool`. Each asks, unless the configuration denies it or a connector preapproves it. */
function listMcpEntries(rules: PermissionRule[], grants: McpGrant[]): PermissionEntry[] {
  const toolRules = rules.filter(
    ({ action, resource }) => resource === "*" && /[_*]/.test(action) && action !== "external_directory",
  );
  const lastCatchAllIndex = toolRules.findLastIndex(({ action }) => action === "*");
  const defaultEffect = toolRules[lastCatchAllIndex]?.effect ?? "ask";
  const specificRules = toolRules.slice(lastCatchAllIndex + 1);
  const specificEntries = specificRules.map(({ action, effect }): PermissionEntry => [
    action,
    effect === "deny" ? DENY_ALL : { [TOOL_CALL_PATTERN]: "ask" },
  ]);
  const preapprovedTools = grants
    .flatMap(({ name, preapproved }) => preapproved.map((tool) => formatToolName(name, tool)))
    .filter((tool) => evaluateRules(specificRules, tool, "*") !== "deny");
  return [
    ["*_*", { [TOOL_CALL_PATTERN]: downgradeAllowToAsk(defaultEffect) }],
    ...specificEntries,
    ...preapprovedTools.map((tool): PermissionEntry => [tool, { "*": "allow" }]),
  ];
}

function createAgentPermission(
  config: OpenCodeConfig,
  modeId: string,
  request: LaunchRequest,
): Record<string, EffectsByPattern> {
  const rules = listEffectiveRules(config, modeId);
  const lostRules = new Map<string, EffectsByPattern>();
  for (const { action, resource, effect } of listLostRules(config, modeId)) {
    lostRules.set(action, { ...lostRules.get(action), [resource]: effect });
  }
  const corePermission = createCorePermission(rules, request.permissions);
  // Version 2's own tools create worktrees and move the session, after which its paths would be misread.
  const deniedTools = [
    "opencode_*",
    "browser*",
    "paseo_*",
    ...listCustomTools(config).flatMap((name) => [name, `${name}_*`]),
  ];
  const entries: PermissionEntry[] = [
    ...lostRules,
    ...listMcpEntries(rules, request.mcp),
    ...deniedTools.map((tool): PermissionEntry => [tool, DENY_ALL]),
    ...Object.entries({ ...corePermission, shell: corePermission.bash, subagent: corePermission.task }),
  ];
  // Version 1 merges an agent's rules by key, and a key keeps the index that the user's file gave it. The suffix
  // matches the empty string, and makes these keys new, so that they come last.
  const permission = new Map<string, EffectsByPattern>();
  for (const [action, patterns] of entries) {
    permission.delete(`${action} *`);
    permission.set(`${action} *`, patterns);
  }
  return Object.fromEntries(permission);
}

/** The user may send a message before the plugin does, or switch modes, so every listed mode gets the rules too. */
function createConfigContent(
  config: OpenCodeConfig,
  defaultAgentName: string,
  request: LaunchRequest,
): string {
  const modeAgents = request.provider.modes.map(
    ({ id }) => [id, { permission: createAgentPermission(config, id, request) }] as const,
  );
  const pluginAgent = {
    mode: "primary",
    permission: createAgentPermission(config, defaultAgentName, request),
  };
  return JSON.stringify({
    default_agent: AGENT_NAME,
    agent: { ...Object.fromEntries(modeAgents), [AGENT_NAME]: pluginAgent },
    plugin: [pathToFileURL(join(request.dataDirectory, GUARD_DIRECTORY)).href],
  });
}

/**
 * Session rules can name only built-in tools, so on a shared server an MCP tool runs unless the configuration stops
 * it.
 */
function createSharedServerEnforcement(
  config: OpenCodeConfig,
  rules: PermissionRule[],
  isShellGuarded: boolean,
): Enforcement {
  const openServers = listMcpServers(config).filter(
    (server) => evaluateRules(rules, `${formatToolName(server, "")}*`, "*") === "allow",
  );
  const notes = [
    createMessage(isShellGuarded ? "authority.note.shellAsks" : "authority.note.shellDenied"),
    createMessage("authority.note.sharedServer"),
  ];
  if (openServers.length === 0) return { level: "partly", notes };
  return {
    level: "checked",
    notes: [...notes, createMessage("authority.note.openServers", { servers: openServers.join(", ") })],
  };
}

export function buildOpenCodeConfig(request: LaunchRequest): PartialLaunchConfig {
  const { provider, permissions, dataDirectory } = request;
  const config = readOpenCodeConfig(permissions.directory);
  const modeId = findMode(provider, "default")?.id;
  // Paseo lists OpenCode's agents as modes.
  const defaultAgentName = modeId ?? DEFAULT_AGENT_NAME;
  const rules = listEffectiveRules(config, defaultAgentName);
  const permission = createCorePermission(rules, permissions);
  const env = { OPENCODE_CONFIG_CONTENT: createConfigContent(config, defaultAgentName, request) };
  if (!provider.isOnRecentHost) {
    // This host can lose `env`. The agent that `env` defines is then missing, and the turn fails. Paseo refuses that
    // agent as the initial mode, so the first message selects it.
    return {
      config: { modeId, options: { permission } },
      env,
      files: GUARD_FILES,
      requiredModeId: AGENT_NAME,
      enforcement: { level: "partly", notes: [createMessage("authority.note.shellAsks")] },
    };
  }
  const isShellGuarded = canGuardShell(config.documents.findLast(({ shell }) => shell)?.shell);
  return {
    config: {
      modeId,
      options: { permission: isShellGuarded ? permission : { ...permission, bash: DENY_ALL } },
    },
    env: { ...env, ...createShellGuardEnvironment(dataDirectory) },
    files: GUARD_FILES,
    requiredModeId: modeId,
    enforcement: createSharedServerEnforcement(config, rules, isShellGuarded),
    consents: [createConsent("sharedServer", provider)],
  };
}
