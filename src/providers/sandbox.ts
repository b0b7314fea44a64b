// Detects whether this host can run the sandboxes of Claude Code and Codex.
import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { promisify } from "node:util";
import { looksLikeFilePath } from "../domain/provider";
import type { Sandbox } from "./launch-types";

/** Short, so that the enforcement level changes soon after the user installs the sandbox. */
const CACHE_TTL_MS = 10_000;
const PROBE_TIMEOUT_MS = 10_000;
const PROBE_ARGS = "--ro-bind / / --dev /dev --proc /proc --unshare-net --unshare-pid socat -V".split(" ");

async function canRunProgram(program: string, args: string[]): Promise<boolean> {
  try {
    await promisify(execFile)(program, args, { timeout: PROBE_TIMEOUT_MS });
    return true;
  } catch {
    return false;
  }
}

/** Runs bubblewrap, because containers and some distributions have it installed but forbid what it does. */
async function probeSandbox(): Promise<Sandbox["state"]> {
  if (process.platform === "darwin") return "works";
  if (process.platform !== "linux") return "unsupported";
  const canRunSandbox = await canRunProgram("bwrap", PROBE_ARGS);
  if (canRunSandbox) return "works";
  const hasBubblewrap = await canRunProgram("bwrap", ["--version"]);
  if (!hasBubblewrap) return "missing";
  const hasSocat = await canRunProgram("socat", ["-V"]);
  return hasSocat ? "blocked" : "missing";
}

function isFile(path: string): boolean {
  return existsSync(path) ? !statSync(path).isDirectory() : looksLikeFilePath(path);
}

/** A working sandbox is not probed again: if it stops working, the providers refuse to run a command. */
export function createSandboxDetector(): () => Promise<Sandbox> {
  let cachedProbe: { expiresAt: number; state: Promise<Sandbox["state"]> } | undefined;
  return async () => {
    if (!cachedProbe || performance.now() > cachedProbe.expiresAt) {
      cachedProbe = { expiresAt: performance.now() + CACHE_TTL_MS, state: probeSandbox() };
    }
    const probe = cachedProbe;
    const state = await probe.state;
    if (state === "works") probe.expiresAt = Infinity;
    return { state, isFile };
  };
}
