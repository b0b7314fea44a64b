import { randomUUID } from "node:crypto";
import type { Params, SessionConfig } from "../sdk/protocol.ts";
import { getAvailableProvider } from "./providers/registry.ts";
import { validateConfig } from "./providers/validation.ts";
import { emitAgentHook, PARENT_LABEL, publishAgentChange } from "./snapshots.ts";
import { getTimestamp, type AgentRecord, type DaemonState, type WorkspaceRecord } from "./state.ts";
import { rebuildTimeline } from "./timeline.ts";
import { openSession, sendPrompt } from "./turns.ts";
import { createWorkspace, isDirectory } from "./workspaces.ts";

type CreateAgentParams = Params<"agents.create">;

const MAX_DERIVED_TITLE_LENGTH = 60;

async function resolveWorkspace(state: DaemonState, params: CreateAgentParams): Promise<WorkspaceRecord> {
  const { parentId, cwd, background } = params;
  const parent = state.agents.get(parentId ?? "");
  if (parentId && !parent?.session) throw new Error(`Caller agent ${parentId} not found`);
  const id = params.workspaceId ?? parent?.workspace.id;
  if (!id) {
    if (!isDirectory(cwd)) throw new Error(`Working directory does not exist or is not a directory: ${cwd}`);
    return createWorkspace(state, { source: { kind: "directory", path: cwd }, background });
  }
  if (background !== undefined) {
    throw new Error("background applies only to a workspace that this call creates");
  }
  const workspace = state.workspaces.get(id);
  if (!workspace || workspace.archivedAt) throw new Error(`Workspace ${id} not found`);
  return workspace;
}

function buildSessionConfig({ config, title, prompt }: CreateAgentParams, cwd: string): SessionConfig {
  const { provider: name, options, ...settings } = config;
  const [provider = "", ...model] = name.split("/");
  title ??= prompt?.trim().split("\n")[0]?.trim().slice(0, MAX_DERIVED_TITLE_LENGTH) || null;
  return { ...settings, provider, model: model.join("/"), cwd, title, providerOptions: options };
}

/** Later Paseo versions take `auto_accept` in `options`, and `featureValues` is due for removal. */
function moveAutoAcceptToFeatures(params: CreateAgentParams): CreateAgentParams {
  const { auto_accept, ...options } = params.config.options ?? {};
  return { ...params, config: { ...params.config, options, featureValues: { auto_accept } } };
}

export async function createAgent(state: DaemonState, params: CreateAgentParams): Promise<AgentRecord> {
  const { agentId: id = randomUUID(), parentId, prompt, outputSchema } = params;
  const conflictError = new Error("agent_id_conflict");
  if (state.agents.has(id)) throw conflictError;
  const workspace = await resolveWorkspace(state, params);
  const effectiveParams = state.profile === "0.13" ? params : moveAutoAcceptToFeatures(params);
  const { config, env = {} } = await state.hooks.before("agent.create", {
    config: buildSessionConfig(effectiveParams, workspace.directory),
    env: params.env,
  });
  const { provider, entry } = await getAvailableProvider(state, config.provider);
  validateConfig(provider.family, entry, config);
  config.modeId ??= entry.modes?.find((mode) => mode.id === entry.defaultModeId)?.id;
  const agent: AgentRecord = {
    id,
    workspace,
    provider,
    config,
    env,
    launchEnv: {},
    status: "initializing",
    createdAt: getTimestamp(),
    updatedAt: getTimestamp(),
    lastUserMessageAt: null,
    archivedAt: null,
    attention: null,
    session: null,
    sessionTurnCount: 0,
    turn: null,
    pendingPermissions: new Map(),
    queue: Promise.resolve(),
    labels: { ...params.labels, ...(parentId && { [PARENT_LABEL]: parentId }) },
    timeline: rebuildTimeline([]),
    usesSharedServer: state.profile === "opencode2" && provider.family === "opencode",
  };
  const session = await openSession(state, agent);
  if (state.agents.has(id)) {
    await session.close();
    throw conflictError;
  }
  state.agents.set(id, agent);
  workspace.agents.add(agent);
  publishAgentChange(state, agent);
  emitAgentHook(state, "agent.created", agent);
  const promptOptions = { messageId: params.clientMessageId, sourceAgentId: parentId, outputSchema };
  if (prompt) await sendPrompt(state, agent, { ...promptOptions, text: prompt });
  return agent;
}
