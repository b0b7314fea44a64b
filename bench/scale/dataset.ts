// The data of a host that has been in use for a long time. The teams, the library and one job are created through the
// plugin. The other conversations and jobs are copies, which are saved through the plugin's repositories.
import { join } from "node:path";
import { stringify } from "yaml";
import { listRosterRpc } from "../../src/contracts/leads";
import { saveTeammateRpc } from "../../src/contracts/library";
import { createRepositories } from "../../src/storage/create-repositories";
import { createFileStorage } from "../../src/storage/file-storage";
import { createJobId } from "../../src/storage/repositories/jobs";
import { writeFiles } from "../../test/support/files";
import { initRepository } from "../../test/support/git";
import {
  buildTeam,
  buildTeammate,
  buildText,
  createWorkspace,
  MODEL_CHOICE,
  ROLE_NAMES,
  runFourTaskJob,
} from "./fixture";

export const DEFAULT_DATASET_SIZE = {
  projects: 5,
  teams: 20,
  agents: 200,
  pastTasks: 1000,
  library: 10,
  facts: 100,
};

const PAST_JOB_INTERVAL_MS = 60_000;

function writeTeamFile(projectDirectory, index, workspaceTitle) {
  writeFiles(projectDirectory, { [`.agents/teams/${index}.yaml`]: stringify(buildTeam(workspaceTitle)) });
}

/** Distributes the teams evenly over the projects. The first team is in the host's own workspace. */
async function createTeams(fixture, size) {
  const projectDirectories = [fixture.root];
  for (let index = 1; index < size.projects; index++) {
    const directory = writeFiles(join(fixture.tempDirectory, `project-${index}`), {});
    initRepository(directory);
    projectDirectories.push(directory);
  }
  writeTeamFile(fixture.root, 0, "Main");
  await fixture.applyTeam();
  for (let index = 1; index < size.teams; index++) {
    const title = `Part ${index}`;
    const directory = projectDirectories[index % projectDirectories.length];
    writeTeamFile(directory, index, title);
    await fixture.applyTeam({ workspaceId: await createWorkspace(fixture, title, directory) });
  }
}

/** The plugin must be stopped. Writes are not atomic, because an fsync for each of thousands of records is slow. */
function openRepositories(fixture) {
  const dataDirectory = join(fixture.home, "plugin-data/agent-teams");
  const files = {
    ...createFileStorage(dataDirectory),
    write: (path, text) => writeFiles(dataDirectory, { [path]: text }),
  };
  return createRepositories({ files, changeFeed: { publish() {} }, unreadableRecords: new Map() });
}

/** Creates `count` role agents, each with its own conversation, evenly over `leads` and their members. */
async function copyConversations(fixture, { conversations, recentTranscripts }, leads, count) {
  const [template] = conversations.list();
  const transcript = recentTranscripts.getText(template.id);
  for (let index = 0; index < count; index++) {
    const { id: leadId, workspace, members } = leads[index % leads.length];
    const { workspaceId } = workspace;
    const member = members[Math.floor(index / leads.length) % members.length];
    const { id: agentId } = await fixture.paseo.workspaces.ref(workspaceId).agents.create({
      config: { provider: `${MODEL_CHOICE.provider}/${MODEL_CHOICE.model}` },
      title: `${member.name} ${index}`,
      labels: { "agent-teams": "1", "agent-teams.kind": "role" },
    });
    const conversation = conversations.save({
      ...template,
      id: `c${index}`,
      memberId: member.id,
      leadId,
      workspace,
      isDelegated: false,
      sessions: [{ ...template.sessions[0], agentId, workspaceId, lastProcessedMessageAt: null }],
      lastAgentId: agentId,
    });
    recentTranscripts.save({ id: conversation.id, text: transcript });
  }
}

function copyTask(task, idSuffix) {
  const tryId = task.tryId + idSuffix;
  const attempts = task.attempts.map((attempt) => ({ ...attempt, id: attempt.id + idSuffix, tryId }));
  return { ...task, id: task.id + idSuffix, tryId, attempts };
}

/** Archives older copies of the job `templateId` until the history has `taskCount` tasks. */
function copyPastJobs({ jobs }, templateId, taskCount) {
  const template = jobs.find(templateId);
  for (let index = 1; index < taskCount / template.tasks.length; index++) {
    const id = createJobId(template.workspace.projectId, template.createdAt - index * PAST_JOB_INTERVAL_MS);
    jobs.archive({ ...template, id, tasks: template.tasks.map((task) => copyTask(task, index)) });
  }
}

function saveFacts({ memory }, memberId, count) {
  const facts = Array.from({ length: count }, (_, index) => ({
    id: `f${index}`,
    key: `rule ${index}`,
    content: buildText(2),
    projectId: null,
    updatedAt: index,
  }));
  memory.save({ id: memberId, facts });
}

/** Returns the lead of the first team. Its first role has the facts. */
export async function populateDataset(fixture, size) {
  await createTeams(fixture, size);
  for (let index = 0; index < size.library; index++) {
    const teammate = buildTeammate(`Mate ${index}`);
    await fixture.call(saveTeammateRpc, { projectDirectories: [fixture.root], teammate });
  }
  const { leads } = await fixture.call(listRosterRpc);
  const [lead] = leads;
  const jobId = await runFourTaskJob(fixture, lead.agentId);
  const existingAgentCount = leads.length + ROLE_NAMES.length;
  await fixture.reloadPlugin(async () => {
    const repositories = openRepositories(fixture);
    await copyConversations(fixture, repositories, leads, size.agents - existingAgentCount);
    copyPastJobs(repositories, jobId, size.pastTasks);
    saveFacts(repositories, lead.members[0].id, size.facts);
  });
  return lead;
}

/** Writes as many team files as the data set has into one new directory, and returns that directory. */
export function writeAllTeamFiles(fixture, size) {
  const directory = join(fixture.tempDirectory, "all-teams");
  for (let index = 0; index < size.teams; index++) writeTeamFile(directory, index, `Part ${index}`);
  return directory;
}
