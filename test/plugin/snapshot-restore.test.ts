import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { writeFiles } from "../support/files";
import { getPreviewStates, stubHomeDirectory } from "../support/snapshots";
import { createTestRepository, expectRoundTrip } from "../support/test-repository";

beforeEach(() => {
  stubHomeDirectory();
});

describe("changes made after the step", () => {
  test("a restore does not write through a symlink that replaced a directory", async () => {
    const project = createTestRepository({ "src/a": "1" });
    const externalDirectory = writeFiles(join(project.tempDirectory, "external"), { new: "content" });
    const step = await project.runStep("rm src/a; echo content > src/new");
    const { files } = await step.preview();
    const replaceWithSymlink = () => project.runShell(`rm -r src; ln -s ${externalDirectory} src`);
    const failedPaths = await step.restore(files, replaceWithSymlink);
    expect(failedPaths.toSorted()).toEqual(["src/a", "src/new"]);
    expect(await getPreviewStates(step)).toEqual({ "src/a": "blocked", "src/new": "same" });
    expect(readdirSync(externalDirectory)).toEqual(["new"]);
  });

  test("an edit after the preview rejects the restore, and an edit during the restore is kept", async () => {
    const project = createTestRepository({ a: "1", b: "1" });
    const step = await project.runStep("echo 2 > a; echo 2 > b");
    const stalePreview = await step.preview();
    project.runShell("echo user > b");
    await expect(step.restore(stalePreview.files)).rejects.toThrow(/b has just changed/);
    expect(await getPreviewStates(step)).toEqual({ a: "ready", b: "conflict" });
    const { files } = await step.preview();
    const failedPaths = await step.restore(files, () => project.runShell("echo later > a"));
    expect(failedPaths).toEqual(["a"]);
    expect(project.runShell("cat a b")).toBe("later\n1");
  });

  test("a directory that contains a later file is not replaced by a file", async () => {
    const project = createTestRepository({ x: "1" });
    const step = await project.runStep("rm x; mkdir x; touch x/added");
    project.runShell("touch x/later");
    expect(await step.rewind()).toEqual(["x"]);
    expect(Object.keys(project.readTree())).toEqual(["x/later"]);
  });
});

describe("directories", () => {
  function listDirectories(project) {
    return project.runShell("find . -name .git -prune -o -type d -print").trim().split("\n").sort();
  }

  test("a rewind removes the directories that the step created, and keeps an existing empty one", async () => {
    const project = createTestRepository({ a: "" });
    project.runShell("mkdir empty; sleep 0.1");
    const command = "mkdir -p new/deep; touch new/deep/x empty/y; sleep 0.1";
    await expectRoundTrip(project, command, ["empty/y", "new/deep/x"]);
    expect(readdirSync(project.root).sort()).toEqual([".git", "a", "empty"]);
  });

  test("a rewind of a rename, and the undo of that rewind, each restore the exact set of directories", async () => {
    const project = createTestRepository({ "old/a": "1", "old/deep/b": "2" });
    project.runShell("mkdir -p old/empty/inner untouched; sleep 0.1");
    const originalDirectories = listDirectories(project);
    const step = await project.runStep("mv old new");
    const renamedDirectories = listDirectories(project);

    let undoSnapshotId;
    const rewindPreview = await step.preview();
    const failedPaths = await step.restore(rewindPreview.files, (snapshotId) => {
      undoSnapshotId = snapshotId;
    });
    expect(failedPaths).toEqual([]);
    expect(listDirectories(project)).toEqual(originalDirectories);

    const undoOperations = step.paths.map((path) => ({
      path,
      expected: step.before,
      target: undoSnapshotId,
    }));
    const undoPreview = await project.snapshotService.previewRestore(project.root, undoOperations);
    expect(await step.restore(undoPreview.files)).toEqual([]);
    expect(listDirectories(project)).toEqual(renamedDirectories);
  });

  test("a rewind keeps an empty directory into which the step moved files", async () => {
    const project = createTestRepository({ "old/a": "1" });
    project.runShell("mkdir -p empty/inner");
    const originalDirectories = listDirectories(project);
    await expectRoundTrip(project, "mv old empty/inner/old", ["empty/inner/old/a", "old/a"]);
    expect(listDirectories(project)).toEqual(originalDirectories);
  });

  test("a rewind keeps an empty directory that was created after the step", async () => {
    const project = createTestRepository();
    const step = await project.runStep("mkdir new; touch new/a");
    project.runShell("mkdir new/later");
    expect(await step.rewind()).toEqual([]);
    expect(listDirectories(project)).toEqual([".", "./new", "./new/later"]);
  });
});

describe("the destination of a move", () => {
  /** Returns the previewed operations that rewind a step. Each deletion of a destination requires its source. */
  async function previewMoveRewind(project, { before, after, changes }) {
    const operations = changes.map(({ path, movedFrom }) => ({
      path,
      expected: after,
      target: before,
      requires: movedFrom,
    }));
    const { files } = await project.snapshotService.previewRestore(project.root, operations);
    return files;
  }

  test.each([
    ["is in the source's directory", "source", "mv source destination"],
    ["is below the source's path", "source", "mv source temp; mkdir source; mv temp source/destination"],
    ["replaced the source's directory", "lib/source", "mv lib/source temp; rmdir lib; mv temp lib"],
  ])("is deleted if it %s", async (_, sourcePath, moveCommand) => {
    const project = createTestRepository({ [sourcePath]: "content" });
    const originalTree = project.readTree();
    const step = await project.runStep(moveCommand);
    const operations = await previewMoveRewind(project, step);
    expect(await step.restore(operations)).toEqual([]);
    expect(project.readTree()).toEqual(originalTree);
  });

  test.each([
    ["is blocked by a symlink", "mv lib/source destination", "rmdir lib; ln -s missing lib"],
    ["has become a non-empty directory", "mv lib/source destination", "mkdir lib/source; touch lib/source/a"],
    [
      "has become a directory that contains the destination and a later file",
      "mv lib/source temp; mkdir lib/source; mv temp lib/source/destination",
      "touch lib/source/later",
    ],
  ])("is kept if the source path %s", async (_, moveCommand, laterCommand) => {
    const project = createTestRepository({ "lib/source": "content" });
    const step = await project.runStep(moveCommand);
    project.runShell(laterCommand);
    const treeBeforeRestore = project.readTree();
    const operations = await previewMoveRewind(project, step);
    const failedPaths = await step.restore(operations);
    expect(failedPaths.toSorted()).toEqual(step.paths);
    expect(project.readTree()).toEqual(treeBeforeRestore);
  });

  test("is kept if the source is not selected", async () => {
    const project = createTestRepository({ source: "content" });
    const step = await project.runStep("mv source destination");
    const operations = await previewMoveRewind(project, step);
    const deletions = operations.filter(({ action }) => action === "delete");
    expect(await step.restore(deletions)).toEqual(["destination"]);
    expect(project.runShell("cat destination")).toBe("content");
  });
});
