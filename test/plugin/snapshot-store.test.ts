import {
  chmodSync,
  existsSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { getTreeId, SNAPSHOT_LIMITS } from "../../src/domain/snapshots";
import { writeFiles } from "../support/files";
import { addRepository, interceptStaging, listObjectFiles, stubHomeDirectory } from "../support/snapshots";
import { createTestRepository, expectRoundTrip, getStoreDirectory } from "../support/test-repository";

const OWNER_WRITE_BIT = 0o200;
const GROUP_AND_OTHER_BITS = 0o077;
const MS_PER_DAY = 86_400_000;
const EXPIRED_AGE_DAYS = SNAPSHOT_LIMITS.days + 1;

beforeEach(() => {
  stubHomeDirectory();
});

function getObjectFile(project, objectId) {
  return join(getStoreDirectory(project), "objects", objectId.slice(0, 2), objectId.slice(2));
}

function getManifestDirectory(project) {
  return join(getStoreDirectory(project), "notes");
}

function getBlobId(project, path) {
  return project.runShell(`git hash-object ${path}`).trim();
}

function setSnapshotAge(project, snapshotId, ageDays) {
  const modifiedAt = new Date(Date.now() - ageDays * MS_PER_DAY);
  utimesSync(join(getManifestDirectory(project), snapshotId), 0, modifiedAt);
}

/** Truncates `file`, which may be read-only, to `fraction` of its size. */
function truncateFile(file, fraction = 0) {
  const { mode, size } = statSync(file);
  chmodSync(file, mode | OWNER_WRITE_BIT);
  truncateSync(file, Math.floor(size * fraction));
}

test("equal contents have one snapshot id, also for concurrent calls, and only the owner can read the store", async () => {
  const project = createTestRepository({ a: "1" });
  const takeSnapshot = () => project.snapshotService.takeSnapshot(project.root);
  const snapshotIds = await Promise.all(Array.from({ length: 4 }, takeSnapshot));
  expect(new Set(snapshotIds).size).toBe(1);
  expect((await project.runStep("echo 2 > a; printf 1 > a")).after).toBe(snapshotIds[0]);
  expect(statSync(getStoreDirectory(project)).mode & GROUP_AND_OTHER_BITS).toBe(0);
});

describe("recovery", () => {
  test.each([
    ["a stale lock file", { "index.lock": "" }],
    ["a corrupt index", { index: "corrupt" }],
  ])("recovers from %s", async (_, storeFiles) => {
    const project = createTestRepository({ a: "1" });
    function damageStoreAndEdit() {
      writeFiles(getStoreDirectory(project), storeFiles);
      project.runShell("echo 2 > a");
    }
    await expectRoundTrip(project, damageStoreAndEdit, ["a"]);
  });

  test("recreates a store that was deleted", async () => {
    const project = createTestRepository({ a: "1" });
    const earlierStep = await project.runStep("echo 2 > a");
    rmSync(project.dataDirectory, { recursive: true });
    await expectRoundTrip(project, "echo 3 > a", ["a"]);
    await expect(earlierStep.preview()).rejects.toThrow(/no longer kept/);
  });

  test("a snapshot that fills the disk removes its objects, and the next snapshot succeeds", async () => {
    const project = createTestRepository({ a: "1" });
    const scheduleScript = interceptStaging(project);
    const earlierStep = await project.runStep("echo 2 > a");
    const originalObjectFiles = listObjectFiles(project);
    writeFiles(project.root, { new: "content" });
    scheduleScript(`
      "$GIT" hash-object -w new
      mkdir -p "$GIT_DIR/objects/ab"
      echo partial > "$GIT_DIR/objects/ab/tmp_obj_1"
      echo "fatal: unable to write loose object file: No space left on device" >&2
      exit 128`);
    await expect(project.snapshotService.takeSnapshot(project.root)).rejects.toThrow(/disk is full/);
    expect(listObjectFiles(project)).toEqual(originalObjectFiles);
    await expectRoundTrip(project, "rm new", ["new"]);
    expect(await earlierStep.rewind()).toEqual([]);
  });
});

describe.each([
  ["in a running process", () => undefined],
  ["after a restart", (project) => project.restartService()],
])("a damaged store, %s", (_, resumeService) => {
  describe.each([0, 0.5])("with files truncated to %d of their size", (fraction) => {
    const METADATA_FILE_PREFIXES = ["HEAD", "config", "index", "sharedindex"];

    test.each(METADATA_FILE_PREFIXES)("repairs %s and keeps earlier snapshots", async (prefix) => {
      const project = createTestRepository({ a: "1" });
      const { before, after, changes, rewind } = await project.runStep("echo 2 > a");
      const storeDirectory = getStoreDirectory(project);
      const fileNames = readdirSync(storeDirectory).filter((fileName) => fileName.startsWith(prefix));
      expect(fileNames).not.toEqual([]);
      for (const fileName of fileNames) truncateFile(join(storeDirectory, fileName), fraction);
      resumeService(project);
      expect(await project.snapshotService.listChanges(project.root, before, after)).toEqual(changes);
      await expectRoundTrip(project, "echo 3 > a", ["a"]);
      expect(await rewind()).toEqual([]);
      expect(project.runShell("cat a")).toBe("1");
    });

    test("stores the content of unchanged files again", async () => {
      const project = createTestRepository({ a: "1", "lib/b": "2" });
      addRepository(project, "inner", { c: "3" });
      await project.snapshotService.takeSnapshot(project.root);
      for (const file of listObjectFiles(project)) truncateFile(file, fraction);
      resumeService(project);
      await expectRoundTrip(project, "rm a lib/b inner/c", ["a", "inner/c", "lib/b"]);
    });

    test("rejects a snapshot with a damaged blob before any write, and restores an intact snapshot", async () => {
      const project = createTestRepository({ a: "damaged\n", b: "intact\n" });
      const { snapshotService, root } = project;
      const blobId = getBlobId(project, "a");
      const damagedStep = await project.runStep("mv a moved; echo more >> moved");
      const intactStep = await project.runStep("echo 2 > b");
      truncateFile(getObjectFile(project, blobId), fraction);
      resumeService(project);
      await expect(damagedStep.rewind()).rejects.toThrow(/checkpoint is damaged/);
      expect(project.runShell("cat moved")).toBe("damaged\nmore\n");
      const { before, after } = damagedStep;
      await expect(snapshotService.readDiff(root, before, after, "a")).rejects.toThrow(/is damaged/);
      await expect(snapshotService.readFiles(root, before, ["a"])).rejects.toThrow(/is damaged/);
      expect(await intactStep.rewind()).toEqual([]);
    });

    test("rejects a snapshot with a damaged manifest, and rewrites the manifest for equal contents", async () => {
      const project = createTestRepository({ a: "1" });
      const step = await project.runStep("echo 2 > a");
      truncateFile(join(getManifestDirectory(project), step.before), fraction);
      resumeService(project);
      await expect(step.rewind()).rejects.toThrow(/checkpoint is damaged/);
      await expectRoundTrip(project, "printf 1 > a", ["a"]);
      expect(await step.rewind()).toEqual([]);
    });
  });

  test("replaces an empty object file in a large store when its content is stored again", async () => {
    // The blob id of this content starts with "f7", beyond the fan-out directories that two snapshots sample.
    const content = "returns3";
    const entries = Array.from({ length: 1200 }, (_, index) => [`many/${index}`, `${index}`]);
    const project = createTestRepository({ ...Object.fromEntries(entries), a: content }, { git: false });
    const blobId = getBlobId(project, "a");
    await project.runStep("echo other > a");
    truncateFile(getObjectFile(project, blobId));
    resumeService(project);
    writeFiles(project.root, { a: content });
    await expectRoundTrip(project, "rm a", ["a"]);
  });
});

describe("pruning", () => {
  test("removes snapshots beyond the age and count limits; `git gc` in the project removes none", async () => {
    const project = createTestRepository({ a: "0" });
    const firstStep = await project.runStep("echo 1 > a");
    const storeDirectory = getStoreDirectory(project);
    const manifestDirectory = getManifestDirectory(project);
    const prunedBlobId = getBlobId(project, "a");
    project.runShell("echo 2 > a");
    const lastStep = await project.runStep("echo 3 > a");
    project.runShell("git gc -q --prune=now");
    setSnapshotAge(project, firstStep.before, EXPIRED_AGE_DAYS);
    setSnapshotAge(project, firstStep.after, 1);
    // With the two snapshots of `lastStep`, these manifests reach the count limit.
    for (let index = 2; index < SNAPSHOT_LIMITS.snapshots; index++) {
      writeFileSync(join(manifestDirectory, `${lastStep.after}${index}`), "");
    }
    await project.snapshotService.prune();
    expect(readdirSync(manifestDirectory)).toHaveLength(SNAPSHOT_LIMITS.snapshots);
    expect(existsSync(getObjectFile(project, prunedBlobId))).toBe(false);
    await expect(firstStep.preview()).rejects.toThrow(/no longer kept.*500.*30 days/);
    expect(await lastStep.rewind()).toEqual([]);
    expect(project.runShell("cat a")).toBe("2\n");

    for (const snapshotId of readdirSync(manifestDirectory)) {
      setSnapshotAge(project, snapshotId, EXPIRED_AGE_DAYS);
    }
    await project.snapshotService.prune();
    expect(existsSync(storeDirectory)).toBe(false);
  });

  test("continues past a snapshot whose tree object is damaged", async () => {
    const project = createTestRepository({ a: "0" });
    const expiredBlobId = getBlobId(project, "a");
    const firstStep = await project.runStep("echo 1 > a");
    project.runShell("echo 2 > a");
    const lastStep = await project.runStep("echo 3 > a");
    truncateFile(getObjectFile(project, getTreeId(firstStep.after)));
    setSnapshotAge(project, firstStep.before, EXPIRED_AGE_DAYS);
    await project.snapshotService.prune();
    expect(listObjectFiles(project)).not.toContain(getObjectFile(project, expiredBlobId));
    await expect(firstStep.rewind()).rejects.toThrow(/no longer kept/);
    expect(await lastStep.rewind()).toEqual([]);
  });
});
