import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addRepository, interceptStaging, listObjectFiles, MAX_FILE_BYTES } from "../support/snapshots";
import { createTestRepository, expectRoundTrip, interceptGit } from "../support/test-repository";

/** Rewrites `busy.db` every 5 ms, and truncates it before every fourth write. */
const WRITER_SCRIPT = `
  const fs = require("node:fs");
  const descriptor = fs.openSync("busy.db", "w");
  const bytes = require("node:crypto").randomBytes(2_000_000);
  let writeCount = 0;
  setInterval(() => {
    if (writeCount % 4 === 0) fs.ftruncateSync(descriptor, 0);
    bytes.writeUInt32LE(writeCount);
    writeCount += 1;
    fs.writeSync(descriptor, bytes, 0, bytes.length, 0);
  }, 5);
  console.log("started");`;

test("a file that is rewritten and truncated continuously affects no other file", async () => {
  const project = createTestRepository({ a: "0" });
  const writerProcess = spawn(process.execPath, ["-e", WRITER_SCRIPT], { cwd: project.root });
  try {
    await once(writerProcess.stdout, "data");
    for (const digit of "1234") {
      const { paths } = await project.runStep(`echo ${digit} > a`);
      expect(paths.filter((path) => path !== "busy.db")).toEqual(["a"]);
    }
  } finally {
    writerProcess.kill();
    await once(writerProcess, "exit");
  }
  expect(listObjectFiles(project).filter((file) => file.includes("tmp_obj"))).toEqual([]);
  await expectRoundTrip(project, "rm busy.db", ["busy.db"]);
});

test.each([
  ["is deleted", "rm unstable", ["a"]],
  ["becomes a directory", "rm unstable; mkdir unstable", ["a"]],
  ["becomes a FIFO", "rm unstable; mkfifo unstable", ["a"]],
  ["becomes a symlink", "rm unstable; ln -s a unstable", ["a", "unstable"]],
])(
  "a new file that %s before git reads it is recorded in its final state",
  async (_, script, expectedPaths) => {
    const project = createTestRepository({ a: "1" });
    const scheduleScript = interceptStaging(project);
    const { paths } = await project.runStep(() => {
      project.runShell("echo 2 > a; echo > unstable; chmod 600 unstable");
      scheduleScript(script);
    });
    expect(paths).toEqual(expectedPaths);
  },
);

test("a file that git always fails to stage is stored from a single read", async () => {
  const files = { "app/a": "1", "app/unstable": "1", "app/z": "1" };
  const project = createTestRepository(files, { within: "app" });
  const inputFile = join(project.tempDirectory, "input");
  interceptGit(`case "$*" in *--add*--stdin*)
    cat > ${inputFile}; if grep -aq unstable ${inputFile}; then exit 128; fi; exec < ${inputFile};; esac`);
  const command = "for file in a unstable z; do echo 2 > $file; done; chmod +x unstable";
  await expectRoundTrip(project, command, ["a", "unstable", "z"]);
});

test("a file that git fails to stage and that grows beyond the size limit is uncovered", async () => {
  const project = createTestRepository({ a: "1", unstable: "1" });
  const scheduleScript = interceptStaging(project);
  const step = await project.runStep(() => {
    project.runShell("echo 2 > a; echo 2 > unstable");
    scheduleScript(`head -c ${MAX_FILE_BYTES} /dev/zero >> unstable; exit 128`);
  });
  expect(step.changes).toEqual([
    { path: "a", kind: "changed", added: 1, removed: 1 },
    { path: "unstable", kind: "changed", added: null, removed: null, uncovered: "large" },
  ]);
  expect(await step.rewind()).toEqual(["unstable"]);
});

test("a nested repository that is deleted during its scan does not fail the snapshot", async () => {
  const project = createTestRepository({ a: "1" });
  addRepository(project, "inner", { b: "1" });
  const scheduleScript = interceptStaging(project);
  const step = await project.runStep(() => {
    project.runShell("echo 2 > inner/b");
    scheduleScript(`rm -rf ${project.root}/inner`);
  });
  expect(step.changes).toMatchObject([{ path: "inner/b", kind: "deleted" }]);
});
