import { appliedTeamSchema, type AppliedTeam, type Role } from "../../domain/team";
import { Collection, type Store } from "../collection";

export class AppliedTeamRepository extends Collection<AppliedTeam, "project" | "role"> {
  constructor(store: Store) {
    super(store, {
      directory: "teams",
      schema: appliedTeamSchema,
      isCached: true,
      topics: { teams: true },
      indexes: { project: ({ projectId }) => [projectId], role: ({ roleIds }) => roleIds },
    });
  }

  listByProject(projectId: string): AppliedTeam[] {
    return this.listByIndex("project", projectId);
  }

  findRole(roleId: string): { applied: AppliedTeam; role: Role } | undefined {
    const [applied] = this.listByIndex("role", roleId);
    const role = applied?.team.roles[applied.roleIds.indexOf(roleId)];
    return applied && role && { applied, role };
  }
}
