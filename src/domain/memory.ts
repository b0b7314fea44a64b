import { z } from "zod";

/** The `projectId` of a fact that applies in conversations with no project. */
export const NO_PROJECT_ID = "";

export const factSchema = z.object({
  id: z.string(),
  key: z.string(),
  content: z.string(),
  /** The project in which the fact applies. Null if it applies everywhere. */
  projectId: z.string().nullable(),
  updatedAt: z.number(),
});
export type Fact = z.infer<typeof factSchema>;
