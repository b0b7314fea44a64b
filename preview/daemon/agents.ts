import type { Params } from "../sdk/protocol.ts";
import type { AgentUpdate } from "../sdk/types.ts";
import { archiveAgent, detachAgent } from "./archive.ts";
import { createAgent } from "./create-agent.ts";
import { paginateRows } from "./pagination.ts";
import { getDisplayStatus, STATUS_ORDER, toAgentEntry, toAgentSnapshot } from "./snapshots.ts";
import { runIdempotently, type AgentRecord, type DaemonState, type RequestHandlers } from "./state.ts";
import { appendTimelineItem, readTimeline } from "./timeline.ts";
import { openSession, respondToPermission, runExclusive, sendPrompt, waitForFinish } from "./turns.ts";

const MAX_PLUGIN_ITEM_BYTES = 65_536;

/** Paseo also accepts an exact title or an id prefix as `name`, if it matches exactly one agent. */
function findAgent(state: DaemonState, name: string): AgentRecord | undefined {
  if (state.agents.has(name)) return state.agents.get(name);
  const candidates = [...state.agents.values()].filter(
    ({ id, config }) => id.startsWith(name) || config.title === name,
  );
  return candidates.length === 1 ? candidates[0] : undefined;
}

export function getAgent(state: DaemonState, id: string): AgentRecord {
  const agent = state.agents.get(id);
  if (!agent) throw new Error(`Agent not found: ${id}`);
  return agent;
}

const SORT_KEYS = {
  status_priority: (agent) => STATUS_ORDER.indexOf(getDisplayStatus(agent)),
  created_at: (agent) => agent.createdAt,
  updated_at: (agent) => agent.updatedAt,
  title: (agent) => agent.config.title?.toLowerCase() ?? "",
} satisfies Record<string, (agent: AgentRecord) => string | number>;

function createAgentFilter({ filter = {}, scope }: Params<"agents.list">): (agent: AgentRecord) => boolean {
  const labels = Object.entries(filter.labels ?? {});
  return (agent) =>
    (!agent.archivedAt || (!!filter.includeArchived && !scope)) &&
    (!agent.workspace.archivedAt || !scope) &&
    (!agent.workspace.background || !!filter.includeBackground) &&
    labels.every(([name, value]) => agent.labels[name] === value) &&
    (filter.projectKeys?.includes(agent.workspace.project.projectId) ?? true) &&
    (filter.statuses?.includes(agent.status) ?? true) &&
    filter.requiresAttention !== !agent.attention;
}

export function createAgentHandlers(state: DaemonState): RequestHandlers<"agents"> {
  return {
    "agents.list"(params, caller) {
      const { sort = [{ key: "updated_at", direction: "desc" }], page } = params;
      const matchesFilter = createAgentFilter(params);
      const listPage = paginateRows({
        rows: state.agents.values(),
        matchesFilter,
        sortKeys: SORT_KEYS,
        sort,
        page,
        toEntry: toAgentEntry,
      });
      caller.subscribe(params.subscriptionId, (change) => {
        if (change.type !== "agent") return;
        const payload: AgentUpdate = matchesFilter(change.agent)
          ? { kind: "upsert", ...toAgentEntry(change.agent) }
          : { kind: "remove", agentId: change.agent.id };
        return { type: "agent_update", payload };
      });
      return listPage;
    },
    "agents.create": (params) =>
      runIdempotently(state, "agent", params.idempotencyKey, params, () =>
        createAgent(state, params).then(toAgentSnapshot),
      ),
    "agents.get"({ agentId }) {
      const agent = findAgent(state, agentId);
      return agent ? toAgentEntry(agent) : null;
    },
    "agents.send"({ agentId, ...prompt }) {
      const agent = findAgent(state, agentId) ?? getAgent(state, agentId);
      const key = prompt.messageId && `${agent.id} ${prompt.messageId}`;
      return runIdempotently(state, "agent_message", key, prompt, () => sendPrompt(state, agent, prompt));
    },
    "agents.wait"({ agentId, timeoutMs }) {
      const agent = findAgent(state, agentId);
      if (agent) return waitForFinish(state, agent, timeoutMs);
      return { status: "error", final: null, error: `Agent not found: ${agentId}`, lastMessage: null };
    },
    "agents.respond"({ agentId, requestId, response }) {
      const agent = state.agents.get(agentId);
      if (agent) respondToPermission(state, agent, requestId, response);
    },
    "agents.archive": async ({ agentId }) => ({
      archivedAt: await archiveAgent(state, getAgent(state, agentId)),
    }),
    "agents.detach": ({ agentId }) => detachAgent(state, getAgent(state, agentId)),
  };
}

export function createTimelineHandlers(state: DaemonState): RequestHandlers<"timeline"> {
  return {
    async "timeline.fetch"(params) {
      const agent = getAgent(state, params.agentId);
      // Reading starts the process of a closed agent, even an archived one.
      if (!agent.session) await runExclusive(agent, () => openSession(state, agent));
      return readTimeline(agent, params);
    },
    "timeline.append"({ agentId, item }, { pluginId }) {
      if (pluginId === null) throw new Error("Only plugin sessions can append plugin timeline items");
      const agent = getAgent(state, agentId);
      if (!agent.session) throw new Error(`Agent ${agentId} is not loaded`);
      if (Buffer.byteLength(JSON.stringify(item.data)) > MAX_PLUGIN_ITEM_BYTES) {
        throw new Error(`Plugin timeline item data exceeds ${MAX_PLUGIN_ITEM_BYTES} bytes`);
      }
      return appendTimelineItem(state, agent, { ...item, pluginId });
    },
  };
}
