import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  listOverwrittenPathsRpc,
  previewRewindRpc,
  readDiffRpc,
  runRewindRpc,
} from "../../src/contracts/rewind";
import { listTeamsRpc, reconnectTeamRpc } from "../../src/contracts/teams";
import { getAttributions, rewindDefaultSelection, startEditorTeam } from "../support/editor-team";
import { createTempDirectory, readDirectoryTree } from "../support/files";

/** Long enough that a later change is not attributed to the tool call. */
const DELAY_AFTER_TOOL_CALL_MS = 200;
/** Long enough that git still detects a move after one line is added. */
const LONG_TEXT = Array.from({ length: 20 }, (_, index) => `line ${index}\n`).join("");

test.for(["mkdir ui/lib && git mv ui/*.txt ui/lib/", "mv ui views", "rm -r ui", "sh reorganize.sh"])(
  "the default rewind of %j restores every file",
  async (command) => {
    const files = { "reorganize.sh": "mkdir ui/lib; mv ui/a.txt ui/lib; rm ui/b.txt" };
    const fixture = await startEditorTeam({ files });
    const originalTree = readDirectoryTree(fixture.root);
    const { ui } = await fixture.runJob({ ui: (turn) => turn.shell(command) });
    expect(await rewindDefaultSelection(fixture, ui.ref)).toMatchObject({
      failedPaths: [],
      remainingPaths: [],
    });
    expect(readDirectoryTree(fixture.root)).toEqual(originalTree);
    expect((await fixture.getTasks(ui.ref.jobId)).ui.rewound).toBe("all");
  },
);

test("a file that was moved and then edited is reverted only if the edit is the role's", async () => {
  const files = { "ui/role.txt": LONG_TEXT, "ui/shared.txt": LONG_TEXT.toUpperCase() };
  const fixture = await startEditorTeam({ files });
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.shell("mv ui/role.txt ui/role2.txt; mv ui/shared.txt ui/shared2.txt");
      await turn.write("ui/role2.txt", `${LONG_TEXT}role\n`);
      await fixture.editAsUser({ "ui/shared2.txt": `${LONG_TEXT.toUpperCase()}user\n` });
    },
  });
  const { remainingPaths } = await rewindDefaultSelection(fixture, ui.ref);
  expect(remainingPaths).toEqual(["ui/shared.txt", "ui/shared2.txt"]);
  expect(Object.keys(readDirectoryTree(join(fixture.root, "ui")))).toEqual([
    "a.txt",
    "b.txt",
    "role.txt",
    "shared2.txt",
  ]);
  expect((await fixture.getTasks(ui.ref.jobId)).ui.rewound).toBe("part");
});

test("files that the user saves before, during or after the role's tool calls are not reverted", async () => {
  const fixture = await startEditorTeam({
    files: { "ui/c.txt": "c\n", "ui/d.txt": "d\n" },
  });
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.write("ui/role.txt", "role\n");
      await fixture.editAsUser({ "ui/a.txt": "user\n", "ui/b.txt": "user\n", "ui/new.txt": "user\n" });
      await turn.shell("ls");
      await turn.shell("echo role >> ui/a.txt");
      await turn.write("ui/b.txt", "user\nrole\n");
      await turn.write("ui/c.txt", "role\n");
      await fixture.editAsUser({ "ui/c.txt": "role\nuser\n" });
      const longCommand = turn.shell("node -e 0 ui/d.txt; until grep -q user ui/d.txt; do sleep 0.05; done");
      await Promise.all([longCommand, fixture.editAsUser({ "ui/d.txt": "user\n" })]);
    },
  });
  expect(getAttributions(ui)).toEqual({
    "ui/role.txt": "certain",
    "ui/a.txt": "shared",
    "ui/b.txt": "shared",
    "ui/c.txt": "shared",
    "ui/d.txt": "command",
    "ui/new.txt": "folder",
  });
  const { remainingPaths } = await rewindDefaultSelection(fixture, ui.ref);
  expect(remainingPaths).toEqual(["ui/a.txt", "ui/b.txt", "ui/c.txt", "ui/d.txt", "ui/new.txt"]);
  for (const path of remainingPaths) expect(fixture.readFile(path)).toContain("user");
});

test("a check that formats the task's file is reported and rewound with it", async () => {
  const files = { "fix.sh": "if grep -q role ui/a.txt; then sed -i 's/  */ /g' ui/a.txt; date > stamp; fi" };
  const fixture = await startEditorTeam({ checks: ["sh fix.sh"], files });
  const { ui, report } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role    edit\n") });
  expect(report).toMatch(/"ui\/a.txt" changed \+1 -1 \[also rewritten by a check]/);
  expect(report).toMatch(/unknown author.*"stamp" added \+1 -0 \[while the checks ran]/);
  await rewindDefaultSelection(fixture, ui.ref);
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
});

test("a task's file that the user saves while the checks run is not reverted", async () => {
  const check =
    "node -e 0; if grep -q role ui/a.txt; then touch ../running; until grep -q user ui/a.txt; do sleep 0.05; done; fi";
  const fixture = await startEditorTeam({ checks: [check] });
  const jobResult = fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role\n") });
  await fixture.waitUntil(() => existsSync(join(fixture.tempDirectory, "running")));
  await fixture.editAsUser({ "ui/a.txt": "role\nuser\n" });
  const { ui } = await jobResult;
  expect(getAttributions(ui)).toEqual({ "ui/a.txt": "check" });
  await rewindDefaultSelection(fixture, ui.ref);
  expect(fixture.readFile("ui/a.txt")).toBe("role\nuser\n");
});

test("a task's base snapshot is current even after the clock is set back", async () => {
  const offsetPath = join(createTempDirectory({ offset: "0" }), "offset");
  const preloadSource = `const { now } = Date; Date.now = () => now() + Number(require("fs").readFileSync(${JSON.stringify(offsetPath)}, "utf8"));`;
  const preloadPath = join(createTempDirectory({ "clock.cjs": preloadSource }), "clock.cjs");
  const fixture = await startEditorTeam({
    env: { NODE_OPTIONS: `--require ${preloadPath}` },
  });
  await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "first task\n") });
  writeFileSync(offsetPath, "-60000");
  await fixture.editAsUser({ "ui/a.txt": "user\n" });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "second task\n") });
  await rewindDefaultSelection(fixture, ui.ref);
  expect(fixture.readFile("ui/a.txt")).toBe("user\n");
});

test("work that an undo overwrites can be recovered", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({ ui: (turn) => turn.write("ui/a.txt", "role\n") });
  async function runUndo({ isRecovery }) {
    const input = { ...ui.ref, isUndo: true, isRecovery };
    const { files } = await fixture.call(previewRewindRpc, input);
    await fixture.call(runRewindRpc, { ...input, files, shouldOverwrite: true });
  }
  await rewindDefaultSelection(fixture, ui.ref);
  await fixture.editAsUser({ "ui/a.txt": "user\n" });

  await runUndo({ isRecovery: false });
  expect(fixture.readFile("ui/a.txt")).toBe("role\n");
  expect(await fixture.call(listOverwrittenPathsRpc, ui.ref)).toEqual(["ui/a.txt"]);
  expect((await fixture.getTasks(ui.ref.jobId)).ui.rewound).toBeUndefined();

  await runUndo({ isRecovery: true });
  expect(fixture.readFile("ui/a.txt")).toBe("user\n");
  expect(await fixture.call(listOverwrittenPathsRpc, ui.ref)).toEqual([]);
});

test("a task keeps its snapshots when its team moves and it is retried", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.write("ui/a.txt", "role\n");
      await turn.fail("Stopped");
    },
  });
  const source = { kind: "worktree", projectId: fixture.projectId, branchName: "next" } as const;
  const worktree = await fixture.paseo.workspaces.create({ title: "Next", source });
  await fixture.paseo.workspaces.archive(fixture.workspaceId);
  const [{ teams }] = await fixture.call(listTeamsRpc);
  await fixture.call(reconnectTeamRpc, {
    projectId: fixture.projectId,
    file: teams[0].file,
    workspaceId: worktree.id,
  });
  delete fixture.agentScripts.ui;
  await fixture.runTaskAction(ui.ref.jobId, "ui", { type: "retry" });
  await fixture.waitForTaskState(ui.ref.jobId, "ui", "done");
  const firstTryRef = { ...ui.ref, tryId: ui.tryId };
  expect((await fixture.call(readDiffRpc, { ...firstTryRef, path: "ui/a.txt" })).text).toContain("+role");
  await rewindDefaultSelection(fixture, firstTryRef);
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
});

test("the user's deletion and move inside the role's write paths are not reverted", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.write("ui/role.txt", "role\n");
      await turn.sleep(DELAY_AFTER_TOOL_CALL_MS);
      rmSync(join(fixture.root, "ui/a.txt"));
      renameSync(join(fixture.root, "ui/b.txt"), join(fixture.root, "ui/renamed.txt"));
    },
  });
  await rewindDefaultSelection(fixture, ui.ref);
  expect(Object.keys(readDirectoryTree(join(fixture.root, "ui")))).toEqual(["renamed.txt"]);
});

test("a file that the role moved in from an ignored directory is not deleted", async () => {
  const fixture = await startEditorTeam({
    files: { ".gitignore": "drafts/\n", "drafts/spec.md": "user\n" },
  });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.shell("mv drafts/spec.md ui/spec.md") });
  await rewindDefaultSelection(fixture, ui.ref);
  expect(fixture.readFile("ui/spec.md")).toBe("user\n");
});

test("the user's file that a repair turn renames is restored", async () => {
  const fixture = await startEditorTeam({ checks: ["! grep -r role ui"] });
  const { ui } = await fixture.runJob({
    async ui(turn) {
      if (turn.prompt.includes("Checks failed")) {
        await turn.shell("echo fixed > ui/a.txt; mv ui/notes.tmp ui/notes.md");
        return;
      }
      await turn.write("ui/a.txt", "role\n");
      await fixture.editAsUser({ "ui/notes.tmp": "user\n" });
    },
  });
  await rewindDefaultSelection(fixture, ui.ref);
  expect(fixture.readFile("ui/a.txt")).toBe("one\n");
  expect(fixture.readFile("ui/notes.tmp")).toBe("user\n");
});
