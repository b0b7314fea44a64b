import { createUniqueName, isSameName } from "../../base/names";
import type { DraftRole } from "../../domain/team-draft";

/** Matches the names that `createDefaultRoleName` returns. */
const DEFAULT_ROLE_NAME_PATTERN = /^role(#\w{4})?$/;

export function createDefaultRoleName(roles: DraftRole[]): string {
  const existingNames = roles.map(({ name }) => name);
  return createUniqueName("role", existingNames);
}

export function hasDefaultRoleName({ name, origin }: DraftRole): boolean {
  return !origin && DEFAULT_ROLE_NAME_PATTERN.test(name);
}

/** Returns whether `name` is not blank and belongs to exactly one of `roles`. */
export function isRoleNameUnique(roles: DraftRole[], name: string): boolean {
  return name.trim() !== "" && roles.filter((role) => isSameName(role.name, name)).length === 1;
}

export function renameHandoffTarget(roles: DraftRole[], oldName: string, newName: string): DraftRole[] {
  return roles.map((role) => ({
    ...role,
    handoff: role.handoff.map((target) => (isSameName(target, oldName) ? newName : target)),
  }));
}

export function removeHandoffTarget(roles: DraftRole[], name: string): DraftRole[] {
  return roles.map((role) => ({
    ...role,
    handoff: role.handoff.filter((target) => !isSameName(target, name)),
  }));
}
