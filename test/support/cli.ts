import { spawnSync } from "node:child_process";
import { join } from "node:path";

const CLI_PATH = join(import.meta.dirname, "../../cli/index.cjs");
const MAX_OUTPUT_BYTES = 100_000_000;

/** Runs the built command line with `env` as its whole environment. */
export function runCli(args, env = {}) {
  const options = { env, encoding: "utf8", maxBuffer: MAX_OUTPUT_BYTES } as const;
  return spawnSync(process.execPath, [CLI_PATH, ...args], options);
}
