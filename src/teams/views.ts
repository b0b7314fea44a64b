import { isAgentActive } from "../agents/agent-lifecycle";
import { getWorkspaceTitle } from "../agents/workspaces";
import type { ProjectRow, TeamRow, TeamState, TeamView, TeamWorkspace } from "../contracts/teams";
import { listDifferences } from "../domain/team-differences";
import type { Host } from "../host/adapter";
import { PLANNER_WORKSPACE } from "../planner/proposal-type";
import type { LeadRepository } from "../storage/repositories/leads";
import { isDraftStale } from "./draft-state";
import {
  findConflictingTeam,
  findFileTeam,
  isSameTeam,
  type IndexedTeam,
  type ProjectTeamIndex,
  type WorkspaceAssignment,
} from "./project-index";
import { toSubject, type ResolvedTarget, type TargetResolver } from "./targets";

const MAX_LISTED_GOAL_LENGTH = 300;

interface TeamViewsDependencies {
  host: Pick<Host, "findAgent">;
  leads: Pick<LeadRepository, "findInWorkspace">;
  targetResolver: Pick<TargetResolver, "hasUnfinishedWork">;
}

function toTeamWorkspace({ title, workspace }: WorkspaceAssignment): TeamWorkspace {
  return workspace ? { title: getWorkspaceTitle(workspace), id: workspace.id } : { title, id: null };
}

/** Builds what the team list and the team editor show. */
export class TeamViews {
  constructor(private readonly dependencies: TeamViewsDependencies) {}

  buildProjectRow(projectIndex: ProjectTeamIndex): ProjectRow {
    const { targetResolver } = this.dependencies;
    const { projectId, name, teams, unusableFiles, workspaces } = projectIndex;
    const freeWorkspaces = workspaces
      .map((workspace) => ({ workspace, title: getWorkspaceTitle(workspace) }))
      .filter((candidate) => !candidate.workspace.background && !findConflictingTeam(projectIndex, candidate))
      .map(({ workspace, title }) => ({ id: workspace.id, title }));
    const newTeamTargets = [
      { target: { projectId }, title: "" },
      ...freeWorkspaces.map(({ id, title }) => ({ target: { workspaceId: id }, title })),
    ];
    return {
      projectId,
      name,
      teams: teams.map((indexedTeam) => this.buildTeamRow(projectId, indexedTeam)),
      unread: unusableFiles,
      free: freeWorkspaces.filter(({ title }) => title !== PLANNER_WORKSPACE),
      unfinished: newTeamTargets.filter(({ target }) => targetResolver.hasUnfinishedWork(toSubject(target))),
    };
  }

  async buildTeamView(resolvedTarget: ResolvedTarget): Promise<TeamView> {
    const { projectIndex, subject, directory, indexedTeam, storedDraft, draft, workspace } = resolvedTarget;
    const { projectId, unusableFiles } = projectIndex;
    const fileTeam = findFileTeam(indexedTeam?.teamFile);
    const appliedTeam = indexedTeam?.applied?.team;
    const assignment =
      workspace && indexedTeam?.assignments.find((candidate) => candidate.workspace === workspace);
    const leadAssignment = assignment?.relation === "shared" ? assignment : indexedTeam?.assignments[0];
    const lead = await this.findLeadView(indexedTeam?.applied?.id, leadAssignment?.workspace?.id);
    const hasConflict = fileTeam && draft && isDraftStale(draft, indexedTeam);
    return {
      projectId,
      directory,
      subject,
      row: indexedTeam ? this.buildTeamRow(projectId, indexedTeam) : null,
      relation: assignment?.relation ?? null,
      applied: appliedTeam ?? null,
      unapplied: appliedTeam && fileTeam ? listDifferences(appliedTeam, fileTeam) : [],
      warnings: indexedTeam?.teamFile?.problems.filter(({ severity }) => severity !== "notice") ?? [],
      unread: unusableFiles,
      lead,
      draft,
      edited: storedDraft?.isUnmodified === false,
      savedBy: storedDraft?.savedBy ?? "",
      conflict: hasConflict ? listDifferences(fileTeam, draft.team) : null,
    };
  }

  private async findLeadView(
    teamId: string | undefined,
    workspaceId: string | undefined,
  ): Promise<TeamView["lead"]> {
    const { host, leads } = this.dependencies;
    const lead = leads.findInWorkspace(teamId, workspaceId);
    if (!lead) return null;
    const agent = lead.session && (await host.findAgent(lead.session.agentId));
    return {
      id: lead.id,
      agentId: agent?.id ?? null,
      workspaceId: lead.workspace.workspaceId,
      closed: !isAgentActive(agent),
    };
  }

  private buildTeamRow(projectId: string, indexedTeam: IndexedTeam): TeamRow {
    const { file, applied, team, assignments } = indexedTeam;
    return {
      projectId,
      file,
      teamId: applied?.id ?? null,
      state: this.getTeamState(indexedTeam),
      goal: team.goal.slice(0, MAX_LISTED_GOAL_LENGTH),
      roles: team.roles.map(({ name }) => name),
      home: toTeamWorkspace(assignments[0]),
      shared: assignments.filter(({ relation }) => relation === "shared").map(toTeamWorkspace),
    };
  }

  private getTeamState({ applied, teamFile, isShadowed, assignments }: IndexedTeam): TeamState {
    const home = assignments[0].workspace;
    if (isShadowed) return "shadowed";
    if (!applied) return "new";
    if (!home) return applied.homeWorkspaceId ? "disconnected" : "new";
    if (!teamFile) return "unfiled";
    if (teamFile.kind !== "team") return "broken";
    if (!this.dependencies.leads.findInWorkspace(applied.id, home.id)?.session) return "new";
    return isSameTeam(teamFile.team, applied.team) ? "applied" : "changed";
  }
}
