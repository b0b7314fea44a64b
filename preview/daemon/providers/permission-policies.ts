// The actions that each provider permits under its launch settings. No sandbox runs here: a command is evaluated by
// the write targets that appear in its text.
import { relative, resolve } from "node:path";
import type { AgentRecord, ProviderFamily } from "../state.ts";
import { isPathInside } from "../workspaces.ts";
import { listOpenCodeRules } from "./opencode.ts";
import { claudeOptionsSchema, codexOptionsSchema } from "./validation.ts";

export type Action =
  | { kind: "write"; path: string; text: string }
  | { kind: "shell"; command: string }
  | { kind: "tool"; server: string; tool: string; input: Record<string, unknown> }
  | { kind: "subagent"; title: string };
type Decision = "allow" | "ask" | "deny";
type PermissionPolicy = (agent: AgentRecord, action: Action) => Decision;

const READ_ONLY_COMMAND_PATTERN =
  /^(ls|cat|pwd|echo|grep|rg|head|tail|wc|git (status|diff|log|show))\b[^>;&|]*$/;
const isReadOnlyCommand = (action: Action): boolean =>
  action.kind === "shell" && READ_ONLY_COMMAND_PATTERN.test(action.command);

function listWrittenPaths({ config }: AgentRecord, action: Action): string[] {
  if (action.kind !== "shell") return action.kind === "write" ? [action.path] : [];
  const targets = action.command.matchAll(/>\s*([^\s;&|>]+)|\b(?:touch|rm|mkdir|mv|tee)\s+([^;&|<>]+)/g);
  return [...targets]
    .flatMap(([, redirect, args]) => (redirect ?? args ?? "").trim().split(/\s+/))
    .filter((word) => !word.startsWith("-") && word !== "/dev/null")
    .map((word) => resolve(config.cwd, word.replace(/^["']|["']$/g, "")));
}

function matchesWildcard(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/ \*$/, "( *)?");
  return new RegExp(`^${source.replace(/\*+/g, ".*")}$`, "s").test(text);
}

const isInsideAny = (directories: string[], path: string): boolean =>
  directories.some((directory) => isPathInside(directory, path));

const isPreapproved = ({ config }: AgentRecord, action: Action): boolean =>
  action.kind === "tool" &&
  !!config.toolPolicy?.preapproved.some(
    ({ server, tool }) => server === action.server && tool === action.tool,
  );

/** `Edit(//a/**)` names an absolute path and covers every edit tool; a bare name covers only that tool. */
function matchesClaudeRule(rule: string, cwd: string, action: Action): boolean {
  const [, name = "", pattern] = /^([^(]+)(?:\((.*)\))?$/s.exec(rule) ?? [];
  switch (action.kind) {
    case "write": {
      if (!pattern) return name === "Write";
      const glob = resolve(cwd, pattern.replace(/^\//, "").replace(/\\(.)/g, "$1"));
      return name === "Edit" && (matchesWildcard(glob, action.path) || isPathInside(glob, action.path));
    }
    case "shell":
      return name === "Bash" && matchesWildcard(pattern?.replace(/:\*$/, " *") ?? "*", action.command);
    case "tool":
      return (
        name === `mcp__${action.server}` || matchesWildcard(name, `mcp__${action.server}__${action.tool}`)
      );
    case "subagent":
      return name === "Agent" || name === "Task";
  }
}

const evaluateClaudeAction: PermissionPolicy = (agent, action) => {
  const { cwd, modeId, providerOptions = {} } = agent.config;
  const { settings, sandbox = settings?.sandbox, ...options } = claudeOptionsSchema.parse(providerOptions);
  const { allow = [], ask = [], deny = [] } = settings?.permissions ?? {};
  const matchesAnyRule = (rules: string[], subject = action): boolean =>
    rules.some((rule) => matchesClaudeRule(rule, cwd, subject));
  const roots = [cwd, ...(options.additionalDirectories ?? [])];
  const { allowWrite = [], denyWrite = [] } = sandbox?.filesystem ?? {};
  const isWritable = (path: string): boolean => {
    const edit: Action = { kind: "write", path, text: "" };
    const isGranted = isInsideAny([...roots, ...allowWrite], path) || matchesAnyRule(allow, edit);
    return isGranted && !isInsideAny(denyWrite, path) && !matchesAnyRule(deny, edit);
  };
  const isSandboxed = action.kind === "shell" && sandbox?.enabled;
  if (matchesAnyRule([...(options.disallowedTools ?? []), ...deny])) return "deny";
  if (isSandboxed && !listWrittenPaths(agent, action).every(isWritable)) return "deny";
  if (matchesAnyRule(ask)) return "ask";
  if (modeId === "bypassPermissions" || action.kind === "subagent" || isReadOnlyCommand(action)) {
    return "allow";
  }
  if (modeId === "plan") return "ask";
  if (matchesAnyRule([...(options.allowedTools ?? []), ...allow]) || isPreapproved(agent, action)) {
    return "allow";
  }
  if (modeId === "auto" || (isSandboxed && sandbox.autoAllowBashIfSandboxed !== false)) return "allow";
  return modeId === "acceptEdits" && action.kind === "write" && isInsideAny(roots, action.path)
    ? "allow"
    : "ask";
};

const CODEX_SANDBOX_BY_MODE: Record<string, string> = {
  "full-access": "danger-full-access",
  "read-only": "read-only",
};

/** Returns the decision for an action that needs approval. */
function getCodexEscalationDecision(approvalPolicy: unknown, modeId: string): Decision {
  if (approvalPolicy === "never") return "deny";
  return modeId === "auto-review" ? "allow" : "ask";
}

const evaluateCodexAction: PermissionPolicy = (agent, action) => {
  const { cwd, modeId = "auto", providerOptions = {}, toolPolicy } = agent.config;
  const options = codexOptionsSchema.parse(providerOptions);
  const sandbox = options.sandbox_mode ?? CODEX_SANDBOX_BY_MODE[modeId] ?? "workspace-write";
  const roots =
    sandbox === "read-only" ? [] : [cwd, ...(options.sandbox_workspace_write?.writable_roots ?? [])];
  const policy = options.approval_policy ?? (modeId === "full-access" ? "never" : "on-request");
  const escalationDecision = getCodexEscalationDecision(policy, modeId);
  // `features.multi_agent_v2` selects a version of the subagent tools, and no option removes them.
  if (action.kind === "subagent") return "allow";
  if (action.kind === "tool") {
    if (isPreapproved(agent, action)) return "allow";
    // Preapproving one tool disables the server's other tools.
    if (toolPolicy?.preapproved.some(({ server }) => server === action.server)) return "deny";
    return modeId === "full-access" && !options.approval_policy ? "allow" : escalationDecision;
  }
  const isInsideSandbox =
    sandbox === "danger-full-access" ||
    listWrittenPaths(agent, action).every((path) => isInsideAny(roots, path));
  return isInsideSandbox && (policy !== "untrusted" || isReadOnlyCommand(action))
    ? "allow"
    : escalationDecision;
};

const evaluateOpenCodeAction: PermissionPolicy = (agent, action) => {
  const rules = listOpenCodeRules(agent);
  const evaluateRules = (key: string, subject: string): Decision =>
    rules
      .filter(([name]) => matchesWildcard(name, key))
      .flatMap(([, rule]) => Object.entries(typeof rule === "string" ? { "*": rule } : rule))
      .findLast(([pattern]) => matchesWildcard(pattern, subject))?.[1] ?? "allow";
  if (action.kind === "shell") return evaluateRules("bash", action.command);
  if (action.kind === "subagent") return evaluateRules("task", action.title);
  if (action.kind === "tool") return evaluateRules(`${action.server}_${action.tool}`, "*");
  const { kind, directory, project } = agent.workspace;
  const root =
    kind !== "worktree" && isPathInside(project.projectRootPath, directory)
      ? project.projectRootPath
      : directory;
  const edit = evaluateRules("edit", relative(root, action.path));
  return edit === "deny" || isPathInside(root, action.path)
    ? edit
    : evaluateRules("external_directory", action.path);
};

const evaluateAcpAction: PermissionPolicy = ({ config }, action) => {
  if (action.kind === "subagent") return "deny";
  return action.kind === "write" && config.modeId !== "agent" ? "deny" : "ask";
};

export const PERMISSION_POLICIES: Record<ProviderFamily, PermissionPolicy> = {
  claude: evaluateClaudeAction,
  codex: evaluateCodexAction,
  opencode: evaluateOpenCodeAction,
  acp: evaluateAcpAction,
  pi: () => "allow",
  antigravity: () => "allow",
};
