import type { ConversationService } from "../../agents/conversations";
import type { MemberResolver } from "../../agents/members";
import { readTurn } from "../../agents/transcript";
import { createId, hashJson } from "../../base/ids";
import type { JobEvent, TaskInput } from "../../domain/jobs/events";
import { isSettled, listUnreportedTasks } from "../../domain/jobs/job";
import type { Job } from "../../domain/jobs/model";
import type { Lead } from "../../domain/lead";
import type { Member } from "../../domain/member";
import type { DelegationSettings } from "../../domain/team";
import type { BudgetTracker } from "../../engine/budget";
import type { JobService } from "../../engine/job-service";
import type { TimelineCards } from "../../engine/timeline-cards";
import type { Host } from "../../host/adapter";
import type { LeadRepository } from "../../storage/repositories/leads";
import {
  delegateInputSchema,
  getMemberByName,
  validateGraph,
  validateModelChoices,
  validateTaskCount,
  validateTasksCanStart,
  type DelegateInput,
  type RequestedTask,
} from "./delegate-input";
import { getDelegatedJob, listDelegatedJobs, type LeadJobSource } from "./lead-jobs";
import { InvalidToolCallError, type LeadTool } from "./tool";

interface DelegateToolDependencies {
  budget: Pick<BudgetTracker, "hasLimits" | "resetBudget">;
  conversationService: Pick<ConversationService, "ensureDelegated">;
  host: Pick<Host, "listProviders" | "readTimeline">;
  jobs: LeadJobSource;
  jobService: Pick<JobService, "applyEvents" | "buildJob" | "dispatch" | "saveNewJob">;
  leads: Pick<LeadRepository, "get">;
  members: Pick<MemberResolver, "getDelegationSettings" | "listLeadMembers">;
  timelineCards: Pick<TimelineCards, "postJobCard">;
}

function describeStart(lead: Lead, mode: DelegationSettings["mode"]): string {
  if (lead.pauseReason) return "the team is paused until the person resumes it";
  return mode === "manual" ? "the person approves each task" : "under way";
}

/** Once the lead has a job's results, the same call starts a new job. */
function findRepeatedJob(openJobs: Job[], requestHash: string): Job | undefined {
  return openJobs.find(
    (job) =>
      job.requestHashes.includes(requestHash) && (!isSettled(job) || listUnreportedTasks(job).length > 0),
  );
}

export class DelegateTool implements LeadTool<typeof delegateInputSchema> {
  readonly description =
    "Give the roles a whole job as a graph of tasks, then end your turn. The reports come as one message.";
  readonly inputSchema = delegateInputSchema;

  constructor(private readonly dependencies: DelegateToolDependencies) {}

  async run({ id: leadId, workspace }: Lead, input: DelegateInput): Promise<string> {
    const { host, jobs, leads, members } = this.dependencies;
    const roster = members.listLeadMembers(leads.get(leadId));
    const assignees = input.tasks.map(({ role }) => getMemberByName(roster, role));
    const providers = await host.listProviders(
      workspace.directory,
      assignees.map(({ teammate }) => teammate.provider),
    );
    await this.resetBudgetOnUserMessage(leadId);
    // Nothing below is awaited, so two copies of a call cannot both create a job.
    const lead = leads.get(leadId);
    const { mode } = members.getDelegationSettings(lead);
    let job = findRepeatedJob(listDelegatedJobs(jobs, lead), hashJson(input));
    if (!job) {
      if (mode === "none") {
        throw new InvalidToolCallError("The person has switched delegation off. Do the work yourself.");
      }
      validateModelChoices(assignees, providers);
      job = this.addTasks(lead, input, assignees, mode === "manual");
    }
    return `Job ${job.id}: ${input.tasks.length} task(s), ${describeStart(lead, mode)}. End your turn now; one message will bring the reports.`;
  }

  /** The limits count from the user's last message. A message from the plugin is not a new request. */
  private async resetBudgetOnUserMessage(leadId: string): Promise<void> {
    const { budget, host, leads } = this.dependencies;
    const lead = leads.get(leadId);
    if (!lead.session || !budget.hasLimits(lead)) return;
    const { agent, prompt } = await readTurn(host, lead.session.agentId);
    const requestId = agent?.lastUserMessageAt;
    if (!requestId || prompt?.messageId || requestId === leads.get(leadId).budgetUsage.requestId) return;
    budget.resetBudget(leadId, requestId);
  }

  private addTasks(lead: Lead, input: DelegateInput, assignees: Member[], needsApproval: boolean): Job {
    const { jobs, jobService, timelineCards } = this.dependencies;
    const job = input.job ? getDelegatedJob(jobs, lead, input.job) : this.buildJob(lead, input);
    validateTaskCount(job, listDelegatedJobs(jobs, lead), input.tasks);
    validateGraph(job, input.tasks);
    const tasks = input.tasks.map((requestedTask, index) =>
      this.toTaskInput(lead, requestedTask, assignees[index]!),
    );
    const event: JobEvent = {
      type: "tasksAdded",
      tasks,
      workspace: lead.workspace,
      needsApproval,
      requestHash: hashJson(input),
    };
    validateTasksCanStart(jobService.applyEvents(job, event), tasks);
    if (input.job) return jobService.dispatch(job.id, event);
    const newJob = jobService.saveNewJob(job, event);
    timelineCards.postJobCard(newJob);
    return newJob;
  }

  private buildJob({ id, workspace, session }: Lead, input: DelegateInput): Job {
    const title = input.title?.trim() || input.tasks[0]!.objective;
    return this.dependencies.jobService.buildJob({
      origin: "lead",
      leadId: id,
      workspace,
      title,
      originAgentId: session?.agentId ?? null,
    });
  }

  private toTaskInput(
    lead: Lead,
    { id, objective, evidence = "", mode, after = [] }: RequestedTask,
    member: Member,
  ): TaskInput {
    return {
      key: id,
      tryId: createId(),
      memberId: member.id,
      role: member.teammate.name,
      conversationId: this.dependencies.conversationService.ensureDelegated(lead, member).id,
      objective,
      evidence,
      mode,
      dependsOn: after,
    };
  }
}
