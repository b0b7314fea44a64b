import { z } from "zod";
import { Collection, type Store } from "../collection";

const environmentSchema = z.object({ id: z.string(), env: z.record(z.string(), z.string()) });

/**
 * By agent id, the `env` that holds some agents' limits. Paseo loses it at a restart, and a chat outlives its teammate.
 */
export class AgentEnvironmentRepository extends Collection<z.infer<typeof environmentSchema>> {
  constructor(store: Store) {
    super(store, { directory: "envs", schema: environmentSchema, isCached: false });
  }
}
