import { toWorkspaceRef } from "../agents/workspaces";
import type { RunInBackground } from "../base/background";
import type { Lead } from "../domain/lead";
import type { AppliedTeam } from "../domain/team";
import type { SnapshotService } from "../git/snapshots/service";
import type { PaseoWorkspace } from "../host/sdk/types";
import type { LeadLifecycle } from "../leads/lifecycle";
import type { LeadShutdown } from "../leads/shutdown";
import type { LeadRepository } from "../storage/repositories/leads";

interface TeamLeadsDependencies {
  leadLifecycle: Pick<LeadLifecycle, "moveLead" | "openTeamLead">;
  leads: Pick<LeadRepository, "listByTeam">;
  leadShutdown: Pick<LeadShutdown, "removeLeadAndWorkspaces">;
  runInBackground: RunInBackground;
  snapshots: Pick<SnapshotService, "takeSnapshot">;
}

/** Keeps one orchestrator in a team's home and in each of its shared workspaces. */
export class TeamLeads {
  constructor(private readonly dependencies: TeamLeadsDependencies) {}

  /**
   * Starts or updates the lead of each of `workspaces`, which has the home first, and returns the leads in that order.
   * Removes the team's other leads. `previousTeam` is the applied copy from before the workspaces changed.
   */
  async synchronizeLeads(previousTeam: AppliedTeam, workspaces: PaseoWorkspace[]): Promise<Lead[]> {
    const { leadLifecycle, leads, leadShutdown, runInBackground, snapshots } = this.dependencies;
    const workspaceRefs = workspaces.map(toWorkspaceRef);
    const home = workspaceRefs[0]!;
    const existingLeads = leads.listByTeam(previousTeam.id);
    const obsoleteLeads = existingLeads.filter(
      ({ workspace }) => !workspaces.some(({ id }) => id === workspace.workspaceId),
    );
    const hasHomeLead = existingLeads.some(({ workspace }) => workspace.workspaceId === home.workspaceId);
    const previousHomeLead =
      obsoleteLeads.find(({ workspace }) => workspace.workspaceId === previousTeam.homeWorkspaceId) ??
      obsoleteLeads[0];
    for (const lead of obsoleteLeads) {
      // A team that moves keeps its conversations.
      if (!hasHomeLead && lead === previousHomeLead) leadLifecycle.moveLead(lead.id, home);
      else await leadShutdown.removeLeadAndWorkspaces(lead);
    }
    const openedLeads: Lead[] = [];
    for (const workspace of workspaceRefs) {
      openedLeads.push(await leadLifecycle.openTeamLead(previousTeam.id, workspace));
    }
    // Only the first snapshot of a directory is slow.
    const directories = new Set(workspaceRefs.map(({ directory }) => directory));
    for (const directory of directories) runInBackground(snapshots.takeSnapshot(directory));
    return openedLeads;
  }
}
