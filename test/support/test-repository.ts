// A temporary repository with a snapshot service, for tests that need no host.
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { createSnapshotService } from "../../src/git/snapshots/service";
import { createTempDirectory, readDirectoryTree, writeFiles } from "./files";
import { initRepository } from "./git";

/** File timestamps come from a coarser clock than `Date.now()`. */
const TIMESTAMP_TOLERANCE_MS = 20;

/** Returns the git directory of the only snapshot store in `dataDirectory`. */
export function getStoreDirectory({ dataDirectory }) {
  const storesDirectory = join(dataDirectory, "checkpoints");
  return join(storesDirectory, readdirSync(storesDirectory)[0]);
}

/** Expects that `action` changes exactly `expectedPaths`, and that a rewind restores every byte and mode. */
export async function expectRoundTrip(repository, action, expectedPaths) {
  const originalTree = repository.readTree();
  const step = await repository.runStep(action);
  expect(step.paths).toEqual(expectedPaths);
  expect(await step.rewind()).toEqual([]);
  expect(repository.readTree()).toEqual(originalTree);
  return step;
}

/** Runs the shell `script` ahead of each git command; `$GIT` is the real program. Call it before the first snapshot. */
export function interceptGit(script) {
  const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const directory = createTempDirectory();
  const source = `#!/bin/sh\nGIT='${realGit}'\n${script}\nexec "$GIT" "$@"\n`;
  writeFileSync(join(directory, "git"), source, { mode: 0o755 });
  vi.stubEnv("PATH", directory + delimiter + process.env.PATH);
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
}

/** `within` is the path of the project's `root` relative to `repositoryRoot`. */
export function createTestRepository(files = {}, { git: isGitRepository = true, within = "." } = {}) {
  const tempDirectory = createTempDirectory();
  const repositoryRoot = writeFiles(join(tempDirectory, "project"), files);
  if (isGitRepository) initRepository(repositoryRoot);
  const root = join(repositoryRoot, within);
  const dataDirectory = join(tempDirectory, "data");
  const snapshotService = createSnapshotService(dataDirectory);

  /** Discards all in-memory state, as a restart of the plugin does. */
  function restartService() {
    Object.assign(snapshotService, createSnapshotService(dataDirectory));
  }

  function runShell(command) {
    return execFileSync("sh", ["-ec", command], { cwd: root, encoding: "utf8", stdio: "pipe" });
  }

  /** Takes a snapshot before and after `action`, which is a shell command or a function. */
  async function runStep(action) {
    const changedSince = Date.now() - TIMESTAMP_TOLERANCE_MS;
    const before = await snapshotService.takeSnapshot(root);
    await (typeof action === "string" ? runShell(action) : action());
    const after = await snapshotService.takeSnapshot(root);
    const changes = await snapshotService.listChanges(root, before, after);
    const paths = changes.map(({ path }) => path).sort();
    const allOperations = changes.map(({ path }) => ({ path, expected: after, target: before }));
    const preview = () => snapshotService.previewRestore(root, allOperations);
    const restore = (operations, onBeforeWrite = () => undefined) =>
      snapshotService.restore(root, { operations, changedSince, onBeforeWrite });
    const rewind = async () => restore((await preview()).files);
    return { before, after, changes, paths, preview, restore, rewind };
  }

  return {
    tempDirectory,
    repositoryRoot,
    root,
    dataDirectory,
    snapshotService,
    restartService,
    runShell,
    runStep,
    readTree: () => readDirectoryTree(root),
  };
}
