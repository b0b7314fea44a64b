import { copyAsRoleRpc } from "../../contracts/library";
import type { DraftRole, DraftTeam } from "../../domain/team-draft";
import { callRpc } from "./rpc";

/** Returns a copy of the library teammate `teammateId` as a role, with a name that is unused in `team`. */
export async function copyTeammateAsRole(teammateId: string, team: DraftTeam): Promise<DraftRole> {
  const role = await callRpc(copyAsRoleRpc, {
    id: teammateId,
    defaultProvider: team.orchestrator.provider,
    existingNames: team.roles.map(({ name }) => name),
  });
  return { ...role, origin: null };
}
