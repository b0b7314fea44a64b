// Queries that several screens use.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { listConnectorsRpc, type ConnectorView } from "../../contracts/connectors";
import { listProvidersRpc } from "../../contracts/host";
import { listOpenJobsRpc, type JobView } from "../../contracts/jobs";
import { listTeammatesRpc, type TeammateRow } from "../../contracts/library";
import { readProposalRpc } from "../../contracts/planner";
import type { Proposal } from "../../domain/proposal";
import type { ProviderView } from "../../domain/provider";
import type { PaseoProject } from "../../host/sdk/types";
import { client } from "../runtime/client";
import { useRpcQuery } from "./useRpcQuery";

/** Paseo lists the empty directory in which teammates without a project run as a project. */
const CHAT_DIRECTORY_NAME = "agent-teams-chat";

/** Returns undefined until the providers have loaded. They can differ by `directory`. */
export function useProviders(directory?: string | null): ProviderView[] | undefined {
  return useRpcQuery(listProvidersRpc, { cwd: directory ?? undefined }).data;
}

export function useProjects(): PaseoProject[] {
  const { data } = useQuery({ queryKey: ["projects"], queryFn: () => client.paseo.projects.list() });
  return data?.projects.filter(({ projectRootPath }) => !projectRootPath.endsWith(CHAT_DIRECTORY_NAME)) ?? [];
}

/** `Result` must be the result type of the proposals for `subject`. */
export function useProposal<Result>(subject: string): Proposal<Result> | undefined {
  const { data } = useRpcQuery(readProposalRpc, { subject });
  return (data ?? undefined) as Proposal<Result> | undefined;
}

export function useConnectorsQuery(): UseQueryResult<ConnectorView[]> {
  return useRpcQuery(listConnectorsRpc, {});
}

export function useTeammatesQuery(): UseQueryResult<TeammateRow[]> {
  return useRpcQuery(listTeammatesRpc, {});
}

export function useOpenJobsQuery(): UseQueryResult<JobView[]> {
  return useRpcQuery(listOpenJobsRpc, {});
}
