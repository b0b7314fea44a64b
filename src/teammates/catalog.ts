import { throwError } from "../base/errors";
import type { TeammateRow } from "../contracts/library";
import { listMissingFields } from "../domain/teammate";
import type { MemoryService } from "../knowledge/memory";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";
import type { LibraryRepository } from "../storage/repositories/library";

interface TeammateCatalogDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "findRole" | "list">;
  library: Pick<LibraryRepository, "find" | "list">;
  memoryService: Pick<MemoryService, "listFacts">;
}

/** Throws if a library teammate is incomplete or disabled. A role was validated when its team was applied. */
export function requireRunnable(row: TeammateRow): void {
  if (row.kind === "role") return;
  const { teammate } = row;
  const missingFields = listMissingFields(teammate);
  if (!teammate.provider) missingFields.push("provider");
  if (missingFields.length > 0) throwError("teammateIncomplete", { fields: missingFields.join(", ") });
  if (!row.enabled) throwError("teammateDisabled", { name: teammate.name });
}

/** Looks up library teammates and the roles of applied teams by member id. */
export class TeammateCatalog {
  constructor(private readonly dependencies: TeammateCatalogDependencies) {}

  getRow(memberId: string): TeammateRow {
    return this.findRow(memberId) ?? throwError("teammateNotFound");
  }

  /** Returns the library's teammates sorted by name, followed by the roles. */
  listRows(): TeammateRow[] {
    const { appliedTeams, library } = this.dependencies;
    const entries = library.list().toSorted((a, b) => a.teammate.name.localeCompare(b.teammate.name));
    const memberIds = [
      ...entries.map(({ id }) => id),
      ...appliedTeams.list().flatMap(({ roleIds }) => roleIds),
    ];
    return memberIds.flatMap((memberId) => this.findRow(memberId) ?? []);
  }

  private findRow(memberId: string): TeammateRow | undefined {
    const { appliedTeams, library, memoryService } = this.dependencies;
    const factCount = memoryService.listFacts(memberId).length;
    const entry = library.find(memberId);
    if (entry) return { kind: "library", ...entry, factCount };
    const match = appliedTeams.findRole(memberId);
    if (!match) return undefined;
    const { id: teamId, projectId, team } = match.applied;
    return {
      kind: "role",
      id: memberId,
      teammate: match.role,
      factCount,
      teamId,
      projectId,
      teamTitle: team.orchestrator.workspace,
    };
  }
}
