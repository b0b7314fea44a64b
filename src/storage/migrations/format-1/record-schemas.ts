// The records of format 1 other than jobs. These schemas describe existing files, so they never change.
import { z } from "zod";
import { outgoingMessageSchema, workspaceSchema } from "./job-schemas";

/** An object that format 2 stores unchanged. Its fields are validated when its collection reads it. */
const objectSchema = z.looseObject({});
const stringsSchema = z.array(z.string());
const recordSchema = z.looseObject({ id: z.string() });

const sessionSchema = z.object({
  agentId: z.string(),
  workspaceId: z.string().optional(),
  /** Empty if the agent must be replaced. */
  fingerprint: z.string(),
  model: z.string(),
  base: z.string(),
  rights: z.object({
    edits: z.boolean(),
    directory: z.string(),
    folders: stringsSchema,
    writable: stringsSchema,
    confined: z.boolean(),
    commands: stringsSchema,
  }),
  guardMode: z.string().optional(),
  judged: z.boolean(),
  briefed: z.boolean(),
  factIds: stringsSchema.default([]),
  costUsd: z.number().optional(),
  heardAt: z.string().nullish(),
});
export type Format1Session = z.infer<typeof sessionSchema>;

export const format1PlannerSchema = sessionSchema.extend({ id: z.string() });

export const format1ConversationSchema = z.object({
  id: z.string(),
  memberId: z.string(),
  leadId: z.string().nullable(),
  delegated: z.boolean(),
  place: workspaceSchema,
  title: z.string(),
  effort: z.string().optional(),
  handedFrom: z.string().optional(),
  seats: z.array(sessionSchema),
  lastAgentId: z.string().optional(),
  updatedAt: z.number(),
});
export type Format1Conversation = z.infer<typeof format1ConversationSchema>;

export const format1LeadSchema = z.object({
  id: z.string(),
  over: z.union([
    z.object({ teamId: z.string() }),
    z.object({
      provider: z.string(),
      model: z.string(),
      effort: z.string(),
      authority: z.enum(["read-only", "guided", "edit"]),
    }),
  ]),
  place: workspaceSchema,
  seat: sessionSchema.optional(),
  token: z.string(),
  route: z.enum(["mcp", "fenced"]),
  controls: objectSchema.optional(),
  paused: z.enum(["person", "cap"]).optional(),
  closed: z.boolean().optional(),
  told: z.string(),
  /** Each `ref` starts with the kind of its message: `hello-`, `team-` or `reply<count>-`. */
  notes: z.array(outgoingMessageSchema.extend({ text: z.string() })),
  /** `id` is empty before the first request. */
  request: z.object({ id: z.string(), tasks: z.number(), costUsd: z.number() }),
  lastBlock: z.string().optional(),
});
export type Format1Lead = z.infer<typeof format1LeadSchema>;

export const format1DefaultsSchema = recordSchema.extend({ controls: objectSchema });

export const format1LibraryEntrySchema = recordSchema.extend({
  revision: z.number(),
  enabled: z.boolean(),
  places: stringsSchema,
  teammate: objectSchema,
});

export const format1DraftSchema = recordSchema.extend({
  projectId: z.string(),
  draft: objectSchema,
  savedBy: z.string(),
  clean: z.boolean(),
});

export const format1ProposalSchema = recordSchema.extend({
  kind: z.string(),
  request: z.string(),
  state: z.enum(["working", "correcting", "ready", "failed"]),
  agentId: z.string(),
  workspaceId: z.string(),
  model: z.string(),
  startedAt: z.number(),
  value: z.unknown().optional(),
  problems: z.array(objectSchema),
  projectId: z.string(),
  ref: z.string(),
  first: objectSchema.optional(),
});
export type Format1Proposal = z.infer<typeof format1ProposalSchema>;

/** The `value` of a proposal of the kind `teammate`. */
export const format1TeammateDraftSchema = z.object({ teammate: objectSchema, places: stringsSchema });

/** By directory, the records whose fields are the same in format 2. */
export const UNCHANGED_RECORD_SCHEMAS = {
  "check-runs": recordSchema.extend({
    command: z.string(),
    exitCode: z.number().nullable(),
    output: z.string(),
    ranAt: z.number(),
    failureKeys: stringsSchema,
  }),
  "connector-grants": recordSchema.extend({ conversationId: z.string(), grants: z.array(objectSchema) }),
  connectors: recordSchema.extend({ name: z.string(), server: objectSchema, preapproved: stringsSchema }),
  consents: recordSchema.extend({ grantedAt: z.number() }),
  endpoint: recordSchema.extend({ port: z.number() }),
  envs: recordSchema.extend({ env: objectSchema }),
  links: recordSchema.extend({ links: z.array(objectSchema) }),
  memory: recordSchema.extend({ facts: z.array(objectSchema) }),
  recent: recordSchema.extend({ text: z.string() }),
  rewinds: recordSchema.extend({ moves: z.array(objectSchema) }),
  rooms: recordSchema.extend({ workspaceId: z.string() }),
  teams: recordSchema.extend({
    projectId: z.string(),
    file: z.string(),
    homeWorkspaceId: z.string(),
    team: objectSchema,
    roleIds: stringsSchema,
  }),
};
