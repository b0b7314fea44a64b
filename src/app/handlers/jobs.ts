import type { ConversationService } from "../../agents/conversations";
import type { MemberResolver } from "../../agents/members";
import { throwError } from "../../base/errors";
import {
  assignTaskRpc,
  listChangesRpc,
  listOpenJobsRpc,
  listPastJobsRpc,
  listUnattributedChangesRpc,
  readJobRpc,
  readReportRpc,
  runTaskActionRpc,
} from "../../contracts/jobs";
import { collectUnattributedChanges } from "../../domain/change-set";
import { sortChanges } from "../../domain/changes";
import { listTries } from "../../domain/jobs/task";
import type { JobScheduler } from "../../engine/job-scheduler";
import type { JobService } from "../../engine/job-service";
import type { TaskService } from "../../engine/task-service";
import type { JobRepository } from "../../storage/repositories/jobs";
import type { LeadRepository } from "../../storage/repositories/leads";
import type { TaskResultRepository } from "../../storage/repositories/task-results";
import type { RpcRouter } from "../rpc-router";
import { toJobView } from "../views/jobs";

interface JobHandlerDependencies {
  conversationService: Pick<ConversationService, "ensureDelegated">;
  jobs: Pick<JobRepository, "find" | "listActive" | "listArchived">;
  jobService: Pick<JobService, "getJob" | "getTask">;
  leads: Pick<LeadRepository, "get">;
  members: Pick<MemberResolver, "findLeadMember">;
  scheduler: Pick<JobScheduler, "computeSchedule">;
  taskResults: Pick<TaskResultRepository, "loadFullChangeSet" | "loadFullReport">;
  taskService: Pick<TaskService, "assignTask" | "runAction">;
}

export function registerJobHandlers(router: RpcRouter, dependencies: JobHandlerDependencies): void {
  const { conversationService, jobs, jobService, leads, members, scheduler, taskResults, taskService } =
    dependencies;

  router.handle(listOpenJobsRpc, () => {
    const activeJobs = jobs.listActive();
    const { waitReasons } = scheduler.computeSchedule(activeJobs);
    return activeJobs.map((job) => toJobView(job, waitReasons));
  });

  router.handle(listPastJobsRpc, (input) => {
    const page = jobs.listArchived(input);
    return { ...page, jobs: page.jobs.map((job) => toJobView(job)) };
  });

  router.handle(readJobRpc, ({ jobId }) => {
    const job = jobs.find(jobId);
    return job ? toJobView(job, scheduler.computeSchedule(jobs.listActive()).waitReasons) : null;
  });

  router.handle(readReportRpc, (ref) => taskResults.loadFullReport(jobService.getTask(ref).task));

  router.handle(listChangesRpc, (ref) =>
    sortChanges(taskResults.loadFullChangeSet(jobService.getTask(ref).task).changes ?? []),
  );

  router.handle(listUnattributedChangesRpc, ({ jobId }) => {
    const tries = jobService.getJob(jobId).tasks.flatMap(listTries);
    const changeSets = tries.map((task) => ({
      ...taskResults.loadFullChangeSet(task),
      taskId: task.id,
      tryId: task.tryId,
    }));
    return collectUnattributedChanges(changeSets).map(({ change, owner }) => ({
      ...change,
      taskId: owner.taskId,
      tryId: owner.tryId,
    }));
  });

  router.handle(runTaskActionRpc, ({ action, ...ref }) => taskService.runAction(ref, action));

  router.handle(assignTaskRpc, ({ to, ...request }) => {
    if ("conversationId" in to) return taskService.assignTask(to.conversationId, request);
    const lead = leads.get(to.leadId);
    const member = members.findLeadMember(lead, to.memberId) ?? throwError("memberNotFound");
    return taskService.assignTask(conversationService.ensureDelegated(lead, member).id, request);
  });
}
