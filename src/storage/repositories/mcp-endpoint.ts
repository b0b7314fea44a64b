import { z } from "zod";
import { Collection, type Store } from "../collection";

const RECORD_ID = "mcp";
const endpointSchema = z.object({ id: z.string(), port: z.number() });

/** An agent keeps the MCP address that it was created with, so the port is stored. */
export class McpEndpointRepository extends Collection<z.infer<typeof endpointSchema>> {
  constructor(store: Store) {
    super(store, { directory: "endpoint", schema: endpointSchema, isCached: true });
  }

  findPort(): number | undefined {
    return this.find(RECORD_ID)?.port;
  }

  savePort(port: number): void {
    this.save({ id: RECORD_ID, port });
  }
}
