import { once } from "node:events";
import pTimeout from "p-timeout";
import { throwError } from "../base/errors";
import type { PaseoApi } from "../host/sdk/types";

const CONNECTION_TIMEOUT_MS = 10_000;

/** After a start or a reload, Paseo provides its SDK only with the next RPC or hook. */
export class HostConnection {
  private paseo: PaseoApi | undefined;
  private readonly events = new EventTarget();
  private readonly firstConnection = once(this.events, "connected");

  setApi(paseo: PaseoApi): void {
    const isFirst = this.paseo === undefined;
    this.paseo = paseo;
    if (isFirst) this.events.dispatchEvent(new Event("connected"));
  }

  getApi(): PaseoApi {
    return this.paseo ?? throwError("hostNotConnected");
  }

  /** Also resolves at the timeout, after which `getApi` reports the cause. */
  async waitForApi(): Promise<void> {
    await pTimeout(this.firstConnection, { milliseconds: CONNECTION_TIMEOUT_MS, message: false });
  }
}
