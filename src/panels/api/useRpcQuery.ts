import {
  keepPreviousData,
  useQuery,
  useQueryClient,
  type Query,
  type QueryClient,
  type UseQueryResult,
} from "@tanstack/react-query";
import type { z } from "zod";
import type { ChangeBatch } from "../../contracts/change-feed";
import type { ChangeTopic } from "../../contracts/change-topic";
import type { Contract } from "../../contracts/define-contract";
import { noop } from "../runtime/callbacks";
import { includesAnyTopic, subscribeToFeed } from "./change-feed";
import { callRpc } from "./rpc";

/** A type alias, because React Query's `meta` needs an index signature. */
type RpcQueryMeta<Value> = { listTopics?: (lastValue?: Value) => readonly ChangeTopic[] };

interface RpcQueryOptions {
  isEnabled?: boolean;
  /** Returns the previous input's value while a new input loads. */
  shouldKeepPreviousData?: boolean;
}

const subscribedClients = new WeakSet<QueryClient>();

async function invalidateIfStale(
  queryClient: QueryClient,
  query: Query,
  changedTopics: ChangeBatch["topics"],
): Promise<void> {
  // A response in flight may predate the change. Cancelling it would starve the query while changes keep arriving.
  await query.promise?.catch(noop);
  const meta: RpcQueryMeta<unknown> | undefined = query.meta;
  const topics = meta?.listTopics?.(query.state.data);
  if (!topics || !includesAnyTopic(changedTopics, topics)) return;
  await queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
}

function ensureFeedSubscription(queryClient: QueryClient): void {
  if (subscribedClients.has(queryClient)) return;
  subscribedClients.add(queryClient);
  subscribeToFeed((changedTopics) => {
    for (const query of queryClient.getQueryCache().getAll()) {
      invalidateIfStale(queryClient, query, changedTopics).catch(noop);
    }
  });
}

/** Calls the RPC on mount, and again when one of the contract's topics changes or the feed connects. */
export function useRpcQuery<Input extends z.ZodType, Value>(
  contract: Contract<Input, Value>,
  input: z.input<Input>,
  { isEnabled, shouldKeepPreviousData }: RpcQueryOptions = {},
): UseQueryResult<Value> {
  ensureFeedSubscription(useQueryClient());
  const meta: RpcQueryMeta<Value> = { listTopics: (lastValue) => contract.listTopics(input, lastValue) };
  return useQuery({
    queryKey: [contract.name, input],
    queryFn: () => callRpc(contract, input),
    meta,
    enabled: isEnabled,
    placeholderData: shouldKeepPreviousData ? keepPreviousData : undefined,
    networkMode: "always",
    retry: false,
    refetchOnWindowFocus: false,
  });
}
