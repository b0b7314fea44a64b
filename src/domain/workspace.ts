import { z } from "zod";

/** A workspace and its real directory. */
export const workspaceRefSchema = z.object({
  projectId: z.string(),
  workspaceId: z.string(),
  directory: z.string(),
  /** The project's main checkout, which differs in a worktree. */
  root: z.string().optional(),
});
export type WorkspaceRef = z.infer<typeof workspaceRefSchema>;
