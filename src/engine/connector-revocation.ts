import { archiveIfActive, isAgentBusy } from "../agents/agent-lifecycle";
import type { ConnectorGrantService } from "../agents/connector-grants";
import type { RunInBackground } from "../base/background";
import type { Clock } from "../base/clock";
import type { KeyedMutex } from "../base/locks";
import { REVOCATION_CARD_KIND } from "../contracts/connectors";
import type { Host } from "../host/adapter";
import type { AgentEvent } from "../host/events";
import type { PaseoAgent } from "../host/sdk/types";
import type { ConnectorGrantRepository } from "../storage/repositories/connector-grants";
import type { JobService } from "./job-service";

const RETRY_INTERVAL_MS = 1000;

interface Revocation {
  agentId: string;
  /** A running turn is stopped instead of awaited. */
  interruptsTurn: boolean;
  hasPostedCard?: boolean;
}

interface ConnectorRevokerDependencies {
  clock: Pick<Clock, "schedule">;
  connectorGrants: Pick<ConnectorGrantRepository, "find" | "listIds" | "remove">;
  connectorGrantService: Pick<ConnectorGrantService, "listRevokedConnectors">;
  host: Pick<Host, "appendCard" | "archiveAgent" | "findAgent" | "isWorking">;
  jobService: Pick<JobService, "findRunningTaskByAgent">;
  locks: KeyedMutex;
  runInBackground: RunInBackground;
}

/**
 * Paseo fixes an agent's MCP servers when it creates the agent, so an agent loses a connector only by being archived.
 */
export class ConnectorRevoker {
  constructor(private readonly dependencies: ConnectorRevokerDependencies) {}

  /** Archives every agent that has a revoked connector. A turn that is already running finishes first. */
  async archiveRevokedAgents(): Promise<void> {
    const agentIds = this.dependencies.connectorGrants.listIds();
    await Promise.all(agentIds.map((agentId) => this.archiveIfRevoked({ agentId, interruptsTurn: false })));
  }

  /** A message revives an archived agent with its original MCP servers, and cannot be intercepted. */
  async handleAgentEvent({ type, agentId }: AgentEvent): Promise<void> {
    if (type === "turnStarted") await this.archiveIfRevoked({ agentId, interruptsTurn: true });
  }

  /** Retries until the agent is archived or has no revoked connector. */
  private async archiveIfRevoked(revocation: Revocation): Promise<void> {
    const { clock, connectorGrants, locks, runInBackground } = this.dependencies;
    const record = connectorGrants.find(revocation.agentId);
    if (!record) return;
    let isFinished = false;
    try {
      isFinished = await locks.runExclusive(`conversation:${record.conversationId}`, () =>
        this.tryArchiveAgent(revocation),
      );
    } finally {
      if (!isFinished) {
        clock.schedule(RETRY_INTERVAL_MS, () => runInBackground(this.archiveIfRevoked(revocation)));
      }
    }
  }

  /** Returns false while the agent's running turn, or the task that records it, has yet to end. */
  private async tryArchiveAgent(revocation: Revocation): Promise<boolean> {
    const { connectorGrants, connectorGrantService, host, jobService } = this.dependencies;
    const { agentId } = revocation;
    const revokedNames = connectorGrantService.listRevokedConnectors(agentId);
    if (revokedNames.length === 0) return true;
    const agent = await host.findAgent(agentId);
    if (!agent) connectorGrants.remove(agentId);
    if (!agent || agent.archivedAt) return true;
    if (!revocation.hasPostedCard) {
      revocation.hasPostedCard = true;
      await this.postCard(agent, revokedNames);
    }
    if (!revocation.interruptsTurn) {
      const isWorking =
        jobService.findRunningTaskByAgent(agentId) !== undefined || (await isAgentBusy(host, agent));
      if (isWorking) return false;
    }
    await archiveIfActive(host, agentId);
    return true;
  }

  private async postCard(agent: PaseoAgent, revokedNames: string[]): Promise<void> {
    const id = `${REVOCATION_CARD_KIND}-${agent.lastUserMessageAt ?? ""}`;
    const card = {
      id,
      kind: REVOCATION_CARD_KIND,
      version: 1,
      data: { connectors: revokedNames.join(", ") },
    };
    // Paseo rejects a card for an agent with no process, which must be archived regardless.
    await this.dependencies.host.appendCard(agent.id, card).catch(() => undefined);
  }
}
