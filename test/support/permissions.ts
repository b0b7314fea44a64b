// Extends the team fixture for the tests of what an agent may do.
import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { assignTaskRpc } from "../../src/contracts/jobs";
import { listRosterRpc } from "../../src/contracts/leads";
import { previewPermissionsRpc } from "../../src/contracts/permissions";
import { shareTeamRpc } from "../../src/contracts/teams";
import { createTempDirectory } from "./files";
import { startTeamFixture } from "./team-fixture";

const TEAM_FILE = ".agents/team.json";
/** Long enough for a real provider. */
const TASK_TIMEOUT_MS = 200_000;

function createEscapingLink(checkoutDirectory) {
  symlinkSync("../../other", join(checkoutDirectory, "src/ui/link"));
}

/**
 * Calls `startTeamFixture` with `options`, but leaves the team unapplied. The project has the link `src/ui/link`, which
 * points out of `src/ui` to `other`. The lead runs its provider's default model.
 */
export async function startPermissionFixture({ lead = {}, files = {}, ...options }) {
  const fixture = await startTeamFixture({
    teamFile: TEAM_FILE,
    lead: { model: undefined, ...lead },
    files: { "src/ui/a.txt": "old\n", "other/a.txt": "old\n", ...files },
    shouldApply: false,
    ...options,
  });
  createEscapingLink(fixture.root);
  let taskWorkspaceId = fixture.workspaceId;

  function previewPermissions(teammate) {
    return fixture.call(previewPermissionsRpc, { teammate, directory: fixture.root });
  }

  /** Shares the applied team with a new linked worktree, where later tasks then run. Returns its directory. */
  async function moveToWorktree() {
    const { projectId } = fixture;
    const source = { kind: "worktree", cwd: fixture.root, projectId, branchName: "linked" } as const;
    const workspace = await fixture.paseo.workspaces.create({ title: "Linked", source });
    taskWorkspaceId = workspace.id;
    await fixture.call(shareTeamRpc, { projectId, file: TEAM_FILE, workspaceId: workspace.id });
    const directory = workspace.current().workspaceDirectory;
    createEscapingLink(directory);
    return directory;
  }

  /** Assigns a task to a role, calls `script` with the task's turn, and returns its result once the task has ended. */
  async function runInRoleTurn(roleName, script, mode: "complete" | "review" = "complete") {
    const { leads } = await fixture.call(listRosterRpc);
    const { id: leadId, members } = leads.find(({ workspace }) => workspace.workspaceId === taskWorkspaceId);
    const memberId = members.find(({ name }) => name === roleName).id;
    let scriptResult;
    fixture.script(async (turn) => {
      scriptResult ??= Promise.resolve(turn).then(script);
      await Promise.allSettled([scriptResult]);
      return "done";
    });
    const { jobId } = await fixture.call(assignTaskRpc, {
      to: { leadId, memberId },
      objective: "Try everything.",
      mode,
    });
    const task = await fixture.waitForTaskEnd(jobId, undefined, TASK_TIMEOUT_MS);
    if (!scriptResult) throw new Error(`Role ${roleName} never started a turn: ${JSON.stringify(task)}`);
    return scriptResult;
  }

  return Object.assign(fixture, { previewPermissions, moveToWorktree, runInRoleTurn });
}

/**
 * Waits until the plugin has seen a restricted agent's pending requests, and returns the first that it left open.
 * The plugin answers in order, so it has seen them once it has denied a later request.
 */
export async function findOpenRequest(host, turn) {
  await turn.request({
    name: "Write",
    kind: "tool",
    input: { file_path: join(host.tempDirectory, "outside.txt") },
  });
  const agent = await host.getAgent(turn.agent.id);
  return agent.pendingPermissions[0];
}

/** Returns a PATH for the plugin with git and a shell but no bubblewrap. `scriptsByName` adds programs to it. */
export function createPathWithoutSandbox(scriptsByName = {}) {
  const directory = createTempDirectory(scriptsByName);
  for (const name of ["git", "sh", "node", "npm"]) {
    const programPath = execFileSync("which", [name], { encoding: "utf8" }).trim();
    symlinkSync(programPath, join(directory, name));
  }
  for (const name of Object.keys(scriptsByName)) chmodSync(join(directory, name), 0o755);
  return directory;
}
