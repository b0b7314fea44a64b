import { z } from "zod";
import { roleSchema, teamSchema, type Role, type Team } from "./team";

/** `origin` is the role's name in the file as it was read, or null for a new role. An editor never changes it. */
export type DraftRole = Role & { origin: string | null };

/** A team whose values are not validated: names may be empty or duplicated, and there may be no role. */
export type DraftTeam = Omit<Team, "roles"> & { roles: DraftRole[] };

/** Passes for a required name while a schema fills in the defaults. */
const PLACEHOLDER = "-";

const draftTeamShapeSchema = z.looseObject({
  orchestrator: z.looseObject({ workspace: z.string() }),
  delegation: z.record(z.string(), z.unknown()),
  roles: z.array(z.looseObject({ name: z.string(), origin: z.string().nullable() })),
});

export const draftSchema = z.object({
  /** The file that the draft was read from, or null for a new team. The app sends it and `hash` back unchanged. */
  file: z.string().nullable(),
  hash: z.string().nullable(),
  team: z.custom<DraftTeam>((value) => draftTeamShapeSchema.safeParse(value).success),
});
export type Draft = z.infer<typeof draftSchema>;

export const storedDraftSchema = z.object({
  /** The subject, which the draft shares with its proposal. */
  id: z.string(),
  projectId: z.string(),
  draft: draftSchema,
  savedBy: z.string(),
  /** The draft equalled its file when it was saved, so it is ignored as soon as the file changes. */
  isUnmodified: z.boolean(),
});
export type StoredDraft = z.infer<typeof storedDraftSchema>;

/** Returns a role with every default. `name` and `provider` are not validated. */
export function createEmptyRole(name: string, provider: string): DraftRole {
  const defaults = roleSchema.parse({ name: PLACEHOLDER, provider: PLACEHOLDER });
  return { ...defaults, name, provider, origin: null };
}

export function createEmptyTeam(workspace: string, provider: string): DraftTeam {
  const defaults = teamSchema.parse({
    version: 1,
    orchestrator: { workspace: PLACEHOLDER, provider: PLACEHOLDER },
    roles: [{ name: PLACEHOLDER, provider: PLACEHOLDER }],
  });
  const orchestrator = { ...defaults.orchestrator, workspace, provider };
  return { ...defaults, orchestrator, roles: [createEmptyRole("role", provider)] };
}

/** By default, each role's origin is its current name. */
export function addRoleOrigins(
  team: Team,
  getOrigin: (role: Role, index: number) => string | null = (role) => role.name,
): DraftTeam {
  return { ...team, roles: team.roles.map((role, index) => ({ ...role, origin: getOrigin(role, index) })) };
}

export function removeRoleOrigins(team: DraftTeam): Team {
  return { ...team, roles: team.roles.map(({ origin, ...role }) => role) };
}
