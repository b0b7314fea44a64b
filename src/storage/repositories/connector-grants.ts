import { z } from "zod";
import { connectorGrantSchema } from "../../domain/connector";
import { Collection, type Store } from "../collection";

const agentGrantsSchema = z.object({
  id: z.string(),
  conversationId: z.string(),
  grants: z.array(connectorGrantSchema),
});

/** By agent id, the connectors that an agent was created with. Its chat outlives its session and its teammate. */
export class ConnectorGrantRepository extends Collection<z.infer<typeof agentGrantsSchema>> {
  constructor(store: Store) {
    super(store, { directory: "connector-grants", schema: agentGrantsSchema, isCached: true });
  }
}
