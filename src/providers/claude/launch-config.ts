import { isPathInside } from "../../base/real-paths";
import type { AgentPermissions, McpGrant } from "../../domain/permissions";
import { createMessage } from "../../i18n/message";
import { createEnforcement, listSandboxLimitations, listSettingsLeaks } from "../enforcement";
import type { LaunchRequest, PartialLaunchConfig, Sandbox } from "../launch-types";
import { getWriteLayout } from "../write-layout";
import { createSandboxOptions } from "./sandbox";
import { listAbsoluteRules, readClaudeSettings, resolveSettingsPath, type ClaudeSettings } from "./settings";

const REQUIRED_MODE_ID = "default";
const EDIT_TOOLS = ["Edit", "Write", "NotebookEdit"];
/** Each acts outside the sandbox, starts work after the turn has ended, or delegates work to another agent. */
const DISALLOWED_TOOLS = [
  "Agent",
  "Artifact",
  "CronCreate",
  "CronDelete",
  "CronList",
  "EnterWorktree",
  "ExitWorktree",
  "ListAgents",
  "Monitor",
  "Projects",
  "RemoteTrigger",
  "ScheduleWakeup",
  "SendMessage",
  "Task",
  "Workflow",
  "mcp__paseo",
];

/** As variables of the process these would move Claude Code's own files, or load code into it outside the sandbox. */
const PROCESS_VARIABLE_PATTERN =
  /^(HOME|TMPDIR|NODE_OPTIONS|CLAUDE_CONFIG_DIR|CLAUDE_CODE_TMPDIR|(XDG|LD|DYLD|BUN|PASEO)_.*)$/;

const ABSOLUTE_EDIT_RULE_PATTERN = /^Edit\(((?:\/|~)\/.*?)(?:\/\*\*)?\)$/;

function collectEnvironment(settingsFiles: ClaudeSettings[]): Record<string, string> {
  const variables = settingsFiles.flatMap(({ env }) => Object.entries(env));
  return Object.fromEntries(variables.filter(([name]) => !PROCESS_VARIABLE_PATTERN.test(name)));
}

/**
 * Returns `ask` rules for what the settings let run outside the sandbox: excluded commands, and tools of other MCP
 * servers.
 */
function listUnsandboxedRules(settingsFiles: ClaudeSettings[], grants: McpGrant[]): string[] {
  const commands = settingsFiles.flatMap(({ sandbox }) => sandbox.excludedCommands);
  const isOtherServer = (rule: string): boolean =>
    rule.startsWith("mcp__") && !grants.some(({ name }) => rule.split("__")[1] === name);
  return [
    ...commands.map((command) => (command.includes("*") ? `Bash(${command})` : `Bash(${command} *)`)),
    ...settingsFiles.flatMap(({ permissions }) => permissions.allow.filter(isOtherServer)),
  ];
}

function shouldAskForEveryCommand({ permissions, sandbox }: ClaudeSettings): boolean {
  return (
    sandbox.autoAllowBashIfSandboxed === false || permissions.ask.some((rule) => /^Bash(\(\*\))?$/.test(rule))
  );
}

/** Paseo's options have no key for these restrictions. */
function hasUntransferableSettings({ hooks, sandbox }: ClaudeSettings): boolean {
  const entries = [Object.values(hooks).flat(), sandbox.filesystem.deny, sandbox.filesystem.ask].flat();
  return entries.length > 0 || sandbox.credentials !== undefined;
}

/** Returns whether `file` lets commands write in a part of the checkout that the role does not own. */
function isWideningWriteAccess(
  file: ClaudeSettings,
  { directory, writePaths, buildPaths }: AgentPermissions,
): boolean {
  const { permissions, sandbox } = file;
  const editablePaths = permissions.allow.flatMap((rule) => ABSOLUTE_EDIT_RULE_PATTERN.exec(rule)?.[1] ?? []);
  return [...permissions.additionalDirectories, ...sandbox.filesystem.allowWrite, ...editablePaths]
    .map((path) => resolveSettingsPath(file, path))
    .filter((path) => isPathInside(path, directory) || isPathInside(directory, path))
    .some((path) => ![...writePaths, ...buildPaths].some((ownedPath) => isPathInside(path, ownedPath)));
}

/** For a role with no writable directory, `denyWrite` overrides every path that the settings open. */
function listWideningFiles(
  settingsFiles: ClaudeSettings[],
  permissions: AgentPermissions,
  hasWritableDirectory: boolean,
): ClaudeSettings[] {
  return settingsFiles
    .filter(({ isProjectFile }) => !isProjectFile)
    .filter(
      (file) =>
        file.sandbox.filesystem.disabled ||
        (hasWritableDirectory && isWideningWriteAccess(file, permissions)),
    );
}

function listSettingsPaths(settingsFiles: ClaudeSettings[]): string[] {
  return settingsFiles.map(({ path }) => path);
}

/**
 * The sandbox restricts the shell, and the plugin's permission policy restricts the edit tools. Every edit reaches that
 * policy, because an `ask` rule overrides allow rules and every mode.
 */
export function buildClaudeConfig(
  { provider, permissions, mcp }: LaunchRequest,
  sandbox: Sandbox,
): PartialLaunchConfig {
  const { directory, canWrite } = permissions;
  const { workingDirectory, files: ownedFiles, directories } = getWriteLayout(permissions, sandbox);
  const cwd = workingDirectory ?? directory;
  const settingsFiles = readClaudeSettings(directory);
  // In a subdirectory Claude Code skips the project's settings, and resolves the relative rules of all others wrongly.
  const repeatedFiles = cwd === directory ? [] : settingsFiles;
  const skippedFiles = repeatedFiles.filter(({ isProjectFile }) => isProjectFile);
  const isSandboxed = sandbox.state === "works";
  const autoAllowBashIfSandboxed = isSandboxed && !settingsFiles.some(shouldAskForEveryCommand);
  const writablePaths = workingDirectory ? [...directories, ...ownedFiles] : [];
  const rules = {
    ask: [
      ...EDIT_TOOLS,
      ...(autoAllowBashIfSandboxed ? [] : ["Bash"]),
      ...listUnsandboxedRules(settingsFiles, mcp),
      ...listAbsoluteRules(repeatedFiles, "ask", directory),
    ],
    deny: listAbsoluteRules(repeatedFiles, "deny", directory),
  };
  const sandboxOptions = createSandboxOptions({ permissions, writablePaths, settingsFiles, skippedFiles });
  const options = {
    disallowedTools: [...(canWrite ? [] : EDIT_TOOLS), ...DISALLOWED_TOOLS],
    allowedTools: ["Read", "Glob", "Grep", ...(autoAllowBashIfSandboxed ? ["Bash"] : [])],
    settings: { permissions: rules },
    ...(isSandboxed && { sandbox: { ...sandboxOptions, autoAllowBashIfSandboxed } }),
  };

  const hasWritableDirectory = workingDirectory !== undefined;
  const wideningFiles = isSandboxed
    ? listWideningFiles(settingsFiles, permissions, hasWritableDirectory)
    : [];
  const leaks = [
    ...listSettingsLeaks(
      "skippedSettings",
      provider,
      listSettingsPaths(skippedFiles.filter(hasUntransferableSettings)),
    ),
    ...listSettingsLeaks("widenedSandbox", provider, listSettingsPaths(wideningFiles)),
  ];
  const limitations = [...listSandboxLimitations(sandbox), ...leaks.map(({ note }) => note)];
  const isShellReadOnly = isSandboxed && canWrite && !hasWritableDirectory;
  const remarks = isShellReadOnly ? [createMessage("authority.note.shellLocked")] : [];
  return {
    cwd,
    requiredDirectories: directories,
    config: { modeId: REQUIRED_MODE_ID, options },
    // npm's update check would raise a network request with every command.
    env: { npm_config_update_notifier: "false", ...collectEnvironment(skippedFiles) },
    requiredModeId: REQUIRED_MODE_ID,
    enforcement: createEnforcement(limitations, remarks),
    consents: leaks.map(({ consent }) => consent),
  };
}
