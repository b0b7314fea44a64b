import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { getTreeId } from "../../src/domain/snapshots";
import { readDirectoryTree, writeFiles } from "../support/files";
import {
  addRepository,
  buildOversizedTreeFiles,
  growFilesBeyondTotalLimit,
  makeFileOversized,
  stubHomeDirectory,
  writeMarkerHook,
} from "../support/snapshots";
import {
  createTestRepository,
  expectRoundTrip,
  getStoreDirectory,
  interceptGit,
} from "../support/test-repository";

let homeDirectory;
beforeEach(() => {
  homeDirectory = stubHomeDirectory();
});

function listHeadChanges(project, step) {
  return project.snapshotService.listHeadChanges(project.root, step.before, step.after);
}

describe("nested repositories", () => {
  test.each([
    ["a repository", true],
    ["a plain directory", false],
  ])(
    "inside %s, their files are compared and restored, and .git is unchanged",
    async (_, isGitRepository) => {
      const project = createTestRepository({ a: "1\n", "packages/readme": "" }, { git: isGitRepository });
      addRepository(project, "packages/api", { a: "1\n", secret: "" });
      addRepository(project, "packages/api/vendor/inner", { a: "1\n" });
      project.runShell("git init -q unborn; echo 1 > unborn/a; chmod 600 packages/api/secret");
      const gitDirectory = join(project.root, "packages/api/.git");
      const originalGitFiles = readDirectoryTree(gitDirectory);
      const innermostPath = "packages/api/vendor/inner/a";
      const editedPaths = ["a", "packages/api/a", innermostPath];
      const deletedPaths = ["packages/api/secret", "unborn/a"];
      const command = `for file in ${editedPaths.join(" ")}; do echo 2 > $file; done; rm ${deletedPaths.join(" ")}`;
      const step = await expectRoundTrip(project, command, [...editedPaths, ...deletedPaths].sort());
      const diff = await project.snapshotService.readDiff(
        project.root,
        step.before,
        step.after,
        innermostPath,
      );
      expect(diff.text).toBe("@@ -1 +1 @@\n-1\n+2\n");
      expect((await step.preview()).excludedPaths).toEqual([]);
      expect(readDirectoryTree(gitDirectory)).toEqual(originalGitFiles);
    },
  );

  test("a submodule is included, with its HEAD and the files moved out of it", async () => {
    const project = createTestRepository({ a: "" });
    addRepository(project, "../library", { moved: "content\n" });
    project.runShell("git -c protocol.file.allow=always submodule -q add ../library lib");
    const commit = project.runShell("git -C lib rev-parse HEAD").trim();
    const command = "mv lib/moved .; git -C lib checkout -q --detach";
    const step = await expectRoundTrip(project, command, ["lib/moved", "moved"]);
    expect(step.changes[0]).toMatchObject({ movedTo: "moved" });
    expect(listHeadChanges(project, step)).toEqual([
      { repository: "lib", before: { branch: "main", commit }, after: { branch: null, commit } },
    ]);
  });

  test("each repository has its own ignore rules, and an ignored repository is excluded", async () => {
    const project = createTestRepository({ ".gitignore": "*.outer\nskipped/\n" });
    addRepository(project, "inner", { ".gitignore": "*.inner\nout/\n", "tracked.inner": "" });
    addRepository(project, "skipped", { a: "" });
    project.runShell("git -C inner add -f tracked.inner");
    writeFiles(project.root, { "inner/.git/info/exclude": "local\n" });
    const step = await project.runStep(`
      touch a.inner a.outer local skipped/b
      cd inner; mkdir out; touch a.inner a.outer local out/a; echo > tracked.inner`);
    expect(step.paths).toEqual(["a.inner", "inner/a.outer", "inner/tracked.inner", "local"]);
    const findExclusion = project.snapshotService.getExclusionFinder(project.root, step.after);
    for (const path of ["inner/out/", "inner/local", "skipped/b"]) {
      expect(findExclusion(path), path).toBe("ignored");
    }
  });

  test("creating or deleting .git changes a directory's ignore rules, but none of its files", async () => {
    const project = createTestRepository({ ".gitignore": "*.outer\n", "inner/a": "1" });
    const initStep = await project.runStep("git init -qb main inner");
    expect(getTreeId(initStep.after)).toBe(getTreeId(initStep.before));
    expect(listHeadChanges(project, initStep)).toMatchObject([
      { repository: "inner", before: { branch: null }, after: { branch: "main" } },
    ]);
    await expectRoundTrip(project, "touch inner/b.outer", ["inner/b.outer"]);
    expect((await project.runStep("rm -rf inner/.git; touch inner/b.outer")).paths).toEqual([]);
    await expectRoundTrip(project, "echo 2 > inner/a", ["inner/a"]);
  });

  test("the files of a deleted repository are restored", async () => {
    const project = createTestRepository({ a: "" });
    addRepository(project, "inner", { "src/a": "1" });
    await expectRoundTrip(project, "rm -rf inner; echo file > inner", ["inner", "inner/src/a"]);
  });

  test("a repository that exceeds the size limit is excluded, and the other files are included", async () => {
    const project = createTestRepository({ a: "" });
    addRepository(project, "oversized", buildOversizedTreeFiles());
    growFilesBeyondTotalLimit(join(project.root, "oversized"));
    const step = await project.runStep("echo > a");
    expect(step.paths).toEqual(["a"]);
    expect((await step.preview()).excludedPaths).toEqual([["oversized/", "nested"]]);
  });

  test("a snapshot of version 0.2.0, which excluded nested repositories, is compared and restored", async () => {
    const project = createTestRepository({ a: "1" });
    const { root, snapshotService } = project;
    const templateId = await snapshotService.takeSnapshot(root);
    const manifestDirectory = join(getStoreDirectory(project), "notes");
    const { tree, usual } = JSON.parse(readFileSync(join(manifestDirectory, templateId), "utf8"));
    const legacyId = `${tree}-0123456789abcdef`;
    const legacyManifest = {
      tree,
      usual,
      modes: [],
      gaps: [
        ["large", "large"],
        ["inner/", "nested"],
      ],
      missing: [],
    };
    writeFileSync(join(manifestDirectory, legacyId), JSON.stringify(legacyManifest));

    addRepository(project, "inner", { b: "" });
    project.runShell("echo 2 > a; touch large; chmod 600 inner/b");
    makeFileOversized(project, "large");
    const currentId = await snapshotService.takeSnapshot(root);
    expect(await snapshotService.listChanges(root, legacyId, currentId)).toMatchObject([{ path: "a" }]);
    expect(snapshotService.listHeadChanges(root, legacyId, currentId)).toEqual([]);

    const operations = ["a", "inner/b"].map((path) => ({ path, expected: currentId, target: legacyId }));
    const { files } = await snapshotService.previewRestore(root, operations);
    const failedPaths = await snapshotService.restore(root, {
      operations: files,
      changedSince: 0,
      onBeforeWrite: () => undefined,
    });
    expect(failedPaths).toEqual(["inner/b"]);
    expect(project.runShell("cat a")).toBe("1");
  });
});

describe("a repository that git rejects because another user owns it", () => {
  function simulateDifferentOwner() {
    interceptGit("export GIT_TEST_ASSUME_DIFFERENT_OWNER=1");
  }

  test("its ignore rules, tracked files and HEAD are read, and its hooks are not run", async () => {
    const files = { ".gitignore": "*.parent\n", "app/tracked.parent": "1" };
    const project = createTestRepository(files, { within: "app" });
    const markerFile = join(homeDirectory, "marker");
    const hookFile = join(homeDirectory, "hook");
    writeMarkerHook(hookFile, markerFile);
    writeFiles(project.repositoryRoot, { ".git/info/exclude": "*.local\n", ".git/rules": "*.configured\n" });
    project.runShell("git add -f tracked.parent; git config core.excludesFile .git/rules");
    project.runShell(`git config core.fsmonitor ${hookFile}; git config core.hooksPath ${homeDirectory}`);
    simulateDifferentOwner();
    expect(() => project.runShell("git status")).toThrow(/safe\.directory/);
    const step = await project.runStep(`
      touch a.parent a.local a.configured new; echo 2 > tracked.parent
      echo 'ref: refs/heads/next' > ../.git/HEAD`);
    expect(step.paths).toEqual(["new", "tracked.parent"]);
    expect(listHeadChanges(project, step)).toHaveLength(1);
    expect(existsSync(markerFile)).toBe(false);
  });

  test("a workspace that the repository ignores is still restored", async () => {
    const project = createTestRepository({ ".gitignore": "*\n", "app/a": "1" }, { within: "app" });
    simulateDifferentOwner();
    await expectRoundTrip(project, "echo 2 > a", ["a"]);
  });
});
