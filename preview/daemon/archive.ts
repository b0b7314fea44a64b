import { emitAgentHook, PARENT_LABEL, publishAgentChange } from "./snapshots.ts";
import { getTimestamp, type AgentRecord, type DaemonState } from "./state.ts";
import { cancelTurn, closeSession, runExclusive } from "./turns.ts";

export const OPEN_TAB_LABEL = "paseo.open-agent-tab.preview";

export function detachAgent(state: DaemonState, agent: AgentRecord): void {
  const { [PARENT_LABEL]: _parent, [OPEN_TAB_LABEL]: _tab, ...labels } = agent.labels;
  agent.labels = labels;
  publishAgentChange(state, agent);
}

/** Also archives the children of `agent`. A child in another workspace or open in a tab is detached instead. */
export async function archiveAgent(state: DaemonState, agent: AgentRecord): Promise<string> {
  const archivedAt = await runExclusive(agent, async () => {
    if (agent.archivedAt && !agent.session) return agent.archivedAt;
    cancelTurn(state, agent);
    const timestamp = getTimestamp();
    agent.archivedAt = timestamp;
    agent.attention = null;
    await closeSession(state, agent);
    emitAgentHook(state, "agent.archived", agent, { archivedAt: timestamp });
    return timestamp;
  });
  for (const child of state.agents.values()) {
    if (child.labels[PARENT_LABEL] !== agent.id || child.archivedAt) continue;
    if (child.workspace !== agent.workspace || child.labels[OPEN_TAB_LABEL]) {
      detachAgent(state, child);
    } else {
      await archiveAgent(state, child);
    }
  }
  return archivedAt;
}
