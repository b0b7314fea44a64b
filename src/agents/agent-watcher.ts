import type { StepRunner } from "../base/step-runner";
import type { AgentSession } from "../domain/conversation";
import type { Host } from "../host/adapter";
import type { AgentEvent } from "../host/events";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { PaseoAgent } from "../host/sdk/types";
import { evaluatePermissionRequest } from "../providers/permission-policy";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { LeadRepository } from "../storage/repositories/leads";
import type { PlannerSessionRepository } from "../storage/repositories/planner-sessions";
import type { TurnMonitor } from "./turn-monitor";

/** `agent` is null if Paseo no longer has it. The listener holds the agent's lock. */
type AgentListener = (agentId: string, agent: PaseoAgent | null) => Promise<void>;

interface AgentWatcherDependencies {
  conversations: Pick<ConversationRepository, "findSession">;
  host: Pick<Host, "findAgent" | "listAgents" | "respondToPermission" | "watchAgents">;
  leads: Pick<LeadRepository, "findByAgentId" | "list">;
  plannerSessions: Pick<PlannerSessionRepository, "find">;
  stepRunner: Pick<StepRunner, "enqueue">;
  turnMonitor: Pick<TurnMonitor, "recordEvent">;
}

function serializeAgentState(agent: PaseoAgent): string {
  const requestIds = agent.pendingPermissions.map(({ id }) => id);
  return [agent.status, agent.archivedAt, agent.lastUserMessageAt, requestIds].join();
}

/**
 * Tells its listeners when one of the plugin's agents may have changed, and answers the agent's permission requests.
 * Paseo does not store, order or replay events, so an event only triggers a read of the agent's current state.
 */
export class AgentWatcher {
  private readonly changeListeners: ((agentId: string) => void)[] = [];
  private readonly agentListeners: AgentListener[] = [];

  constructor(private readonly dependencies: AgentWatcherDependencies) {}

  /** Calls `listener` at once, without reading the agent. */
  onPossibleChange(listener: (agentId: string) => void): void {
    this.changeListeners.push(listener);
  }

  /** Calls `listener` with the agent's current state, and again in the next pass if it throws. */
  onAgentRead(listener: AgentListener): void {
    this.agentListeners.push(listener);
  }

  handleEvent(event: AgentEvent): void {
    if (!this.findSession(event.agentId)) return;
    this.dependencies.turnMonitor.recordEvent(event);
    this.refreshAgent(event.agentId);
  }

  /** Does nothing for an agent that the plugin did not start. */
  refreshAgent(agentId: string | undefined): void {
    if (!agentId || !this.findSession(agentId)) return;
    for (const listener of this.changeListeners) listener(agentId);
    this.dependencies.stepRunner.enqueue({
      lockKey: `agent:${agentId}`,
      name: "read",
      run: () => this.readAgent(agentId),
      shouldRetry: true,
    });
  }

  /** Subscribes to agent updates as a second source of events, and reads what changed while the plugin was stopped. */
  async start(): Promise<void> {
    const { host, leads } = this.dependencies;
    const labels = { [AGENT_LABELS.managed]: "1" };
    const statesByAgentId = new Map<string, string>();
    await host.watchAgents(labels, (agent) => {
      const state = serializeAgentState(agent);
      if (statesByAgentId.get(agent.id) !== state) this.refreshAgent(agent.id);
      statesByAgentId.set(agent.id, state);
    });
    const activeAgents = await host.listAgents({ labels });
    const runningOrLeadIds = activeAgents
      .filter((agent) => agent.status === "running" || agent.labels[AGENT_LABELS.kind] === "lead")
      .map(({ id }) => id);
    const openLeadIds = leads
      .list()
      .filter(({ isClosed }) => !isClosed)
      .map(({ session }) => session?.agentId);
    for (const agentId of new Set([...runningOrLeadIds, ...openLeadIds])) this.refreshAgent(agentId);
  }

  private findSession(agentId: string): AgentSession | undefined {
    const { conversations, leads, plannerSessions } = this.dependencies;
    return (
      conversations.findSession(agentId) ??
      leads.findByAgentId(agentId)?.session ??
      plannerSessions.find(agentId)
    );
  }

  private async readAgent(agentId: string): Promise<void> {
    const agent = await this.dependencies.host.findAgent(agentId);
    const session = this.findSession(agentId);
    if (agent && session?.usesPermissionPolicy) await this.answerPermissionRequests(agent, session);
    for (const listener of this.agentListeners) await listener(agentId, agent);
  }

  private async answerPermissionRequests(agent: PaseoAgent, { permissions }: AgentSession): Promise<void> {
    for (const request of agent.pendingPermissions) {
      const response = evaluatePermissionRequest(request, permissions, agent.cwd);
      if (!response) continue;
      // The call fails if the user has answered first, which they may.
      await this.dependencies.host.respondToPermission(agent.id, request.id, response).catch(() => undefined);
    }
  }
}
