import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Starts a process, passes it and its stdout lines to `callback`, and then kills its process group. */
export async function withProcess([executable, ...args], { cwd, env }, callback) {
  const child = spawn(executable, args, { cwd, env, stdio: "pipe", detached: true });
  let stderr = "";
  child.stderr.on("data", (data) => {
    stderr += data;
  });
  const exit = once(child, "exit");
  const earlyExit = exit.then(() => Promise.reject(new Error(`${executable} exited early: ${stderr}`)));
  try {
    return await Promise.race([callback(child, createInterface(child.stdout)), earlyExit]);
  } finally {
    if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await exit;
  }
}
