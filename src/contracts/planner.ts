import { z } from "zod";
import type { Consent } from "../domain/permissions";
import type { Proposal } from "../domain/proposal";
import { defineContract } from "./define-contract";
import { targetSchema } from "./teams";

export const MAX_REQUEST_LENGTH = 20_000;

const subjectRefSchema = z.object({ subject: z.string() });
export const readProposalRpc = defineContract("planner.read", subjectRefSchema).returns<Proposal | null>({
  topics: ["proposals"],
});
/** Removes the proposal and archives its planner. A team's draft is kept. */
export const cancelProposalRpc = defineContract("planner.cancel", subjectRefSchema).returns();

/** Part of every input that starts a planner: the ids of the consents that the user has just granted. */
export const consentIdsSchema = z.array(z.string()).default([]);

/** If `consents` is not empty, nothing was started. Ask the user, and call again with the granted ids. */
export interface ProposalStart {
  consents: Consent[];
}

export const teamProposalKindSchema = z.enum(["team", "role", "edit"]);
export type TeamProposalKind = z.infer<typeof teamProposalKindSchema>;

/**
 * The kind `team` plans a team from a goal, `role` adds a role, and `edit` changes the draft. Save the draft first. The
 * server writes the answer to the draft. The proposal's `result` is the `Difference[]` that this made, empty for
 * `team`.
 */
export const planTeamRpc = defineContract(
  "planner.team",
  z.object({
    target: targetSchema,
    kind: teamProposalKindSchema,
    request: z.string().trim().min(1).max(MAX_REQUEST_LENGTH),
    consents: consentIdsSchema,
  }),
).returns<ProposalStart>();
export type PlanTeamInput = z.output<typeof planTeamRpc.input>;
