import { constants } from "node:os";
import type { CheckResult } from "../domain/checks";
import { hasKnownFailure } from "./failures";

/** A shell reports a command that a signal ended as this plus the number of the signal. */
export const SIGNAL_EXIT_BASE = 128;
export const NOT_FOUND_EXIT_CODE = 127;
const NOT_EXECUTABLE_EXIT_CODE = 126;

const FATAL_SIGNALS = ["SIGINT", "SIGILL", "SIGABRT", "SIGFPE", "SIGKILL", "SIGSEGV", "SIGTERM"] as const;

/** What shells, package managers and interpreters print when they cannot start what they were given. */
const LAUNCH_ERROR_PATTERNS = [
  /^(?:\S*\/)?(?:ba|da|z)?sh: .{0,200}(?:can't cd to|cd: |cannot open |Can't open |[Ss]yntax error)/,
  /^'[^']+' is not recognized as an internal or external command/,
  /^npm (?:error|ERR!) (?:Missing script:|could not determine executable|npx canceled|No workspaces found)/i,
  /^npm (?:error|ERR!) enoent .{0,500}package\.json/,
  /^\W{0,3}ERR_PNPM_(?:NO_SCRIPT|NO_IMPORTER_MANIFEST_FOUND|NO_PKG_MANIFEST|RECURSIVE_RUN_NO_SCRIPT)\b/,
  /^\W{0,3}ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\W+Command "[^"]+" not found/,
  /^error:? (?:Command "[^"]+" not found|Couldn't find a package\.json|Script not found)/,
  /^Usage Error: Couldn't find a script named/,
  /^error: (?:could not find `Cargo\.toml`|no such (?:sub)?command)/,
  /^g?make(?:\[\d+\])?: \*\*\* .{0,500} Error 12[67]$/,
  /^ERROR: file or directory not found: |^ESLint couldn't find |^error TS505[78]: /,
  // The project's dependencies cannot be downloaded.
  /^error: failed to (?:get|download) `|^npm (?:error|ERR!) code (?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED)$/,
  /^(?:go|\S+\.go:\d+:\d+): .{0,500}: dial tcp\b/,
  /^go: (?:go\.mod file not found|cannot find main module)|^pattern \S+ directory prefix \S+ does not contain/,
  /^g?make: \*\*\* (?:No targets specified|No rule to make target [`'][^']+'\. )/,
  /^\S*python[\d.]*(?:\.exe)?: (?:No module named|can't open file)/,
  // Node prints an empty require stack only when the entry script itself is missing.
  /^ {2}requireStack: \[\]$/,
];

const COMMAND_NOT_FOUND_PATTERN = /^(?:ba)?sh: .{0,200}not found$/m;

/** Classifies the non-zero `exitCode` of a command that ended by itself. */
export function findSetupProblem(exitCode: number, output: string): CheckResult["setupProblem"] {
  // Mocha exits with its number of failures.
  if (output.includes(`  ${exitCode} failing\n`)) return undefined;
  if (FATAL_SIGNALS.some((name) => exitCode === SIGNAL_EXIT_BASE + constants.signals[name])) return "killed";
  if (exitCode === NOT_FOUND_EXIT_CODE || exitCode === NOT_EXECUTABLE_EXIT_CODE) return "notRunnable";
  // pnpm replaces a script's exit code 127 with 1.
  const isMissingUnderPnpm = output.includes("ELIFECYCLE") && COMMAND_NOT_FOUND_PATTERN.test(output);
  const hasLaunchError = output
    .split(/\r?\n/)
    .some((line) => LAUNCH_ERROR_PATTERNS.some((pattern) => pattern.test(line)));
  // A test can print such a message too.
  return (isMissingUnderPnpm || hasLaunchError) && !hasKnownFailure(output) ? "notRunnable" : undefined;
}
