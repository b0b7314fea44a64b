import { existsSync } from "node:fs";
import { findModeLabel, type LaunchPlan } from "../../agents/launch-plan";
import type { AgentLauncher, LaunchPreview } from "../../agents/launcher";
import { getLeadPermissions } from "../../agents/permissions";
import { getWorkspaceTitle, type WorkspaceService, type WorkspaceSpec } from "../../agents/workspaces";
import { createId, hashJson } from "../../base/ids";
import { normalizeName } from "../../base/names";
import type { AgentPlan, ApplyPlan } from "../../contracts/teams";
import { getMemberWorkspaceTitle, listTeamMembers, type Member } from "../../domain/member";
import type { Provider } from "../../domain/provider";
import type { Team } from "../../domain/team";
import { listDifferences, matchRoles, type Difference } from "../../domain/team-differences";
import { addRoleOrigins } from "../../domain/team-draft";
import type { Teammate } from "../../domain/teammate";
import type { PaseoWorkspace } from "../../host/sdk/types";
import type { ConsentRepository } from "../../storage/repositories/consents";
import { findAvailableFilePath } from "../../team-file/write";
import { toInheritedAgentView, type AdoptionCandidate, type AgentAdoption } from "../legacy/agent-adoption";
import {
  findFileTeam,
  isSameTeam,
  type IndexedTeam,
  type ProjectTeamIndex,
  type WorkspaceAssignment,
  type WorkspaceAssignments,
} from "../project-index";

/** A normalized draft, with its workspaces and the providers of this host. */
export interface ResolvedDraft {
  projectIndex: ProjectTeamIndex;
  /** The team that the draft replaces. */
  indexedTeam: IndexedTeam | undefined;
  team: Team;
  /** The `origin` of each role. */
  origins: (string | null)[];
  assignments: WorkspaceAssignments;
  /** The real directory of the home's checkout. */
  directory: string;
  providers: Provider[];
}

/** Everything that Apply does. `plan` is the part that the user reviews. */
export interface ApplyOperation extends ResolvedDraft {
  plan: ApplyPlan;
  roleIds: string[];
  /** The home, then the shared workspaces. */
  leadWorkspaces: WorkspaceAssignment[];
  roleWorkspaces: WorkspaceSpec[];
  adoptionCandidates: AdoptionCandidate[];
}

type RoleLaunch = LaunchPreview & { member: Member };

interface ApplyPlannerDependencies {
  agentAdoption: Pick<AgentAdoption, "listCandidates">;
  consents: Pick<ConsentRepository, "listMissing">;
  launcher: Pick<AgentLauncher, "planLaunch" | "previewMemberLaunch">;
  workspaces: Pick<WorkspaceService, "findReusable">;
}

function toAgentPlan(
  launchPlan: LaunchPlan,
  settings: Pick<Teammate, "authority"> & Partial<Teammate>,
): AgentPlan {
  const { name = "", authority, folders = [], confined = false, writable = [], connectors = [] } = settings;
  return {
    name,
    provider: launchPlan.provider.id,
    model: launchPlan.model,
    mode: findModeLabel(launchPlan) ?? "",
    authority,
    folders,
    confined,
    writable,
    connectors,
    hold: launchPlan.launch.enforcement,
  };
}

/** A role keeps the id of the applied role that it continues. */
function compareWithApplied({ indexedTeam, team, origins }: ResolvedDraft): {
  roleIds: string[];
  changes: Difference[];
} {
  const applied = indexedTeam?.applied;
  if (!applied) return { roleIds: team.roles.map(() => createId()), changes: [] };
  // When Apply is repeated, the origins are out of date.
  if (isSameTeam(applied.team, team)) return { roleIds: applied.roleIds, changes: [] };
  const draftTeam = addRoleOrigins(team, (_role, index) => origins[index] ?? null);
  return {
    roleIds: matchRoles(applied.team, draftTeam).map((index) => applied.roleIds[index] ?? createId()),
    changes: listDifferences(applied.team, draftTeam),
  };
}

function getWorkspaceKey({ title, directory }: WorkspaceSpec): string {
  return `${normalizeName(title)}\n${directory}`;
}

/** Returns the workspaces of the roles that do not run in the home, each once. */
function listRoleWorkspaces(
  { assignments, directory }: ResolvedDraft,
  roleLaunches: RoleLaunch[],
): WorkspaceSpec[] {
  const specsByKey = new Map<string, WorkspaceSpec>();
  for (const { member, plan } of roleLaunches) {
    const spec = {
      title: getMemberWorkspaceTitle(member),
      directory: plan.launch.cwd,
      background: !member.workspaceTitle,
    };
    if (member.workspaceTitle || spec.directory !== directory) specsByKey.set(getWorkspaceKey(spec), spec);
  }
  specsByKey.delete(getWorkspaceKey({ title: assignments[0].title, directory }));
  return [...specsByKey.values()];
}

async function planFile({
  projectIndex,
  indexedTeam,
  team,
  assignments,
}: ResolvedDraft): Promise<ApplyPlan["file"]> {
  if (!indexedTeam || indexedTeam.teamFile?.kind === "foreign") {
    return { path: await findAvailableFilePath(projectIndex.root, assignments[0].title), action: "create" };
  }
  const fileTeam = findFileTeam(indexedTeam.teamFile);
  if (!fileTeam) return { path: indexedTeam.file, action: "create" };
  return { path: indexedTeam.file, action: isSameTeam(fileTeam, team) ? "keep" : "update" };
}

function planWorkspace(
  { title, background = false }: Pick<WorkspaceSpec, "background" | "title">,
  existingWorkspace: PaseoWorkspace | undefined,
): ApplyPlan["workspaces"][number] {
  if (!existingWorkspace) return { title, action: "create", background };
  return { title: getWorkspaceTitle(existingWorkspace), action: "reuse", background };
}

/** Works out what applying a valid draft does. It changes nothing. */
export class ApplyPlanner {
  constructor(private readonly dependencies: ApplyPlannerDependencies) {}

  async planOperation(resolvedDraft: ResolvedDraft): Promise<ApplyOperation> {
    const { agentAdoption, consents, workspaces } = this.dependencies;
    const { projectIndex, indexedTeam, team, assignments, directory } = resolvedDraft;
    const { projectId } = projectIndex;
    const { roleIds, changes } = compareWithApplied(resolvedDraft);
    const members = listTeamMembers(team, roleIds);
    const leadPlan = await this.planLeadLaunch(resolvedDraft);
    const roleLaunches = await this.planRoleLaunches(resolvedDraft, members);
    const launchConfigs = [leadPlan.launch, ...roleLaunches.map(({ plan }) => plan.launch)];
    const requiredConsents = [
      ...leadPlan.launch.consents,
      ...roleLaunches.flatMap((launch) => launch.consents),
    ];
    const requiredDirectories = new Set(launchConfigs.flatMap((config) => config.requiredDirectories));
    const leadWorkspaces = assignments.filter(({ relation }) => relation !== "role");
    const roleWorkspaces = listRoleWorkspaces(resolvedDraft, roleLaunches);
    const teamId = indexedTeam?.applied?.id;
    const adoptionCandidates = await agentAdoption.listCandidates({
      ...resolvedDraft,
      projectId,
      teamId,
      members,
    });
    const plan: ApplyPlan = {
      // Covers only what an earlier attempt cannot have changed, so that Apply can be repeated.
      seen: hashJson([team, directory, launchConfigs, requiredConsents]),
      file: await planFile(resolvedDraft),
      changes,
      workspaces: [
        ...leadWorkspaces.map((assignment) => planWorkspace(assignment, assignment.workspace)),
        ...roleWorkspaces.map((spec) =>
          planWorkspace(spec, workspaces.findReusable(projectId, spec, projectIndex.workspaces)),
        ),
      ],
      orchestrator: toAgentPlan(leadPlan, { authority: team.orchestrator.authority }),
      roles: roleLaunches.map((launch) => toAgentPlan(launch.plan, launch.member.teammate)),
      newFolders: [...requiredDirectories].filter((path) => !existsSync(path)),
      checks: [...new Set(members.flatMap(({ checks }) => checks))],
      consents: consents.listMissing(requiredConsents),
      inherited: adoptionCandidates.map(toInheritedAgentView),
    };
    return { ...resolvedDraft, plan, roleIds, leadWorkspaces, roleWorkspaces, adoptionCandidates };
  }

  private planLeadLaunch({ team, directory, providers }: ResolvedDraft): Promise<LaunchPlan> {
    const permissions = getLeadPermissions(team.orchestrator.authority, directory);
    return this.dependencies.launcher.planLaunch({
      choice: team.orchestrator,
      permissions,
      kind: "lead",
      providers,
    });
  }

  private async planRoleLaunches(
    { directory, providers }: ResolvedDraft,
    members: Member[],
  ): Promise<RoleLaunch[]> {
    const roleLaunches: RoleLaunch[] = [];
    for (const member of members) {
      const preview = await this.dependencies.launcher.previewMemberLaunch(member, directory, { providers });
      roleLaunches.push({ ...preview, member });
    }
    return roleLaunches;
  }
}
