// A snapshot shares its long lists, such as the ignored files, with the other snapshots of its store.
import { createHash } from "node:crypto";
import { chmodSync, readdirSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getTreeId, SNAPSHOT_LIMITS } from "../../src/domain/snapshots";
import { writeFiles } from "../support/files";
import { createTestRepository, expectRoundTrip, getStoreDirectory } from "../support/test-repository";

/** Enough for a list that is not stored inside the manifest. */
const LONG_LIST_LENGTH = 100;
const UNUSUAL_MODE = 0o604;
const SECONDS_PER_DAY = 86_400;

function listGeneratedPaths(fileCount, extension) {
  return Array.from({ length: fileCount }, (_, index) => `generated/module-${index}.${extension}`);
}

function writeGeneratedFiles({ root }, paths) {
  writeFiles(root, Object.fromEntries(paths.map((path) => [path, "x"])));
  for (const path of paths) chmodSync(join(root, path), UNUSUAL_MODE);
}

/** The repository has `fileCount` ignored files, and as many files with an unusual mode. */
function createRepositoryWithLists(fileCount) {
  const repository = createTestRepository({ ".gitignore": "*.o\n", "a.txt": "0\n" });
  writeGeneratedFiles(repository, [
    ...listGeneratedPaths(fileCount, "o"),
    ...listGeneratedPaths(fileCount, "c"),
  ]);
  return repository;
}

/** Omits git's index files, which are a cache that each snapshot overwrites. */
function measureStoreBytes(repository) {
  const storeDirectory = getStoreDirectory(repository);
  return readdirSync(storeDirectory, { recursive: true, encoding: "utf8" })
    .filter((path) => !/^(shared)?index/.test(path))
    .map((path) => statSync(join(storeDirectory, path)))
    .filter((stats) => stats.isFile())
    .reduce((totalBytes, { size }) => totalBytes + size, 0);
}

async function measureOneLineChange(fileCount) {
  const repository = createRepositoryWithLists(fileCount);
  await repository.snapshotService.takeSnapshot(repository.root);
  const initialBytes = measureStoreBytes(repository);
  const { paths } = await repository.runStep("echo 1 > a.txt");
  expect(paths).toEqual(["a.txt"]);
  return measureStoreBytes(repository) - initialBytes;
}

function listStoredLists(repository) {
  const listDirectory = join(getStoreDirectory(repository), "lists");
  return readdirSync(listDirectory).map((name) => join(listDirectory, name));
}

test("a one-line change stores as many bytes with 2,000 ignored files and unusual modes as with 100", async () => {
  const smallRepositoryBytes = await measureOneLineChange(LONG_LIST_LENGTH);
  const largeRepositoryBytes = await measureOneLineChange(2000);
  // The compressed size of a git tree varies with the ids in it.
  expect(Math.abs(largeRepositoryBytes - smallRepositoryBytes)).toBeLessThan(20);
  expect(largeRepositoryBytes).toBeLessThan(1000);
});

test("pruning removes a list with the last snapshot that refers to it", async () => {
  const repository = createRepositoryWithLists(LONG_LIST_LENGTH);
  const { before: expiredId } = await repository.runStep("touch generated/new.o");
  const retainedStep = await repository.runStep("rm generated/module-0.c");
  // Two lists of ignored files, and two of modes.
  expect(listStoredLists(repository)).toHaveLength(4);

  const expiredSeconds = Date.now() / 1000 - (SNAPSHOT_LIMITS.days + 1) * SECONDS_PER_DAY;
  utimesSync(join(getStoreDirectory(repository), "notes", expiredId), 0, expiredSeconds);
  await repository.snapshotService.prune();
  expect(listStoredLists(repository)).toHaveLength(3);
  expect(await retainedStep.rewind()).toEqual([]);
  expect(repository.readTree()["generated/module-0.c"]).toBe("604 x");
});

test.for([
  ["truncated", (file) => truncateSync(file, 20)],
  ["deleted", (file) => rmSync(file)],
] as const)(
  "a %s list makes its snapshots damaged, until an equal list is stored again",
  async ([, damageFile]) => {
    const repository = createRepositoryWithLists(LONG_LIST_LENGTH);
    const { snapshotService, root } = repository;
    const { before, after, changes } = await repository.runStep("echo 1 > a.txt");
    for (const file of listStoredLists(repository)) damageFile(file);
    await expect(snapshotService.listChanges(root, before, after)).rejects.toThrow(/checkpoint is damaged/);
    await expectRoundTrip(repository, "rm generated/module-0.c", ["generated/module-0.c"]);
    expect(await snapshotService.listChanges(root, before, after)).toEqual(changes);
  },
);

test("a manifest of version 0.2.0 has the same id as a new one, and still opens", async () => {
  const repository = createRepositoryWithLists(LONG_LIST_LENGTH);
  const { snapshotService, root } = repository;
  const step = await repository.runStep("rm generated/module-0.c");
  const storeDirectory = getStoreDirectory(repository);
  const treeId = getTreeId(step.before);
  const legacyManifest = JSON.stringify({
    tree: treeId,
    usual: statSync(join(root, "a.txt")).mode & 0o777,
    modes: listGeneratedPaths(LONG_LIST_LENGTH, "c")
      .map((path) => [path, UNUSUAL_MODE])
      .sort(),
    gaps: listGeneratedPaths(LONG_LIST_LENGTH, "o")
      .map((path) => [path, "ignored"])
      .sort(),
    missing: [],
    fingerprints: [],
    heads: [["", { branch: "main", commit: repository.runShell("git rev-parse HEAD").trim() }]],
    emptyDirectories: [],
  });
  const manifestHash = createHash("sha256").update(legacyManifest).digest("hex").slice(0, 16);
  expect(step.before).toBe(`${treeId}-${manifestHash}`);

  writeFileSync(join(storeDirectory, "notes", step.before), legacyManifest);
  rmSync(join(storeDirectory, "lists"), { recursive: true, force: true });
  repository.restartService();
  expect(snapshotService.getExclusionFinder(root, step.before)("generated/module-0.o")).toBe("ignored");
  expect(await step.rewind()).toEqual([]);
  expect(repository.readTree()["generated/module-0.c"]).toBe("604 x");
});
