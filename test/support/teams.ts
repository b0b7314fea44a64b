// Extends the team fixture with the actions of a user in the team editor and the team list.
import { assignTaskRpc } from "../../src/contracts/jobs";
import { listRosterRpc } from "../../src/contracts/leads";
import {
  applyTeamRpc,
  listTeamsRpc,
  openTeamRpc,
  saveDraftRpc,
  type Target,
} from "../../src/contracts/teams";
import { writeFiles } from "./files";
import { buildRole, serializeFiles, startTeamFixture } from "./team-fixture";

export const TEAM_FILE = ".agents/teams/shop.json";
export const OTHER_TEAM_FILE = ".agents/teams/zoo.json";
export const LEGACY_TEAM_FILE = ".agents/team.json";
export const PARENT_LABEL = "paseo.parent-agent-id";

const PAGE_SIZE = 200;

/** Returns the content of a team file whose home has the title `workspace`. */
export function buildTeam(
  workspace = "Main",
  roles = [buildRole("api"), buildRole("ui")],
  overrides = undefined,
) {
  const orchestrator = {
    workspace,
    provider: "claude",
    model: "claude-opus-5-5",
    ...overrides?.orchestrator,
  };
  return { version: 1, roles, ...overrides, orchestrator };
}

/** Returns the pattern with which `rejects.toMatchObject` matches an RPC that failed with `messageKey`. */
export function buildExpectedError(messageKey) {
  return { failure: { reason: { key: messageKey } } };
}

async function listAllPages(api, filter = {}) {
  const entries = [];
  let cursor;
  do {
    const page = await api.list({
      filter: { includeBackground: true, ...filter },
      page: { limit: PAGE_SIZE, cursor },
    });
    entries.push(...page.entries);
    cursor = page.pageInfo.nextCursor;
  } while (cursor);
  return entries;
}

/** Starts the team fixture with `files` as its only files and with no team applied. */
export async function startWithTeamFiles(files: object = { [TEAM_FILE]: buildTeam() }, options = {}) {
  const fixture = await startTeamFixture({ ...options, teamFile: null, files });
  const { paseo, projectId, root } = fixture;
  const mainTarget = { workspaceId: fixture.workspaceId };

  function openTeam(target: Target = mainTarget) {
    return fixture.call(openTeamRpc, { target });
  }

  /** Saves the draft of `target` after `mutateTeam` has changed its team in place, and returns the draft. */
  async function editDraft(mutateTeam, target: Target = mainTarget) {
    const { draft } = await openTeam(target);
    mutateTeam(draft.team);
    await fixture.call(saveDraftRpc, { target, draft, editor: "test" });
    return draft;
  }

  /** Unlike `applyTeam`, sends the request also for a draft with errors. */
  async function applyDraft(target?) {
    const { input } = await fixture.reviewTeam(target);
    return fixture.call(applyTeamRpc, input);
  }

  async function getProjectRow() {
    const projectRows = await fixture.call(listTeamsRpc);
    return projectRows.find((projectRow) => projectRow.projectId === projectId);
  }

  async function listAgents(filter?) {
    const entries = await listAllPages(paseo.agents, filter);
    return entries.map(({ agent }) => agent);
  }

  function listWorkspaces() {
    return listAllPages(paseo.workspaces);
  }

  async function listWorkspaceTitles() {
    const workspaces = await listWorkspaces();
    return workspaces.map(({ name }) => name).sort();
  }

  async function isAgentActive(agentId) {
    const agent = await fixture.getAgent(agentId);
    return !agent.archivedAt;
  }

  /** Returns the new workspace as a target. A `workspaceProjectId` of null creates a project for `path`. */
  async function createWorkspace(title, path = root, workspaceProjectId = projectId) {
    const source = { kind: "directory", path, projectId: workspaceProjectId ?? undefined } as const;
    const { id } = await paseo.workspaces.create({ title, source });
    return { workspaceId: id };
  }

  /** Creates an agent that the plugin did not start, and returns its id. */
  async function createExternalAgent(
    title,
    labels,
    { workspaceId } = mainTarget,
    provider = "claude/claude-sonnet-5-5",
  ) {
    const { id } = await paseo.workspaces
      .ref(workspaceId)
      .agents.create({ title, labels, config: { provider } });
    return id;
  }

  /** Runs one task of a role to its end, and returns the id of the role's agent. */
  async function runRoleTask(roleName, leadIndex = 0) {
    const { leads } = await fixture.call(listRosterRpc);
    const { id: leadId, members } = leads[leadIndex];
    const to = { leadId, memberId: members.find(({ name }) => name === roleName).id };
    const { jobId } = await fixture.call(assignTaskRpc, { to, objective: "Look around.", mode: "complete" });
    const task = await fixture.waitForTaskEnd(jobId);
    return task.lastAttempt.agentId;
  }

  return Object.assign(fixture, {
    mainTarget,
    teamRef: { projectId, file: TEAM_FILE },
    openTeam,
    editDraft,
    applyDraft,
    getProjectRow,
    listAgents,
    listAgentsOfKind: (kind) => listAgents({ labels: { "agent-teams.kind": kind } }),
    listWorkspaces,
    listWorkspaceTitles,
    isAgentActive,
    createWorkspace,
    createExternalAgent,
    runRoleTask,
    writeFiles: (newFiles) => writeFiles(root, serializeFiles(newFiles)),
  });
}
