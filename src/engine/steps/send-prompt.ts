import { isDeepStrictEqual } from "node:util";
import { quoteFacts } from "../../agents/brief";
import type { ConversationService } from "../../agents/conversations";
import type { DeliveryResult, Outbox } from "../../agents/outbox";
import type { AcquiredSession, SessionService } from "../../agents/sessions";
import type { Clock } from "../../base/clock";
import { hasErrorCode, throwError, toLocalizedMessage } from "../../base/errors";
import { joinParagraphs } from "../../base/text";
import type { AgentSession } from "../../domain/conversation";
import type { RunningTask } from "../../domain/jobs/job";
import type { Attempt } from "../../domain/jobs/model";
import { findAgentId, isCancelRequested } from "../../domain/jobs/task";
import type { Host } from "../../host/adapter";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { ChangeTracker } from "../changes/change-tracker";
import type { JobScheduler } from "../job-scheduler";
import type { JobService } from "../job-service";
import { buildTaskPrompt } from "../prompts/task-prompts";
import type { TimelineCards } from "../timeline-cards";

/** How long a task keeps its write paths while it is unknown whether a failed send started the turn. */
const DELIVERY_CHECK_TIMEOUT_MS = 60_000;
const PROVIDER_LOADING_TIMEOUT_MS = 300_000;

type SendResult =
  { type: "sent"; recipient: AcquiredSession } | { type: "sentEarlier" } | { type: "postponed" };

interface PromptSenderDependencies {
  changeTracker: Pick<ChangeTracker, "startRecording" | "taskRecordings">;
  clock: Pick<Clock, "now">;
  conversations: Pick<ConversationRepository, "findByAgentId">;
  conversationService: Pick<ConversationService, "quoteRecentMessages" | "updateSession">;
  host: Pick<Host, "findAgent">;
  jobService: Pick<JobService, "dispatch" | "findRunningTask">;
  outbox: Pick<Outbox, "deliver" | "hasArrived">;
  scheduler: Pick<JobScheduler, "planAttempt">;
  sessionService: Pick<SessionService, "acquireSession">;
  timelineCards: Pick<TimelineCards, "postTaskCard">;
}

/** Delivers the prompt of a running task to its agent. */
export class PromptSender {
  constructor(private readonly dependencies: PromptSenderDependencies) {}

  /** Safe to repeat after a crash at any point. The caller holds the task's lock. */
  async sendPrompt(taskId: string): Promise<void> {
    const running = this.dependencies.jobService.findRunningTask(taskId);
    if (!running || running.attempt.delivery.status === "sent" || isCancelRequested(running.task)) return;
    let result: SendResult;
    try {
      const wasDelivered = await this.wasPromptDelivered(running.attempt);
      result = wasDelivered ? { type: "sentEarlier" } : await this.trySendPrompt(running);
    } catch (error) {
      return this.handleSendError(taskId, error);
    }
    if (result.type === "postponed") return;
    this.markPromptSent(running);
    if (result.type === "sent") this.recordReceivedKnowledge(result.recipient);
  }

  private async wasPromptDelivered({ id, delivery }: Attempt): Promise<boolean> {
    return delivery.status === "sending" && this.dependencies.outbox.hasArrived(delivery.agentId, id);
  }

  private markPromptSent({ job, attempt }: RunningTask): void {
    this.dependencies.jobService.dispatch(job.id, { type: "promptSent", attemptId: attempt.id });
  }

  private async trySendPrompt(running: RunningTask): Promise<SendResult> {
    const { jobService, scheduler, sessionService } = this.dependencies;
    const { job, task, attempt } = running;
    const { kind, writePaths } = scheduler.planAttempt(running);
    if (kind !== attempt.kind || !isDeepStrictEqual(writePaths, attempt.writePaths)) {
      jobService.dispatch(job.id, { type: "attemptWithdrawn", attemptId: attempt.id });
      return { type: "postponed" };
    }
    const recipient = await sessionService.acquireSession({
      conversationId: task.conversationId,
      canWrite: writePaths.length > 0,
      query: task.objective,
    });
    const result = await this.deliverPrompt(running, recipient);
    if (result === "unreachable") throwError("agentArchived");
    return result === "sent" ? { type: "sent", recipient } : { type: "postponed" };
  }

  private async deliverPrompt(running: RunningTask, recipient: AcquiredSession): Promise<DeliveryResult> {
    const { changeTracker, jobService, outbox } = this.dependencies;
    const { job, task, attempt } = running;
    const { agentId, model, requiredModeId } = recipient.session;
    const recording = await changeTracker.startRecording(attempt.checkout.directory, agentId, {
      hasTurnStarted: false,
    });
    let isRecordingUsed = false;
    function beforeSend(): void {
      const { baseSnapshot } = recording;
      jobService.dispatch(job.id, {
        type: "promptSending",
        attemptId: attempt.id,
        agentId,
        model,
        baseSnapshot,
      });
      changeTracker.taskRecordings.set(task.id, recording);
      isRecordingUsed = true;
    }
    try {
      return await outbox.deliver({
        agentId,
        messageId: attempt.id,
        text: this.buildMessage(running, recipient),
        requiredModeId,
        shouldRevive: true,
        // A send from before a crash may have arrived while the snapshot was taken.
        mayHaveBeenSent: attempt.delivery.status === "sending",
        isStillValid: () => this.canSendTo(task.id, recipient.session),
        beforeSend,
      });
    } finally {
      if (!isRecordingUsed) recording.close();
    }
  }

  /** The task may have been cancelled, or its role's paths changed, while the session was started. */
  private canSendTo(taskId: string, { permissions }: AgentSession): boolean {
    const running = this.dependencies.jobService.findRunningTask(taskId);
    if (!running || isCancelRequested(running.task)) return false;
    const { writePaths } = running.attempt;
    return writePaths.length === 0 || isDeepStrictEqual(writePaths, permissions.writePaths);
  }

  private buildMessage(running: RunningTask, { session, briefing, newFacts }: AcquiredSession): string {
    const { conversations, conversationService } = this.dependencies;
    const conversation = conversations.findByAgentId(session.agentId);
    const isTakingOver = conversation !== undefined && conversation.lastAgentId !== session.agentId;
    return joinParagraphs(
      briefing,
      buildTaskPrompt(running),
      session.hasReceivedBrief && quoteFacts(newFacts),
      isTakingOver && conversationService.quoteRecentMessages(conversation.id),
    );
  }

  private recordReceivedKnowledge({ session, newFacts }: AcquiredSession): void {
    if (session.hasReceivedBrief && newFacts.length === 0) return;
    const factIds = [...session.factIds, ...newFacts.map(({ id }) => id)];
    this.dependencies.conversationService.updateSession(session.agentId, { hasReceivedBrief: true, factIds });
  }

  private async handleSendError(taskId: string, error: unknown): Promise<void> {
    const { clock, jobService } = this.dependencies;
    const running = jobService.findRunningTask(taskId);
    if (!running) throw error;
    const getElapsedMs = (): number => clock.now() - running.attempt.startedAt;
    if (hasErrorCode(error, "providerLoading") && getElapsedMs() < PROVIDER_LOADING_TIMEOUT_MS) return;
    // A send that fails may still have started the turn.
    const wasDelivered = await this.wasPromptDelivered(running.attempt).catch((readError: unknown) => {
      if (getElapsedMs() < DELIVERY_CHECK_TIMEOUT_MS) throw readError;
      return false;
    });
    if (wasDelivered) this.markPromptSent(running);
    else await this.failAttempt(running, error);
  }

  private async failAttempt({ job, task, attempt }: RunningTask, error: unknown): Promise<void> {
    const { conversationService, host, jobService, timelineCards } = this.dependencies;
    jobService.dispatch(job.id, {
      type: "attemptFinished",
      attemptId: attempt.id,
      outcome: { type: "failed", reason: toLocalizedMessage(error) },
      result: { report: "", isReportTruncated: false, usage: {} },
      hasChecks: false,
    });
    if (job.origin === "user") timelineCards.postTaskCard({ job, task }, [job.originAgentId]);
    // An agent whose process cannot be restarted would also fail every retry.
    const agentId = findAgentId(attempt);
    const agent = agentId ? await host.findAgent(agentId) : null;
    if (agent?.status === "closed") conversationService.updateSession(agent.id, { configHash: null });
  }
}
