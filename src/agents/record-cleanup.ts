import type { Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { AgentEnvironmentRepository } from "../storage/repositories/agent-environments";
import type { ConnectorGrantRepository } from "../storage/repositories/connector-grants";

interface RecordCleanupDependencies {
  agentEnvironments: Pick<AgentEnvironmentRepository, "listIds" | "removeIfReadable">;
  connectorGrants: Pick<ConnectorGrantRepository, "listIds" | "removeIfReadable">;
  host: Pick<Host, "findAgent" | "listAgents">;
}

/**
 * Removes the environments and connector grants of the agents that Paseo no longer has. An archived agent keeps its
 * records, because a message in its chat revives it and its limits depend on them.
 */
export async function removeDeletedAgentRecords({
  agentEnvironments,
  connectorGrants,
  host,
}: RecordCleanupDependencies): Promise<void> {
  // A record is saved just before its agent is created, so only those that exist before the first wait are candidates.
  const recordedIds = new Set([...agentEnvironments.listIds(), ...connectorGrants.listIds()]);
  if (recordedIds.size === 0) return;
  const agents = await host.listAgents({ labels: { [AGENT_LABELS.managed]: "1" }, includeArchived: true });
  for (const { id } of agents) recordedIds.delete(id);
  for (const agentId of recordedIds) {
    // Anyone can change a label, so absence from the list proves nothing.
    if (await host.findAgent(agentId)) continue;
    agentEnvironments.removeIfReadable(agentId);
    connectorGrants.removeIfReadable(agentId);
  }
}
