// Calls every RPC, tool and command, in an order in which a user could reach them. `fixture.call` is not timed.
import { join } from "node:path";
import { watchFeedRpc } from "../../src/contracts/change-feed";
import {
  deleteConnectorRpc,
  listConnectorsRpc,
  listConnectorToolsRpc,
  saveConnectorRpc,
} from "../../src/contracts/connectors";
import {
  createConversationRpc,
  deleteConversationRpc,
  enhancePromptRpc,
  handOffConversationRpc,
  listConversationsRpc,
  openConversationRpc,
  readConversationRpc,
  renameConversationRpc,
} from "../../src/contracts/conversations";
import { listNoticesRpc, listProvidersRpc, moveEndpointRpc } from "../../src/contracts/host";
import {
  assignTaskRpc,
  listChangesRpc,
  listOpenJobsRpc,
  listPastJobsRpc,
  listUnattributedChangesRpc,
  readJobRpc,
  readReportRpc,
  runTaskActionRpc,
} from "../../src/contracts/jobs";
import {
  listRosterRpc,
  readDefaultsRpc,
  runLeadActionRpc,
  saveDefaultsRpc,
  setDelegationSettingsRpc,
  startOneOffLeadRpc,
} from "../../src/contracts/leads";
import {
  copyAsRoleRpc,
  deleteTeammateRpc,
  draftTeammateRpc,
  importAgentFileRpc,
  listAgentFilesRpc,
  listSkillsRpc,
  listTeammatesRpc,
  openWorkspaceRpc,
  previewBriefRpc,
  saveRoleRpc,
  saveTeammateRpc,
} from "../../src/contracts/library";
import {
  deleteFactRpc,
  learnFactsRpc,
  listFactsRpc,
  saveFactRpc,
  saveSelectedFactsRpc,
} from "../../src/contracts/memory";
import { grantConsentsRpc, previewPermissionsRpc } from "../../src/contracts/permissions";
import { cancelProposalRpc, planTeamRpc, readProposalRpc } from "../../src/contracts/planner";
import {
  awaitRewindRpc,
  listOverwrittenPathsRpc,
  listRewoundPathsRpc,
  previewRewindRpc,
  readDiffRpc,
  runRewindRpc,
} from "../../src/contracts/rewind";
import { PROPOSAL_SUBJECTS } from "../../src/contracts/teammate-proposals";
import {
  applyTeamRpc,
  copyTeamRpc,
  deleteTeamRpc,
  discardDraftRpc,
  keepDraftRpc,
  listTeamsRpc,
  openTeamRpc,
  reconnectTeamRpc,
  reviewDeletionRpc,
  reviewTeamRpc,
  saveDraftRpc,
  shareTeamRpc,
  startDraftRpc,
  unshareTeamRpc,
} from "../../src/contracts/teams";
import { writeFiles } from "../../test/support/files";
import { parseJobId } from "../../test/support/team-fixture";
import { buildTeammate, createWorkspace, MODEL_CHOICE, waitUntilJobClosed } from "./fixture";

/** By RPC name, the reason why the RPC is not timed. */
export const UNTIMED_RPCS = {
  [awaitRewindRpc.name]: "Only waits for a rewind that takes longer than one call.",
  [listConnectorToolsRpc.name]: "Waits for the user's own MCP server, and reads only one stored record.",
};

const AGENT_FILE_PATH = ".claude/agents/reviewer.md";

/** Starts a planner through `contract`, and returns the proposal for `subject` once it is ready or has failed. */
async function requestProposal({ fixture, timeRpc }, contract, input, subject) {
  const { consents } = await timeRpc(contract, input);
  if (consents.length > 0) throw new Error(`${contract.name} needs a consent, so it started no planner`);
  await fixture.waitUntil(async () => {
    const { state } = await fixture.call(readProposalRpc, { subject });
    return state === "ready" || state === "failed";
  });
  return timeRpc(readProposalRpc, { subject });
}

async function applyDraft({ timeRpc }, target) {
  const { draft } = await timeRpc(openTeamRpc, { target });
  const { plan } = await timeRpc(reviewTeamRpc, { target, draft });
  await timeRpc(applyTeamRpc, {
    target,
    draft,
    seen: plan.seen,
    consents: plan.consents.map(({ id }) => id),
  });
}

async function runTeamOperations(context) {
  const { fixture, timeRpc, round } = context;
  const { projectId } = fixture;
  const target = { workspaceId: await createWorkspace(fixture, `Home ${round}`) };
  const sharedWorkspaceId = await createWorkspace(fixture, `Shared ${round}`);
  const newHomeWorkspaceId = await createWorkspace(fixture, `Moved ${round}`);

  await timeRpc(listTeamsRpc);
  await timeRpc(startDraftRpc, { target });
  const { subject } = await timeRpc(openTeamRpc, { target });
  await requestProposal(context, planTeamRpc, { target, kind: "team", request: "Ship it" }, subject);
  await timeRpc(discardDraftRpc, { target });

  await timeRpc(copyTeamRpc, { projectId, file: ".agents/teams/0.yaml", to: target });
  const { draft } = await timeRpc(openTeamRpc, { target });
  await timeRpc(saveDraftRpc, { target, draft, editor: "bench" });
  await timeRpc(keepDraftRpc, { target });
  await applyDraft(context, target);

  const { row } = await timeRpc(openTeamRpc, { target });
  const teamRef = { projectId, file: row.file };
  await timeRpc(shareTeamRpc, { ...teamRef, workspaceId: sharedWorkspaceId });
  await timeRpc(unshareTeamRpc, { ...teamRef, title: `Shared ${round}` });
  await timeRpc(reconnectTeamRpc, { ...teamRef, workspaceId: newHomeWorkspaceId });
  await timeRpc(reviewDeletionRpc, teamRef);
  await timeRpc(deleteTeamRpc, teamRef);
}

async function runFinishedJobOperations({ fixture, timeRpc, lead }) {
  const to = { leadId: lead.id, memberId: lead.members[0].id };
  const taskRef = await timeRpc(assignTaskRpc, { to, objective: "Edit api/a.txt", mode: "complete" });
  await waitUntilJobClosed(fixture, taskRef.jobId);
  await timeRpc(readJobRpc, taskRef);
  await timeRpc(readReportRpc, taskRef);
  await timeRpc(listChangesRpc, taskRef);
  await timeRpc(listUnattributedChangesRpc, taskRef);
  await timeRpc(listRewoundPathsRpc, taskRef);
  await timeRpc(listOverwrittenPathsRpc, taskRef);
  await timeRpc(readDiffRpc, { ...taskRef, path: "api/a.txt" });
  const { files } = await timeRpc(previewRewindRpc, { ...taskRef, isUndo: false });
  await timeRpc(runRewindRpc, { ...taskRef, isUndo: false, files });
  await timeRpc(listPastJobsRpc, { projectId: fixture.projectId });
}

async function runActiveJobOperations({ fixture, timeRpc, timeTool, round }) {
  const tasks = ["a", "b"].map((id) => ({ id, role: "web", objective: `${id}${round}: Wait here.` }));
  const jobId = parseJobId(await timeTool("delegate", { tasks }));
  await fixture.waitForTaskState(jobId, "a", "running");
  await timeRpc(listOpenJobsRpc);
  await timeTool("status", {});
  const { b: queuedTask } = await fixture.getTasks(jobId);
  await timeRpc(runTaskActionRpc, { jobId, taskId: queuedTask.id, action: { type: "cancel" } });
  await timeTool("cancel", { job: jobId });
  await waitUntilJobClosed(fixture, jobId);
}

async function runLeadOperations({ fixture, timeRpc, lead }) {
  await timeRpc(listProvidersRpc);
  await timeRpc(listNoticesRpc);
  await timeRpc(moveEndpointRpc);
  await timeRpc(listRosterRpc);
  await timeRpc(watchFeedRpc, { cursor: null });
  const defaults = await timeRpc(readDefaultsRpc);
  await timeRpc(saveDefaultsRpc, defaults);
  await timeRpc(setDelegationSettingsRpc, { leadId: lead.id, delegationSettings: lead.delegationSettings });
  await timeRpc(runLeadActionRpc, { leadId: lead.id, action: "pause" });
  await timeRpc(runLeadActionRpc, { leadId: lead.id, action: "resume" });
  const teammate = buildTeammate("Any");
  const { consents } = await timeRpc(previewPermissionsRpc, { teammate, directory: fixture.root });
  await timeRpc(grantConsentsRpc, { ids: consents.map(({ id }) => id) });
  const oneOffLead = { ...MODEL_CHOICE, effort: "", authority: "edit" };
  await timeRpc(startOneOffLeadRpc, { workspaceId: fixture.workspaceId, lead: oneOffLead });
}

async function runLibraryOperations(context) {
  const { fixture, timeRpc, round } = context;
  const { projectId, root: directory } = fixture;
  writeFiles(directory, {
    [AGENT_FILE_PATH]: "---\nname: reviewer\ndescription: Reviews.\n---\nReview it.\n",
  });
  await timeRpc(listTeammatesRpc);
  await timeRpc(listAgentFilesRpc, { projectId });
  await timeRpc(importAgentFileRpc, { path: join(directory, AGENT_FILE_PATH) });
  await timeRpc(listSkillsRpc, { directory });
  await timeRpc(openWorkspaceRpc, { directory });

  const subject = PROPOSAL_SUBJECTS.draft;
  await requestProposal(context, draftTeammateRpc, { projectId, request: "A reviewer" }, subject);
  await timeRpc(cancelProposalRpc, { subject });

  const teammate = buildTeammate(`New ${round}`);
  const { entry } = await timeRpc(saveTeammateRpc, { projectDirectories: [directory], teammate });
  await timeRpc(copyAsRoleRpc, { id: entry.id, existingNames: [], defaultProvider: "claude" });
  await timeRpc(saveRoleRpc, { projectId, role: buildTeammate(`Role ${round}`) });
  await timeRpc(deleteTeammateRpc, { id: entry.id });

  await timeRpc(saveConnectorRpc, { name: "tracker", server: { type: "stdio", address: "tracker" } });
  await timeRpc(listConnectorsRpc);
  await timeRpc(deleteConnectorRpc, { name: "tracker" });
}

async function runMemoryOperations(context, memberId) {
  const { timeRpc } = context;
  const { agentId } = await requestProposal(
    context,
    learnFactsRpc,
    { memberId },
    PROPOSAL_SUBJECTS.facts(memberId),
  );
  await timeRpc(saveSelectedFactsRpc, { memberId, agentId, selectedIndexes: [0] });
  await timeRpc(saveFactRpc, { memberId, key: "deploys", content: "Never on Friday." });
  const { facts } = await timeRpc(listFactsRpc, { memberId, query: "friday" });
  await timeRpc(deleteFactRpc, { memberId, id: facts[0].id });
}

async function runConversationOperations(context) {
  const { fixture, timeRpc, lead } = context;
  const [memberId, targetMemberId] = lead.members.map(({ id }) => id);
  const waitUntilAllJobsClosed = () =>
    fixture.waitUntil(async () => (await fixture.call(listOpenJobsRpc)).length === 0);

  await timeRpc(previewBriefRpc, { memberId });
  const promptSubject = PROPOSAL_SUBJECTS.prompt(memberId);
  await requestProposal(context, enhancePromptRpc, { memberId, request: "Fix it" }, promptSubject);
  const { conversationId } = await timeRpc(createConversationRpc, { memberId, message: "Look around." });
  await waitUntilAllJobsClosed();
  await timeRpc(listConversationsRpc, { memberId });
  await timeRpc(readConversationRpc, { conversationId });
  await timeRpc(openConversationRpc, { conversationId });
  await timeRpc(renameConversationRpc, { conversationId, title: "Renamed" });
  await timeRpc(handOffConversationRpc, {
    conversationId,
    targetMemberId,
    objective: "Go on.",
    shouldIncludeMessages: true,
  });
  await waitUntilAllJobsClosed();
  await runMemoryOperations(context, memberId);
  await timeRpc(deleteConversationRpc, { conversationId });
}

async function runCliOperations({ fixture, timeCommand, allTeamsDirectory }) {
  await timeCommand("check", allTeamsDirectory);
  await timeCommand("import", join(fixture.root, AGENT_FILE_PATH));
}

export const OPERATIONS = [
  runTeamOperations,
  runFinishedJobOperations,
  runActiveJobOperations,
  runLeadOperations,
  runLibraryOperations,
  runConversationOperations,
  runCliOperations,
];
