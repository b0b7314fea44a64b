// Helpers for the tests of the snapshot service. A `project` is a result of `createTestRepository`.
import { readdirSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { BYTES_PER_MB, SNAPSHOT_LIMITS } from "../../src/domain/snapshots";
import { createTempDirectory, writeFiles } from "./files";
import { initRepository } from "./git";
import { getStoreDirectory, interceptGit } from "./test-repository";

export const MAX_FILE_BYTES = SNAPSHOT_LIMITS.fileMb * BYTES_PER_MB;

/** This many files of `MAX_FILE_BYTES` exceed the limit on the total size of a snapshot. */
const OVERSIZED_TREE_FILE_COUNT = 210;

/** Replaces the home directory, and so the global git configuration, until the test ends. Returns the new path. */
export function stubHomeDirectory() {
  const homeDirectory = createTempDirectory();
  vi.stubEnv("HOME", homeDirectory);
  vi.stubEnv("XDG_CONFIG_HOME", "");
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
  return homeDirectory;
}

/** Creates a repository at `path`, which is relative to the project's root, and commits `files` to it. */
export function addRepository(project, path, files) {
  initRepository(writeFiles(join(project.root, path), files));
}

/** Extends the existing file at `path` to one byte more than a snapshot stores. */
export function makeFileOversized(project, path) {
  truncateSync(join(project.root, path), MAX_FILE_BYTES + 1);
}

/** Returns empty files, by name, for `growFilesBeyondTotalLimit` to extend. */
export function buildOversizedTreeFiles() {
  return Object.fromEntries(Array.from({ length: OVERSIZED_TREE_FILE_COUNT }, (_, index) => [index, ""]));
}

/** Extends each of `buildOversizedTreeFiles` in `directory` to the file size limit, as a sparse file. */
export function growFilesBeyondTotalLimit(directory) {
  for (const name of Object.keys(buildOversizedTreeFiles())) {
    truncateSync(join(directory, name), MAX_FILE_BYTES);
  }
}

/** Writes an executable script at `hookFile` that creates `markerFile` when it runs. */
export function writeMarkerHook(hookFile, markerFile) {
  writeFileSync(hookFile, `#!/bin/sh\ntouch ${markerFile}\n`, { mode: 0o755 });
}

/** Returns a function that schedules a shell script to run once, before the next git command that stages files. */
export function interceptStaging(project) {
  const scriptFile = join(project.tempDirectory, "script");
  interceptGit(`case "$*" in *--add*)
    if mv ${scriptFile} ${scriptFile}.running 2>/dev/null; then . ${scriptFile}.running; fi;; esac`);
  return (script) => writeFileSync(scriptFile, script);
}

/** Previews the rewind of `step`, and returns the state of each file by path. */
export async function getPreviewStates(step) {
  const { files } = await step.preview();
  return Object.fromEntries(files.map(({ path, state }) => [path, state]));
}

/** Returns the sorted absolute paths of the files in the object database of the project's snapshot store. */
export function listObjectFiles(project) {
  const objectsDirectory = join(getStoreDirectory(project), "objects");
  return readdirSync(objectsDirectory, { recursive: true, encoding: "utf8" })
    .map((path) => join(objectsDirectory, path))
    .filter((file) => statSync(file).isFile())
    .sort();
}
