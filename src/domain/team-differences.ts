import { normalizeName } from "../base/names";
import type { Role, Team } from "./team";

export type FieldValue = string | number | boolean | string[] | undefined;

/** The part of the team that a field belongs to. */
type FieldOwner = { of: "team" | "orchestrator" | "delegation" } | { of: "role"; role: string };

/** A renamed role is a change of its field `name`. */
export type Difference =
  | { kind: "added" | "removed"; role: string }
  | ({ kind: "changed"; field: string; before: FieldValue; after: FieldValue } & FieldOwner);

type ComparableTeam = Omit<Team, "roles"> & { roles: (Role & { origin?: string | null })[] };

function listChangedFields(owner: FieldOwner, oldFields: object, newFields: object): Difference[] {
  return Object.keys({ ...oldFields, ...newFields })
    .filter((field) => field !== "origin")
    .flatMap((field): Difference[] => {
      const before = (oldFields as Record<string, FieldValue>)[field];
      const after = (newFields as Record<string, FieldValue>)[field];
      if (JSON.stringify(before) === JSON.stringify(after)) return [];
      return [{ kind: "changed", ...owner, field, before, after }];
    });
}

/** Returns for each role of `newTeam` its index in `oldTeam`, or -1. An origin takes precedence over a name. */
export function matchRoles(oldTeam: ComparableTeam, newTeam: ComparableTeam): number[] {
  const unmatchedIndexes = new Map(oldTeam.roles.map((role, index) => [normalizeName(role.name), index]));
  function takeIndex(name: string): number | undefined {
    const index = unmatchedIndexes.get(normalizeName(name));
    unmatchedIndexes.delete(normalizeName(name));
    return index;
  }
  const indexesByOrigin = newTeam.roles.map(({ origin }) => (origin ? takeIndex(origin) : undefined));
  return newTeam.roles.map(({ name }, index) => indexesByOrigin[index] ?? takeIndex(name) ?? -1);
}

/** Returns the changes from `oldTeam` to `newTeam`. The order of the roles is ignored. */
export function listDifferences(oldTeam: ComparableTeam, newTeam: ComparableTeam): Difference[] {
  const oldIndexes = matchRoles(oldTeam, newTeam);
  const selectTeamFields = ({ goal, checks }: ComparableTeam): object => ({ goal, checks });
  const roleChanges = newTeam.roles.flatMap((role, index): Difference[] => {
    const oldRole = oldTeam.roles[oldIndexes[index] ?? -1];
    if (!oldRole) return [{ kind: "added", role: role.name }];
    return listChangedFields({ of: "role", role: role.name }, oldRole, role);
  });
  const removals = oldTeam.roles
    .filter((_role, index) => !oldIndexes.includes(index))
    .map(({ name }): Difference => ({ kind: "removed", role: name }));
  return [
    ...listChangedFields({ of: "team" }, selectTeamFields(oldTeam), selectTeamFields(newTeam)),
    ...listChangedFields({ of: "orchestrator" }, oldTeam.orchestrator, newTeam.orchestrator),
    ...listChangedFields({ of: "delegation" }, oldTeam.delegation, newTeam.delegation),
    ...roleChanges,
    ...removals,
  ];
}
