import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findNewFailures } from "../../src/checks/failures";
import { runCheck } from "../../src/checks/runner";
import { findSetupProblem } from "../../src/checks/setup-problems";
import { listFailureKeys, listFailureTexts } from "../fixtures/check-output/compare";
import { createTempDirectory } from "../support/files";

const RUNNER_MODULE_PATH = join(import.meta.dirname, "../../src/checks/runner.ts");
const NEVER_ABORTED_SIGNAL = new AbortController().signal;
const POLL_OPTIONS = { timeout: 30_000 };
const SHORT_TIMEOUT_MS = 100;
const MAX_OUTPUT_TAIL_LENGTH = 4000;
const COMMAND_NOT_FOUND_EXIT_CODE = 127;
const SIGKILL_EXIT_CODE = 137;

/** Starts a background process and writes its id to the file `pid`. */
const BACKGROUND_COMMAND = "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid";

/** Starts a child process in a new session, as a browser test runner does for its web server. */
const DETACHING_SCRIPT = `
const { pid } = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
require("fs").writeFileSync("pid.tmp", String(pid));
require("fs").renameSync("pid.tmp", "pid");`;

function runInTempDirectory(command, files = {}) {
  return runCheck(command, createTempDirectory(files), NEVER_ABORTED_SIGNAL);
}

/** Runs both commands, and returns the texts of the failures that only `command` has. */
async function compareRuns(baselineCommand, command) {
  const baselineRun = await runInTempDirectory(baselineCommand);
  const run = await runInTempDirectory(command);
  return listFailureTexts(findNewFailures(listFailureKeys(baselineRun.failures), run.failures));
}

function waitForPidFile(directory) {
  return expect.poll(() => existsSync(join(directory, "pid")), POLL_OPTIONS).toBe(true);
}

/** Returns the state that `ps` prints, or an empty string if no process has the id `pid`. */
function readProcessState(pid) {
  return spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim();
}

/** Waits until the process whose id is in the file `pid` no longer exists or is a zombie (state Z). */
function waitForProcessExit(directory) {
  const pid = readFileSync(join(directory, "pid"), "utf8").trim();
  return expect.poll(() => readProcessState(pid), POLL_OPTIONS).toMatch(/^(Z|$)/);
}

test("runs in `directory` with empty stdin, and returns the exit code, stdout and stderr", async () => {
  const directory = createTempDirectory();
  const command = "cat; pwd; printf '\\033[31m한글\\033[0m' >&2; exit 3";
  const { exitCode, output } = await runCheck(command, directory, NEVER_ABORTED_SIGNAL);
  expect(exitCode).toBe(3);
  expect(output).toContain(directory);
  expect(output.replace(`${directory}\n`, "")).toBe("한글");
});

test("returns the tail of a long output", async () => {
  const { exitCode, output } = await runInTempDirectory("seq 500000");
  expect(exitCode).toBe(0);
  expect(output).toHaveLength(MAX_OUTPUT_TAIL_LENGTH);
  expect(output).toMatch(/500000\n$/);
});

test("kills background processes when the command exits", async () => {
  const directory = createTempDirectory();
  expect((await runCheck(BACKGROUND_COMMAND, directory, NEVER_ABORTED_SIGNAL)).exitCode).toBe(0);
  await waitForProcessExit(directory);
});

test("kills a command that exceeds the timeout and ignores SIGTERM", async () => {
  const command = "trap '' TERM; sleep 600";
  const run = await runCheck(command, createTempDirectory(), NEVER_ABORTED_SIGNAL, SHORT_TIMEOUT_MS);
  expect(run).toMatchObject({ exitCode: null, setupProblem: "timedOut" });
  expect(run.failures).not.toEqual([]);
});

test("kills all processes on abort, and starts no command if the signal is already aborted", async () => {
  const directory = createTempDirectory();
  const abortController = new AbortController();
  const pendingRun = runCheck(`${BACKGROUND_COMMAND}; wait`, directory, abortController.signal);
  await waitForPidFile(directory);
  abortController.abort();
  expect((await pendingRun).exitCode).toBeNull();
  await waitForProcessExit(directory);
  await runCheck("touch marker", directory, abortController.signal);
  expect(existsSync(join(directory, "marker"))).toBe(false);
});

test.each([
  ["a background process", `${BACKGROUND_COMMAND}; wait`],
  ["a process in another session", "node detach.cjs"],
])("%s of a check is killed when the plugin process receives SIGKILL", async (_, command) => {
  const directory = createTempDirectory({ "detach.cjs": DETACHING_SCRIPT });
  const pluginScript = `
    const { runCheck } = await import(${JSON.stringify(RUNNER_MODULE_PATH)});
    await runCheck(process.argv[1], process.argv[2], new AbortController().signal);`;
  const nodeArguments = ["--import=tsx", "--input-type=module", "-e", pluginScript, command, directory];
  const pluginProcess = spawn(process.execPath, nodeArguments, { stdio: "ignore" });
  onTestFinished(() => {
    pluginProcess.kill("SIGKILL");
  });
  await waitForPidFile(directory);
  pluginProcess.kill("SIGKILL");
  await waitForProcessExit(directory);
});

test("a check is killed when its parent process is killed", async () => {
  const directory = createTempDirectory();
  // The comparison of $PPID protects the test process, in case it is the direct parent of the check.
  const command = `${BACKGROUND_COMMAND}; [ $PPID != ${process.pid} ] && kill -9 $PPID && wait`;
  expect((await runCheck(command, directory, NEVER_ABORTED_SIGNAL)).setupProblem).toBe("killed");
  await waitForProcessExit(directory);
});

test("a check that sends SIGTERM to its process group keeps its exit code", async () => {
  expect(await runInTempDirectory("trap '' TERM; kill 0; exit 0")).toMatchObject({
    exitCode: 0,
    failures: [],
  });
});

test("a check inherits the user's environment variables, but not the daemon's", async () => {
  const daemonVariables = [
    "ELECTRON_RUN_AS_NODE",
    "ELECTRON_NO_ATTACH_CONSOLE",
    "ESBUILD_BINARY_PATH",
    "PASEO_NODE_ENV",
    "PASEO_DESKTOP_MANAGED",
    "PASEO_SUPERVISED",
  ];
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
  for (const name of daemonVariables) vi.stubEnv(name, "1");
  vi.stubEnv("NODE_OPTIONS", "--require ./only-in-the-project.cjs");
  const variableNames = [...daemonVariables, "NODE_CHANNEL_FD", "NODE_OPTIONS", "CI", "NO_COLOR"];
  const { output } = await runInTempDirectory(`env | grep -E '^(${variableNames.join("|")})=' | sort`);
  expect(output).toBe("CI=1\nNODE_OPTIONS=--require ./only-in-the-project.cjs\nNO_COLOR=1\n");
});

test.each([
  ["no-such-command", {}],
  ["a\0b", {}],
  ["./check.sh", { "check.sh": "exit 0" }],
  ["sh missing.sh", {}],
  ["cd missing && true", {}],
  ["if true", {}],
  ["node missing.js", {}],
  ["npm test --prefix .", {}],
  ["npm run lint", { "package.json": "{}" }],
  ["npm test", { "package.json": '{ "scripts": { "test": "no-such-command" } }' }],
  ["echo 'a.ts(1,1): error TS2304: Cannot find name.'; no-such-command", {}],
])("%j is reported as not runnable", async (command, files) => {
  const run = await runInTempDirectory(command, files);
  expect(run.setupProblem).toBe("notRunnable");
  expect(run.failures).not.toEqual([]);
});

test.each([
  "error: failed to get `serde` as a dependency of package `sample`",
  "make: nope: No such file or directory\nmake: *** [Makefile:2: a] Error 127",
  " ELIFECYCLE  Test failed. See above for more details.\n\nsh: 1: nope: not found",
  "ERROR: file or directory not found: nope",
  "ESLint couldn't find an eslint.config.(js|mjs|cjs) file.",
  "error TS5058: The specified path does not exist: 'nope'.",
])("a tool that prints %j is reported as not runnable", (output) => {
  expect(findSetupProblem(1, output)).toBe("notRunnable");
});

test("a command in a missing directory is reported as not runnable", async () => {
  const directory = join(createTempDirectory(), "missing");
  const run = await runCheck("true", directory, NEVER_ABORTED_SIGNAL);
  expect(run).toMatchObject({ exitCode: COMMAND_NOT_FOUND_EXIT_CODE, setupProblem: "notRunnable" });
  expect(run.output).toContain(directory);
});

test.each([
  ["echo 'user not found'; exit 1", {}],
  ["no-such-command; exit 1", {}],
  ["node a.cjs", { "a.cjs": 'require("./missing.cjs");' }],
  ["node a.mjs", { "a.mjs": 'import "./missing.mjs";' }],
  ["echo 'npm error Missing script: \"lint\"'; echo 'not ok 1 - runs a script'; exit 1", {}],
  // Mocha's exit code is its number of failures.
  ["echo '  127 failing'; echo; echo '  1) parses:'; exit 127", {}],
  ["echo '  137 failing'; echo; echo '  1) parses:'; exit 137", {}],
])("%j fails without a setup problem", async (command, files) => {
  const run = await runInTempDirectory(command, files);
  expect(run.failures).not.toEqual([]);
  expect(run.setupProblem).toBeUndefined();
});

test.each(["kill -9 $$", "sh -c 'kill -9 $$'; exit $?"])("%j is reported as killed", async (command) => {
  expect(await runInTempDirectory(command)).toMatchObject({
    exitCode: SIGKILL_EXIT_CODE,
    setupProblem: "killed",
  });
});

test("a passing check has no failures, regardless of its output", async () => {
  expect((await runInTempDirectory("echo 'not ok 1 - a'")).failures).toEqual([]);
});

test("a failure without output is identified by its exit code", async () => {
  expect(await compareRuns("exit 1", "exit 1")).toEqual([]);
  expect(await compareRuns("exit 1", "exit 2")).toHaveLength(1);
  expect(await compareRuns("echo a.js:FAIL; exit 1", "exit 1")).toHaveLength(1);
});

test("finds a failure before the output's tail, although stderr interrupts its line on stdout", async () => {
  const commandSuffix = "yes 'ok 2 - passes' | head -n 5000; exit 1";
  const command = `printf 'not ok 1 - '; echo 'not ok 3 - old' >&2; sleep 0.1; echo new; ${commandSuffix}`;
  expect(await compareRuns(`echo 'not ok 3 - old'; ${commandSuffix}`, command)).toEqual(["not ok 1 - new"]);
});

test("a difference beyond the output limit is a new failure", async () => {
  const commandPrefix = "echo 'not ok 1 - old'; yes 'ok 2 - a test that passes' | head -c 5000000";
  const baselineCommand = `${commandPrefix}; exit 1`;
  expect(await compareRuns(baselineCommand, baselineCommand)).toEqual([]);
  expect(await compareRuns(baselineCommand, `${commandPrefix}; echo 'not ok 3'; exit 1`)).toHaveLength(1);
});
