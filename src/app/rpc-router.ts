import type { PluginServerContext } from "@getpaseo/plugin/server";
import type { z } from "zod";
import { AppError, toLocalizedMessage } from "../base/errors";
import type { Contract, RpcResult } from "../contracts/define-contract";
import type { Startup } from "./startup";

type Handler<Input extends z.ZodType, Value> = (input: z.output<Input>) => Value | Promise<Value>;

/** Registers RPC handlers with Paseo. An error reaches the app as a message that it can translate. */
export class RpcRouter {
  constructor(
    private readonly server: Pick<PluginServerContext, "handle">,
    private readonly startup: Pick<Startup, "connect">,
  ) {}

  /** The call fails without reaching `handler` while the stored data may not be used. */
  handle<Input extends z.ZodType, Value>(
    contract: Contract<Input, Value>,
    handler: Handler<Input, Value>,
  ): void {
    this.register(contract, handler, { needsData: true });
  }

  /** For the calls by which the app learns why the stored data may not be used. */
  handleWithoutData<Input extends z.ZodType, Value>(
    contract: Contract<Input, Value>,
    handler: Handler<Input, Value>,
  ): void {
    this.register(contract, handler, { needsData: false });
  }

  private register<Input extends z.ZodType, Value>(
    contract: Contract<Input, Value>,
    handler: Handler<Input, Value>,
    { needsData }: { needsData: boolean },
  ): void {
    this.server.handle(contract, async (input, { paseo }): Promise<RpcResult<Value>> => {
      try {
        const blockingError = await this.startup.connect(paseo);
        if (blockingError && needsData) throw blockingError;
        return { ok: true, value: await handler(input) };
      } catch (error) {
        if (!(error instanceof AppError)) console.error(`The RPC ${contract.name} failed:`, error);
        return { ok: false, reason: toLocalizedMessage(error) };
      }
    });
  }
}
