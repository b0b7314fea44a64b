import { z } from "zod";
import type { Consent, Enforcement } from "../domain/permissions";
import type { Role } from "../domain/team";
import { teammateSchema, type ImportedTeammate, type LibraryEntry, type Teammate } from "../domain/teammate";
import type { WorkspaceRef } from "../domain/workspace";
import type { LocalizedMessage } from "../i18n/message";
import { defineContract } from "./define-contract";
import type { ProposalStart } from "./planner";
import { proposalRequestSchema } from "./teammate-proposals";

/** `memberId` is the id of a library teammate or of a role. */
export const memberRefSchema = z.object({ memberId: z.string() });

const optionalProjectSchema = z.object({ projectId: z.string().nullable() });
const projectDirectoriesSchema = z.array(z.string()).default([]);
/** Accepts any name. The server validates names and lengths itself, so that its errors can be translated. */
const teammateInputSchema = teammateSchema.extend({ name: z.string().default("") });

interface LibraryRow extends LibraryEntry {
  kind: "library";
  factCount: number;
}

interface RoleRow {
  kind: "role";
  id: string;
  teammate: Teammate;
  factCount: number;
  teamId: string;
  projectId: string;
  /** The title of the team's home workspace. */
  teamTitle: string;
}

/** A library teammate, or a role of an applied team. */
export type TeammateRow = LibraryRow | RoleRow;

/** Returns the library's teammates sorted by name, followed by the roles. */
export const listTeammatesRpc = defineContract("library.list", z.object({})).returns<TeammateRow[]>({
  topics: ["library", "teams", "memory"],
});

export interface SaveTeammateResult {
  /** Another device has saved since `revision`. Nothing was stored, and `entry` is that device's version. */
  hasConflict: boolean;
  entry: LibraryEntry;
}

/**
 * A null `id` creates a teammate, which needs only a name. `revision` is the one on which the edit is based. To
 * overwrite a conflicting version, save again with that version's revision.
 */
export const saveTeammateRpc = defineContract(
  "library.save",
  z.object({
    id: z.string().nullable().default(null),
    revision: z.number().default(0),
    enabled: z.boolean().default(true),
    projectDirectories: projectDirectoriesSchema,
    teammate: teammateInputSchema,
  }),
).returns<SaveTeammateResult>();

export const deleteTeammateRpc = defineContract("library.delete", z.object({ id: z.string() })).returns();

/** Copies `role` into the library under an unused name, with the project's root as its home. */
export const saveRoleRpc = defineContract(
  "library.save-role",
  optionalProjectSchema.extend({ role: teammateInputSchema }),
).returns<LibraryEntry>();

/** Returns a copy for a team whose roles have `existingNames`. `defaultProvider` applies if the teammate has none. */
export const copyAsRoleRpc = defineContract(
  "library.copy-as-role",
  z.object({ id: z.string(), existingNames: z.array(z.string()), defaultProvider: z.string() }),
).returns<Role>();

/** Returns a workspace for one of a teammate's project directories, and creates it if there is none. */
export const openWorkspaceRpc = defineContract(
  "library.open-workspace",
  z.object({ directory: z.string() }),
).returns<WorkspaceRef>();

export interface BriefPreview {
  brief: string;
  /** The number of facts that exceed the brief's length limit. */
  omittedFactCount: number;
  /** Null if no launch can be planned. `problems` then has the reason. */
  enforcement: Enforcement | null;
  consents: Consent[];
  problems: LocalizedMessage[];
}

/** With `unsavedEdits`, previews those instead of the stored settings, and `memberId` is optional. */
export const previewBriefRpc = defineContract(
  "library.preview-brief",
  z.object({
    memberId: z.string().optional(),
    unsavedEdits: z
      .object({ teammate: teammateInputSchema, projectDirectories: projectDirectoriesSchema })
      .optional(),
  }),
).returns<BriefPreview>({ topics: ["library", "teams", "memory", "consents", "connectors"] });

export interface DiscoveredFile {
  name: string;
  path: string;
  scope: "project" | "user";
}

export const listAgentFilesRpc = defineContract("library.list-agent-files", optionalProjectSchema).returns<
  DiscoveredFile[]
>();

/** Saves nothing, because the user reviews the result first. `path` is absolute or starts with `~/`. */
export const importAgentFileRpc = defineContract(
  "library.import-agent-file",
  z.object({ path: z.string() }),
).returns<ImportedTeammate>();

/** `directory` is the teammate's home or the team's checkout. */
export const listSkillsRpc = defineContract(
  "library.list-skills",
  z.object({ directory: z.string().nullable() }),
).returns<DiscoveredFile[]>();

export type TeammateDraft = Pick<LibraryEntry, "teammate" | "projectDirectories">;

/** Each id has the translations `library.presets.<id>.label` and `.request`, which prefills the description. */
export const TEAMMATE_PRESETS = ["qa", "security", "frontend", "devops"] as const;

export const draftTeammateRpc = defineContract(
  "library.draft",
  proposalRequestSchema.extend(optionalProjectSchema.shape),
).returns<ProposalStart>();
