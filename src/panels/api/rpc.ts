import type { z } from "zod";
import type { Contract } from "../../contracts/define-contract";
import { client } from "../runtime/client";
import { createLocalizedError } from "../runtime/translation";

/** Resolves with the RPC's value. If the server returns an error, rejects with its translation. */
export function callRpc<Input extends z.ZodType, Value>(
  contract: Contract<Input, Value>,
  input: z.input<Input>,
): Promise<Value> {
  return client.rpc(contract, input).then((result) => {
    if (result.ok) return result.value;
    throw createLocalizedError(result.reason);
  });
}
