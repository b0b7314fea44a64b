import { z } from "zod";
import type { LocalizedMessage } from "../i18n/message";
import { authoritySchema, nameSchema, namesSchema, teammateSchema } from "./teammate";

export const MAX_ROLES = 200;
/**
 * Applies to `orchestrator.instructions` and to `delegation.instructions`, which are part of every request of a lead.
 */
export const MAX_LEAD_INSTRUCTIONS_LENGTH = 20_000;
const MAX_CONCURRENCY = 8;

const providerIdSchema = nameSchema.describe("A Paseo provider id, such as claude, codex or opencode.");

export const roleSchema = teammateSchema.extend({
  provider: providerIdSchema,
  workspace: z
    .string()
    .trim()
    .default("")
    .describe("Title of its own workspace. Empty means the orchestrator's."),
});
export type Role = z.infer<typeof roleSchema>;

export const orchestratorSchema = z.object({
  workspace: nameSchema.describe("Title of the team's home workspace."),
  provider: providerIdSchema,
  ...teammateSchema.pick({ model: true, effort: true, instructions: true }).shape,
  sharedWorkspaces: namesSchema.describe("Titles of further workspaces that run this team."),
  authority: authoritySchema.default("edit").describe("Its own rights. Anything but edit is read-only."),
  ceiling: authoritySchema.default("edit").describe("The most authority that a task it delegates gets."),
  ceilingFolders: namesSchema.describe("The only folders that its tasks may own. Empty means all."),
  ceilingConnectors: z.array(nameSchema).optional().describe("The only connectors that its tasks get."),
});
export type Orchestrator = z.infer<typeof orchestratorSchema>;

export const DELEGATION_MODES = ["none", "manual", "automatic"] as const;

export const delegationSettingsSchema = z.object({
  mode: z.enum(DELEGATION_MODES).default("automatic").describe("manual: a person approves each task."),
  concurrency: z
    .number()
    .int()
    .min(1)
    .max(MAX_CONCURRENCY)
    .default(4)
    .describe("How many tasks run at once."),
  writers: z.enum(["one", "disjoint"]).default("disjoint").describe("one: a single editing task at a time."),
  instructions: z.string().default("").describe("How the lead should delegate."),
  maxTasks: z
    .number()
    .int()
    .positive()
    .optional()
    .describe("Pause and ask past this many tasks per request."),
  maxCostUsd: z.number().positive().optional().describe("Pause and ask past this cost per request."),
  stallMinutes: z.number().positive().default(10).describe("Flag a turn with no activity for this long."),
});
export type DelegationSettings = z.infer<typeof delegationSettingsSchema>;

/**
 * A normalized team. Stored records use this schema, which accepts instructions from before they had a maximum
 * length.
 */
const storedTeamSchema = z.object({
  version: z.literal(1),
  goal: z.string().default("").describe("What the team is for."),
  orchestrator: orchestratorSchema,
  delegation: delegationSettingsSchema.prefault({}),
  checks: namesSchema.describe("Commands that the plugin runs after every editing task."),
  roles: z.array(roleSchema).min(1).max(MAX_ROLES),
});

const leadInstructionsSchema = z.string().max(MAX_LEAD_INSTRUCTIONS_LENGTH).default("");

/** A team as a file or a draft must be, after it has been normalized. */
export const teamSchema = storedTeamSchema.extend({
  orchestrator: orchestratorSchema.extend({
    instructions: leadInstructionsSchema.describe("What it does, and how."),
  }),
  delegation: delegationSettingsSchema
    .extend({ instructions: leadInstructionsSchema.describe("How the lead should delegate.") })
    .prefault({}),
});
export type Team = z.infer<typeof teamSchema>;

export type FieldPath = (string | number)[];

/** Only an error keeps a team from being used. */
export interface FieldProblem {
  /** Such as `["roles", 0, "folders", 1]`. Empty for the whole file. */
  path: FieldPath;
  severity: "error" | "warning" | "notice";
  /** Set for the problems that code has to tell apart. */
  code?: "pathOverlap";
  message: LocalizedMessage;
}
export type FileProblem = FieldProblem & { file: string; line: number };

interface TeamFileBase {
  /** Relative to the project root. */
  file: string;
  hash: string;
  problems: FileProblem[];
}

export interface ValidTeamFile extends TeamFileBase {
  kind: "team";
  team: Team;
}

interface InvalidTeamFile extends TeamFileBase {
  kind: "invalid";
  /** What could be read. It must never be applied. */
  partialTeam?: Team;
}

/** Another tool's file, which is never written or deleted. */
interface ForeignFile extends TeamFileBase {
  kind: "foreign";
}

export type TeamFile = ValidTeamFile | InvalidTeamFile | ForeignFile;

const removedRoleSchema = z.object({
  id: z.string(),
  /** The workspaces that were created for the role or that its agents ran in. */
  workspaceIds: z.array(z.string()),
});
export type RemovedRole = z.infer<typeof removedRoleSchema>;

/** What a user reviewed and applied. Agents run on this, never on the file. */
export const appliedTeamSchema = z.object({
  id: z.string(),
  projectId: z.string(),
  /** The team file, relative to the project root. */
  file: z.string(),
  /** Empty until the first Apply has created the home workspace. */
  homeWorkspaceId: z.string(),
  team: storedTeamSchema,
  /** One id per role, in order. The id survives a rename, and memory and conversations refer to it. */
  roleIds: z.array(z.string()),
  /** The roles that an Apply removed and whose agents and data have yet to be cleaned up. */
  removedRoles: z.array(removedRoleSchema).optional(),
});
export type AppliedTeam = z.infer<typeof appliedTeamSchema>;
