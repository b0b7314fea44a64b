import { z } from "zod";
import { agentSessionSchema } from "../../domain/conversation";
import { Collection, type Store } from "../collection";

const plannerSessionSchema = agentSessionSchema.extend({ id: z.string() });

/** By agent id, the sessions of the agents that write proposals, so that the permission policy covers them too. */
export class PlannerSessionRepository extends Collection<z.infer<typeof plannerSessionSchema>> {
  constructor(store: Store) {
    super(store, { directory: "planners", schema: plannerSessionSchema, isCached: true });
  }
}
