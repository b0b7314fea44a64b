import type {
  PluginAgentEvent,
  PluginHandlerContext,
  PluginServerContext,
  PluginSessionOpenRequest,
  PluginTurnOutcome,
} from "@getpaseo/plugin/server";
import { registerHook, type HookName } from "./compat";

/** What happened to an agent. Paseo neither stores nor orders events, so an event only triggers a read of the state. */
export type AgentEvent = { agentId: string } & (
  | { type: "turnEnded"; turnId: string | null; outcome: PluginTurnOutcome }
  | { type: "turnStarted" | "permission" | "closed" | "archived" }
);

const HOOK_NAMES: Record<AgentEvent["type"], HookName> = {
  turnStarted: "agent.turn.before",
  turnEnded: "agent.turn.after",
  permission: "agent.permission.before",
  closed: "agent.close.after",
  archived: "agent.archive.after",
};

export function subscribeToAgentEvents(
  server: PluginServerContext,
  listener: (event: AgentEvent, context: PluginHandlerContext) => Promise<void>,
): void {
  for (const [type, hookName] of Object.entries(HOOK_NAMES)) {
    registerHook<PluginAgentEvent>(server, hookName, ({ agent, turnId = null, outcome }, context) =>
      listener({ type, agentId: agent.id, turnId, outcome } as AgentEvent, context),
    );
  }
}

/** Restores an agent's `env` whenever it opens. Paseo loses it at a restart, and some permissions depend on it. */
export function registerEnvironmentHook(
  server: PluginServerContext,
  findEnvironment: (agentId: string) => Record<string, string> | undefined,
): void {
  function restoreEnvironment(request: PluginSessionOpenRequest): PluginSessionOpenRequest | undefined {
    try {
      const env = findEnvironment(request.agentId);
      return env && { ...request, env: { ...request.env, ...env } };
    } catch (error) {
      // A hook that throws would stop every agent on the host from opening.
      console.error(error);
      return undefined;
    }
  }

  registerHook<{ request: PluginSessionOpenRequest }>(server, "agent.open.before", ({ request }) =>
    Promise.resolve(restoreEnvironment(request)),
  );
}
