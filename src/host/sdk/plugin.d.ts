// Paseo supplies these modules at run time. Only the shared and server parts that this plugin uses are declared here.

declare module "@getpaseo/plugin" {
  import type { ZodType } from "zod";

  export interface PluginRpcContract<Input extends ZodType, Output extends ZodType> {
    name: string;
    input: Input;
    output: Output;
  }
  export function defineRpc<Input extends ZodType, Output extends ZodType>(
    contract: PluginRpcContract<Input, Output>,
  ): PluginRpcContract<Input, Output>;
}

declare module "@getpaseo/plugin/server" {
  import type { PluginRpcContract } from "@getpaseo/plugin";
  import type { input, output, ZodType } from "zod";

  export interface PluginHandlerContext {
    paseo: import("./types").PaseoApi;
  }
  export type PluginTurnOutcome =
    | { kind: "completed" }
    | { kind: "failed"; error: { message: string } }
    | { kind: "canceled"; reason: string };
  export interface PluginAgentEvent {
    agent: { id: string };
    turnId?: string | null;
    outcome?: PluginTurnOutcome;
  }
  export interface PluginSessionOpenRequest {
    agentId: string;
    env: Record<string, string>;
  }
  export type PluginHook<Event> = (event: Event, context: PluginHandlerContext) => Promise<unknown>;
  type AddHook = <Event>(name: string, hook: PluginHook<Event>) => () => void;

  /** `addHook` exists from 0.15; `on` and `before` are due for removal. */
  export interface PluginServerContext {
    handle<Input extends ZodType, Output extends ZodType>(
      contract: PluginRpcContract<Input, Output>,
      handler: (input: output<Input>, context: PluginHandlerContext) => Promise<input<Output>>,
    ): void;
    addHook?: AddHook;
    on?: AddHook;
    before?: AddHook;
  }
}
