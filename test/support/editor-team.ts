// The team fixture with two editing roles and a read-only one, for the tests of changes, rewinds and checks.
import { setTimeout as sleep } from "node:timers/promises";
import type { Turn } from "../../preview/daemon/script";
import type { TaskRef, TaskView } from "../../src/contracts/jobs";
import { previewRewindRpc, runRewindRpc } from "../../src/contracts/rewind";
import { createDeferred } from "./async";
import { writeFiles } from "./files";
import { buildRole, buildTaskInput, startTeamFixture } from "./team-fixture";

const DELAY_BEFORE_EDIT_MS = 100;
const DELAY_AFTER_EDIT_MS = 300;

export async function startEditorTeam({ checks = [], files = {}, ...options } = {}) {
  const fixture = await startTeamFixture({
    ...options,
    roles: [buildRole("ui"), buildRole("api"), buildRole("reader", { authority: "read-only", folders: [] })],
    team: { checks },
    files: { "ui/a.txt": "one\n", "ui/b.txt": "two\n", "api/c.txt": "three\n", ...files },
  });

  /**
   * Runs a job with one task for each role in `scriptsByRole`, whose script runs in every turn of that task.
   * Returns the lead's notification as `report`, and each task under its role's name, with the `ref` that RPCs take.
   */
  async function runJob(scriptsByRole: Record<string, (turn: Turn) => unknown>, dependenciesByRole = {}) {
    const ordinal = fixture.listLeadNotifications().length + 1;
    const taskInputs: object[] = [];
    for (const [role, script] of Object.entries(scriptsByRole)) {
      // The script's result is discarded, so that the task sends the default report.
      fixture.agentScripts[role] = async (turn) => {
        await script(turn);
      };
      taskInputs.push(
        buildTaskInput(role, role, { objective: `Step ${ordinal}`, after: dependenciesByRole[role] }),
      );
    }
    const jobId = await fixture.delegateTasks(...taskInputs);
    const report = await fixture.waitForLeadNotification(ordinal);
    const tasksByRole: Record<string, TaskView & { ref: TaskRef }> = {};
    for (const [key, task] of Object.entries(await fixture.getTasks(jobId))) {
      tasksByRole[key] = { ...task, ref: { jobId, taskId: task.id } };
    }
    return Object.assign(tasksByRole, { report });
  }

  /** Writes `changedFiles` as the user, at a time that is distinct from a role's previous and next action. */
  async function editAsUser(changedFiles) {
    await sleep(DELAY_BEFORE_EDIT_MS);
    writeFiles(fixture.root, changedFiles);
    await sleep(DELAY_AFTER_EDIT_MS);
  }

  /**
   * Sends a user message to an idle agent, runs `script` once the turn has its base snapshot, and returns the job's id.
   */
  async function startTypedTurn(agentId, script) {
    const snapshotTaken = createDeferred();
    await fixture.sendUserMessage(agentId, async (turn) => {
      await snapshotTaken;
      await script(turn);
      return "There.";
    });
    const { id: jobId } = await fixture.waitForChatJob();
    snapshotTaken.resolve();
    return jobId;
  }

  return Object.assign(fixture, { runJob, editAsUser, startTypedTurn });
}

/** Rewinds the files that the dialog selects by default, and returns the result with the preview. */
export async function rewindDefaultSelection(fixture, ref) {
  const preview = await fixture.call(previewRewindRpc, { ...ref, isUndo: false });
  const files = preview.files.filter(
    ({ path, state }) => state === "ready" && !preview.unselectedPaths.includes(path),
  );
  const result = files.length > 0 ? await fixture.call(runRewindRpc, { ...ref, isUndo: false, files }) : {};
  return { ...result, preview };
}

/** Returns each change's attribution by its path. */
export function getAttributions({ changes }) {
  return Object.fromEntries(changes.map(({ path, attribution }) => [path, attribution]));
}
