// The rows that the server adds to chats. Paseo stores their data, so these field names are fixed at version 1.
import { z } from "zod";

export const cardSchemas = {
  /** In a lead's chat. */
  job: z.object({ jobId: z.string() }),
  /** Under a role's plan or answer. */
  task: z.object({
    jobId: z.string(),
    /** The id of the task, or of one of its tries. */
    taskId: z.string(),
    /** The card is in the chat where the task was requested, and so shows the report too. */
    elsewhere: z.boolean(),
    /** The id of the attempt that the card follows. Empty on the card that shows that a task was assigned. */
    turn: z.string(),
  }),
};
