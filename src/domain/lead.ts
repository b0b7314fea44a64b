import { z } from "zod";
import { agentSessionSchema } from "./conversation";
import { delegationSettingsSchema } from "./team";
import { authoritySchema } from "./teammate";
import { workspaceRefSchema } from "./workspace";

/** A message that waits until the lead is idle. `sending` is saved before the send, so a crash never repeats it. */
const leadMessageSchema = z.object({
  messageId: z.string(),
  kind: z.enum(["greeting", "teamUpdate", "toolReply"]),
  status: z.enum(["pending", "sending"]),
  text: z.string(),
});
export type LeadMessage = z.infer<typeof leadMessageSchema>;

export const oneOffLeadSchema = z.object({
  provider: z.string(),
  model: z.string(),
  effort: z.string(),
  authority: authoritySchema,
});
export type OneOffLead = z.infer<typeof oneOffLeadSchema>;

export const leadSchema = z.object({
  id: z.string(),
  /** A team's orchestrator in one workspace, or a one-off lead over the library. */
  source: z.union([z.object({ teamId: z.string() }), oneOffLeadSchema]),
  workspace: workspaceRefSchema,
  session: agentSessionSchema.optional(),
  /** The bearer token of its MCP calls. */
  token: z.string(),
  /** `fenced`: its provider takes no MCP server, so it ends its turn with the call in a fenced block. */
  toolTransport: z.enum(["mcp", "fenced"]),
  /** Set from the composer pill, or at the start of a one-off lead. If absent, the team's settings apply. */
  delegationSettings: delegationSettingsSchema.optional(),
  pauseReason: z.enum(["user", "budget"]).optional(),
  /** Its agent was archived or missing when last seen. A message in its chat revives the agent. */
  isClosed: z.boolean().optional(),
  /** The hash of the team description that was last sent to its agent. */
  teamDescriptionHash: z.string(),
  pendingMessages: z.array(leadMessageSchema),
  /** What the user's current request has used. `requestId` is the time of the user's message. */
  budgetUsage: z.object({ requestId: z.string().nullable(), taskCount: z.number(), costUsd: z.number() }),
  /** Identifies the last fenced call that was run. */
  lastToolCallHash: z.string().optional(),
  /** The last reply to a fenced call, and how many replies were sent in a row up to it. */
  lastToolReply: z.object({ messageId: z.string(), count: z.number() }).optional(),
});
export type Lead = z.infer<typeof leadSchema>;

/** Returns undefined for a one-off lead. */
export function getTeamId({ source }: Pick<Lead, "source">): string | undefined {
  return "teamId" in source ? source.teamId : undefined;
}
