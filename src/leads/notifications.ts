import { isAgentBusy } from "../agents/agent-lifecycle";
import type { Outbox } from "../agents/outbox";
import { createId } from "../base/ids";
import { joinParagraphs } from "../base/text";
import type { AgentSession } from "../domain/conversation";
import { listUnreportedTasks, needsLeadNotification } from "../domain/jobs/job";
import type { Job } from "../domain/jobs/model";
import { listTries } from "../domain/jobs/task";
import type { LeadMessage } from "../domain/lead";
import type { JobService } from "../engine/job-service";
import type { Host } from "../host/adapter";
import type { JobRepository } from "../storage/repositories/jobs";
import type { LeadRepository } from "../storage/repositories/leads";
import { buildLeadReminder, buildResultMessage } from "./prompts";
import type { FencedCallRunner } from "./tools/fenced-calls";

interface LeadNotifierDependencies {
  fencedCalls: Pick<FencedCallRunner, "runLastCall">;
  host: Pick<Host, "findAgent" | "isWorking">;
  jobs: Pick<JobRepository, "listActiveByLead">;
  jobService: Pick<JobService, "dispatch" | "getJob">;
  leads: Pick<LeadRepository, "find" | "get" | "update">;
  outbox: Pick<Outbox, "deliver">;
}

/** Sends a lead its pending messages and the results of its settled jobs, each exactly once. */
export class LeadNotifier {
  constructor(private readonly dependencies: LeadNotifierDependencies) {}

  /**
   * If the lead is idle, runs its fenced tool call and then sends it one message. Returns whether the lead may need
   * another call later. The caller holds the lead's lock.
   */
  async notifyLead(leadId: string): Promise<boolean> {
    const { fencedCalls, host, jobs, leads } = this.dependencies;
    const lead = leads.find(leadId);
    if (!lead?.session) return false;
    const agent = await host.findAgent(lead.session.agentId);
    if (!agent || agent.archivedAt) return false;
    if (await isAgentBusy(host, agent)) return true;
    // The call comes first, because after any new message it would no longer end the lead's last turn.
    if (lead.toolTransport === "fenced" && agent.status !== "closed") {
      await fencedCalls.runLastCall(lead, agent.id);
    }
    const [message] = leads.get(leadId).pendingMessages;
    const job = jobs.listActiveByLead(leadId).find(needsLeadNotification);
    if (message) await this.sendPendingMessage(leadId, lead.session, message);
    else if (job) await this.sendJobResults(job, lead.session, buildLeadReminder(lead));
    return message !== undefined || job !== undefined;
  }

  private async sendPendingMessage(
    leadId: string,
    { agentId, requiredModeId }: AgentSession,
    message: LeadMessage,
  ): Promise<void> {
    const { leads, outbox } = this.dependencies;
    const { messageId, text, status } = message;
    const listOtherMessages = (): LeadMessage[] =>
      leads.get(leadId).pendingMessages.filter((other) => other.messageId !== messageId);
    const result = await outbox.deliver({
      agentId,
      messageId,
      text,
      requiredModeId,
      mayHaveBeenSent: status === "sending",
      beforeSend: () =>
        leads.update(leadId, {
          pendingMessages: [{ ...message, status: "sending" }, ...listOtherMessages()],
        }),
    });
    if (result === "sent") leads.update(leadId, { pendingMessages: listOtherMessages() });
  }

  private async sendJobResults(
    job: Job,
    { agentId, requiredModeId }: AgentSession,
    reminder: string,
  ): Promise<void> {
    const { jobService, outbox } = this.dependencies;
    const { pendingNotification } = job;
    const mayHaveBeenSent = pendingNotification?.agentId === agentId;
    const messageId = pendingNotification?.messageId ?? createId();
    const tryIds = pendingNotification?.tryIds ?? listUnreportedTasks(job).map(({ tryId }) => tryId);
    const tasks = job.tasks
      .flatMap(listTries)
      .filter(({ tryId }) => tryIds.includes(tryId))
      .sort((a, b) => a.createdAt - b.createdAt);
    const result = await outbox.deliver({
      agentId,
      messageId,
      text: joinParagraphs(buildResultMessage(job, tasks), reminder),
      requiredModeId,
      mayHaveBeenSent,
      // A retry or a cancellation may have arrived meanwhile. The next call then writes an accurate message.
      isStillValid: () => mayHaveBeenSent || jobService.getJob(job.id) === job,
      beforeSend: () =>
        jobService.dispatch(job.id, {
          type: "notificationSending",
          notification: { messageId, agentId, tryIds },
        }),
    });
    if (result === "sent") jobService.dispatch(job.id, { type: "notificationSent", tryIds });
  }
}
