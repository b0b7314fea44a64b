// A confined role runs in a background workspace of its own, which must not outlive its team's workspace.
import { relative } from "node:path";
import { describe, expect, test } from "vitest";
import { assignTaskRpc } from "../../src/contracts/jobs";
import { listRosterRpc, runLeadActionRpc } from "../../src/contracts/leads";
import { deleteTeamRpc, shareTeamRpc, unshareTeamRpc } from "../../src/contracts/teams";
import { blockUntilCancelled } from "../support/async";
import { buildRole, buildTaskInput, startTeamFixture } from "../support/team-fixture";

function startConfinedTeam(agentScripts = {}) {
  return startTeamFixture({ roles: [buildRole("api", { confined: true })], agentScripts });
}

/** Runs a task in the confined role of the lead in `workspaceId`, and then stops that lead's roles. */
async function runTaskAndStop(fixture, workspaceId) {
  const { leads } = await fixture.call(listRosterRpc);
  const { id: leadId, members } = leads.find(({ workspace }) => workspace.workspaceId === workspaceId);
  const assignee = { leadId, memberId: members[0].id };
  const { jobId } = await fixture.call(assignTaskRpc, {
    to: assignee,
    objective: "Do it.",
    mode: "complete",
  });
  await fixture.waitForTaskState(jobId, "api", "done");
  await fixture.call(runLeadActionRpc, { leadId, action: "stop" });
}

/** Returns the id of a new workspace with which the team is shared. */
async function createSharedWorkspace(fixture, title, source) {
  const { projectId, teamFile } = fixture;
  const { id: workspaceId } = await fixture.paseo.workspaces.create({
    title,
    source: { ...source, projectId },
  });
  await fixture.call(shareTeamRpc, { projectId, file: teamFile, workspaceId });
  return workspaceId;
}

/** Expects both visible workspaces, and a background workspace in each of `expectedDirectories` only. */
async function expectBackgroundWorkspaces(fixture, expectedDirectories) {
  const { entries } = await fixture.paseo.workspaces.list({ filter: { includeBackground: true } });
  expect(entries.filter(({ background }) => !background)).toHaveLength(2);
  const directories = entries
    .filter(({ background }) => background)
    .map(({ workspaceDirectory }) => relative(fixture.root, workspaceDirectory));
  expect(directories).toEqual(expectedDirectories);
}

describe("archiving the team's workspace", () => {
  test("interrupts a confined role's running task and fails its queued one", async () => {
    const fixture = await startConfinedTeam({ a: blockUntilCancelled });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"), buildTaskInput("b", "api"));
    const { agentId } = (await fixture.waitForTaskState(jobId, "a", "running")).lastAttempt;
    expect((await fixture.getAgent(agentId)).workspaceId).not.toBe(fixture.workspaceId);

    await fixture.paseo.workspaces.archive(fixture.workspaceId);
    await fixture.waitForTaskState(jobId, "a", "interrupted");
    expect((await fixture.waitForTaskState(jobId, "b", "failed")).reason.key).toBe("host.workspaceGone");
    expect((await fixture.getAgent(agentId)).status).toBe("closed");
    expect(fixture.listTaskTurns("b")).toEqual([]);
  });

  // Paseo archives a workspace's agents first, and other clients see the workspace as open until it has.
  test("interrupts a confined role's task when the lead's agent is archived first", async () => {
    const fixture = await startConfinedTeam({ a: blockUntilCancelled });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    await fixture.waitForTaskState(jobId, "a", "running");
    const countListRequests = () => fixture.requests.plugin["workspaces.list"];
    const initialRequestCount = countListRequests();
    await fixture.paseo.agents.ref((await fixture.getLead()).agentId).archive();
    await fixture.waitUntil(() => countListRequests() > initialRequestCount);

    await fixture.paseo.workspaces.archive(fixture.workspaceId);
    expect((await fixture.waitForTaskState(jobId, "a", "interrupted")).reason.key).toBe("jobs.archived");
  });

  test("fails a later task of an idle confined role", async () => {
    const fixture = await startConfinedTeam();
    await fixture.delegateTasks(buildTaskInput("a", "api"));
    await fixture.waitForLeadNotification();
    const { id: leadId, members } = await fixture.getLead();
    await fixture.paseo.workspaces.archive(fixture.workspaceId);

    const assignee = { leadId, memberId: members[0].id };
    const { jobId } = await fixture.call(assignTaskRpc, {
      to: assignee,
      objective: "More.",
      mode: "complete",
    });
    expect((await fixture.waitForTaskState(jobId, "api", "failed")).reason.key).toBe("host.workspaceGone");
  });
});

describe("the background workspace of a stopped role", () => {
  test.for([
    ["Delete", deleteTeamRpc, []],
    ["Stop sharing", unshareTeamRpc, ["api"]],
  ] as const)("in a worktree is archived by %s", async ([, contract, expectedDirectories]) => {
    const fixture = await startConfinedTeam();
    const workspaceId = await createSharedWorkspace(fixture, "Feature", {
      kind: "worktree",
      branchName: "feature",
    });
    await runTaskAndStop(fixture, workspaceId);
    await fixture.call(contract, { projectId: fixture.projectId, file: fixture.teamFile, title: "Feature" });
    await expectBackgroundWorkspaces(fixture, expectedDirectories);
  });

  test("is kept by Stop sharing if the team's home workspace also uses it", async () => {
    const fixture = await startConfinedTeam();
    await runTaskAndStop(fixture, fixture.workspaceId);
    const workspaceId = await createSharedWorkspace(fixture, "Second", {
      kind: "directory",
      path: fixture.root,
    });
    await runTaskAndStop(fixture, workspaceId);
    await fixture.call(unshareTeamRpc, {
      projectId: fixture.projectId,
      file: fixture.teamFile,
      title: "Second",
    });
    await expectBackgroundWorkspaces(fixture, ["api"]);
  });
});
