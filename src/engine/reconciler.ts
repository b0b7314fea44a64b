import { hasBusyStatus } from "../agents/agent-lifecycle";
import type { AgentWatcher } from "../agents/agent-watcher";
import type { SessionService } from "../agents/sessions";
import type { RunInBackground } from "../base/background";
import type { StepRunner } from "../base/step-runner";
import { findEditingConversationIds, hasActiveWriter, isJobClosed } from "../domain/jobs/job";
import type { CheckBaseline, JobTask } from "../domain/jobs/model";
import type { Schedule } from "../domain/jobs/scheduler";
import { findAgentId, isCancelRequested } from "../domain/jobs/task";
import type { PaseoAgent } from "../host/sdk/types";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { JobRepository } from "../storage/repositories/jobs";
import type { ChangeTracker } from "./changes/change-tracker";
import type { JobArchive } from "./job-archive";
import type { JobScheduler } from "./job-scheduler";
import type { JobService } from "./job-service";
import type { AttemptMonitor } from "./steps/monitor-attempt";
import type { CheckService } from "./steps/run-checks";
import type { PromptSender } from "./steps/send-prompt";
import type { AttemptStarter } from "./steps/start-attempts";
import type { UserTurnTracker } from "./steps/track-user-turn";

interface ReconcilerDependencies {
  agentWatcher: Pick<AgentWatcher, "onAgentRead" | "onPossibleChange" | "refreshAgent">;
  attemptMonitor: Pick<AttemptMonitor, "reconcileTask">;
  attemptStarter: Pick<AttemptStarter, "requireApprovals" | "startAttempts">;
  changeTracker: Pick<ChangeTracker, "taskRecordings">;
  checkService: Pick<CheckService, "runChecks">;
  conversations: Pick<ConversationRepository, "findSession">;
  jobArchive: Pick<JobArchive, "archiveClosedJobs">;
  jobs: Pick<JobRepository, "listActive" | "subscribe">;
  jobService: Pick<JobService, "findRunningTaskByAgent" | "listRunningTasks">;
  promptSender: Pick<PromptSender, "sendPrompt">;
  runInBackground: RunInBackground;
  scheduler: Pick<JobScheduler, "computeSchedule">;
  sessionService: Pick<SessionService, "archiveStaleWriter">;
  /** The repositories whose changes can let a task start. */
  settingsRepositories: { subscribe(listener: () => void): void }[];
  signal: AbortSignal;
  stepRunner: Pick<StepRunner, "enqueue" | "hasFailed" | "onPass" | "schedulePass">;
  userTurnTracker: Pick<UserTurnTracker, "trackMemberTurn">;
}

/**
 * Drives the stored jobs forward. Every step compares the stored state with what Paseo shows and is safe to repeat.
 * Events only trigger those comparisons, so a lost event or a crash delays work but never loses or repeats it.
 */
export class Reconciler {
  /** By checkout, the checks that are running. */
  private readonly runningChecks = new Map<string, AbortController>();
  /** By checkout. Each serves only the next schedule, because the files may change at any time. */
  private readonly freshBaselines = new Map<string, CheckBaseline>();
  private editingConversationIds = new Set<string>();

  constructor(private readonly dependencies: ReconcilerDependencies) {}

  start(): void {
    const { agentWatcher, jobs, jobService, settingsRepositories, stepRunner } = this.dependencies;
    for (const repository of [jobs, ...settingsRepositories]) {
      repository.subscribe(() => this.requestReconcile());
    }
    stepRunner.onPass(() => this.reconcileAll());
    agentWatcher.onAgentRead((_agentId, agent) => this.reconcileAgent(agent));
    agentWatcher.onPossibleChange((agentId) => {
      const running = jobService.findRunningTaskByAgent(agentId);
      if (running) this.enqueueMonitor(running.task.id);
    });
  }

  private requestReconcile(): void {
    this.dependencies.stepRunner.enqueue({
      lockKey: "reconciler:jobs",
      name: "reconcile",
      run: () => this.reconcileJobs(),
    });
  }

  /** The periodic pass, which catches what raises no event. */
  private reconcileAll(): void {
    const { agentWatcher, jobService } = this.dependencies;
    for (const { task, attempt } of jobService.listRunningTasks()) {
      this.enqueueMonitor(task.id, { isThorough: true });
      agentWatcher.refreshAgent(findAgentId(attempt));
    }
    this.requestReconcile();
  }

  private async reconcileAgent(agent: PaseoAgent | null): Promise<void> {
    const { conversations, userTurnTracker } = this.dependencies;
    if (!agent || !conversations.findSession(agent.id)) return;
    const typedTaskId = await userTurnTracker.trackMemberTurn(agent);
    if (typedTaskId) this.enqueueMonitor(typedTaskId);
    if (!hasBusyStatus(agent)) this.requestReconcile();
  }

  /** Starts whatever the stored state now allows. */
  private reconcileJobs(): void {
    const { attemptStarter, jobArchive, jobs, scheduler, stepRunner } = this.dependencies;
    attemptStarter.requireApprovals(jobs.listActive());
    const { starts, checkRequests } = scheduler.computeSchedule(jobs.listActive(), {
      checkingDirectories: [...this.runningChecks.keys()],
      baselines: this.freshBaselines,
    });
    this.freshBaselines.clear();
    attemptStarter.startAttempts(starts);
    this.reconcileChecks(checkRequests);
    this.archiveFinishedWriters();
    this.reconcileRunningTasks();
    if (jobs.listActive().some(isJobClosed)) {
      stepRunner.enqueue({
        lockKey: "reconciler:history",
        name: "archive",
        run: () => jobArchive.archiveClosedJobs(),
      });
    }
  }

  private reconcileRunningTasks(): void {
    const { changeTracker, jobService, stepRunner } = this.dependencies;
    const runningTasks = jobService.listRunningTasks();
    changeTracker.taskRecordings.retain((taskId) => runningTasks.some(({ task }) => task.id === taskId));
    if (runningTasks.length > 0) stepRunner.schedulePass();
    for (const { task, attempt } of runningTasks) {
      if (isCancelRequested(task)) this.enqueueMonitor(task.id);
      else if (attempt.delivery.status !== "sent") this.enqueueSend(task.id);
    }
  }

  private archiveFinishedWriters(): void {
    const { jobs, runInBackground, sessionService } = this.dependencies;
    const editingIds = findEditingConversationIds(jobs.listActive());
    for (const conversationId of this.editingConversationIds) {
      if (!editingIds.has(conversationId)) runInBackground(sessionService.archiveStaleWriter(conversationId));
    }
    this.editingConversationIds = editingIds;
  }

  private reconcileChecks(checkRequests: Schedule["checkRequests"]): void {
    for (const [directory, waitingTasks] of checkRequests) this.enqueueChecks(directory, waitingTasks);
    for (const [directory, controller] of this.runningChecks) {
      if (!checkRequests.has(directory)) controller.abort();
    }
  }

  private enqueueSend(taskId: string): void {
    const { promptSender, stepRunner } = this.dependencies;
    const run = async (): Promise<void> => {
      await promptSender.sendPrompt(taskId);
      // A quick turn can end before its prompt is saved as sent.
      this.enqueueMonitor(taskId);
    };
    stepRunner.enqueue({ lockKey: `task:${taskId}`, name: "send", run });
  }

  private enqueueMonitor(taskId: string, { isThorough } = { isThorough: false }): void {
    const { attemptMonitor, stepRunner } = this.dependencies;
    stepRunner.enqueue({
      lockKey: `task:${taskId}`,
      name: isThorough ? "monitor thoroughly" : "monitor",
      run: () =>
        attemptMonitor.reconcileTask(taskId, {
          isThorough,
          onIdleTimeout: () => this.enqueueMonitor(taskId),
        }),
    });
  }

  private enqueueChecks(directory: string, waitingTasks: JobTask[]): void {
    const { checkService, jobs, stepRunner } = this.dependencies;
    const step = { lockKey: `checks:${directory}`, name: "run" } as const;
    if (this.runningChecks.has(directory) || stepRunner.hasFailed(step)) return;
    if (hasActiveWriter(jobs.listActive(), directory)) return;
    const controller = new AbortController();
    const signal = AbortSignal.any([this.dependencies.signal, controller.signal]);
    this.runningChecks.set(directory, controller);
    const run = async (): Promise<void> => {
      try {
        const baseline = await checkService.runChecks({ directory, waitingTasks, signal });
        if (baseline) this.freshBaselines.set(directory, baseline);
      } finally {
        this.runningChecks.delete(directory);
      }
      this.requestReconcile();
    };
    stepRunner.enqueue({ ...step, run });
  }
}
