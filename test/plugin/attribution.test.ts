import { describe, expect, test } from "vitest";
import { listOpenJobsRpc, listUnattributedChangesRpc } from "../../src/contracts/jobs";
import { listRosterRpc } from "../../src/contracts/leads";
import { readDiffRpc } from "../../src/contracts/rewind";
import { createDeferred } from "../support/async";
import { getAttributions, rewindDefaultSelection, startEditorTeam } from "../support/editor-team";
import { runGit } from "../support/git";

/** Separates two writes by more than the tolerance between file times and timeline times. */
const WRITE_GAP_MS = 200;

async function waitForApiTaskEnd(fixture) {
  const [job] = await fixture.call(listOpenJobsRpc);
  await fixture.waitForTaskEnd(job.id, "api");
}

/** Returns scripts that keep the tasks of `roleNames` running until `release`, and a promise for the start of all. */
function createBlockingScripts(roleNames, release) {
  const scripts = {};
  const startSignals = [];
  for (const name of roleNames) {
    const startSignal = createDeferred();
    startSignals.push(startSignal);
    scripts[name] = () => {
      startSignal.resolve();
      return release;
    };
  }
  return { scripts, allStarted: Promise.all(startSignals) };
}

describe("the author of a change", () => {
  test.for([
    ["an edit tool", (turn) => turn.write("api/c.txt", "by ui\n"), "certain"],
    ["a command that names the file", (turn) => turn.shell("sed -i s/three/four/ api/c.txt"), "certain"],
    ["a script", (turn) => turn.shell("sh generate.sh"), "command"],
  ] as const)(
    "is the only task that lists a write by %s in a parallel task's write paths",
    async ([, writeFile, expectedAttribution]) => {
      const fixture = await startEditorTeam({ files: { "generate.sh": "echo made > api/c.txt" } });
      const fileWritten = createDeferred();
      const { scripts, allStarted } = createBlockingScripts(["api", "reader"], fileWritten);
      const { ui, api, reader, report } = await fixture.runJob({
        ...scripts,
        async ui(turn) {
          await allStarted;
          await writeFile(turn);
          fileWritten.resolve();
          await waitForApiTaskEnd(fixture);
        },
      });
      expect(ui.changes).toMatchObject([
        { path: "api/c.txt", isOutOfScope: true, attribution: expectedAttribution },
      ]);
      expect(api.changes).toEqual([]);
      expect(reader.changes).toEqual([]);
      expect(report.match(/api\/c\.txt/g)).toHaveLength(1);
    },
  );

  test("is unknown for the user's edits, including the team file, and each is listed once", async () => {
    const fixture = await startEditorTeam();
    const { teamFile } = fixture;
    const filesEdited = createDeferred();
    const { scripts, allStarted } = createBlockingScripts(["ui", "api", "reader"], filesEdited);
    const pendingJob = fixture.runJob(scripts);
    await allStarted;
    await fixture.editAsUser({ "notes.txt": "mine\n", [teamFile]: `${fixture.readFile(teamFile)}\n` });
    filesEdited.resolve();

    const { ui, api, reader, report } = await pendingJob;
    const tasks = [ui, api, reader];
    expect(tasks.map(({ changes }) => changes)).toEqual([[], [], []]);
    const unattributedPaths = tasks.flatMap((task) => task.unattributedChanges.map(({ path }) => path));
    expect(unattributedPaths).toEqual([teamFile, "notes.txt"]);
    expect(report).toMatch(/by an unknown author.*"notes.txt" added \+1 -0/);
    const { jobId } = ui.ref;
    const [, { taskId, path }] = await fixture.call(listUnattributedChangesRpc, { jobId });
    const diff = await fixture.call(readDiffRpc, { jobId, taskId, path, isUnattributed: true });
    expect(diff.text).toContain("+mine");
  });

  test("is certain after a plugin reload only if an edit tool call explains the content", async () => {
    const fixture = await startEditorTeam();
    const { ui } = await fixture.runJob({
      async ui(turn) {
        await turn.write("ui/a.txt", "by tool\n");
        await turn.shell("echo by command > ui/b.txt");
        await fixture.reloadPlugin();
        await fixture.call(listRosterRpc);
      },
    });
    expect(getAttributions(ui)).toEqual({ "ui/a.txt": "certain", "ui/b.txt": "command" });
  });

  test("is not changed by a stash and its pop", async () => {
    const fixture = await startEditorTeam();
    const apiFileWritten = createDeferred();
    const stashPopped = createDeferred();
    const { ui, api } = await fixture.runJob({
      async api(turn) {
        await turn.shell("echo api > api/c.txt");
        apiFileWritten.resolve();
        await stashPopped;
      },
      async ui(turn) {
        await apiFileWritten;
        await turn.shell("echo ui > ui/a.txt");
        await turn.sleep(WRITE_GAP_MS);
        await turn.shell("git stash && node -e 0; git stash pop");
        stashPopped.resolve();
      },
    });
    expect(getAttributions(ui)).toEqual({ "ui/a.txt": "certain" });
    expect(getAttributions(api)).toEqual({ "api/c.txt": "certain" });
  });
});

describe("a git command", () => {
  test("that discards a finished task's work is reported, and its rewind restores that work", async () => {
    const fixture = await startEditorTeam();
    const uiStarted = createDeferred();
    const { ui, api } = await fixture.runJob({
      async api(turn) {
        await uiStarted;
        await turn.write("api/c.txt", "finished work\n");
      },
      async ui(turn) {
        uiStarted.resolve();
        await waitForApiTaskEnd(fixture);
        await turn.shell("git reset --hard");
      },
    });
    expect(getAttributions(api)).toEqual({ "api/c.txt": "certain" });
    expect(ui.changes).toMatchObject([{ path: "api/c.txt", isOutOfScope: true, attribution: "certain" }]);
    await rewindDefaultSelection(fixture, ui.ref);
    expect(fixture.readFile("api/c.txt")).toBe("finished work\n");
  });

  test("that discards a running task's edit is reported under both tasks", async () => {
    const fixture = await startEditorTeam();
    const apiFileWritten = createDeferred();
    const resetFinished = createDeferred();
    const { report } = await fixture.runJob({
      async api(turn) {
        await turn.write("api/c.txt", "api\n");
        apiFileWritten.resolve();
        await resetFinished;
      },
      async ui(turn) {
        await apiFileWritten;
        await turn.sleep(WRITE_GAP_MS);
        await turn.shell("git reset --hard");
        resetFinished.resolve();
      },
    });
    expect(report).toMatch(/## api .*\n.*someone else had undone or stashed that/);
    expect(report).toMatch(/## ui .*\n.*discarded someone else's uncommitted change/);
  });

  test("that discards what the user saved during the task is reported", async () => {
    const fixture = await startEditorTeam();
    const { ui, report } = await fixture.runJob({
      async ui(turn) {
        await fixture.editAsUser({ "api/c.txt": "mine\n" });
        await turn.shell("git checkout .");
      },
    });
    expect(ui.changes).toMatchObject([{ path: "api/c.txt", lostWork: "others" }]);
    expect(report).toContain("discarded someone else's uncommitted change");
  });

  test("that moves HEAD is reported once, with the task that ran it", async () => {
    const fixture = await startEditorTeam();
    const headMoved = createDeferred();
    const { scripts, allStarted } = createBlockingScripts(["api"], headMoved);
    const { report } = await fixture.runJob({
      ...scripts,
      async ui(turn) {
        await allStarted;
        await turn.shell("git commit --allow-empty -m wip && git checkout --detach");
        headMoved.resolve();
      },
    });
    const commit = runGit(fixture.root, "rev-parse", "--short=8", "HEAD");
    expect(report.match(/^HEAD.*/gm)).toEqual([
      expect.stringContaining(`to "${commit}", detached. Task ui ran`),
    ]);
  });
});
