import { z } from "zod";
import type { Fact } from "../domain/memory";
import { defineContract } from "./define-contract";
import { memberRefSchema } from "./library";
import { pageLimitSchema } from "./pagination";
import { consentIdsSchema, type ProposalStart } from "./planner";

/** Returns the best matches first, or the newest facts first if `query` is empty. */
export const listFactsRpc = defineContract(
  "memory.list",
  memberRefSchema.extend({ query: z.string().default(""), limit: pageLimitSchema }),
).returns<{ facts: Fact[]; totalCount: number }>({ topics: ["memory"] });

export const saveFactRpc = defineContract(
  "memory.save",
  memberRefSchema.extend({
    key: z.string(),
    content: z.string(),
    /** Null applies the fact to all projects. The default is the edited fact's, or the teammate's home project. */
    projectId: z.string().nullable().optional(),
    /** The fact that is edited, as the user saw it. */
    replaces: z.object({ id: z.string(), updatedAt: z.number() }).nullable().default(null),
  }),
).returns();

export const deleteFactRpc = defineContract(
  "memory.delete",
  memberRefSchema.extend({ id: z.string() }),
).returns();

/** Learn and Reflect read at most this many characters, from at most this many of the newest conversations. */
export const LEARNING_LIMITS = { characters: 60_000, conversations: 20 };

export interface LearnedFact extends Pick<Fact, "key" | "content" | "projectId"> {
  replaces: Fact | null;
}

/** Stored as a proposal's result, so the field names are fixed. */
export interface LearnedFacts {
  facts: LearnedFact[];
  /** The number of conversations that were read. */
  read: number;
  /** The number of conversations that were eligible. */
  of: number;
}

/** Proposes facts from `conversationId` (Learn), or from the newest conversations if it is absent (Reflect). */
export const learnFactsRpc = defineContract(
  "memory.learn",
  memberRefSchema.extend({ conversationId: z.string().optional(), consents: consentIdsSchema }),
).returns<ProposalStart>();

/** Stores the facts at `selectedIndexes` of the proposal that `agentId` made, and removes the proposal. */
export const saveSelectedFactsRpc = defineContract(
  "memory.save-selected",
  memberRefSchema.extend({ agentId: z.string(), selectedIndexes: z.array(z.number()) }),
).returns();
