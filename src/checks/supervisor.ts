import { spawn, type ChildProcess } from "node:child_process";

const STOP_TIMEOUT_MS = 5000;

/** The one message to the supervisor. */
export interface SupervisorRequest {
  command: string;
  directory: string;
  env: NodeJS.ProcessEnv;
}

/** The one message from the supervisor: how the shell ended, or why it did not start. */
export type SupervisorReport =
  { exitCode: number; signal: null } | { exitCode: null; signal: NodeJS.Signals } | { spawnError: string };

/**
 * The supervisor runs one command and kills its own process tree when the IPC channel closes, which the
 * operating system does even if the plugin gets SIGKILL. It leads the command's process group; `ps` finds
 * the groups of descendants that left it. It is a string because the plugin is evaluated from memory and
 * has no script file to run.
 */
const SUPERVISOR_SOURCE = String.raw`
const { spawn, spawnSync } = require("node:child_process");

function listDescendantGroups() {
  const options = { encoding: "utf8", timeout: 2000 };
  const table = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], options).stdout ?? "";
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const pids = new Set([process.pid]);
  const groupIds = new Set();
  for (const ancestorPid of pids) {
    for (const [pid, parentPid, groupId] of rows) {
      if (parentPid !== ancestorPid && groupId !== ancestorPid) continue;
      pids.add(pid);
      if (groupId !== process.pid) groupIds.add(groupId);
    }
  }
  return groupIds;
}

function killProcessTree() {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(process.pid), "/t", "/f"], { windowsHide: true });
    process.exit(1);
  }
  for (const groupId of [...listDescendantGroups(), process.pid]) {
    try {
      process.kill(-groupId, "SIGKILL");
    } catch {
      // The group has already ended.
    }
  }
}

// With a callback, a closed channel raises no error event.
const sendReport = (report) => process.send(report, () => {});

// A script may signal its whole group to clean up.
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => {});
process.on("disconnect", killProcessTree);
process.on("message", ({ command, directory, env }) => {
  const reportError = (error) => sendReport({ spawnError: error.message });
  try {
    spawn(command, { cwd: directory, env, shell: true, stdio: ["ignore", 1, 2], windowsHide: true })
      .on("error", reportError)
      .on("exit", (exitCode, signal) => sendReport({ exitCode, signal }));
  } catch (error) {
    reportError(error);
  }
});
`;

function killProcessGroup(pid: number | undefined): void {
  if (pid === undefined || process.platform === "win32") return;
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already ended.
  }
}

/** Starts the command under a supervisor, whose stdout and stderr are the command's. */
export function startSupervisor(request: SupervisorRequest): ChildProcess {
  const supervisor = spawn(process.execPath, ["-e", SUPERVISOR_SOURCE], {
    // In the desktop app `execPath` is Electron. NODE_OPTIONS is meant for the project's own processes.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: undefined },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    detached: true,
    windowsHide: true,
  });
  // Covers a supervisor that was itself killed.
  supervisor.on("exit", () => killProcessGroup(supervisor.pid));
  supervisor.on("spawn", () => supervisor.send(request, () => undefined));
  return supervisor;
}

/** Ends the supervisor and every process of its command. */
export function stopSupervisor(supervisor: ChildProcess): void {
  if (!supervisor.connected) return;
  supervisor.disconnect();
  // A supervisor that is suspended or still starting does not see the channel close.
  const timer = setTimeout(() => supervisor.kill("SIGKILL"), STOP_TIMEOUT_MS);
  supervisor.on("exit", () => clearTimeout(timer));
}
