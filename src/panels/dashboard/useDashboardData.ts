import { useMemo } from "react";
import { useAgentListState } from "../api/agent-list";
import { useOpenJobsQuery } from "../api/queries";
import { useRosterQuery } from "../api/roster";
import { listAttentionItems, type AttentionItem, type DashboardData } from "./attention-items";

export interface DashboardState extends DashboardData {
  attentionItems: AttentionItem[];
}

export function useDashboardData(): DashboardState {
  const { entries } = useAgentListState();
  const roster = useRosterQuery().data;
  const jobs = useOpenJobsQuery().data;
  return useMemo(() => {
    const data = { entries, leads: roster?.leads ?? [], sessions: roster?.sessions ?? [], jobs: jobs ?? [] };
    return { ...data, attentionItems: listAttentionItems(data) };
  }, [entries, roster, jobs]);
}
