import { z } from "zod";
import { localizedMessageSchema } from "../i18n/message";

/** What a read-only model was asked for, and the outcome. */
export const proposalSchema = z.object({
  /** The subject. Each subject has at most one proposal. */
  id: z.string(),
  /** The name of its proposal type. */
  kind: z.string(),
  /** What the user typed. */
  request: z.string(),
  /** `correcting`: the first answer had problems, and the planner was asked to correct them. */
  state: z.enum(["working", "correcting", "ready", "failed"]),
  agentId: z.string(),
  workspaceId: z.string(),
  /** "provider/model". */
  model: z.string(),
  startedAt: z.number(),
  /** Set when `ready`. Its type depends on `kind`. */
  result: z.unknown().optional(),
  /** When `ready`, what was still wrong with the answer. When `failed`, the cause. */
  problems: z.array(localizedMessageSchema),
});
export type Proposal<Result = unknown> = Omit<z.infer<typeof proposalSchema>, "result"> & { result?: Result };

export const proposalRecordSchema = proposalSchema.extend({
  projectId: z.string(),
  /** What its type needs to parse the answer. */
  input: z.unknown(),
  /** The id of the last message to its planner. */
  messageId: z.string(),
  /** The answer from before the correction, which is used if the corrected one is unusable. */
  firstResponse: z.record(z.string(), z.unknown()).optional(),
});
export type ProposalRecord = z.infer<typeof proposalRecordSchema>;

export function isProposalUnfinished({ state }: Proposal): boolean {
  return state === "working" || state === "correcting";
}
