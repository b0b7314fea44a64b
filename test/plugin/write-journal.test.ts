import { appendFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWriteJournal } from "../../src/changes/journal/write-journal";
import { createTempDirectory, writeFiles } from "../support/files";

/** Starts recording the writes in a new directory, in which `dist/` is ignored. */
async function startJournal(files = {}) {
  const root = createTempDirectory({ "src/a.js": "a", "dist/out.js": "out", ...files });
  const journal = createWriteJournal();
  const recording = journal.openRecording(root);
  onTestFinished(() => recording.close());
  await recording.watch((path) => path === "dist/");
  return { root, journal, recording };
}

function waitForWrite(recording, path) {
  return expect.poll(() => recording.listWrites(path).at(-1)?.isRemoval).toBe(false);
}

function waitForRemoval(recording, path) {
  return expect.poll(() => recording.listWrites(path).some(({ isRemoval }) => isRemoval)).toBe(true);
}

test("records writes in existing, new and renamed directories, but not in ignored directories", async () => {
  const { root, recording } = await startJournal();
  writeFiles(root, { "dist/out.js": "changed", "src/a.js": "changed", "lib/deep/b.js": "new" });
  await waitForWrite(recording, "src/a.js");
  await waitForWrite(recording, "lib/deep/b.js");
  renameSync(join(root, "src"), join(root, "source"));
  await waitForRemoval(recording, "src/a.js");
  await recording.flush();
  writeFiles(root, { "source/c.js": "new" });
  await waitForWrite(recording, "source/c.js");
  expect(recording.listWrites("src/c.js").filter(({ isRemoval }) => !isRemoval)).toEqual([]);
  expect(recording.listWrites("dist/out.js")).toEqual([]);
});

test("an event of a directory itself is not recorded as a file with the directory's name", async () => {
  const { root, journal, recording } = await startJournal({ "ui/view.js": "view", "cli/cli": "script" });
  rmSync(join(root, "ui"), { recursive: true });
  rmSync(join(root, "cli"), { recursive: true });
  await waitForRemoval(recording, "cli");
  await journal.getVersion(root);
  expect(recording.listPaths().sort()).toEqual(["cli", "cli/cli", "ui", "ui/view.js"]);
});

test.runIf(process.platform === "linux")("the version changes as soon as a write has returned", async () => {
  const { root, journal } = await startJournal();
  const initialVersion = await journal.getVersion(root);
  expect(await journal.getVersion(root)).toBe(initialVersion);
  appendFileSync(join(root, "src/a.js"), "x");
  const versionAfterAppend = await journal.getVersion(root);
  rmSync(join(root, "src/a.js"));
  const versionAfterRemoval = await journal.getVersion(root);
  expect(new Set([initialVersion, versionAfterAppend, versionAfterRemoval]).size).toBe(3);
  expect(await journal.getVersion(join(root, "unwatched"))).toBeUndefined();
});
