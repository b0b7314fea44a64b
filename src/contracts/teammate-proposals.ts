import { z } from "zod";
import { consentIdsSchema, MAX_REQUEST_LENGTH } from "./planner";

/** The subjects to pass to `readProposalRpc` and `cancelProposalRpc`. They are stored as the ids of proposals. */
export const PROPOSAL_SUBJECTS = {
  /** The proposal's result is a `TeammateDraft`. */
  draft: "teammate",
  /** The proposal's result is the rewritten prompt. */
  prompt: (memberId: string): string => `prompt:${memberId}`,
  /** The proposal's result is a `LearnedFacts`. */
  facts: (memberId: string): string => `facts:${memberId}`,
};

export function listMemberSubjects(memberId: string): string[] {
  return [PROPOSAL_SUBJECTS.facts(memberId), PROPOSAL_SUBJECTS.prompt(memberId)];
}

export const proposalRequestSchema = z.object({
  request: z.string().trim().min(1).max(MAX_REQUEST_LENGTH),
  consents: consentIdsSchema,
});
