import { execFile, type ExecFileOptions } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { getErrorMessage, throwError } from "../base/errors";

const MAX_OUTPUT_BYTES = 2 ** 29;
const COMMAND_TIMEOUT_MS = 600_000;

/** Runs git with `args`, writes `input` to its stdin, and returns its stdout. */
export type GitRunner = (args: string[], input?: string | Buffer) => Promise<Buffer>;

export interface WorkTree {
  /** The working directory of each command. */
  directory: string;
  rootDirectory: string;
  indexFile: string;
}

function createGitRunner(cwd: string, env: ExecFileOptions["env"], settings: string[]): GitRunner {
  const configArgs = settings.flatMap((setting) => ["-c", setting]);
  return async (args, input) => {
    const execution = promisify(execFile)("git", [...configArgs, ...args], {
      cwd,
      env,
      encoding: "buffer",
      maxBuffer: MAX_OUTPUT_BYTES,
      timeout: COMMAND_TIMEOUT_MS,
      windowsHide: true,
    });
    // If git closes stdin early, its exit status reports the cause.
    execution.child.stdin?.on("error", () => undefined).end(input);
    try {
      const { stdout } = await execution;
      return stdout;
    } catch (error) {
      // A missing `cwd` raises ENOENT too.
      if ((error as NodeJS.ErrnoException).code === "ENOENT" && existsSync(cwd)) throwError("gitNotFound");
      throw error;
    }
  };
}

/** Returns a runner for a snapshot store. HOME is the store, so git reads none of the user's settings. */
export function createStoreGitRunner(storeDirectory: string, workTree?: WorkTree): GitRunner {
  const env = {
    PATH: process.env.PATH,
    // If HOME is unset, Git for Windows derives it from HOMEDRIVE, which Node passes to every child.
    HOME: storeDirectory,
    XDG_CONFIG_HOME: storeDirectory,
    GIT_DIR: storeDirectory,
    GIT_WORK_TREE: workTree?.rootDirectory,
    GIT_INDEX_FILE: workTree?.indexFile,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_DEFAULT_HASH: "sha1",
  };
  return createGitRunner(workTree?.directory ?? storeDirectory, env, [
    "core.compression=1",
    // Writes only the entries that changed, instead of the whole index twice for each snapshot.
    "core.splitIndex=true",
    "core.protectNTFS=false",
    // macOS only. `git init` would decide this by the store's volume, which may not be the workspace's.
    "core.precomposeUnicode=true",
  ]);
}

/** Returns a runner with the user's configuration, for reading the repository that contains `directory`. */
export function createUserGitRunner(directory: string): GitRunner {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  return createGitRunner(directory, env, ["core.fsmonitor="]);
}

/** Returns the output without its final newline, or "" if the command fails, which is how git reports no result. */
export async function queryGit(runGit: GitRunner, args: string[]): Promise<string> {
  try {
    const output = await runGit(args);
    return output.toString().replace(/\n$/, "");
  } catch {
    return "";
  }
}

/** Splits the output of a command that was run with `-z`. */
export function splitNulTerminated(output: Buffer): string[] {
  return output.toString().split("\0").slice(0, -1);
}

/** Returns the input for a command that is run with `-z`. */
export function joinNulTerminated(records: string[]): string {
  return `${records.join("\0")}\0`;
}

/** Matches Node's error and git's, whose messages are in English because the store's runner sets no locale. */
export function isDiskFullError(error: unknown): boolean {
  return /no space left on device|out of diskspace|quota exceeded|EDQUOT/i.test(getErrorMessage(error));
}

/** Like `Promise.all`, but rejects only once all have settled, so that no git process outlives a failed snapshot. */
export async function awaitAll<Values extends readonly unknown[] | []>(
  values: Values,
): Promise<{ -readonly [Key in keyof Values]: Awaited<Values[Key]> }> {
  await Promise.allSettled(values);
  return Promise.all(values);
}
