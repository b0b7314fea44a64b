// A stand-in for Paseo's daemon: see docs/preview.md for what it does and does not simulate.
import { mkdir } from "node:fs/promises";
import { SERVER_ID, type SessionConfig } from "../sdk/protocol.ts";
import type { PluginInfo, Profile, StringRecord } from "../sdk/types.ts";
import { createAgentHandlers, createTimelineHandlers, getAgent } from "./agents.ts";
import { OPEN_TAB_LABEL } from "./archive.ts";
import { createConnectionManager, type ConnectionManager } from "./connections.ts";
import { PASEO_VERSIONS } from "./plugin/manifest.ts";
import { createPluginRuntime, type PluginRuntime } from "./plugin/runtime.ts";
import type { AcpAgent } from "./providers/acp.ts";
import {
  createProviderHandlers,
  createProviders,
  setProvider,
  type ProviderPatch,
} from "./providers/registry.ts";
import type { Script, TurnRecord } from "./script.ts";
import { publishAgentChange } from "./snapshots.ts";
import { publishChange, type DaemonState, type RequestHandlers } from "./state.ts";
import {
  cancelTurn,
  closeSession,
  runExclusive,
  setMode,
  simulateSessionLoss,
  startAutonomousTurn,
} from "./turns.ts";
import { createWorkspaceHandlers } from "./workspaces.ts";

export interface DaemonOptions {
  /** `PASEO_HOME`. */
  home: string;
  profile?: Profile;
  /** Real agents, connected over ACP. */
  agents?: AcpAgent[];
  /** Added to the environment of the plugin's process. */
  env?: StringRecord;
  defaultScript?: Script;
  /** Delays each model request of a scripted agent. */
  modelDelayMs?: number;
  /** Receives each line that the plugin prints. */
  onLog?: (line: string) => void;
}

/** An app's connection outlives `restart`, during which it receives `disconnected` and then `reconnected`. */
export interface Daemon extends Pick<ConnectionManager, "connect" | "requests" | "failNext"> {
  /** Installs and starts a plugin from a directory, an `npm pack` file or a git URL; rejects if it does not run. */
  install(source: string): Promise<PluginInfo>;
  /** `meanwhile` runs while the plugin is stopped. */
  reloadPlugin(meanwhile?: () => unknown): Promise<void>;
  /** Simulates a crash: no cleanup runs, and the plugin is not restarted. */
  killPlugin(): Promise<void>;
  /** `hard` is SIGKILL rather than SIGTERM. `meanwhile` runs while the daemon is down. */
  restart(options?: { hard?: boolean; meanwhile?: () => unknown }): Promise<void>;
  stop(): Promise<void>;
  script(script: Script): void;
  setProvider(id: string, patch: ProviderPatch): void;
  /** Stops the agent's process, as later Paseo versions do after an hour of inactivity. */
  closeAgent(agentId: string): Promise<void>;
  /** Once the agent is idle, starts a turn with an empty prompt and no message, as providers do autonomously. */
  continueAlone(agentId: string): Promise<void>;
  /** Returns state that the SDK does not expose. `env` is that of the agent's last process. */
  inspect(agentId: string): { hasProcess: boolean; config: SessionConfig; env: StringRecord };
  turns: TurnRecord[];
  logs: string[];
}

function createAppHandlers(state: DaemonState, runtime: PluginRuntime): RequestHandlers<"app" | "events"> {
  return {
    "events.observe"({ events, agentId, subscriptionId }, caller) {
      caller.subscribe(subscriptionId, (change) =>
        change.type === "event" && events.includes(change.message.type) && change.agentId === agentId
          ? change.message
          : undefined,
      );
      return {};
    },
    "events.release": ({ subscriptionId }, caller) => caller.release(subscriptionId),
    "app.host": () => ({
      serverId: SERVER_ID,
      version: PASEO_VERSIONS[state.profile],
      profile: state.profile,
    }),
    "app.plugins": () => ({ plugins: runtime.list() }),
    "app.rpc": ({ pluginId, name, input }) => runtime.invoke(pluginId, name, input),
    "app.stopTurn": ({ agentId }) => cancelTurn(state, getAgent(state, agentId)),
    "app.setMode"({ agentId, modeId }) {
      const agent = getAgent(state, agentId);
      return runExclusive(agent, () => setMode(state, agent, modeId));
    },
    "app.setTabOpen"({ agentId, open: isOpen }) {
      const agent = getAgent(state, agentId);
      const { [OPEN_TAB_LABEL]: _open, ...labels } = agent.labels;
      agent.labels = isOpen ? { ...labels, [OPEN_TAB_LABEL]: "true" } : labels;
      if (isOpen && !agent.pendingPermissions.size) agent.attention = null;
      publishAgentChange(state, agent);
    },
  };
}

export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { home, profile = "0.13", modelDelayMs = 0, env, onLog } = options;
  await mkdir(home, { recursive: true });
  const runtime = createPluginRuntime({
    home,
    profile,
    env,
    onLog,
    connect: (pluginId) => connections.connect("plugin", pluginId),
    onChange: () => connections.broadcastToApps({ type: "plugins_changed" }),
  });
  const state: DaemonState = {
    home,
    profile,
    modelDelayMs,
    hooks: runtime,
    turns: [],
    projects: new Map(),
    workspaces: new Map(),
    agents: new Map(),
    receipts: new Map(),
    providers: createProviders(options.agents ?? [], home),
    discoveredDirectories: new Set(),
    changeListeners: new Set(),
    scripts: { fallback: options.defaultScript ?? (({ prompt }) => `You said: ${prompt}`) },
  };
  const connections: ConnectionManager = createConnectionManager(state, {
    ...createWorkspaceHandlers(state),
    ...createAgentHandlers(state),
    ...createTimelineHandlers(state),
    ...createProviderHandlers(state),
    ...createAppHandlers(state, runtime),
  });
  const shutDown = async (isKilled: boolean): Promise<void> => {
    connections.setOnline(false);
    await runtime.stop(isKilled);
    const agents = [...state.agents.values()];
    await Promise.all(
      agents.map((agent) => runExclusive(agent, () => simulateSessionLoss(state, agent, isKilled))),
    );
    await Promise.all([...state.providers.values()].map(async (provider) => provider.stop?.()));
    state.discoveredDirectories.clear();
    publishChange(state, { type: "shutdown" });
  };

  return {
    connect: (kind) => connections.connect(kind),
    failNext: (method, message, failure) => connections.failNext(method, message, failure),
    requests: connections.requests,
    turns: state.turns,
    logs: runtime.logs,
    install: (source) => runtime.install(source),
    killPlugin: () => runtime.stop(true),
    async reloadPlugin(meanwhile) {
      await runtime.stop(false);
      await meanwhile?.();
      await runtime.start();
    },
    async restart({ hard = false, meanwhile } = {}) {
      await shutDown(hard);
      await meanwhile?.();
      await runtime.start().finally(() => connections.setOnline(true));
    },
    stop: () => shutDown(false),
    script(script) {
      state.scripts.custom = script;
    },
    setProvider: (id, patch) => setProvider(state, id, patch),
    closeAgent: (agentId) => closeSession(state, getAgent(state, agentId)),
    continueAlone: (agentId) => startAutonomousTurn(state, getAgent(state, agentId)),
    inspect(agentId) {
      const { session, config, launchEnv } = getAgent(state, agentId);
      return structuredClone({ hasProcess: !!session, config, env: launchEnv });
    },
  };
}
