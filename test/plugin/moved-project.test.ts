import { existsSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { createConversationRpc } from "../../src/contracts/conversations";
import { runLeadActionRpc } from "../../src/contracts/leads";
import { listTeammatesRpc } from "../../src/contracts/library";
import { planTeamRpc } from "../../src/contracts/planner";
import { applyTeamRpc } from "../../src/contracts/teams";
import { buildRole, buildTaskInput, startTeamFixture } from "../support/team-fixture";

const ROLES = [
  buildRole("unconfined"),
  buildRole("confined", { confined: true }),
  buildRole("reader", { authority: "read-only" }),
  buildRole("guided", { authority: "guided" }),
  buildRole("separate", { workspace: "Own workspace" }),
];

/** Returns the project's new directory. */
function moveProject(fixture) {
  const movedRoot = `${fixture.root}-moved`;
  renameSync(fixture.root, movedRoot);
  return movedRoot;
}

function buildExpectedReason(fixture) {
  return { key: "host.directoryMissing", values: { directory: fixture.root } };
}

test("no role starts a task in a moved project, and a retry works once the project is moved back", async () => {
  const fixture = await startTeamFixture({ roles: ROLES });
  const earlierJobId = await fixture.delegateTasks(buildTaskInput("earlier", "unconfined"));
  await fixture.waitForTaskState(earlierJobId, "earlier", "done");
  await fixture.waitForLeadNotification();
  const movedRoot = moveProject(fixture);

  const jobId = await fixture.delegateTasks(...ROLES.map(({ name }) => buildTaskInput(name, name)));
  for (const { name } of ROLES) {
    const task = await fixture.waitForTaskEnd(jobId, name);
    expect(task).toMatchObject({ state: "failed", reason: buildExpectedReason(fixture) });
    expect(fixture.listTaskTurns(name)).toEqual([]);
  }
  expect(existsSync(fixture.root)).toBe(false);

  renameSync(movedRoot, fixture.root);
  await fixture.runTaskAction(jobId, "confined", { type: "retry" });
  await fixture.waitForTaskState(jobId, "confined", "done");
});

test("Apply, Reset, a new chat and the planner fail in a moved project", async () => {
  const fixture = await startTeamFixture({ roles: ROLES });
  const { input: applyInput } = await fixture.reviewTeam();
  const lead = await fixture.getLead();
  const members = await fixture.call(listTeammatesRpc);
  const memberId = members.find(({ teammate }) => teammate.name === "confined").id;
  moveProject(fixture);

  async function expectDirectoryMissing(contract, input) {
    const result = await fixture.rpc(contract, input);
    expect(result, contract.name).toEqual({ ok: false, reason: buildExpectedReason(fixture) });
    expect(existsSync(fixture.root), contract.name).toBe(false);
  }
  await expectDirectoryMissing(applyTeamRpc, applyInput);
  await expectDirectoryMissing(runLeadActionRpc, { leadId: lead.id, action: "reset" });
  await expectDirectoryMissing(createConversationRpc, { memberId });
  await expectDirectoryMissing(planTeamRpc, {
    target: { projectId: fixture.projectId },
    kind: "team",
    request: "Sell tea.",
  });
  expect((await fixture.getAgent(lead.agentId)).archivedAt).toBeFalsy();
});
