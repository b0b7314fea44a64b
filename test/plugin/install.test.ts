// The plugin installed outside its checkout, as users install it.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createWriteScript } from "../support/agent-scripts";
import { createTempDirectory } from "../support/files";
import { initRepository, runGit } from "../support/git";
import { REPOSITORY_ROOT } from "../support/host";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

const INSTALL_TIMEOUT_MS = 300_000;

/** Packs the plugin into `directory`, and returns the path of the packed file. */
function createPackedFile(directory) {
  // `prepack` would delete the build while other tests use it.
  const args = ["pack", "--ignore-scripts", "--silent", "--pack-destination", directory];
  const fileName = execFileSync("npm", args, { cwd: REPOSITORY_ROOT, encoding: "utf8" }).trim();
  return join(directory, fileName);
}

/** Commits the working tree to a new repository in `directory`, and returns its URL. */
function createGitRemote(directory) {
  const output = runGit(REPOSITORY_ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  const paths = output.split("\0").filter((path) => path && existsSync(join(REPOSITORY_ROOT, path)));
  for (const path of paths) cpSync(join(REPOSITORY_ROOT, path), join(directory, path));
  initRepository(directory);
  return pathToFileURL(directory).href;
}

test.for([
  ["the packed file", createPackedFile],
  ["a git URL", createGitRemote],
] as const)(
  "the plugin installs from %s and runs a job",
  { timeout: INSTALL_TIMEOUT_MS },
  async ([, createSource]) => {
    const fixture = await startTeamFixture({
      source: createSource(createTempDirectory()),
      agentScripts: { c: createWriteScript("docs/c.txt", "c\n") },
    });
    await fixture.delegateTasks(
      buildTaskInput("a", "api"),
      buildTaskInput("b", "ui"),
      buildTaskInput("c", "docs", { after: ["a", "b"] }),
      buildTaskInput("d", "api", { after: ["c"], mode: "review" }),
    );
    expect(await fixture.waitForLeadNotification()).toMatch(
      /## a .*: done[^]*## b .*: done[^]*"docs\/c.txt" added[^]*## d .*: done/,
    );
  },
);
