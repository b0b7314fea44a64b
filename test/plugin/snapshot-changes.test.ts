import { describe, expect, test } from "vitest";
import { getTreeId, SNAPSHOT_LIMITS } from "../../src/domain/snapshots";
import { runGit } from "../support/git";
import { createTestRepository } from "../support/test-repository";

function indexByPath(changes) {
  return Object.fromEntries(changes.map(({ path, ...change }) => [path, change]));
}

describe("move detection", () => {
  test("pairs the source and destination of exact and similar moves, but not unrelated files", async () => {
    const project = createTestRepository({ exact: "one\n", unrelated: "two\n" });
    project.runShell("seq 100 > similar; seq 200 300 > reordered");
    const { changes } = await project.runStep(`
      mkdir lib; mv exact similar lib; echo 101 >> lib/similar
      rm unrelated; echo three > new
      sort -r reordered > lib/reordered; rm reordered`);
    expect(indexByPath(changes)).toEqual({
      exact: { kind: "deleted", added: 0, removed: 1, movedTo: "lib/exact", isExactMove: true },
      "lib/exact": { kind: "added", added: 1, removed: 0, movedFrom: "exact", isExactMove: true },
      similar: { kind: "deleted", added: 0, removed: 100, movedTo: "lib/similar" },
      "lib/similar": { kind: "added", added: 101, removed: 0, movedFrom: "similar" },
      reordered: { kind: "deleted", added: 0, removed: 101, movedTo: "lib/reordered" },
      "lib/reordered": { kind: "added", added: 101, removed: 0, movedFrom: "reordered" },
      unrelated: { kind: "deleted", added: 0, removed: 1 },
      new: { kind: "added", added: 1, removed: 0 },
    });
  });

  test("finds exact moves beyond git's rename limit, also among identical files", async () => {
    const fileCount = 1500;
    const entries = Array.from({ length: fileCount }, (_, index) => [`old/${index}`, `${index % 3}\n`]);
    const project = createTestRepository(Object.fromEntries(entries), { git: false });
    const { changes } = await project.runStep("mv old new");
    expect(changes.filter(({ isExactMove }) => isExactMove)).toHaveLength(2 * fileCount);
  });
});

test("listChanges returns only exact matches of `paths`, and keeps a move's source that is not among them", async () => {
  const { root, snapshotService, runStep } = createTestRepository({ a: "1\n", "lib/b": "2\n" });
  const { before, after } = await runStep("mv a c; echo 3 > lib/b");
  const absentPaths = Array.from({ length: 20_000 }, (_, index) => `absent/${index}`);
  const changes = await snapshotService.listChanges(root, before, after, ["c", "lib", ...absentPaths]);
  expect(changes).toMatchObject([{ path: "c", movedFrom: "a" }]);
  expect(await snapshotService.listChanges(root, before, after, [])).toEqual([]);
});

test("readFiles returns the bytes in a snapshot, and omits absent and excluded paths", async () => {
  const bytes = Buffer.from([0, 10, 255]);
  const files = { ".gitignore": ".env\n", ".env": "secret", "lib/a": bytes, copy: bytes, empty: "" };
  const { root, snapshotService, runStep } = createTestRepository(files);
  const { before } = await runStep("echo new > lib/a; touch later");
  const paths = ["lib/a", "copy", "empty", ".env", "later", "lib"];
  const contents = await snapshotService.readFiles(root, before, paths);
  expect(Object.fromEntries(contents)).toEqual({ "lib/a": bytes, copy: bytes, empty: Buffer.alloc(0) });
});

test("readDiff truncates a diff that exceeds the length limit", async () => {
  const { root, snapshotService, runStep } = createTestRepository();
  const { before, after } = await runStep("seq 100000 > long");
  const diff = await snapshotService.readDiff(root, before, after, "long");
  expect(diff.text).toHaveLength(SNAPSHOT_LIMITS.diffLength);
  expect(diff.isTruncated).toBe(true);
});

describe("HEAD", () => {
  async function listHeadChanges(project, command) {
    const { before, after } = await project.runStep(command);
    return project.snapshotService.listHeadChanges(project.root, before, after);
  }

  function getHeadCommit(project) {
    return runGit(project.root, "rev-parse", "HEAD");
  }

  test("a commit, a new branch and a detached HEAD are reported, but `git pack-refs` is not", async () => {
    const project = createTestRepository({ "app/a": "1" }, { within: "app" });
    const mainHead = { branch: "main", commit: getHeadCommit(project) };
    const changes = await listHeadChanges(project, "git checkout -qb fix/a; git commit -qm b --allow-empty");
    const fixHead = { branch: "fix/a", commit: getHeadCommit(project) };
    expect(changes).toEqual([{ repository: "", before: mainHead, after: fixHead }]);
    expect(await listHeadChanges(project, "git pack-refs --all")).toEqual([]);
    expect(await listHeadChanges(project, "git checkout -q --detach main")).toEqual([
      { repository: "", before: fixHead, after: { branch: null, commit: mainHead.commit } },
    ]);
  });

  test("a linked worktree reports its own HEAD", async () => {
    const project = createTestRepository({ a: "1" }, { within: "../linked" });
    runGit(project.repositoryRoot, "worktree", "add", "../linked");
    const commit = getHeadCommit(project);
    expect(await listHeadChanges(project, "git checkout -q --orphan unborn")).toEqual([
      { repository: "", before: { branch: "linked", commit }, after: { branch: "unborn", commit: null } },
    ]);
  });

  test("the tree id of a snapshot does not depend on HEAD", async () => {
    const project = createTestRepository({ a: "1" });
    const { before, after } = await project.runStep("git commit -qm b --allow-empty");
    const treeId = runGit(project.root, "rev-parse", "HEAD^{tree}");
    expect(getTreeId(before)).toBe(treeId);
    expect(getTreeId(after)).toBe(treeId);
  });
});
