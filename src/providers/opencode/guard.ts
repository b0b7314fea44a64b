// OpenCode asks only about the programs that it finds in a command, so `> file` or `cd . > file` would run unchecked.
// An OpenCode plugin, for versions 1 and 2, puts a program before every redirection. A shared server does not load
// that plugin, so there a startup file of the shell refuses a redirection that lacks that prefix.
import { homedir } from "node:os";
import { basename, join } from "node:path";

export const GUARD_DIRECTORY = "opencode-guard";
const GUARD_PREFIX = "true; ";

const PLUGIN_SOURCE = `function expose(call) {
  if (call.command.includes(">")) call.command = "${GUARD_PREFIX}" + call.command;
}

export default {
  id: "agent-teams",
  server: async () => ({ "tool.execute.before": async ({ tool }, { args }) => tool === "bash" && expose(args) }),
  setup: async ({ shell }) => void (await shell.hook("create.before", expose)),
};
`;

/**
 * `variable` names the shell variable with the argument of `-c`. Redirections that write no file are removed before
 * the test.
 */
function createShellCheck(variable: string): string {
  return `guarded_command=\${${variable}//"2>&1"/}
discarding=">/dev/null"
guarded_command=\${guarded_command//"$discarding"/}
case $guarded_command in
  "${GUARD_PREFIX}"*) ;;
  *">"*)
    echo "Not run: a command that contains > needs the user's approval. Start it with '${GUARD_PREFIX}' to ask." >&2
    exit 126
    ;;
esac
unset guarded_command discarding
`;
}

/** Each file then restores the variable that loaded it, so that child shells are not checked. */
const BASH_STARTUP_SCRIPT = `${createShellCheck("BASH_EXECUTION_STRING")}BASH_ENV=$AGENT_TEAMS_BASH_ENV
if [ -f "$BASH_ENV" ]; then . "$BASH_ENV"; fi
`;
const ZSH_STARTUP_SCRIPT = `${createShellCheck("ZSH_EXECUTION_STRING")}ZDOTDIR=$AGENT_TEAMS_ZDOTDIR
if [ -f "$ZDOTDIR/.zshenv" ]; then . "$ZDOTDIR/.zshenv"; fi
`;

export const GUARD_FILES = {
  [`${GUARD_DIRECTORY}/package.json`]: JSON.stringify({
    type: "module",
    exports: { "./server": "./server.js" },
  }),
  [`${GUARD_DIRECTORY}/server.js`]: PLUGIN_SOURCE,
  [`${GUARD_DIRECTORY}/bashenv`]: BASH_STARTUP_SCRIPT,
  [`${GUARD_DIRECTORY}/.zshenv`]: ZSH_STARTUP_SCRIPT,
};

export function createShellGuardEnvironment(dataDirectory: string): Record<string, string> {
  return {
    BASH_ENV: join(dataDirectory, GUARD_DIRECTORY, "bashenv"),
    ZDOTDIR: join(dataDirectory, GUARD_DIRECTORY),
    AGENT_TEAMS_BASH_ENV: process.env.BASH_ENV ?? "",
    AGENT_TEAMS_ZDOTDIR: process.env.ZDOTDIR ?? homedir(),
  };
}

export function removeGuardPrefix(command: string): string {
  return command.startsWith(GUARD_PREFIX) ? command.slice(GUARD_PREFIX.length) : command;
}

/** Returns whether OpenCode's shell reads one of the startup files. Without `SHELL`, OpenCode picks bash or zsh. */
export function canGuardShell(configuredShell: string | undefined): boolean {
  const shell = configuredShell || process.env.SHELL || "bash";
  return process.platform !== "win32" && ["bash", "zsh"].includes(basename(shell));
}
