import { z } from "zod";
import { factSchema } from "../../domain/memory";
import { Collection, type Store } from "../collection";

const memorySchema = z.object({ id: z.string(), facts: z.array(factSchema) });

/** The facts of each library teammate and role, by its id. The newest fact is first. */
export class MemoryRepository extends Collection<z.infer<typeof memorySchema>> {
  constructor(store: Store) {
    super(store, { directory: "memory", schema: memorySchema, isCached: true, topics: { memory: true } });
  }
}
