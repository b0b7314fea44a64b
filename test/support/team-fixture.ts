// A host with a team whose lead and roles run the scripts that a test supplies.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Turn } from "../../preview/daemon/script";
import { assignTaskRpc } from "../../src/contracts/jobs";
import { listRosterRpc, runLeadActionRpc, setDelegationSettingsRpc } from "../../src/contracts/leads";
import type { TaskMode } from "../../src/domain/jobs/model";
import { createDeferred } from "./async";
import { startHost, type HostOptions } from "./host";
import { createJobMethods } from "./job-methods";

const DEFAULT_LEAD = { workspace: "Main", provider: "claude", model: "claude-opus-5-5" };
const TASK_KEY_PATTERN = /^(?:Task|Checks failed after your task) ([\w-]+)/m;

export interface TeamFixtureOptions extends HostOptions {
  roles?: object[];
  /** Overrides fields of the team file's orchestrator. */
  lead?: object;
  /** Overrides top-level fields of the team file. */
  team?: object;
  /** The team file's path, or null to write and apply none. */
  teamFile?: string | null;
  /**
   * The script of each task by its key. `lead` is the lead's, and `other` runs for a prompt that has no task key. A
   * task that has no script, or whose script returns nothing, reports `done`. A later `script(fn)` call replaces them
   * all.
   */
  agentScripts?: Record<string, (turn: Turn) => unknown>;
  shouldApply?: boolean;
  /** Must be false outside a test, where the caller calls `stop`. */
  shouldStopAfterTest?: boolean;
}

/** Returns a role of a team file that may write to the directory `name`. */
export function buildRole(name, overrides = {}) {
  return { name, provider: "claude", model: "claude-sonnet-5-5", folders: [name], ...overrides };
}

/** Returns a task as the lead passes it to the `delegate` tool. */
export function buildTaskInput(id, role, overrides = {}) {
  return { id, role, objective: `Do ${id}.`, ...overrides };
}

/** Returns the job id in the `text` of the `delegate` tool's result. */
export function parseJobId(text) {
  return /^Job (\S+):/.exec(text)[1];
}

/** Returns `files` with each content that is not a string serialized as JSON. */
export function serializeFiles(files) {
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === "string" ? content : JSON.stringify(content),
  ]);
  return Object.fromEntries(entries);
}

/** Starts a host, writes a team file and applies it. Content in `files` that is not a string is written as JSON. */
export async function startTeamFixture({
  roles = [buildRole("api"), buildRole("ui"), buildRole("docs")],
  lead = {},
  team = {},
  teamFile = ".agents/teams/product.json",
  files = {},
  agentScripts = {},
  shouldApply = teamFile !== null,
  shouldStopAfterTest = true,
  ...hostOptions
}: TeamFixtureOptions = {}) {
  const orchestrator = { ...DEFAULT_LEAD, ...lead };
  const definition = { version: 1, goal: "Ship it.", orchestrator, roles, ...team };
  const projectFiles = teamFile === null ? files : { [teamFile]: definition, ...files };
  const host = await startHost({ ...hostOptions, files: serializeFiles(projectFiles) });
  const scriptsByMessage = new Map();

  host.script(async (turn) => {
    const messageScript = scriptsByMessage.get(turn.prompt);
    if (messageScript) return messageScript(turn);
    if (turn.agent.labels["agent-teams.kind"] === "lead") return agentScripts.lead?.(turn) ?? "Noted.";
    const key = TASK_KEY_PATTERN.exec(turn.prompt)?.[1] ?? "other";
    return (await agentScripts[key]?.(turn)) ?? `Report of ${key}.\ndone`;
  });

  /** Applies the team file. If `mutateDefinition` is passed, it first changes the file's content in place. */
  async function applyTeamFile(mutateDefinition?) {
    if (mutateDefinition) {
      mutateDefinition(definition);
      writeFileSync(join(host.root, teamFile), JSON.stringify(definition));
    }
    return host.applyTeam();
  }

  async function getLead() {
    const { leads } = await host.call(listRosterRpc);
    return leads[0];
  }

  /** Sends `text` to an agent, which runs `script` for that turn. Resolves once the turn has started. */
  async function sendUserMessage(agentId, script, text = `Message ${scriptsByMessage.size + 1}`) {
    scriptsByMessage.set(text, script);
    await host.paseo.agents.ref(agentId).send(text);
  }

  /** Waits until the lead is idle, makes it call the tool `name`, and returns the tool's result. */
  async function callLeadTool(name, input?) {
    const { agentId } = await getLead();
    await host.waitUntil(async () => (await host.getAgent(agentId)).status !== "running");
    const result = createDeferred<{ isError: boolean; text: string }>();
    await sendUserMessage(agentId, async (turn) => {
      result.resolve(await turn.tool(name, input));
      return "Waiting.";
    });
    return result;
  }

  /** Makes the lead delegate `tasks`, and returns the new job's id. */
  async function delegateTasks(...tasks) {
    const { isError, text } = await callLeadTool("delegate", { tasks });
    if (isError) throw new Error(text);
    return parseJobId(text);
  }

  /** Assigns a task to a role as the user does, and returns the new job's id. */
  async function assignTask(roleName, objective, mode: TaskMode = "complete") {
    const { id: leadId, members } = await getLead();
    const memberId = members.find((member) => member.name === roleName).id;
    const { jobId } = await host.call(assignTaskRpc, { to: { leadId, memberId }, objective, mode });
    return jobId;
  }

  async function runLeadAction(action) {
    const { id: leadId } = await getLead();
    await host.call(runLeadActionRpc, { leadId, action });
  }

  /** Overrides the settings in `changes`, and keeps the others. */
  async function updateDelegationSettings(changes) {
    const { id: leadId, delegationSettings } = await getLead();
    await host.call(setDelegationSettingsRpc, {
      leadId,
      delegationSettings: { ...delegationSettings, ...changes },
    });
  }

  async function listRoleAgents({ includeArchived = false } = {}) {
    const filter = { labels: { "agent-teams.kind": "role" }, includeArchived, includeBackground: true };
    const { entries } = await host.paseo.agents.list({ filter });
    return entries.map(({ agent }) => agent);
  }

  function hasFile(path) {
    return existsSync(join(host.root, path));
  }

  function readFile(path) {
    return readFileSync(join(host.root, path), "utf8");
  }

  try {
    if (shouldApply) await applyTeamFile();
  } catch (error) {
    await host.stop();
    throw error;
  }

  const fixture = {
    ...host,
    ...createJobMethods(host),
    teamFile,
    agentScripts,
    applyTeamFile,
    getLead,
    sendUserMessage,
    callLeadTool,
    delegateTasks,
    assignTask,
    runLeadAction,
    updateDelegationSettings,
    listRoleAgents,
    hasFile,
    readFile,
  };
  // `openPage` replaces `fixture.stop`, so helpers must extend this object with `Object.assign` rather than copy it.
  if (shouldStopAfterTest) onTestFinished(() => fixture.stop());
  return fixture;
}

/** Starts a team fixture that fails the test if the plugin logs anything. */
export async function startStrictTeamFixture(options: TeamFixtureOptions = {}) {
  const fixture = await startTeamFixture(options);
  onTestFinished(() => expect(fixture.logs).toEqual([]));
  return fixture;
}
