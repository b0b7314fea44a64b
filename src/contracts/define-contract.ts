import type { PluginRpcContract } from "@getpaseo/plugin";
import { z } from "zod";
import type { LocalizedMessage } from "../i18n/message";
import type { ChangeTopic } from "./change-topic";

/**
 * Paseo transmits only the text of a thrown error, so an expected error is returned as data that the app
 * translates.
 */
export type RpcResult<Value> = { ok: true; value: Value } | { ok: false; reason: LocalizedMessage };

export interface Contract<Input extends z.ZodType, Value> extends PluginRpcContract<
  Input,
  z.ZodType<RpcResult<Value>, RpcResult<Value>>
> {
  /** Returns the feed topics whose change makes `lastValue`, the last result for `input`, stale. */
  listTopics(input: z.input<Input>, lastValue?: Value): readonly ChangeTopic[];
}

interface ContractOptions<Input extends z.ZodType, Value> {
  /** The app repeats the call when one of these topics changes. */
  topics?: readonly ChangeTopic[] | Contract<Input, Value>["listTopics"];
}

interface ContractBuilder<Input extends z.ZodType> {
  returns<Value = void>(options?: ContractOptions<Input, Value>): Contract<Input, Value>;
}

/**
 * Declares an RPC: `defineContract("teams.list", z.object({})).returns<TeamRow[]>({ topics: ["teams"] })`.
 * Inputs are parsed. Results come from the same build, so they are typed but not parsed.
 */
export function defineContract<Input extends z.ZodType>(name: string, input: Input): ContractBuilder<Input> {
  return {
    returns: <Value>({ topics = [] }: ContractOptions<Input, Value> = {}) => ({
      name,
      input,
      output: z.custom<RpcResult<Value>>(),
      listTopics: typeof topics === "function" ? topics : () => topics,
    }),
  };
}
