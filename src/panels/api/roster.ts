import type { UseQueryResult } from "@tanstack/react-query";
import { listRosterRpc, type AgentRoster, type LeadView, type SessionView } from "../../contracts/leads";
import { useRpcQuery } from "./useRpcQuery";

export function useRosterQuery(): UseQueryResult<AgentRoster> {
  return useRpcQuery(listRosterRpc, {});
}

export function useLead(leadId?: string): LeadView | undefined {
  return useRosterQuery().data?.leads.find(({ id }) => id === leadId);
}

export function findLeadByAgentId({ leads }: AgentRoster, agentId: string): LeadView | undefined {
  return leads.find((lead) => lead.agentId === agentId);
}

export function findSessionByAgentId({ sessions }: AgentRoster, agentId: string): SessionView | undefined {
  return sessions.find((session) => session.agentId === agentId);
}
