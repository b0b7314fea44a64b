import { z } from "zod";
import { MAX_NAME_LENGTH } from "../base/names";
import type { LocalizedMessage } from "../i18n/message";

/** Ordered from the most restrictive to the least. */
export const AUTHORITIES = ["read-only", "guided", "edit"] as const;
export const authoritySchema = z.enum(AUTHORITIES);
export type Authority = z.infer<typeof authoritySchema>;

export const nameSchema = z.string().trim().min(1).max(MAX_NAME_LENGTH);
export const namesSchema = z.array(z.string().trim().min(1)).default([]);
const identifierSchema = z.string().trim().default("");
const textSchema = z.string().default("");

/** The field names are those of team files. The descriptions appear in the JSON schema and in prompts. */
export const teammateSchema = z.object({
  name: nameSchema.describe("What the lead calls it. Unique, ignoring case."),
  title: textSchema.describe("A job title, for people."),
  description: textSchema.describe("What it is good for. The lead reads this to choose whom to ask."),
  provider: identifierSchema.describe("A Paseo provider id, such as claude, codex or opencode."),
  model: identifierSchema.describe("A model id of that provider. Empty means its default."),
  effort: identifierSchema.describe("A thinking option id of that model. Empty means its default."),
  authority: authoritySchema.default("edit").describe("guided: it plans, a person approves, then it edits."),
  folders: namesSchema.describe("Folders and files that it owns, from the project root. Empty means all."),
  confined: z.boolean().default(false).describe("Have the provider's sandbox enforce `folders`."),
  writable: namesSchema.describe("Build folders and tool caches that a confined role may also write."),
  instructions: textSchema.describe("What it does, and how."),
  rules: textSchema.describe("Working rules that it must keep."),
  checks: namesSchema.describe("Commands that the plugin runs after each of its editing tasks."),
  handoff: namesSchema.describe("Names of the teammates that it may hand work to."),
  skills: namesSchema.describe("Names of SKILL.md folders of the project or the user."),
  connectors: namesSchema.describe("Names of MCP servers defined on the Paseo host."),
  memory: z.boolean().default(true).describe("Give it its saved facts."),
});
export type Teammate = z.infer<typeof teammateSchema>;

/** A teammate read from another tool's agent file. */
export interface ImportedTeammate {
  teammate: Teammate;
  /** Describe the settings that could not be imported. */
  notes: LocalizedMessage[];
}

/** A teammate that is stored on this host. */
export const libraryEntrySchema = z.object({
  id: z.string(),
  /** Incremented by each save, to detect a stale edit from another device. */
  revision: z.number(),
  enabled: z.boolean(),
  /** Absolute paths of directories inside Paseo projects. The first is the teammate's home. */
  projectDirectories: z.array(z.string()),
  teammate: teammateSchema,
});
export type LibraryEntry = z.infer<typeof libraryEntrySchema>;

const REQUIRED_FIELDS = ["name", "title", "description", "instructions", "rules"] as const;

/** Returns the blank fields that prevent `teammate` from running as a library teammate. */
export function listMissingFields(teammate: Teammate): (keyof Teammate)[] {
  return REQUIRED_FIELDS.filter((field) => !teammate[field].trim());
}

export function getLesserAuthority(a: Authority, b: Authority): Authority {
  return AUTHORITIES.indexOf(a) < AUTHORITIES.indexOf(b) ? a : b;
}
