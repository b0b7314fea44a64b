import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";

const GIT_CONFIG = "[user]\nname = Test\nemail = test@example.invalid\n[commit]\ngpgsign = false\n";

/** Returns the trimmed standard output. */
export function runGit(cwd, ...args) {
  return execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Makes `directory` a repository whose files are in one commit on `main`. */
export function initRepository(directory) {
  runGit(directory, "init", "--quiet", "--initial-branch=main");
  appendFileSync(join(directory, ".git/config"), GIT_CONFIG);
  runGit(directory, "add", "--all");
  runGit(directory, "commit", "--quiet", "--allow-empty", "--message=Start");
}
