import type { MemberResolver } from "../agents/members";
import { createId } from "../base/ids";
import type { TaskAction, TaskRef, TryRef } from "../contracts/jobs";
import type { Conversation } from "../domain/conversation";
import type { UserAction } from "../domain/jobs/events";
import type { Assignment, Job, JobTask, Task, TaskMode } from "../domain/jobs/model";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { JobRepository } from "../storage/repositories/jobs";
import type { JobService } from "./job-service";
import type { TimelineCards } from "./timeline-cards";

export interface TaskRequest {
  objective: string;
  mode: TaskMode;
  /** The agent in whose chat the user made the request. */
  originAgentId?: string;
  context?: string;
}

/** Who works on a task, and where. */
export type Assignee = Pick<Assignment, "memberId" | "role" | "conversationId"> &
  Pick<Job, "leadId" | "workspace">;

interface TaskServiceDependencies {
  conversations: Pick<ConversationRepository, "find" | "save">;
  jobs: Pick<JobRepository, "listActive">;
  jobService: Pick<JobService, "applyEvents" | "buildJob" | "dispatch" | "getTask" | "saveNewJob">;
  members: Pick<MemberResolver, "getConversationWithMember">;
  timelineCards: Pick<TimelineCards, "postTaskCard">;
}

export function toAssignee({ id, memberId, leadId, workspace }: Conversation, role: string): Assignee {
  return { conversationId: id, memberId, role, leadId, workspace };
}

/** The user's operations on tasks. */
export class TaskService {
  constructor(private readonly dependencies: TaskServiceDependencies) {}

  /** Returns an unsaved job of one queued task. A conversation that started empty takes its title. */
  buildSingleTaskJob(origin: Job["origin"], assignee: Assignee, request: TaskRequest): JobTask {
    const { conversations, jobService } = this.dependencies;
    const { leadId, workspace, ...worker } = assignee;
    const { objective, mode, context, originAgentId = null } = request;
    const input = {
      ...worker,
      key: worker.role,
      tryId: createId(),
      objective,
      mode,
      context,
      evidence: "",
      dependsOn: [],
    };
    const emptyJob = jobService.buildJob({ origin, leadId, workspace, title: objective, originAgentId });
    const job = jobService.applyEvents(emptyJob, {
      type: "tasksAdded",
      tasks: [input],
      workspace,
      needsApproval: false,
    });
    const conversation = conversations.find(worker.conversationId);
    if (conversation?.title === worker.role && !conversation.isDelegated && job.title) {
      conversations.save({ ...conversation, title: job.title });
    }
    return { job, task: job.tasks[0]! };
  }

  assignTask(conversationId: string, request: TaskRequest): TaskRef {
    const { jobService, members, timelineCards } = this.dependencies;
    const { conversation, member } = members.getConversationWithMember(conversationId);
    const { job, task } = this.buildSingleTaskJob(
      "user",
      toAssignee(conversation, member.teammate.name),
      request,
    );
    jobService.saveNewJob(job);
    timelineCards.postTaskCard({ job, task }, [request.originAgentId]);
    return { jobId: job.id, taskId: task.id };
  }

  runAction(ref: TryRef, action: TaskAction): void {
    const { jobService } = this.dependencies;
    const userAction = action.type === "retry" ? this.buildRetry(jobService.getTask(ref).task) : action;
    jobService.dispatch(ref.jobId, {
      type: "userActed",
      taskId: ref.taskId,
      tryId: ref.tryId,
      action: userAction,
    });
  }

  /** Cancels the conversation's open tasks and dismisses its failures. A lead is notified of its own tasks. */
  cancelConversationTasks(conversationId: string): void {
    const { jobs, jobService } = this.dependencies;
    for (const job of jobs.listActive()) {
      const taskIds = job.tasks.filter((task) => task.conversationId === conversationId).map(({ id }) => id);
      jobService.dispatch(job.id, {
        type: "tasksCancelled",
        taskIds,
        shouldNotifyLead: job.origin === "lead",
      });
    }
  }

  /** The retry runs where the conversation is now, which differs from the job's workspace if the team has moved. */
  private buildRetry(task: Task): UserAction {
    const { conversation } = this.dependencies.members.getConversationWithMember(task.conversationId);
    return { type: "retry", tryId: createId(), workspace: conversation.workspace };
  }
}
