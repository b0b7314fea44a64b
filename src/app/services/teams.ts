import { TeamFileWatcher } from "../../team-file/watch";
import { TeamApplier } from "../../teams/apply/apply";
import { ApplyPlanner } from "../../teams/apply/plan";
import { PlannerCleanup } from "../../teams/apply/planner-cleanup";
import { ApplyPreviewer } from "../../teams/apply/preview";
import { RoleCleanup } from "../../teams/apply/role-cleanup";
import { TeamChangeLock } from "../../teams/change-lock";
import { TeamDeletion } from "../../teams/deletion";
import { DraftService } from "../../teams/drafts";
import { AgentAdoption } from "../../teams/legacy/agent-adoption";
import { ProjectIndexer } from "../../teams/project-indexer";
import { TeamPlanner } from "../../teams/proposals/team-planner";
import { TeamSharing } from "../../teams/sharing";
import { TargetResolver } from "../../teams/targets";
import { TeamLeads } from "../../teams/team-leads";
import { TeamViews } from "../../teams/views";
import type { LeadServices } from "./leads";

function createSharedTeamServices(services: LeadServices) {
  const projectIndexer = new ProjectIndexer(services);
  return {
    ...services,
    agentAdoption: new AgentAdoption(services),
    projectIndexer,
    targetResolver: new TargetResolver({ ...services, projectIndexer }),
    teamChangeLock: new TeamChangeLock(services),
    teamLeads: new TeamLeads(services),
  };
}

export function createTeamServices(leadServices: LeadServices) {
  const services = createSharedTeamServices(leadServices);
  const { changeFeed, clock, jobs } = services;
  const applyPreviewer = new ApplyPreviewer({ ...services, applyPlanner: new ApplyPlanner(services) });
  const plannerCleanup = new PlannerCleanup(services);
  const roleCleanup = new RoleCleanup(services);
  jobs.subscribe(() => roleCleanup.handleJobChange());
  return {
    ...services,
    applyPreviewer,
    draftService: new DraftService(services),
    teamApplier: new TeamApplier({ ...services, applyPreviewer, plannerCleanup, roleCleanup }),
    teamDeletion: new TeamDeletion(services),
    teamFileWatcher: new TeamFileWatcher({ clock, onChange: () => changeFeed.publish("teams") }),
    teamPlanner: new TeamPlanner(services),
    teamSharing: new TeamSharing(services),
    teamViews: new TeamViews(services),
  };
}
