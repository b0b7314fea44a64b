import { throwError } from "../../base/errors";
import { getTeamId, leadSchema, type Lead } from "../../domain/lead";
import { Collection, type Store } from "../collection";

export class LeadRepository extends Collection<Lead, "team" | "agent"> {
  constructor(store: Store) {
    super(store, {
      directory: "leads",
      schema: leadSchema,
      isCached: true,
      // A lead is saved several times in every turn, while the fields that the app shows rarely change.
      topics: {
        leads: (lead) => [
          lead.workspace,
          lead.pauseReason,
          lead.isClosed,
          lead.delegationSettings,
          lead.session?.agentId,
        ],
      },
      indexes: { team: (lead) => [getTeamId(lead)], agent: (lead) => [lead.session?.agentId] },
    });
  }

  get(leadId: string): Lead {
    return this.find(leadId) ?? throwError("leadNotFound");
  }

  update(leadId: string, fields: Partial<Lead>): Lead {
    return this.save({ ...this.get(leadId), ...fields });
  }

  findByAgentId(agentId: string): Lead | undefined {
    return this.listByIndex("agent", agentId)[0];
  }

  listByTeam(teamId: string | undefined): Lead[] {
    return this.listByIndex("team", teamId);
  }

  /** Returns the team's orchestrator in one workspace. */
  findInWorkspace(teamId: string | undefined, workspaceId: string | undefined): Lead | undefined {
    return this.listByTeam(teamId).find(({ workspace }) => workspace.workspaceId === workspaceId);
  }
}
