import { statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { writeFiles } from "../support/files";
import {
  buildOversizedTreeFiles,
  getPreviewStates,
  growFilesBeyondTotalLimit,
  makeFileOversized,
  stubHomeDirectory,
} from "../support/snapshots";
import { createTestRepository, expectRoundTrip } from "../support/test-repository";

/** A shell word for a file name that is not valid UTF-8. */
const INVALID_UTF8_NAME = `"$(printf 'x\\377')"`;

let homeDirectory;
beforeEach(() => {
  homeDirectory = stubHomeDirectory();
});

describe("ignore rules", () => {
  test("applies .gitignore, info/exclude and core.excludesFile, and lists the excluded paths", async () => {
    const project = createTestRepository({ ".gitignore": "modules/\n!keep.user\n" });
    writeFiles(homeDirectory, { ".gitconfig": "[core]\nexcludesFile=~/ignore\n", ignore: "*.user\n" });
    writeFiles(project.root, { ".git/info/exclude": "local\n", "logs/a.user": "" });
    const step = await project.runStep("mkdir modules; touch modules/x local keep.user logs/new");
    expect(step.paths).toEqual(["keep.user", "logs/new"]);
    const { excludedPaths } = await step.preview();
    expect(excludedPaths.map(([path]) => path)).toEqual(["local", "logs/a.user", "modules/"]);
  });

  test("applies the default global excludes file", async () => {
    writeFiles(homeDirectory, { ".config/git/ignore": "x\n" });
    const project = createTestRepository();
    expect((await project.runStep("touch x y")).paths).toEqual(["y"]);
  });

  test("skips an exclude file that is a directory", async () => {
    const project = createTestRepository({ a: "1" });
    project.runShell("rm -f .git/info/exclude; mkdir -p .git/info/exclude");
    await expectRoundTrip(project, "echo 2 > a", ["a"]);
  });

  test("includes tracked files that match an ignore rule", async () => {
    const project = createTestRepository({
      ".gitignore": "*.log\ndist/\n",
      "a.log": "1",
      "dist/b": "2",
      "dist/c": "3",
    });
    await project.snapshotService.takeSnapshot(project.root);
    project.runShell("git add -f a.log dist/b");
    await expectRoundTrip(project, "echo x >> a.log; rm dist/b", ["a.log", "dist/b"]);
    await expectRoundTrip(project, "echo x >> dist/b", ["dist/b"]);
  });

  test("a restore does not delete a file whose ignore rule was removed", async () => {
    const project = createTestRepository({ ".gitignore": ".env\nout/\n", ".env": "KEY=1", "out/x": "" });
    const { before, after, restore } = await expectRoundTrip(project, ": > .gitignore", [".gitignore"]);
    project.runShell(": > .gitignore");
    const operations = [{ path: ".env", expected: after, target: before }];
    const { files } = await project.snapshotService.previewRestore(project.root, operations);
    expect(await restore(files)).toEqual([".env"]);
    expect(project.readTree()[".env"]).toMatch(/KEY=1$/);
  });

  test("a newly ignored file is not reported as deleted, and is omitted from later snapshots", async () => {
    const project = createTestRepository({}, { git: false });
    project.runShell("mkdir out; touch out/x");
    expect((await project.runStep("echo out > .gitignore")).paths).toEqual([".gitignore"]);
    expect((await project.runStep("echo more > out/x")).paths).toEqual([]);
  });

  test("getExclusionFinder matches an ignored directory and every path below it", async () => {
    const { root, snapshotService } = createTestRepository({
      ".gitignore": "out/\n*.log\n",
      "out/a/b": "",
      "logs/a.log": "",
    });
    const snapshotId = await snapshotService.takeSnapshot(root);
    const findExclusion = snapshotService.getExclusionFinder(root, snapshotId);
    const ignoredPaths = ["out/", "out/a/", "out/a/b", "out/absent", "logs/a.log"];
    const allPaths = [...ignoredPaths, "logs/", "output", ".gitignore"];
    expect(allPaths.filter((path) => findExclusion(path) === "ignored")).toEqual(ignoredPaths);
  });
});

describe("dependency and cache directories", () => {
  const DIRECTORIES = ["node_modules", "app/node_modules", ".venv", "app/__pycache__"];
  const INSTALL_COMMAND = DIRECTORIES.map((path) => `mkdir -p ${path}; touch ${path}/a`).join("; ");

  test("are ignored outside a repository, unless a rule includes them", async () => {
    const project = createTestRepository({ "app/.gitignore": "!__pycache__/\n" }, { git: false });
    const step = await project.runStep(`${INSTALL_COMMAND}; touch app/main`);
    expect(step.paths).toEqual(["app/__pycache__/a", "app/main"]);
    const findExclusion = project.snapshotService.getExclusionFinder(project.root, step.after);
    expect(findExclusion("node_modules/a")).toBe("ignored");
  });

  test("are subject only to git's ignore rules inside a repository", async () => {
    const project = createTestRepository();
    expect((await project.runStep(INSTALL_COMMAND)).paths).toHaveLength(DIRECTORIES.length);
  });
});

describe("size limits", () => {
  test("an oversized file that is added, changed or deleted is reported as uncovered", async () => {
    const project = createTestRepository({ changed: "", deleted: "", untouched: "", grown: "" });
    for (const path of ["changed", "deleted", "untouched"]) makeFileOversized(project, path);
    const { changes } = await project.runStep(() => {
      project.runShell("rm deleted; touch added; echo more >> changed");
      makeFileOversized(project, "added");
      makeFileOversized(project, "grown");
    });
    const uncoveredFields = { added: null, removed: null, uncovered: "large" };
    expect(changes.toSorted((left, right) => left.path.localeCompare(right.path))).toEqual([
      { path: "added", kind: "added", ...uncoveredFields },
      { path: "changed", kind: "changed", ...uncoveredFields },
      { path: "deleted", kind: "deleted", ...uncoveredFields },
      { path: "grown", kind: "changed", ...uncoveredFields },
    ]);
  });

  test("a rewind lists an oversized file as excluded, and neither deletes nor overwrites it", async () => {
    const project = createTestRepository({ grows: "g", shrinks: "s" });
    makeFileOversized(project, "shrinks");
    const step = await project.runStep(() => {
      makeFileOversized(project, "grows");
      project.runShell("echo small > shrinks");
    });
    expect(await getPreviewStates(step)).toEqual({ grows: "uncovered", shrinks: "uncovered" });
    expect((await step.preview()).excludedPaths).toEqual([["grows", "large"]]);
    expect(await step.rewind()).toEqual(["grows", "shrinks"]);
    expect(statSync(join(project.root, "shrinks")).size).toBe("small\n".length);
  });

  test("a workspace that exceeds the total size limit is rejected before any file is read", async () => {
    const { root, snapshotService } = createTestRepository(buildOversizedTreeFiles(), { git: false });
    growFilesBeyondTotalLimit(root);
    await expect(snapshotService.takeSnapshot(root)).rejects.toThrow(/too big/);
  });
});

describe("special files", () => {
  test("a FIFO and a name that is not valid UTF-8 do not fail a snapshot", async () => {
    const project = createTestRepository({ a: "", pipe: "" });
    const step = await project.runStep(`echo > a; rm pipe; mkfifo pipe; touch ${INVALID_UTF8_NAME} || true`);
    expect(step.paths.filter((path) => !path.startsWith("x"))).toEqual(["a", "pipe"]);
    expect(await step.rewind()).toContain("pipe");
    expect(statSync(join(project.root, "pipe")).isFIFO()).toBe(true);
  });

  test.runIf(process.platform === "linux")("a file with an invalid UTF-8 name is uncovered", async () => {
    const project = createTestRepository();
    const appendCommand = `echo 1 >> ${INVALID_UTF8_NAME}`;
    const creation = await project.runStep(appendCommand);
    expect(creation.changes).toMatchObject([{ kind: "added", uncovered: "unreadable" }]);
    const modification = await project.runStep(appendCommand);
    expect(modification.changes).toMatchObject([{ kind: "changed", uncovered: "unreadable" }]);
    expect((await project.runStep("true")).changes).toEqual([]);
  });

  test.skipIf(process.getuid?.() === 0)("a file without read permission is uncovered", async () => {
    const project = createTestRepository({ a: "1", secret: "1" });
    project.runShell("chmod 200 secret");
    const { changes } = await project.runStep("echo 2 >> secret");
    expect(changes).toMatchObject([{ path: "secret", kind: "changed", uncovered: "unreadable" }]);
  });

  test("a sandbox's placeholder files are not reported as changes", async () => {
    const project = createTestRepository();
    const step = await project.runStep(
      "mkdir .claude; touch .bashrc .claude/settings.json .gitkeep; chmod 444 .bashrc .claude/*",
    );
    expect(step.paths).toEqual([".gitkeep"]);
  });
});
