import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listChangesRpc, readJobRpc, type JobView } from "../../src/contracts/jobs";
import {
  awaitRewindRpc,
  listRewoundPathsRpc,
  previewRewindRpc,
  readDiffRpc,
  runRewindRpc,
} from "../../src/contracts/rewind";
import { PendingRewindRuns } from "../../src/rewind/pending-runs";
import { createDeferred } from "../support/async";
import { startEditorTeam } from "../support/editor-team";
import { createTempDirectory, readDirectoryTree } from "../support/files";

const COMPLETE_RESULT = { failedPaths: [], remainingPaths: [] };

function buildExpectedError(key) {
  return { ok: false, reason: expect.objectContaining({ key: `checkpoints.${key}` }) };
}

/** Previews a rewind or an undo, and returns the input that runs it for `paths`, or for all files. */
async function buildRewindInput(fixture, ref, { isUndo = false, paths = null } = {}) {
  const { files } = await fixture.call(previewRewindRpc, { ...ref, isUndo });
  return { ...ref, isUndo, files: files.filter(({ path }) => !paths || paths.includes(path)) };
}

test("a rewind needs confirmation for a conflict, keeps other work, and can be undone after a restart", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob(
    {
      ui: (turn) => turn.shell("echo role > ui/a.txt; echo role > ui/b.txt; echo role > ui/new.txt"),
      api: (turn) => turn.write("api/c.txt", "later task\n"),
    },
    { api: ["ui"] },
  );
  await fixture.editAsUser({ "ui/b.txt": "user\n" });
  const input = await buildRewindInput(fixture, ui.ref);
  expect(input.files).toMatchObject([
    { path: "ui/a.txt", action: "restore", state: "ready" },
    { path: "ui/b.txt", action: "restore", state: "conflict" },
    { path: "ui/new.txt", action: "delete", state: "ready" },
  ]);
  expect(await fixture.rpc(runRewindRpc, input)).toEqual(buildExpectedError("needsYes"));
  await fixture.editAsUser({ "ui/b.txt": "user again\n" });
  const treeBeforeRewind = readDirectoryTree(fixture.root);
  const staleInput = { ...input, shouldOverwrite: true };
  expect(await fixture.rpc(runRewindRpc, staleInput)).toEqual(buildExpectedError("changedAgain"));
  for (const path of ["api/c.txt", "../outside"]) {
    const unrelatedInput = { ...input, files: [{ path, contentHash: "absent" }] };
    expect(await fixture.rpc(runRewindRpc, unrelatedInput)).toEqual(buildExpectedError("notInStep"));
  }
  expect(readDirectoryTree(fixture.root)).toEqual(treeBeforeRewind);

  await fixture.call(
    runRewindRpc,
    await buildRewindInput(fixture, ui.ref, { paths: ["ui/a.txt", "ui/new.txt"] }),
  );
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
  expect(fixture.readFile("ui/b.txt")).toBe("user again\n");
  expect(fixture.readFile("api/c.txt")).toBe("later task\n");
  expect(existsSync(join(fixture.root, "ui/new.txt"))).toBe(false);
  const currentInput = await buildRewindInput(fixture, ui.ref);
  await fixture.call(runRewindRpc, { ...currentInput, shouldOverwrite: true });
  expect(fixture.readFile("ui/b.txt")).toBe("two\n");

  await fixture.reloadPlugin();
  const rewoundPaths = await fixture.call(listRewoundPathsRpc, ui.ref);
  expect(rewoundPaths.toSorted()).toEqual(["ui/a.txt", "ui/b.txt", "ui/new.txt"]);
  const undoInput = await buildRewindInput(fixture, ui.ref, { isUndo: true });
  expect(await fixture.call(runRewindRpc, undoInput)).toEqual(COMPLETE_RESULT);
  expect(readDirectoryTree(fixture.root)).toEqual(treeBeforeRewind);
  expect(await fixture.call(listRewoundPathsRpc, ui.ref)).toEqual([]);
});

test("a rewind fails while a task that may write its files runs, but not while another task does", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role\n") });
  const results = [];
  async function tryRewind() {
    const input = await buildRewindInput(fixture, ui.ref);
    results.push(await fixture.rpc(runRewindRpc, input));
  }
  await fixture.runJob({ ui: tryRewind, api: tryRewind }, { api: ["ui"] });
  expect(results).toEqual([buildExpectedError("claimed"), { ok: true, value: COMPLETE_RESULT }]);
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
});

test("each try of a task is rewound separately, and a ref without `tryId` names the current try", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.write("ui/a.txt", "first try\n");
      await turn.fail("Stopped");
    },
  });
  const { jobId } = ui.ref;
  fixture.agentScripts.ui = async (turn) => {
    await turn.write("ui/b.txt", "second try\n");
  };
  await fixture.runTaskAction(jobId, "ui", { type: "retry" });
  const retriedTask = await fixture.waitForTaskState(jobId, "ui", "done");
  const firstTryRef = { ...ui.ref, tryId: ui.tryId };
  const secondTryRef = { ...ui.ref, tryId: retriedTask.tryId };

  await fixture.call(runRewindRpc, await buildRewindInput(fixture, ui.ref));
  expect(await fixture.call(listRewoundPathsRpc, secondTryRef)).toEqual(["ui/b.txt"]);
  expect(await fixture.call(listRewoundPathsRpc, firstTryRef)).toEqual([]);

  await fixture.call(runRewindRpc, await buildRewindInput(fixture, firstTryRef));
  await fixture.call(runRewindRpc, await buildRewindInput(fixture, secondTryRef, { isUndo: true }));
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
  expect(fixture.readFile("ui/b.txt")).toBe("second try\n");
  const { ui: finalTask } = await fixture.getTasks(jobId);
  expect(finalTask.rewound).toBeUndefined();
  expect(finalTask.earlierTries).toMatchObject([{ rewound: "all" }]);
});

test("a turn that the user starts in a role's chat can be rewound", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({ ui: () => undefined });
  const chatJob = createDeferred<JobView>();
  await fixture.sendUserMessage(ui.lastAttempt.agentId, async (turn) => {
    chatJob.resolve(await fixture.waitForChatJob());
    await turn.write("ui/a.txt", "changed in the chat\n");
    return "Changed it.";
  });
  const { id: jobId } = await chatJob;
  await fixture.waitForJobsToClose();
  const [task] = (await fixture.call(readJobRpc, { jobId })).tasks;
  expect(task.changes).toMatchObject([{ path: "ui/a.txt" }]);
  await fixture.call(runRewindRpc, await buildRewindInput(fixture, { jobId, taskId: task.id }));
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
});

test("a diff and a preview report that their snapshots were pruned", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role\n") });
  rmSync(fixture.getDataPath("checkpoints"), { recursive: true });
  const expectedError = buildExpectedError("pruned");
  expect(await fixture.rpc(readDiffRpc, { ...ui.ref, path: "ui/a.txt" })).toEqual(expectedError);
  expect(await fixture.rpc(previewRewindRpc, { ...ui.ref, isUndo: false })).toEqual(expectedError);
});

test("a rewind that outlasts one RPC is awaited until it ends", async () => {
  const realGit = execFileSync("which", ["git"], { encoding: "utf8" }).trim();
  const binDirectory = createTempDirectory();
  const blockFile = join(binDirectory, "block");
  const gitWrapper = [
    "#!/bin/sh",
    `case "$*" in *cat-file*) while [ -e "${blockFile}" ]; do sleep 0.1; done;; esac`,
    `exec "${realGit}" "$@"`,
  ].join("\n");
  writeFileSync(join(binDirectory, "git"), gitWrapper, { mode: 0o755 });
  const fixture = await startEditorTeam({ env: { PATH: binDirectory + delimiter + process.env.PATH } });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role\n") });
  const input = await buildRewindInput(fixture, ui.ref);

  writeFileSync(blockFile, "");
  const { pendingRunId: runId } = (await fixture.call(runRewindRpc, input)) as { pendingRunId: string };
  rmSync(blockFile);
  expect(await fixture.call(awaitRewindRpc, { runId })).toEqual(COMPLETE_RESULT);
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
  expect(await fixture.rpc(awaitRewindRpc, { runId })).toMatchObject(buildExpectedError("cutShort"));
});

test("the result of a slow rewind expires if the app never awaits it", async () => {
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
  });
  const pendingRuns = new PendingRewindRuns({
    clock: { schedule: (delayMs, callback) => setTimeout(callback, delayMs) },
    runInBackground: () => undefined,
  });
  const run = createDeferred<typeof COMPLETE_RESULT>();
  const progress = pendingRuns.trackRun(run);
  await vi.runAllTimersAsync();
  const { pendingRunId } = (await progress) as { pendingRunId: string };
  run.resolve(COMPLETE_RESULT);
  await vi.runAllTimersAsync();
  await expect(pendingRuns.awaitRun(pendingRunId)).rejects.toMatchObject({ code: "restoreInterrupted" });
});

test("a task with many changes stores only some in its job, and all are listed and rewound", async () => {
  const fixture = await startEditorTeam();
  const originalTree = readDirectoryTree(fixture.root);
  const { ui, report } = await fixture.runJob({
    async ui(turn) {
      await turn.shell("mkdir ui/gen; for n in $(seq 250); do echo $n > ui/gen/$n.txt; done");
      await turn.write("zoo.txt", "out of scope");
      await fixture.editAsUser({ "ui/zzz.txt": "user" });
    },
  });
  expect(ui.changes).toHaveLength(100);
  expect(ui.changes[0].path).toBe("zoo.txt");
  expect(ui.omittedChangeCount).toBe(152);
  expect(report).toContain("and 222 more");
  expect(await fixture.call(listChangesRpc, ui.ref)).toHaveLength(252);
  const rewindRef = { ...ui.ref, isUndo: false };
  expect((await fixture.call(previewRewindRpc, rewindRef)).unselectedPaths).toHaveLength(251);
  await fixture.call(runRewindRpc, await buildRewindInput(fixture, ui.ref));
  expect(readDirectoryTree(fixture.root)).toEqual(originalTree);

  writeFileSync(fixture.getDataPath("change-lists", `${ui.tryId}.json`), "{");
  expect(await fixture.rpc(previewRewindRpc, rewindRef)).toEqual(buildExpectedError("damaged"));
});
