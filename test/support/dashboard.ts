// Helpers for the browser tests of the dashboard and of the plugin's cards and pills in a chat.
import { listOpenJobsRpc, listPastJobsRpc } from "../../src/contracts/jobs";
import { openPage, runCommand } from "./browser";
import { startTeamFixture } from "./team-fixture";

export function getAgentCard(page, text) {
  return page.getByTestId("agent-card").filter({ hasText: text });
}

export function getAttentionItem(page, text) {
  return page.getByTestId("need").filter({ hasText: text });
}

export function getTaskRow(page, text) {
  return page.getByTestId("task").filter({ hasText: text });
}

/** Returns the ids of the agents that have a card, from top to bottom. */
export function listCardAgentIds(page) {
  return page
    .getByTestId("agent-card")
    .evaluateAll((cards) => cards.map(({ id }) => id.slice("agent-".length)));
}

export async function openDashboard(fixture, pageOptions = { width: 1400, height: 1200 }) {
  const page = await openPage(fixture, pageOptions);
  await runCommand(page, "Agent dashboard");
  return page;
}

/** Creates an agent that does not belong to the plugin. */
export function createAgent(
  fixture,
  title,
  { parentId, workspaceId = fixture.workspaceId, ...overrides } = {},
) {
  const config = { provider: "claude/claude-sonnet-5-5", modeId: "default" };
  const labels = parentId ? { "paseo.parent-agent-id": parentId } : {};
  return fixture.paseo.workspaces.ref(workspaceId).agents.create({ config, title, labels, ...overrides });
}

/** Starts the team fixture with methods that cover all of its jobs. A role's default provider is Claude. */
export async function startDashboardTeam({ roles, delegation = {}, ...fixtureOptions }) {
  const fixture = await startTeamFixture({
    ...fixtureOptions,
    roles: roles.map((role) => ({ provider: "claude", ...role })),
    team: { delegation },
  });
  const { agentId: leadAgentId } = await fixture.getLead();

  async function delegateJob(tasks, title = "The job") {
    const { isError, text } = await fixture.callLeadTool("delegate", { tasks, title });
    if (isError) throw new Error(text);
  }

  /** Returns the tasks of the open jobs, then those of the first page of the history. */
  async function listAllTasks() {
    const openJobs = await fixture.call(listOpenJobsRpc);
    const { jobs: pastJobs } = await fixture.call(listPastJobsRpc);
    return [...openJobs, ...pastJobs].flatMap((job) => job.tasks);
  }

  /** Returns the state of each task by its key. */
  async function getTaskStates() {
    const tasks = await listAllTasks();
    return Object.fromEntries(tasks.map(({ key, state }) => [key, state]));
  }

  return Object.assign(fixture, { leadAgentId, delegateJob, listAllTasks, getTaskStates });
}

export function waitUntilJobsClosed(fixture) {
  return fixture.waitUntil(async () => (await fixture.call(listOpenJobsRpc)).length === 0);
}
