import { constants } from "node:os";
import type { Readable } from "node:stream";
import { getErrorMessage } from "../base/errors";
import type { CheckResult, CheckRun } from "../domain/checks";
import { createFailure, listFailures } from "./failures";
import { captureOutput, type CapturedOutput } from "./output-capture";
import { findSetupProblem, NOT_FOUND_EXIT_CODE, SIGNAL_EXIT_BASE } from "./setup-problems";
import { startSupervisor, stopSupervisor, type SupervisorReport } from "./supervisor";

const CHECK_TIMEOUT_MS = 600_000;

/**
 * Paseo sets these for its own processes. In a check they would turn Electron into Node, or replace esbuild's binary.
 */
const DAEMON_VARIABLES = [
  "ELECTRON_RUN_AS_NODE",
  "ELECTRON_NO_ATTACH_CONSOLE",
  "ESBUILD_BINARY_PATH",
  "PASEO_NODE_ENV",
  "PASEO_DESKTOP_MANAGED",
  "PASEO_SUPERVISED",
];

type Termination = Pick<CheckResult, "exitCode" | "setupProblem">;

const ABORTED: Termination = { exitCode: null, setupProblem: "killed" };
const TIMED_OUT: Termination = { exitCode: null, setupProblem: "timedOut" };

function createEnvironment(): NodeJS.ProcessEnv {
  const inheritedVariables = Object.entries(process.env).filter(([name]) => !DAEMON_VARIABLES.includes(name));
  // CI keeps test runners out of watch mode.
  return { ...Object.fromEntries(inheritedVariables), CI: "1", NO_COLOR: "1" };
}

function getTermination(exitCode: number | null, signal: NodeJS.Signals | null): Termination {
  if (signal === null) return { exitCode };
  return { exitCode: SIGNAL_EXIT_BASE + constants.signals[signal], setupProblem: "killed" };
}

function createRun(command: string, termination: Termination, output: CapturedOutput): CheckRun {
  const { exitCode } = termination;
  const result = { command, exitCode, output: output.tail };
  if (exitCode === 0) return { ...result, failures: [] };
  const failures = listFailures(output.text);
  if (failures.length === 0) {
    const text = exitCode === null ? "The command was stopped." : `The command exited with ${exitCode}.`;
    failures.push(createFailure(text, text));
  }
  if (output.droppedHash !== undefined) {
    failures.push(createFailure(output.droppedHash, "The output is too long to be compared in full."));
  }
  const setupProblem = termination.setupProblem ?? findSetupProblem(exitCode ?? 1, output.text);
  return { ...result, ...(setupProblem && { setupProblem }), failures };
}

/** Rejects if the command cannot be spawned. */
function superviseCommand(
  command: string,
  directory: string,
  signal: AbortSignal,
  timeoutMs: number,
): Promise<{ termination: Termination; output: CapturedOutput }> {
  return new Promise((resolve, reject) => {
    const supervisor = startSupervisor({ command, directory, env: createEnvironment() });
    supervisor.on("error", reject);
    if (supervisor.pid === undefined) return;
    const readOutput = captureOutput([supervisor.stdout, supervisor.stderr] as Readable[]);
    let termination: Termination | undefined;
    const stopCommand = (cause?: Termination): void => {
      termination ??= cause;
      stopSupervisor(supervisor);
    };
    const handleAbort = (): void => stopCommand(ABORTED);
    const timer = setTimeout(stopCommand, timeoutMs, TIMED_OUT);
    signal.addEventListener("abort", handleAbort);
    supervisor.on("message", (report: SupervisorReport) => {
      if ("spawnError" in report) {
        reject(new Error(report.spawnError));
        stopCommand();
        return;
      }
      stopCommand(getTermination(report.exitCode, report.signal));
    });
    supervisor.on("exit", (exitCode, exitSignal) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", handleAbort);
      // Without a report the supervisor's exit code says nothing about the command.
      const cause = termination ?? {
        ...getTermination(exitCode || null, exitSignal),
        setupProblem: "killed",
      };
      readOutput().then((output) => resolve({ termination: cause, output }), reject);
    });
  });
}

/** Runs a shell command and leaves none of its processes behind. Never rejects. */
export async function runCheck(
  command: string,
  directory: string,
  signal: AbortSignal,
  timeoutMs = CHECK_TIMEOUT_MS,
): Promise<CheckRun> {
  if (signal.aborted) return createRun(command, ABORTED, { text: "", tail: "" });
  try {
    const { termination, output } = await superviseCommand(command, directory, signal, timeoutMs);
    return createRun(command, termination, output);
  } catch (error) {
    const text = `${directory}: ${getErrorMessage(error)}`;
    return createRun(command, { exitCode: NOT_FOUND_EXIT_CODE }, { text, tail: text });
  }
}
