import { BudgetTracker } from "../../engine/budget";
import { ChangeRecorder } from "../../engine/changes/change-recorder";
import { ChangeTracker } from "../../engine/changes/change-tracker";
import { EvidenceCollector } from "../../engine/changes/evidence-collector";
import { CheckBaselines } from "../../engine/checks/baselines";
import { CheckRoundRunner } from "../../engine/checks/check-round";
import { CheckEvaluator } from "../../engine/checks/evaluator";
import { TrialRunner } from "../../engine/checks/trial-runner";
import { ConnectorRevoker } from "../../engine/connector-revocation";
import { JobArchive } from "../../engine/job-archive";
import { JobScheduler } from "../../engine/job-scheduler";
import { JobService } from "../../engine/job-service";
import { Reconciler } from "../../engine/reconciler";
import { AttemptFinisher } from "../../engine/steps/finish-attempt";
import { AttemptMonitor } from "../../engine/steps/monitor-attempt";
import { CheckService } from "../../engine/steps/run-checks";
import { PromptSender } from "../../engine/steps/send-prompt";
import { AttemptStarter } from "../../engine/steps/start-attempts";
import { UserTurnTracker } from "../../engine/steps/track-user-turn";
import { TaskService } from "../../engine/task-service";
import { TimelineCards } from "../../engine/timeline-cards";
import { ProposalLauncher } from "../../planner/proposal-launcher";
import { ProposalMonitor } from "../../planner/proposal-monitor";
import { PlannerService } from "../../planner/service";
import type { AgentServices } from "./agents";

function createJobServices(services: AgentServices) {
  const jobService = new JobService(services);
  const timelineCards = new TimelineCards(services);
  return {
    ...services,
    budget: new BudgetTracker(services),
    connectorRevoker: new ConnectorRevoker({ ...services, jobService }),
    jobArchive: new JobArchive(services),
    jobService,
    scheduler: new JobScheduler(services),
    taskService: new TaskService({ ...services, jobService, timelineCards }),
    timelineCards,
  };
}

function createChangeServices(services: ReturnType<typeof createJobServices>) {
  const changeTracker = new ChangeTracker(services);
  const evidenceCollector = new EvidenceCollector({ ...services, changeTracker });
  const changeRecorder = new ChangeRecorder({ ...services, changeTracker, evidenceCollector });
  return { ...services, changeRecorder, changeTracker, evidenceCollector };
}

function createCheckServices(services: ReturnType<typeof createChangeServices>) {
  const checkRounds = new CheckRoundRunner(services);
  const checkBaselines = new CheckBaselines({ ...services, checkRounds });
  const checkEvaluator = new CheckEvaluator({ ...services, trialRunner: new TrialRunner(services) });
  const checkService = new CheckService({ ...services, checkBaselines, checkEvaluator, checkRounds });
  return { ...services, checkBaselines, checkService };
}

export function createEngineServices(agentServices: AgentServices) {
  const services = createCheckServices(createChangeServices(createJobServices(agentServices)));
  const userTurnTracker = new UserTurnTracker(services);
  const reconciler = new Reconciler({
    ...services,
    attemptMonitor: new AttemptMonitor({ ...services, attemptFinisher: new AttemptFinisher(services) }),
    attemptStarter: new AttemptStarter(services),
    promptSender: new PromptSender(services),
    settingsRepositories: [services.appliedTeams, services.conversations, services.leads, services.library],
    userTurnTracker,
  });
  const planner = new PlannerService({
    ...services,
    proposalLauncher: new ProposalLauncher(services),
    proposalMonitor: new ProposalMonitor(services),
  });
  return { ...services, planner, reconciler, userTurnTracker };
}

export type EngineServices = ReturnType<typeof createEngineServices>;
