// A probed host with scripted agents, and the steps that the data set, the operations and the screens share.
import { randomUUID } from "node:crypto";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { blockUntilCancelled } from "../../test/support/async";
import { parseJobId, startTeamFixture } from "../../test/support/team-fixture";
import { createProbe } from "../support/probe";

export const ROLE_NAMES = ["api", "web", "docs", "tests"];
export const MODEL_CHOICE = { provider: "claude", model: "claude-sonnet-5-5" };

export function buildText(sentenceCount) {
  return "Keep changes small, and run the tests before reporting. ".repeat(sentenceCount);
}

export function buildTeammate(name, overrides = {}) {
  return {
    name,
    title: "Specialist",
    description: buildText(1),
    instructions: buildText(6),
    rules: buildText(2),
    ...MODEL_CHOICE,
    ...overrides,
  };
}

export function buildTeam(workspaceTitle) {
  return {
    version: 1,
    goal: `Ship the part called ${workspaceTitle}`,
    orchestrator: { workspace: workspaceTitle, ...MODEL_CHOICE },
    roles: ROLE_NAMES.map((name) =>
      buildTeammate(name, { folders: [name], handoff: name === "api" ? ["web"] : [] }),
    ),
  };
}

/** Returns a response that is valid for every type of proposal. */
function buildPlannerResponse() {
  const facts = [{ key: randomUUID(), content: buildText(1), conversation: 1 }];
  return JSON.stringify({
    ...buildTeam("New"),
    teammate: buildTeammate("Drafted"),
    prompt: buildText(2),
    facts,
  });
}

async function runAgentTurn(turn) {
  const kind = turn.agent.labels["agent-teams.kind"];
  if (kind === "lead") return "Noted.";
  if (kind === "planner") return buildPlannerResponse();
  // A prompt may quote earlier tasks, so an instruction counts only if no other task follows it.
  if (/Wait here\.(?![^]*Task )/.test(turn.prompt)) return blockUntilCancelled(turn);
  const path = /Edit (\S+\.txt)(?![^]*Task )/.exec(turn.prompt)?.[1];
  if (path) await turn.write(path, randomUUID());
  return `${buildText(15)}\ndone`;
}

export async function startScaleFixture() {
  const { hostOptions, readSample } = createProbe();
  const fixture = await startTeamFixture({
    ...hostOptions,
    teamFile: null,
    files: Object.fromEntries(ROLE_NAMES.map((name) => [`${name}/a.txt`, "old\n"])),
    shouldStopAfterTest: false,
  });
  fixture.script(runAgentTurn);
  return Object.assign(fixture, { readSample });
}

/** Returns the new workspace's id. */
export async function createWorkspace(fixture, title, path = fixture.root) {
  const workspace = await fixture.paseo.workspaces.create({ title, source: { kind: "directory", path } });
  return workspace.id;
}

/** Calls a tool as the lead's provider would, without a turn, and returns the result's text. */
export async function callToolOverHttp(fixture, leadAgentId, name, input) {
  const { url, headers } = fixture.inspect(leadAgentId).config.mcpServers.team;
  const response = await fetch(url, {
    method: "POST",
    headers: {
      ...headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
  });
  const { isError, content } = (await response.json()).result;
  if (isError) throw new Error(content[0].text);
  return content[0].text;
}

export function waitUntilJobClosed(fixture, jobId) {
  return fixture.waitUntil(async () => (await fixture.call(listOpenJobsRpc)).every(({ id }) => id !== jobId));
}

/** Delegates one task to each role, and returns the job's id once the lead has received the results. */
export async function runFourTaskJob(fixture, leadAgentId) {
  const tasks = ROLE_NAMES.map((role) => ({
    id: role,
    role,
    objective: `Edit ${role}/a.txt ${randomUUID()}`,
  }));
  const jobId = parseJobId(await callToolOverHttp(fixture, leadAgentId, "delegate", { tasks }));
  await fixture.waitUntil(() =>
    fixture.turns.some(({ prompt, endedAt }) => endedAt && prompt.includes(`Job ${jobId} has`)),
  );
  await waitUntilJobClosed(fixture, jobId);
  return jobId;
}
