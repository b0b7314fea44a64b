import { execFile } from "node:child_process";
import { promisify } from "node:util";

const COMMAND_TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Runs a program without a shell and returns its stdout. On failure, the error message includes its stderr. */
export async function runCommand([program = "", ...args]: string[], cwd: string): Promise<string> {
  const options = { cwd, timeout: COMMAND_TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const { stdout } = await promisify(execFile)(program, args, options);
  return stdout.trim();
}
