import { z } from "zod";
import { agentPermissionsSchema } from "./permissions";
import { workspaceRefSchema } from "./workspace";

/** An agent that the plugin started, and the settings that it was started with. */
export const agentSessionSchema = z.object({
  agentId: z.string(),
  /** If absent, the agent runs in the workspace of its conversation or lead. */
  workspaceId: z.string().optional(),
  /** The hash of its launch settings and brief. If that changes or is null, the next task gets a new agent. */
  configHash: z.string().nullable(),
  /** "provider/model". */
  model: z.string(),
  baseProviderId: z.string(),
  permissions: agentPermissionsSchema,
  /** The mode that its limits depend on. */
  requiredModeId: z.string().optional(),
  usesPermissionPolicy: z.boolean(),
  /** Where the provider drops system prompts, false until a message has carried the brief. */
  hasReceivedBrief: z.boolean(),
  /** The facts that it has received. */
  factIds: z.array(z.string()),
  /** The last running total of cost that it reported. */
  costUsd: z.number().optional(),
  /** The time of its last message that belongs to a task. A later message was typed by the user. */
  lastProcessedMessageAt: z.string().nullish(),
});
export type AgentSession = z.infer<typeof agentSessionSchema>;

export const conversationSchema = z.object({
  id: z.string(),
  /** The id of a role or a library teammate. */
  memberId: z.string(),
  leadId: z.string().nullable(),
  /** The lead's tasks for the member go to this conversation. */
  isDelegated: z.boolean(),
  workspace: workspaceRefSchema,
  title: z.string(),
  /** Overrides the teammate's effort. */
  effort: z.string().optional(),
  /** The id of the conversation that handed this work off. */
  handedFrom: z.string().optional(),
  /** At most a reader and a writer. Opening the conversation opens the chat of the first. */
  sessions: z.array(agentSessionSchema),
  /** The agent that worked last. Any other agent receives the recent messages with its next task. */
  lastAgentId: z.string().optional(),
  updatedAt: z.number(),
});
export type Conversation = z.infer<typeof conversationSchema>;

/** Returns the conversation's writer if `canWrite` is true, and otherwise its reader. */
export function findSessionByAccess({ sessions }: Conversation, canWrite: boolean): AgentSession | undefined {
  return sessions.find(({ permissions }) => permissions.canWrite === canWrite);
}
