// Merges a model's answer into a draft. The answer is arbitrary JSON, and the result has yet to be normalized.
import { normalizeName } from "../../base/names";
import { isRecord } from "../../base/values";
import type { TeamProposalKind } from "../../contracts/planner";
import type { DraftTeam } from "../../domain/team-draft";

type Fields = Record<string, unknown>;

/** Each role may have the extra fields `origin` and `was`, which is its name before the answer renamed it. */
export type MergedTeam = Fields & { roles: Fields[] };

interface MergeOptions {
  kind: TeamProposalKind;
  request: string;
  hasHome: boolean;
}

function toFields(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

function toList(value: unknown): unknown[] {
  return [value ?? []].flat();
}

/** Returns "" if `name` is not a string. */
function toNameKey(name: unknown): string {
  return typeof name === "string" ? normalizeName(name) : "";
}

function mergeNewTeam(
  team: DraftTeam,
  answer: Fields,
  { request, hasHome }: MergeOptions,
): MergedTeam | undefined {
  const proposedRoles = toList(answer.roles).filter(isRecord);
  if (proposedRoles.length === 0) return undefined;
  const { workspace, sharedWorkspaces, ...proposedFields } = toFields(answer.orchestrator);
  const orchestrator = {
    ...team.orchestrator,
    ...("provider" in proposedFields ? { model: "", effort: "" } : {}),
    ...proposedFields,
    ...(!hasHome && toNameKey(workspace) ? { workspace } : {}),
  };
  const roles = proposedRoles.map((role) => {
    const existingRole = team.roles.find(({ name }) => normalizeName(name) === toNameKey(role.name));
    return { ...role, origin: existingRole?.origin };
  });
  return { ...team, goal: request, orchestrator, checks: answer.checks ?? team.checks, roles };
}

function mergeNewRole(team: DraftTeam, answer: Fields): MergedTeam | undefined {
  const role = toFields(toList(answer.role ?? answer.roles ?? answer).at(-1));
  if (!toNameKey(role.name)) return undefined;
  return { ...team, roles: [...team.roles, { ...role, origin: null }] };
}

/** A patch that matches no role adds one. Handoffs follow a renamed role and drop a removed one. */
function patchRoles(team: DraftTeam, patches: Fields[], removedNames: string[]): Fields[] {
  const isRetained = (name: string): boolean => !removedNames.includes(normalizeName(name));
  const newNamesByOldName = new Map(patches.map(({ was, name }) => [toNameKey(was), name]));
  const unusedPatches = new Set(patches);
  const patchedRoles: Fields[] = [];
  for (const role of team.roles.filter(({ name }) => isRetained(name))) {
    const patch = [...unusedPatches].find(
      ({ was, name }) => toNameKey(was ?? name) === normalizeName(role.name),
    );
    if (patch) unusedPatches.delete(patch);
    const handoff = role.handoff
      .filter(isRetained)
      .map((name) => newNamesByOldName.get(normalizeName(name)) ?? name);
    patchedRoles.push({ ...role, handoff, ...patch, origin: role.origin });
  }
  const addedRoles = [...unusedPatches].map((patch) => ({ ...patch, origin: null }));
  return [...patchedRoles, ...addedRoles];
}

function mergeEdit(team: DraftTeam, answer: Fields): MergedTeam | undefined {
  const { remove, roles, orchestrator, delegation, ...teamFields } = answer;
  const expectedParts = [remove, roles, orchestrator, delegation, teamFields.goal, teamFields.checks];
  if (expectedParts.every((part) => part === undefined)) return undefined;
  return {
    ...team,
    ...teamFields,
    orchestrator: { ...team.orchestrator, ...toFields(orchestrator) },
    delegation: { ...team.delegation, ...toFields(delegation) },
    roles: patchRoles(team, toList(roles).filter(isRecord), toList(remove).map(toNameKey)),
  };
}

/** Returns undefined if `answer` has nothing usable. */
export function mergeAnswer(team: DraftTeam, answer: Fields, options: MergeOptions): MergedTeam | undefined {
  switch (options.kind) {
    case "team":
      return mergeNewTeam(team, answer, options);
    case "role":
      return mergeNewRole(team, answer);
    case "edit":
      return mergeEdit(team, answer);
  }
}
