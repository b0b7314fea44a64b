import { archiveIfActive } from "../../agents/agent-lifecycle";
import type { ConversationService } from "../../agents/conversations";
import type { MemberResolver } from "../../agents/members";
import { readLastActivityTime, readTurn, type TurnTranscript } from "../../agents/transcript";
import type { TurnMonitor, TurnStatus } from "../../agents/turn-monitor";
import type { Clock } from "../../base/clock";
import type { RunningTask } from "../../domain/jobs/job";
import { findAgentId, findPromptMessageId, isCancelRequested } from "../../domain/jobs/task";
import { classifyTurnOutcome } from "../../domain/jobs/verdict";
import type { Host } from "../../host/adapter";
import type { PaseoAgent } from "../../host/sdk/types";
import { createMessage } from "../../i18n/message";
import { countTurnTokens, isProviderErrorText } from "../../providers/registry";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { LeadRepository } from "../../storage/repositories/leads";
import type { JobService } from "../job-service";
import type { AttemptEnding, AttemptFinisher } from "./finish-attempt";

interface AttemptMonitorDependencies {
  attemptFinisher: Pick<AttemptFinisher, "finishAttempt">;
  clock: Pick<Clock, "now">;
  conversations: Pick<ConversationRepository, "findSession">;
  conversationService: Pick<ConversationService, "updateSession">;
  host: Pick<Host, "archiveAgent" | "findAgent" | "readTimeline">;
  jobService: Pick<JobService, "dispatch" | "findRunningTask">;
  leads: Pick<LeadRepository, "find">;
  members: Pick<MemberResolver, "getDelegationSettings">;
  turnMonitor: Pick<TurnMonitor, "forgetTurn" | "inspectTurn">;
}

interface MonitorOptions {
  /** Also detects what raises no event: a hard restart and a stall. */
  isThorough: boolean;
  onIdleTimeout: () => void;
}

/** Compares a running task with its agent, and finishes the attempt if the turn is over. */
export class AttemptMonitor {
  constructor(private readonly dependencies: AttemptMonitorDependencies) {}

  /** The caller holds the task's lock. */
  async reconcileTask(taskId: string, options: MonitorOptions): Promise<void> {
    const { jobService, turnMonitor } = this.dependencies;
    const running = jobService.findRunningTask(taskId);
    if (!running) return;
    if (isCancelRequested(running.task)) return this.cancelAttempt(running);
    const { job, attempt } = running;
    if (attempt.delivery.status !== "sent") return;
    const { agentId } = attempt.delivery;
    const status = await turnMonitor.inspectTurn({
      ...options,
      agentId,
      messageId: findPromptMessageId(job, attempt),
    });
    switch (status.type) {
      case "pending":
        return;
      case "working":
        return this.updateStall(running, status.agent);
      case "lost":
        return this.interruptAttempt(running, agentId, status);
      case "ended": {
        const { end, transcript } = status;
        const expectsVerdict = job.origin !== "chat";
        const baseProviderId = this.dependencies.conversations.findSession(agentId)?.baseProviderId;
        const isProviderError = isErrorAnswer(transcript, baseProviderId, expectsVerdict);
        const outcome = classifyTurnOutcome({ ...transcript, end, isProviderError, expectsVerdict });
        return this.finishAttempt(running, { outcome, transcript });
      }
    }
  }

  private async cancelAttempt(running: RunningTask): Promise<void> {
    const agentId = findAgentId(running.attempt);
    const partialTranscript = await this.readPartialTranscript(running);
    if (agentId) await archiveIfActive(this.dependencies.host, agentId);
    await this.finishAttempt(running, { outcome: { type: "cancelled" }, partialTranscript });
  }

  private async interruptAttempt(
    running: RunningTask,
    agentId: string,
    { agent, cause }: Extract<TurnStatus, { type: "lost" }>,
  ): Promise<void> {
    const { conversationService, host } = this.dependencies;
    conversationService.updateSession(agentId, { lastProcessedMessageAt: agent?.lastUserMessageAt });
    const partialTranscript = await this.readPartialTranscript(running);
    // Reading the timeline has started the agent's process, and a provider such as Codex cannot be revived while that
    // process holds its thread.
    if (partialTranscript?.agent?.archivedAt) await host.archiveAgent(agentId);
    const reason = createMessage(cause === "archived" ? "jobs.archived" : "jobs.restarted");
    await this.finishAttempt(running, { outcome: { type: "interrupted", reason }, partialTranscript });
  }

  /** Returns what a writer did before it was stopped, which tells its changes from the user's. */
  private async readPartialTranscript({ job, attempt }: RunningTask): Promise<TurnTranscript | undefined> {
    const agentId = findAgentId(attempt);
    if (!agentId || attempt.writePaths.length === 0) return undefined;
    return readTurn(this.dependencies.host, agentId, findPromptMessageId(job, attempt)).catch(
      () => undefined,
    );
  }

  private async finishAttempt({ task, attempt }: RunningTask, ending: AttemptEnding): Promise<void> {
    const { attemptFinisher, turnMonitor } = this.dependencies;
    await attemptFinisher.finishAttempt(task.id, ending);
    const agentId = findAgentId(attempt);
    if (agentId) turnMonitor.forgetTurn(agentId);
  }

  private async updateStall({ job, attempt }: RunningTask, agent: PaseoAgent): Promise<void> {
    const { clock, host, jobService, leads, members } = this.dependencies;
    const { stallMinutes } = members.getDelegationSettings(leads.find(job.leadId));
    const activityDeadline = clock.now() - stallMinutes * 60_000;
    const mayBeStalled = attempt.startedAt < activityDeadline && agent.pendingPermissions.length === 0;
    const isStalled = mayBeStalled && (await readLastActivityTime(host, agent.id)) < activityDeadline;
    jobService.dispatch(job.id, { type: "stallChanged", attemptId: attempt.id, isStalled });
  }
}

/** Paseo can report a provider's error as a completed turn, whose answer is the error text. */
function isErrorAnswer(
  { agent, answer, prompt }: TurnTranscript,
  baseProviderId: string | undefined,
  expectsVerdict: boolean,
): boolean {
  if (!answer || baseProviderId === undefined) return false;
  if (isProviderErrorText(baseProviderId, answer)) return true;
  if (expectsVerdict) return agent?.lastUsage?.outputTokens === 0;
  // A typed turn fails only if the provider reports zero tokens for all of it. A command such as `/cost` needs no
  // model.
  return countTurnTokens(baseProviderId, agent?.lastUsage) === 0 && !prompt?.text.startsWith("/");
}
