import { once } from "node:events";
import { closeSync, constants, mkdirSync, openSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { hashJson } from "../base/ids";

/** The flag of open(2) on macOS and the BSDs that takes an exclusive flock. Node has no constant for it. */
const O_EXLOCK = 0x20;

/** The prefixes of an abstract socket and a named pipe, whose names the kernel grants to one process at a time. */
const SOCKET_PREFIXES: Partial<Record<NodeJS.Platform, string>> = { linux: "\0", win32: "\\\\.\\pipe\\" };

async function bindSocket(path: string, signal: AbortSignal): Promise<void> {
  const server = createServer((connection) => connection.destroy());
  await once(server.listen({ path, signal }), "listening");
}

function lockFile(path: string, signal: AbortSignal): void {
  const flags = constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK;
  const descriptor = openSync(path, flags, 0o600);
  signal.addEventListener("abort", () => closeSync(descriptor));
}

/**
 * Takes an exclusive lock on `directory` until `signal` aborts, or returns false if another process holds it. The
 * kernel releases the lock when its process exits, so it is never stale.
 */
export async function lockDirectory(directory: string, signal: AbortSignal): Promise<boolean> {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const prefix = SOCKET_PREFIXES[process.platform];
  try {
    if (prefix) await bindSocket(`${prefix}agent-teams-${hashJson(realpathSync.native(directory))}`, signal);
    else lockFile(join(directory, "lock"), signal);
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE" || code === "EAGAIN") return false;
    throw error;
  }
}
