import { homedir } from "node:os";
import { join } from "node:path";
import type { AgentPermissions } from "../../domain/permissions";
import { findGitLayout } from "../git-layout";
import { resolveSettingsPath, type ClaudeSettings } from "./settings";

/**
 * Returns the sockets of daemons that would run a command outside the sandbox. A path that cannot be read cannot be
 * connected to.
 */
function listDaemonSockets(): string[] {
  const userId = process.getuid?.();
  const runtimeSockets = ["docker.sock", "podman", "bus", "systemd"].map(
    (name) => `/run/user/${userId}/${name}`,
  );
  const homeSockets = [".docker/run", ".docker/desktop"].map((name) => join(homedir(), name));
  const systemSockets = ["docker.sock", "containerd", "podman", "libvirt", "dbus", "screen"].map(
    (name) => `/run/${name}`,
  );
  return [...systemSockets, ...runtimeSockets, ...homeSockets, `/tmp/tmux-${userId}`];
}

/** Settings that enable the sandbox themselves get Claude Code's default, which is off. */
function isSocketKindAllowed(
  settingsFiles: ClaudeSettings[],
  key: "allowAllUnixSockets" | "allowLocalBinding",
): boolean {
  const configuredValues = settingsFiles.map(({ sandbox }) => sandbox.network[key]);
  return (
    configuredValues.findLast((value) => value !== undefined) ??
    !settingsFiles.some(({ sandbox }) => sandbox.enabled)
  );
}

/** Test tools listen on loopback and on Unix sockets. */
function getSocketAccess(settingsFiles: ClaudeSettings[]): { network: object; denyRead: string[] } {
  const network = isSocketKindAllowed(settingsFiles, "allowLocalBinding") ? { allowLocalBinding: true } : {};
  if (!isSocketKindAllowed(settingsFiles, "allowAllUnixSockets")) return { network, denyRead: [] };
  if (process.platform === "darwin") {
    // macOS filters sockets by path, so only the sandbox's temporary directory is opened.
    const temporaryDirectory = join(
      process.env.CLAUDE_CODE_TMPDIR || "/private/tmp",
      `claude-${process.getuid?.()}`,
    );
    return { network: { ...network, allowUnixSockets: [temporaryDirectory] }, denyRead: [] };
  }
  return { network: { ...network, allowAllUnixSockets: true }, denyRead: listDaemonSockets() };
}

interface SandboxRequest {
  permissions: AgentPermissions;
  /** Empty if commands may not write in the checkout. */
  writablePaths: string[];
  settingsFiles: ClaudeSettings[];
  /** The project's settings files that Claude Code will not load. */
  skippedFiles: ClaudeSettings[];
}

export function createSandboxOptions({
  permissions,
  writablePaths,
  settingsFiles,
  skippedFiles,
}: SandboxRequest): object {
  const listDeniedPaths = (key: "denyRead" | "denyWrite"): string[] =>
    skippedFiles.flatMap((file) =>
      file.sandbox.filesystem[key].map((path) => resolveSettingsPath(file, path)),
    );
  const socketAccess = getSocketAccess(settingsFiles);
  const deniedDomains = skippedFiles.flatMap(({ sandbox }) => sandbox.network.deniedDomains);
  // In a linked worktree Claude Code opens the main checkout's git directory to commands.
  const gitDirectory = findGitLayout(permissions.directory)?.commonDirectory;
  const shouldDenyGitDirectory = gitDirectory && !writablePaths.includes(gitDirectory);
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    network: { ...socketAccess.network, ...(deniedDomains.length > 0 && { deniedDomains }) },
    filesystem: {
      allowWrite: writablePaths,
      denyRead: [...socketAccess.denyRead, ...listDeniedPaths("denyRead")],
      denyWrite: [
        ...(writablePaths.length > 0 ? [] : [permissions.directory]),
        ...(shouldDenyGitDirectory ? [gitDirectory] : []),
        ...listDeniedPaths("denyWrite"),
      ],
    },
  };
}
