import { z } from "zod";
import { MAX_NAME_LENGTH } from "../base/names";
import { MAX_OBJECTIVE_LENGTH, taskModeSchema } from "../domain/jobs/model";
import type { Teammate } from "../domain/teammate";
import type { WorkspaceRef } from "../domain/workspace";
import { defineContract } from "./define-contract";
import { memberRefSchema } from "./library";
import { pageLimitSchema } from "./pagination";
import type { ProposalStart } from "./planner";
import { proposalRequestSchema } from "./teammate-proposals";

const conversationRefSchema = z.object({ conversationId: z.string() });
const modeSchema = taskModeSchema.default("complete");
/** Unique for each submission of a form. A call that repeats a key returns the first call's conversation. */
const idempotencyKeySchema = z.string().optional();

export interface ConversationLink {
  id: string;
  title: string;
  memberId: string;
  teammateName: string;
}

export interface ConversationRow extends ConversationLink {
  updatedAt: number;
  workspace: WorkspaceRef;
  handedFrom: ConversationLink | null;
  handedTo: ConversationLink[];
}

export interface OpenedConversation {
  conversationId: string;
  agentId: string;
}

/** Returns the newest conversations first. */
export const listConversationsRpc = defineContract(
  "conversations.list",
  memberRefSchema.extend({ limit: pageLimitSchema }),
).returns<{ conversations: ConversationRow[]; hasMore: boolean }>({ topics: ["conversations"] });

export const readConversationRpc = defineContract("conversations.read", conversationRefSchema).returns<
  ConversationRow & { handoffTargets: { id: string; teammate: Teammate }[] }
>({ topics: ["conversations", "library", "teams"] });

export const createConversationRpc = defineContract(
  "conversations.create",
  memberRefSchema.extend({
    /** An empty message starts no task. */
    message: z.string().trim().max(MAX_OBJECTIVE_LENGTH).default(""),
    mode: modeSchema,
    effort: z.string().optional(),
    /** One of a library teammate's project directories. The default is its home. */
    directory: z.string().optional(),
    idempotencyKey: idempotencyKeySchema,
  }),
).returns<OpenedConversation>();

export const openConversationRpc = defineContract(
  "conversations.open",
  conversationRefSchema,
).returns<OpenedConversation>();

export const renameConversationRpc = defineContract(
  "conversations.rename",
  conversationRefSchema.extend({ title: z.string().trim().min(1).max(MAX_NAME_LENGTH) }),
).returns();

/** Also archives the conversation's agents. */
export const deleteConversationRpc = defineContract("conversations.delete", conversationRefSchema).returns();

export const handOffConversationRpc = defineContract(
  "conversations.hand-off",
  conversationRefSchema.extend({
    targetMemberId: z.string(),
    objective: z.string().trim().min(1).max(MAX_OBJECTIVE_LENGTH),
    mode: modeSchema,
    shouldIncludeMessages: z.boolean().default(false),
    idempotencyKey: idempotencyKeySchema,
  }),
).returns<OpenedConversation>();

export const enhancePromptRpc = defineContract(
  "conversations.enhance-prompt",
  proposalRequestSchema.extend({ memberId: z.string(), mode: modeSchema }),
).returns<ProposalStart>();
