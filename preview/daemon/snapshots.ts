// Converts the daemon's records to the snapshots that clients and hooks receive.
import type { Agent, AgentEntry, UnknownRecord, Workspace } from "../sdk/types.ts";
import { listFeatures, PROVIDER_TRAITS } from "./providers/catalogue.ts";
import {
  getTimestamp,
  publishChange,
  type AgentRecord,
  type DaemonState,
  type WorkspaceRecord,
} from "./state.ts";

export const PARENT_LABEL = "paseo.parent-agent-id";
export const STATUS_ORDER: Workspace["status"][] = ["needs_input", "failed", "running", "attention", "done"];

export const getWorkspaceName = (workspace: WorkspaceRecord): string =>
  workspace.title ?? workspace.defaultName;

export function toWorkspaceSnapshot(workspace: WorkspaceRecord): Workspace {
  const { id, title, status, activityAt, background } = workspace;
  return {
    ...workspace.project,
    id,
    title,
    status,
    activityAt,
    background,
    workspaceDirectory: workspace.directory,
    workspaceKind: workspace.kind,
    name: getWorkspaceName(workspace),
    statusEnteredAt: activityAt,
    archivingAt: null,
    scripts: [],
  };
}

export function toAgentSnapshot(agent: AgentRecord): Agent {
  const { id, labels, status, createdAt, updatedAt, lastUserMessageAt, archivedAt, lastUsage, lastError } =
    agent;
  const { config, session, turn, sessionId } = agent;
  const { provider } = config;
  const model = agent.provider.entry.models?.find(({ id }) => id === config.model);
  const modeId = config.modeId ?? null;
  return {
    id,
    labels,
    status,
    createdAt,
    updatedAt,
    lastUserMessageAt,
    archivedAt,
    lastUsage,
    lastError,
    provider,
    model: config.model ?? null,
    cwd: config.cwd,
    workspaceId: agent.workspace.id,
    title: config.title ?? null,
    activeTurn: turn && { turnId: turn.id, startedAt: new Date(turn.record.startedAt).toISOString() },
    currentModeId: modeId,
    availableModes: session?.modes ?? [],
    thinkingOptionId: config.thinkingOptionId ?? null,
    effectiveThinkingOptionId: config.thinkingOptionId ?? model?.defaultThinkingOptionId ?? null,
    features: listFeatures(agent.provider.family, config.featureValues),
    capabilities: {
      supportsStreaming: !!session,
      supportsSessionPersistence: true,
      supportsDynamicModes: !!session?.modes.length,
      supportsMcpServers: !!session && PROVIDER_TRAITS[agent.provider.family].supportsMcp,
      supportsReasoningStream: !!session,
      supportsToolInvocations: true,
    },
    pendingPermissions: [...agent.pendingPermissions.values()].map(({ request }) => request),
    persistence: sessionId ? { provider, sessionId } : null,
    runtimeInfo: session ? { provider, sessionId: session.id, model: session.model, modeId } : undefined,
    requiresAttention: agent.attention !== null,
    attentionReason: agent.attention,
  };
}

export function toAgentEntry(agent: AgentRecord): AgentEntry {
  const { project, directory } = agent.workspace;
  return {
    agent: toAgentSnapshot(agent),
    project: {
      projectKey: project.projectId,
      projectName: project.projectDisplayName,
      workspaceName: getWorkspaceName(agent.workspace),
      checkout: { cwd: directory, isGit: project.projectKind === "git" },
    },
  };
}

export function getDisplayStatus(agent: AgentRecord): Workspace["status"] {
  if (agent.archivedAt) return "done";
  if (agent.pendingPermissions.size) return "needs_input";
  if (agent.status === "error") return "failed";
  if (agent.status === "running") return "running";
  return agent.attention ? "attention" : "done";
}

/** Notifies subscribers of a change to `agent`, and to its workspace if the workspace's status has changed. */
export function publishAgentChange(state: DaemonState, agent: AgentRecord): void {
  const { workspace } = agent;
  agent.updatedAt = getTimestamp();
  workspace.activityAt = agent.updatedAt;
  publishChange(state, { type: "agent", agent });
  const agentStatuses = new Set<Workspace["status"]>();
  for (const workspaceAgent of workspace.agents) agentStatuses.add(getDisplayStatus(workspaceAgent));
  const status = STATUS_ORDER.find((candidate) => agentStatuses.has(candidate)) ?? "done";
  if (status === workspace.status) return;
  workspace.status = status;
  publishChange(state, { type: "workspace", workspace });
}

export function emitAgentHook(
  state: DaemonState,
  name: string,
  record: AgentRecord,
  eventFields: UnknownRecord = {},
): void {
  const { provider, cwd, title = null } = record.config;
  const parentAgentId = record.labels[PARENT_LABEL] ?? null;
  const laterVersionFields = state.profile !== "0.13" && { metadata: {}, background: false };
  const agent = {
    id: record.id,
    provider,
    cwd,
    workspaceId: record.workspace.id,
    parentAgentId,
    title,
    ...laterVersionFields,
  };
  state.hooks.emit(name, { agent, ...eventFields });
}
