import type { Host } from "../host/adapter";
import { AGENT_LABELS } from "../host/sdk/labels";
import type { PaseoAgent } from "../host/sdk/types";

export function isAgentActive(agent: PaseoAgent | null | undefined): boolean {
  return Boolean(agent && !agent.archivedAt);
}

/** After a hard restart Paseo still reports `running`, so only `isAgentBusy` confirms a turn. */
export function hasBusyStatus(agent: PaseoAgent): boolean {
  return agent.status === "running" || agent.status === "initializing";
}

export async function isAgentBusy(host: Pick<Host, "isWorking">, agent: PaseoAgent): Promise<boolean> {
  return hasBusyStatus(agent) && host.isWorking(agent.id);
}

/** Paseo has no call that cancels a turn, so this is also how an agent is stopped. */
export async function archiveIfActive(
  host: Pick<Host, "archiveAgent" | "findAgent">,
  agentId: string,
): Promise<void> {
  const agent = await host.findAgent(agentId);
  if (isAgentActive(agent)) await host.archiveAgent(agentId);
}

/** Archiving an agent also archives its children, unless they are detached first. */
export async function detachChildrenAndArchive(
  host: Pick<Host, "archiveAgent" | "detachAgent" | "findAgent" | "listAgents">,
  agentId: string,
): Promise<void> {
  const children = await host.listAgents({ labels: { [AGENT_LABELS.parent]: agentId } });
  for (const child of children) await host.detachAgent(child.id);
  await archiveIfActive(host, agentId);
}
