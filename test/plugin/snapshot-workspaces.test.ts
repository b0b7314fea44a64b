import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { createSnapshotService } from "../../src/git/snapshots/service";
import { createTempDirectory, readDirectoryTree, writeFiles } from "../support/files";
import { runGit } from "../support/git";
import { stubHomeDirectory } from "../support/snapshots";
import { createTestRepository, expectRoundTrip } from "../support/test-repository";

const FILES = { a: "1\n", b: "2\n3\n" };
const EDIT_COMMAND = "echo more >> a; echo new > n; rm b";
const EDITED_PATHS = ["a", "b", "n"];

beforeEach(() => {
  stubHomeDirectory();
});

test("restores a workspace with staged and unstaged changes, and leaves .git unchanged", async () => {
  const project = createTestRepository(FILES);
  project.runShell("echo stashed >> a; git stash -q");
  project.runShell("echo staged >> a; git add a; echo unstaged >> a; touch .git/index.lock");
  const originalGitFiles = readDirectoryTree(join(project.root, ".git"));
  const { changes } = await expectRoundTrip(project, EDIT_COMMAND, EDITED_PATHS);
  expect(changes).toEqual([
    { path: "a", kind: "changed", added: 1, removed: 0 },
    { path: "b", kind: "deleted", added: 0, removed: 2 },
    { path: "n", kind: "added", added: 1, removed: 0 },
  ]);
  expect(readDirectoryTree(join(project.root, ".git"))).toEqual(originalGitFiles);
});

test.each([
  ["a directory that is not a repository", false, "true"],
  ["a repository without commits", false, "git init -q"],
  [
    "a repository with a merge conflict",
    true,
    `git checkout -qb x; echo x > a; git commit -qam x
     git checkout -q main; echo y > a; git commit -qam y
     git merge x || true`,
  ],
])("restores %s", async (_, isGitRepository, setupCommand) => {
  const project = createTestRepository(FILES, { git: isGitRepository });
  project.runShell(setupCommand);
  await expectRoundTrip(project, EDIT_COMMAND, EDITED_PATHS);
});

test("restores a linked worktree, and applies the exclude file of its repository", async () => {
  const project = createTestRepository(FILES, { within: "../tree" });
  runGit(project.repositoryRoot, "worktree", "add", "../tree");
  writeFiles(project.repositoryRoot, { ".git/info/exclude": "*.tmp\n" });
  await expectRoundTrip(project, EDIT_COMMAND, EDITED_PATHS);
  expect((await project.runStep("echo > x.tmp")).paths).toEqual([]);
});

test("restores a subdirectory, applies its parent's ignore rules, and omits files outside it", async () => {
  const files = { ".gitignore": "/app/out\n", "app/a": "1\n", "app/b": "", outside: "" };
  const project = createTestRepository(files, { within: "app" });
  await expectRoundTrip(project, EDIT_COMMAND, EDITED_PATHS);
  expect((await project.runStep("echo > out; echo > ../outside")).paths).toEqual([]);
  await expectRoundTrip(project, "rm a b", ["a", "b"]);
});

test("restores a directory that the enclosing repository ignores", async () => {
  const files = { ".gitignore": "*\n", "app/a": "1\n", "app/b": "" };
  const project = createTestRepository(files, { within: "app" });
  await expectRoundTrip(project, EDIT_COMMAND, EDITED_PATHS);
});

test("applies the exclude file of a repository that is initialized between two snapshots", async () => {
  const project = createTestRepository({}, { git: false });
  const step = await project.runStep(
    "git init -q; mkdir -p .git/info; echo x > .git/info/exclude; touch x y",
  );
  expect(step.paths).toEqual(["y"]);
});

test("omits the plugin's data directory if it is inside the workspace", async () => {
  const { root } = createTestRepository(FILES);
  const snapshotService = createSnapshotService(join(root, "data"));
  const before = await snapshotService.takeSnapshot(root);
  writeFiles(root, { "data/connectors/a.json": "secret", "database/a": "" });
  const after = await snapshotService.takeSnapshot(root);
  expect(await snapshotService.listChanges(root, before, after)).toMatchObject([{ path: "database/a" }]);
});

test("rejects a snapshot if the directory or git is missing", async () => {
  const { root, snapshotService } = createTestRepository();
  await expect(snapshotService.takeSnapshot(join(root, "missing"))).rejects.toThrow(/no longer exists/);
  vi.stubEnv("PATH", createTempDirectory());
  await expect(snapshotService.takeSnapshot(root)).rejects.toThrow(/need git/);
});
