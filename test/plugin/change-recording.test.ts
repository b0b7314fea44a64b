// What is recorded of a task's changes when snapshots cover only part of them, or its turn does not end normally.
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWriteScript, doNothing, waitForLeadSnapshot } from "../support/agent-scripts";
import { blockUntilCancelled, createDeferred, SHORT_TIMEOUT_MS } from "../support/async";
import { getAttributions, rewindDefaultSelection, startEditorTeam } from "../support/editor-team";
import { writeFiles } from "../support/files";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

/** Larger than the largest file that a snapshot holds. */
const LARGE_FILE_BYTES = 11 * 2 ** 20;

test("writes that no snapshot covers are listed with the reason", async () => {
  const fixture = await startEditorTeam({ files: { ".gitignore": ".env\ncache/\n", ".env": "A=1\n" } });
  writeFiles(fixture.root, { "ui/data.db": Buffer.alloc(LARGE_FILE_BYTES) });
  const outsidePath = join(fixture.tempDirectory, "outside.txt");
  const { ui } = await fixture.runJob({
    async ui(turn) {
      await turn.shell("echo B=2 >> .env; rm ui/data.db");
      await turn.write("cache/entry", "x");
      await turn.write(outsidePath, "x");
    },
  });
  const descriptions = ui.changes.map(({ path, kind, uncovered }) => [path, `${kind} ${uncovered}`]);
  expect(Object.fromEntries(descriptions)).toEqual({
    ".env": "changed ignored",
    "ui/data.db": "deleted large",
    "cache/entry": "added ignored",
    [outsidePath]: "changed outside",
  });
  const { preview } = await rewindDefaultSelection(fixture, ui.ref);
  expect(preview.unrestorablePaths).toHaveLength(4);

  const { report } = await fixture.runJob({ ui: (turn) => turn.shell("node -e 0") });
  expect(report).toContain("Changed files: none among the files that git does not ignore.");
});

test("a lead's command is recorded and checked, although it names no changed file", async () => {
  const fixture = await startEditorTeam({
    checks: ["true"],
    files: { "format.sh": "echo formatted > ui/a.txt" },
  });
  await fixture.sendUserMessage((await fixture.getLead()).agentId, async (turn) => {
    await waitForLeadSnapshot(turn);
    await turn.shell("sh format.sh");
    return "Formatted.";
  });
  const { tasks } = await fixture.waitForPastJob();
  expect(tasks).toMatchObject([
    { state: "done", changes: [{ path: "ui/a.txt" }], checks: [{ exitCode: 0 }] },
  ]);
});

test("a directory that is replaced by a file is recorded and rewound", async () => {
  const fixture = await startEditorTeam({ files: { "ui/config/x.json": "{}\n" } });
  const { ui } = await fixture.runJob({ ui: (turn) => turn.shell("rm -r ui/config && echo x > ui/config") });
  expect(getAttributions(ui)).toEqual({ "ui/config": "certain", "ui/config/x.json": "certain" });
  await rewindDefaultSelection(fixture, ui.ref);
  expect(fixture.readFile("ui/config/x.json")).toBe("{}\n");
});

test("a typed turn that wrote before its base snapshot is marked as having unrecorded writes", async () => {
  const fixture = await startEditorTeam();
  const { ui } = await fixture.runJob({ ui: doNothing });
  const answer = createDeferred<string>();
  await fixture.reloadPlugin(async () => {
    await fixture.sendUserMessage(ui.lastAttempt.agentId, createWriteScript("ui/early.txt", "x\n", answer));
    await fixture.waitUntil(() => fixture.hasFile("ui/early.txt"));
  });
  const chatJob = await fixture.waitForChatJob();
  answer.resolve("Written.");
  const typedTask = await fixture.waitForTaskState(chatJob.id, "ui", "done");
  expect(typedTask).toMatchObject({ changes: [], hasUnrecordedWrites: true });
});

test("an edit of a task that is cancelled between tool calls is attributed to it as certain", async () => {
  const fixture = await startTeamFixture({
    agentScripts: {
      async a(turn) {
        await turn.write("api/a.txt", "x\n");
        await blockUntilCancelled(turn);
      },
    },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForTaskState(jobId, "a", "running");
  await fixture.waitUntil(() => fixture.hasFile("api/a.txt"));
  await fixture.runTaskAction(jobId, "a", { type: "cancel" });
  const { changes } = await fixture.waitForTaskEnd(jobId, "a", SHORT_TIMEOUT_MS);
  expect(changes).toMatchObject([{ path: "api/a.txt", attribution: "certain" }]);
});

test.for([
  {
    state: "cancelled",
    stopTask: (fixture, jobId) => fixture.runTaskAction(jobId, "a", { type: "cancel" }),
    isCommandWriteCertain: true,
  },
  // After a restart the command's end time is unknown, so the user may have written its file.
  { state: "interrupted", stopTask: (fixture) => fixture.restartDaemon(), isCommandWriteCertain: false },
])(
  "a task that is $state during a command keeps its changes",
  async ({ state, stopTask, isCommandWriteCertain }) => {
    const fixture = await startTeamFixture({
      agentScripts: {
        async a(turn) {
          await turn.write("api/edited", "by the role");
          await turn.shell("touch api/built; exec sleep 600");
        },
      },
    });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    await fixture.waitUntil(() => fixture.hasFile("api/built"));
    await stopTask(fixture, jobId);

    const { changes } = await fixture.waitForTaskState(jobId, "a", state);
    const isCertainByPath = Object.fromEntries(
      changes.map(({ path, attribution }) => [path, attribution === "certain"]),
    );
    expect(isCertainByPath).toEqual({ "api/edited": true, "api/built": isCommandWriteCertain });
  },
);
