import { z } from "zod";
import { Collection, type Store } from "../collection";

const bindingSchema = z.object({ id: z.string(), workspaceId: z.string() });

/** The workspace that a title and directory resolved to, so that a renamed workspace is still found. */
export class WorkspaceBindingRepository extends Collection<z.infer<typeof bindingSchema>> {
  constructor(store: Store) {
    super(store, { directory: "rooms", schema: bindingSchema, isCached: true });
  }
}
