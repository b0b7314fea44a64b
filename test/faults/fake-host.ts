// A Paseo daemon and its agents on a virtual clock.

const PARENT_LABEL = "paseo.parent-agent-id";

const PROVIDER = {
  id: "claude",
  baseProviderId: "claude",
  label: "Claude",
  isReady: true,
  status: "ready",
  defaultModeId: "auto",
  models: [{ id: "model", label: "Model" }],
  modes: ["default", "auto"].map((id) => ({ id, label: id })),
};

/**
 * `simulateAgentTurn(agent, prompt)` returns `{ durationMs, answer?, error?, onEnd? }`. `emitEvent` receives each hook
 * event with the agent's snapshot.
 */
export function createFakeHost({ clock, directory, simulateAgentTurn, emitEvent }) {
  const agents = new Map();
  const getTimestamp = () => new Date(clock.now()).toISOString();

  function toSnapshot({ id, status, archivedAt, lastUserMessageAt, labels, lastError }) {
    return {
      id,
      status,
      archivedAt,
      lastUserMessageAt,
      labels,
      lastError,
      cwd: directory,
      workspaceId: "w",
      pendingPermissions: [],
    };
  }

  function appendToTimeline(agent, item) {
    agent.timeline.push({ item, turnId: agent.turn.id, timestamp: getTimestamp() });
  }

  function emitAgentEvent(agent, event) {
    emitEvent({ ...event, agentId: agent.id }, toSnapshot(agent));
  }

  /** A new process numbers its turns from the start, and its restored timeline has no turn ids. */
  function startProcess(agent) {
    if (agent.hasProcess) return;
    Object.assign(agent, { hasProcess: true, status: "idle", turnCount: 0 });
    agent.timeline = agent.timeline.map(({ item, timestamp }) => ({ item, timestamp }));
  }

  function endTurn(agent, outcome) {
    const turnId = agent.turn.id;
    const status = outcome.kind === "failed" ? "error" : "idle";
    Object.assign(agent, { turn: null, status, lastError: outcome.error?.message });
    emitAgentEvent(agent, { type: "turnEnded", turnId, outcome });
  }

  function cancelTurn(agent, reason) {
    if (agent.turn) endTurn(agent, { kind: "canceled", reason });
  }

  function startTurn(agent, text, { shouldSteer }) {
    startProcess(agent);
    if (!shouldSteer) cancelTurn(agent, "replaced");
    if (!agent.turn) agent.turnCount += 1;
    const turn = { id: `turn-${agent.turnCount}` };
    Object.assign(agent, { turn, status: "running", archivedAt: null, lastUserMessageAt: getTimestamp() });
    appendToTimeline(agent, { type: "user_message", text });
    emitAgentEvent(agent, { type: "turnStarted" });
    const { durationMs, answer, error, onEnd } = simulateAgentTurn(agent, text);
    // A model may say "done" and continue working.
    appendToTimeline(agent, { type: "assistant_message", text: "The first part is\ndone" });
    appendToTimeline(agent, { type: "tool_call", status: "completed", detail: { type: "read" } });
    clock.schedule(durationMs, () => {
      if (agent.turn !== turn) return;
      if (!error) appendToTimeline(agent, { type: "assistant_message", text: answer });
      onEnd?.();
      endTurn(agent, error ? { kind: "failed", error: { message: error } } : { kind: "completed" });
    });
  }

  function listActiveAgents() {
    return [...agents.values()].filter(({ archivedAt }) => !archivedAt);
  }

  function archiveAgent(agentId) {
    const agent = agents.get(agentId);
    cancelTurn(agent, "archived");
    Object.assign(agent, { status: "closed", hasProcess: false, archivedAt: getTimestamp() });
    emitAgentEvent(agent, { type: "archived" });
    for (const child of listActiveAgents().filter(({ labels }) => labels[PARENT_LABEL] === agentId)) {
      archiveAgent(child.id);
    }
  }

  /** The methods of `Host`, but synchronous. */
  const api = {
    listProviders: () => [PROVIDER],
    hasAutoAccept: () => false,
    listWorkspaces: () => [{ id: "w" }],
    findAgent: (agentId) => (agents.has(agentId) ? toSnapshot(agents.get(agentId)) : null),
    listAgents: ({ labels }) =>
      listActiveAgents()
        .filter((agent) => Object.entries(labels).every(([name, value]) => agent.labels[name] === value))
        .map(toSnapshot),
    createAgent(_workspaceId, { agentId: id, labels, config }) {
      agents.set(id, {
        id,
        labels,
        config,
        status: "idle",
        hasProcess: true,
        turnCount: 0,
        timeline: [],
        lastUserMessageAt: null,
      });
    },
    isWorking: (agentId) => Boolean(agents.get(agentId).turn),
    sendMessage: (agentId, text) => startTurn(agents.get(agentId), text, { shouldSteer: true }),
    archiveAgent,
    detachAgent(agentId) {
      delete agents.get(agentId).labels[PARENT_LABEL];
    },
    readTimeline(agentId) {
      const agent = agents.get(agentId);
      if (!agent.archivedAt) startProcess(agent);
      return { agent: toSnapshot(agent), entries: [...agent.timeline], hasOlder: false, startCursor: null };
    },
    watchToolCalls: () => async () => undefined,
    appendCard: () => undefined,
  };

  return {
    agents,
    api,
    listActiveAgents,
    sendUserMessage: (agent, text) => startTurn(agent, text, { shouldSteer: false }),
    stopTurn: (agent) => cancelTurn(agent, "stopped"),
    /** After a hard restart, an agent that was working still has the status `running`. */
    restart({ isHard }) {
      for (const agent of agents.values()) {
        Object.assign(agent, {
          status: isHard && agent.turn ? "running" : "closed",
          turn: null,
          hasProcess: false,
        });
      }
    },
  };
}
