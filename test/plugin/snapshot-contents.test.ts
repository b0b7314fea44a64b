import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { normalizeUnicodePath } from "../../src/git/paths";
import { readDirectoryTree, writeFiles } from "../support/files";
import { stubHomeDirectory, writeMarkerHook } from "../support/snapshots";
import { createTestRepository, expectRoundTrip, interceptGit } from "../support/test-repository";

let homeDirectory;
beforeEach(() => {
  homeDirectory = stubHomeDirectory();
});

describe("git configuration", () => {
  test("line ending conversion, filters, hooks and GIT_* variables have no effect", async () => {
    const files = {
      lf: "a\nb\n",
      crlf: "a\r\nb\r\n",
      mixed: "a\r\nb\n$Id$",
      binary: Buffer.from([0, 255, 13, 10]),
    };
    const project = createTestRepository(files);
    writeFiles(project.root, { ".gitattributes": "* text=auto eol=crlf ident filter=uppercase -diff\n" });
    const markerFile = join(project.tempDirectory, "marker");
    const hookFile = join(homeDirectory, "post-index-change");
    writeMarkerHook(hookFile, markerFile);
    const coreSection = `[core]\nautocrlf=true\nhooksPath=${homeDirectory}\nfsmonitor=${hookFile}\n`;
    const filterSection = '[filter "uppercase"]\nclean=tr a-z A-Z\n';
    writeFiles(homeDirectory, { ".gitconfig": coreSection + filterSection });
    vi.stubEnv("GIT_DIR", join(homeDirectory, "missing"));
    vi.stubEnv("GIT_INDEX_FILE", markerFile);
    vi.stubEnv("GIT_OBJECT_DIRECTORY", markerFile);
    const command = "for file in lf crlf mixed binary; do echo x >> $file; done";
    const step = await expectRoundTrip(project, command, Object.keys(files).sort());
    expect(step.changes.map(({ added }) => added)).toEqual([null, 1, 1, 1]);
    expect(existsSync(markerFile)).toBe(false);
  });

  test("git does not read the user's configuration through HOMEDRIVE", async () => {
    const project = createTestRepository({ a: "1" });
    const markerFile = join(homeDirectory, "marker");
    writeMarkerHook(join(homeDirectory, "post-index-change"), markerFile);
    writeFiles(homeDirectory, { ".gitconfig": `[core]\nhooksPath=${homeDirectory}\n` });
    // Git for Windows derives HOME from HOMEDRIVE and HOMEPATH, which Node passes to every child process there.
    interceptGit(`export HOME="\${HOME:-${homeDirectory}}"`);
    await expectRoundTrip(project, "echo 2 > a", ["a"]);
    expect(existsSync(markerFile)).toBe(false);
  });
});

describe("change detection", () => {
  test("detects an edit that keeps the size, in the same second or with the same modification time", async () => {
    const project = createTestRepository({ a: "0" });
    for (const digit of "123") {
      expect((await project.runStep(`printf ${digit} > a`)).paths).toEqual(["a"]);
    }
    const resetTimeCommand = "touch -t 202001010000 a";
    project.runShell(resetTimeCommand);
    for (const digit of "456") {
      expect((await project.runStep(`printf ${digit} > a; ${resetTimeCommand}`)).paths).toEqual(["a"]);
    }
  });

  test("detects a mode that changed while the plugin was stopped", async () => {
    const { root, snapshotService, restartService, runShell } = createTestRepository({ a: "" });
    const before = await snapshotService.takeSnapshot(root);
    runShell("chmod 600 a");
    restartService();
    const after = await snapshotService.takeSnapshot(root);
    expect(await snapshotService.listChanges(root, before, after)).toMatchObject([{ path: "a" }]);
  });

  test("detects changes to files marked assume-unchanged or skip-worktree", async () => {
    const project = createTestRepository({ a: "1", b: "2" });
    project.runShell("git update-index --assume-unchanged a; git update-index --skip-worktree b");
    await expectRoundTrip(project, "echo x >> a; echo x >> b", ["a", "b"]);
  });
});

describe("modes and file types", () => {
  test("restores mode 600, executable bits and symlinks, although core.fileMode is false", async () => {
    const project = createTestRepository({ secret: "s", script: "r", plain: "p", public: "o" });
    project.runShell("git config core.fileMode false; ln -s missing dangling; ln -s plain link");
    await project.snapshotService.takeSnapshot(project.root);
    project.runShell("chmod 600 secret; chmod 750 script");
    const command = `rm secret dangling link; echo file > link
      chmod 644 script; chmod +x plain; chmod 600 public`;
    await expectRoundTrip(project, command, ["dangling", "link", "plain", "public", "script", "secret"]);
  });

  test("restores paths whose type changed between file, directory and symlink", async () => {
    const project = createTestRepository({ file: "f", "directory/deep/x": "x", "linked/y": "y" });
    const externalDirectory = writeFiles(join(project.tempDirectory, "external"), { y: "external" });
    const command = `rm -r file directory linked
      mkdir -p file/inner; echo > file/inner/z; echo > directory; ln -s ${externalDirectory} linked`;
    const expectedPaths = ["directory", "directory/deep/x", "file", "file/inner/z", "linked", "linked/y"];
    await expectRoundTrip(project, command, expectedPaths);
    expect(readDirectoryTree(externalDirectory).y).toMatch(/external$/);
  });

  test.each([
    ["a file", "echo > src"],
    ["a symlink to itself", "ln -s src src"],
  ])("restores a directory that was replaced by %s", async (_, replaceCommand) => {
    const project = createTestRepository({
      ".gitignore": "*.log\n",
      "src/deep/inner/a": "1",
      "src/deep/b.log": "2",
    });
    project.runShell("git add -f src/deep/b.log");
    const expectedPaths = ["src", "src/deep/b.log", "src/deep/inner/a"];
    await expectRoundTrip(project, `rm -r src; ${replaceCommand}`, expectedPaths);
  });
});

describe("file names", () => {
  test("treats option, shell and pathspec syntax in a name as literal text", async () => {
    const names = ["-rf", "$(touch x)", "a\nb", "t\tab", "*", ":(top)x", "한글 파일", 'q"\\', "git~1", " "];
    const buildFiles = (content) => Object.fromEntries(names.map((name) => [name, content]));
    const project = createTestRepository(buildFiles("old\n"), { git: false });
    const editFiles = () => writeFiles(project.root, buildFiles("new\n"));
    const { before, after } = await expectRoundTrip(project, editFiles, names.toSorted());
    for (const name of names) {
      const diff = await project.snapshotService.readDiff(project.root, before, after, name);
      expect(diff).toEqual({ text: "@@ -1 +1 @@\n-old\n+new\n", isTruncated: false });
    }
  });

  test("restores a decomposed name, which matches its snapshot path after normalization", async () => {
    const composedPath = "한글/é".normalize("NFC");
    const decomposedPath = composedPath.normalize("NFD");
    const project = createTestRepository({ [decomposedPath]: "1" });
    const step = await project.runStep(() => writeFiles(project.root, { [decomposedPath]: "2" }));
    expect(step.paths.map(normalizeUnicodePath)).toEqual([normalizeUnicodePath(composedPath)]);
    expect(await step.rewind()).toEqual([]);
    expect(readFileSync(join(project.root, decomposedPath), "utf8")).toBe("1");
  });
});
