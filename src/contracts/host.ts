import { z } from "zod";
import type { ProviderView } from "../domain/provider";
import type { LocalizedMessage } from "../i18n/message";
import { defineContract } from "./define-contract";

export interface Notice {
  message: LocalizedMessage;
  /** `new-port`: `moveEndpointRpc` resolves the problem. */
  remedy?: "new-port";
}

export const listProvidersRpc = defineContract(
  "host.providers",
  z.object({ cwd: z.string().optional() }),
).returns<ProviderView[]>();

/** Reports unreadable records, a taken port, a second installation and work that keeps failing. */
export const listNoticesRpc = defineContract("host.notices", z.object({})).returns<Notice[]>({
  topics: ["notices"],
});

export const moveEndpointRpc = defineContract("host.move-endpoint", z.object({})).returns();
