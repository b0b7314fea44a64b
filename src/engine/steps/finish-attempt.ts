import type { ConversationService } from "../../agents/conversations";
import type { TurnTranscript } from "../../agents/transcript";
import type { KeyedMutex } from "../../base/locks";
import { findSessionByAccess, type AgentSession } from "../../domain/conversation";
import type { RunningTask } from "../../domain/jobs/job";
import type { Usage } from "../../domain/jobs/model";
import { findAgentId } from "../../domain/jobs/task";
import { extractPlanText, type TurnOutcome } from "../../domain/jobs/verdict";
import type { PaseoAgent } from "../../host/sdk/types";
import { countTurnTokens } from "../../providers/registry";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import type { BudgetTracker } from "../budget";
import type { ChangeRecorder, RecordedAttempt } from "../changes/change-recorder";
import type { ChangeTracker } from "../changes/change-tracker";
import type { JobScheduler } from "../job-scheduler";
import type { JobService } from "../job-service";
import type { TimelineCards } from "../timeline-cards";

export interface AttemptEnding {
  outcome: TurnOutcome;
  /** Of a turn that ended by itself. */
  transcript?: TurnTranscript;
  /** Of a turn that was stopped. It serves only to attribute changes. */
  partialTranscript?: TurnTranscript;
}

interface AttemptFinisherDependencies {
  budget: Pick<BudgetTracker, "recordCost">;
  changeRecorder: Pick<ChangeRecorder, "recordAttempt">;
  changeTracker: Pick<ChangeTracker, "taskRecordings">;
  conversations: Pick<ConversationRepository, "findByAgentId" | "findSession">;
  conversationService: Pick<ConversationService, "recordExchange">;
  jobService: Pick<JobService, "dispatch" | "findRunningTask">;
  locks: KeyedMutex;
  scheduler: Pick<JobScheduler, "listCheckCommands">;
  taskResults: Pick<TaskResultRepository, "saveChangeSet" | "saveReport">;
  timelineCards: Pick<TimelineCards, "postTaskCard">;
}

function computeUsage(session: AgentSession, agent: PaseoAgent | null, outcome: TurnOutcome): Usage {
  // Cost is reported as a running total, which outlives the agent's process unless that process was killed.
  const totalCostUsd = agent?.lastUsage?.totalCostUsd;
  const previousCostUsd = session.costUsd ?? 0;
  const isTotalContinued = totalCostUsd !== undefined && totalCostUsd >= previousCostUsd;
  // After a turn that did not complete, the token counts are still the previous turn's.
  const isCompleted = outcome.type === "done" || outcome.type === "blocked" || outcome.type === "noVerdict";
  return {
    tokens: isCompleted ? countTurnTokens(session.baseProviderId, agent?.lastUsage) : undefined,
    costUsd: isTotalContinued ? totalCostUsd - previousCostUsd : totalCostUsd,
  };
}

/** Saves the result of an attempt in one event: its report, its changes and its usage. */
export class AttemptFinisher {
  constructor(private readonly dependencies: AttemptFinisherDependencies) {}

  /** The caller holds the task's lock, so an attempt is finished once. */
  async finishAttempt(taskId: string, ending: AttemptEnding): Promise<void> {
    const { changeRecorder, changeTracker, jobService, locks } = this.dependencies;
    const running = jobService.findRunningTask(taskId);
    if (!running) return;
    await locks.runExclusive(`changes:${running.attempt.checkout.directory}`, async () => {
      const transcript = ending.transcript ?? ending.partialTranscript;
      const wasNeverSent = running.attempt.delivery.status === "pending";
      const recordedAttempt = wasNeverSent
        ? undefined
        : await changeRecorder.recordAttempt(running, transcript, changeTracker.taskRecordings.get(taskId));
      this.saveResult(running, ending, recordedAttempt);
    });
    this.postCards(running, ending);
  }

  private saveResult(
    running: RunningTask,
    { outcome, transcript }: AttemptEnding,
    recordedAttempt?: RecordedAttempt,
  ): void {
    const { budget, conversations, conversationService, jobService, scheduler, taskResults } =
      this.dependencies;
    const { job, task, attempt } = running;
    const answer = transcript?.answer ?? "";
    const session = conversations.findSession(findAgentId(attempt));
    const usage = session && transcript ? computeUsage(session, transcript.agent, outcome) : {};
    const report = taskResults.saveReport(attempt.id, answer);
    const changeSet = recordedAttempt && taskResults.saveChangeSet(task.tryId, recordedAttempt.changeSet);
    // If the task were saved first, a crash here would make its prompt look like a message that the user typed.
    if (session && transcript) {
      conversationService.recordExchange(session.agentId, transcript.agent, task.objective, answer);
    }
    budget.recordCost(job, usage.costUsd);
    jobService.dispatch(job.id, {
      type: "attemptFinished",
      attemptId: attempt.id,
      outcome,
      result: { ...report, ...recordedAttempt?.result, usage },
      changeSet,
      planText: attempt.kind === "plan" ? extractPlanText(answer) : undefined,
      hasChecks: scheduler.listCheckCommands(running).length > 0,
    });
  }

  /** The card goes under the answer, and to the chat where the user asked for the task. */
  private postCards({ job, task, attempt }: RunningTask, { transcript }: AttemptEnding): void {
    const { conversations, timelineCards } = this.dependencies;
    const agentId = findAgentId(attempt);
    const conversation = conversations.findByAgentId(agentId);
    // A guided writer is archived after its plan, so its result goes to the reader's chat.
    const readerAgentId = conversation && findSessionByAccess(conversation, false)?.agentId;
    const answeringAgentId = transcript && agentId;
    timelineCards.postTaskCard({ job, task }, [
      task.plan?.isApproved ? readerAgentId : answeringAgentId,
      job.origin === "user" ? job.originAgentId : null,
    ]);
  }
}
