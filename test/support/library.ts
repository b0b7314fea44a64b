// A host for the tests of library teammates, their conversations and their memory.
import { onTestFinished } from "vitest";
import { createConversationRpc } from "../../src/contracts/conversations";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { previewBriefRpc, saveTeammateRpc } from "../../src/contracts/library";
import { grantConsentsRpc } from "../../src/contracts/permissions";
import { readProposalRpc, type ProposalStart } from "../../src/contracts/planner";
import { startHost } from "./host";

const ACTIVE_TASK_STATES = ["queued", "running", "checking"];
const FINAL_PROPOSAL_STATES = ["ready", "failed"];

/** Returns a teammate that has every field that it needs to run. */
export function buildTeammate(name, overrides = {}) {
  return {
    name,
    title: "Specialist",
    description: `Does the work of ${name}.`,
    instructions: "Be thorough.",
    rules: "Keep it small.",
    provider: "claude",
    ...overrides,
  };
}

/**
 * Extends `host`, and replaces its agents' scripts with one that reports `done`. `script(fn)` replaces that in turn.
 */
export function addLibraryMethods<Host extends Awaited<ReturnType<typeof startHost>>>(host: Host) {
  const plannerAnswers = [];
  host.script(({ agent }) => {
    const isPlanner = agent.labels["agent-teams.kind"] === "planner";
    return isPlanner ? JSON.stringify(plannerAnswers.shift()) : "Finished.\ndone";
  });

  /** Returns the translation key of the RPC's error, or undefined if it succeeds. */
  async function getErrorKey(contract, input) {
    const result = await host.rpc(contract, input);
    return "reason" in result ? result.reason.key : undefined;
  }

  /** Saves a complete teammate, grants every consent that it needs, and returns its entry. */
  async function addTeammate(name, overrides = {}, projectDirectories = [host.root]) {
    const teammate = buildTeammate(name, overrides);
    const { entry } = await host.call(saveTeammateRpc, { projectDirectories, teammate });
    const { consents } = await host.call(previewBriefRpc, { memberId: entry.id });
    await host.call(grantConsentsRpc, { ids: consents.map(({ id }) => id) });
    return entry;
  }

  async function hasActiveTask() {
    const jobs = await host.call(listOpenJobsRpc);
    return jobs.some(({ tasks }) => tasks.some(({ state }) => ACTIVE_TASK_STATES.includes(state)));
  }

  /**
   * Waits until the turn whose prompt contains `promptText` and every task have ended. Returns that turn with `brief`.
   */
  async function waitForTurnEnd(agentId, promptText) {
    const endedTurn = await host.waitUntil(() =>
      host.turns.find((turn) => turn.agentId === agentId && turn.prompt.includes(promptText) && turn.endedAt),
    );
    await host.waitUntil(async () => !(await hasActiveTask()));
    return { ...endedTurn, brief: host.inspect(agentId).config.systemPrompt };
  }

  /** Starts a conversation with `message`. Returns its ids with the result of `waitForTurnEnd`. */
  async function runConversation(memberId, message, options = {}) {
    const conversation = await host.call(createConversationRpc, { memberId, message, ...options });
    const turn = await waitForTurnEnd(conversation.agentId, message);
    return { ...conversation, ...turn };
  }

  /** Starts a planner that replies with `answers` in order. Returns its final proposal with its first `prompt`. */
  async function runProposal(contract, input, { subject, answers }) {
    plannerAnswers.splice(0, plannerAnswers.length, ...answers);
    const { consents }: ProposalStart = await host.call(contract, input);
    if (consents.length > 0) await host.call(contract, { ...input, consents: consents.map(({ id }) => id) });
    return host.waitUntil(async () => {
      const proposal = await host.call(readProposalRpc, { subject });
      if (!FINAL_PROPOSAL_STATES.includes(proposal.state)) return undefined;
      const firstTurn = host.turns.find(({ agentId }) => agentId === proposal.agentId);
      return { ...proposal, prompt: firstTurn?.prompt };
    });
  }

  return Object.assign(host, { getErrorKey, addTeammate, waitForTurnEnd, runConversation, runProposal });
}

/** `options` go to `startHost`. */
export async function startLibraryFixture(options = {}) {
  const fixture = addLibraryMethods(await startHost(options));
  onTestFinished(() => fixture.stop());
  return fixture;
}
