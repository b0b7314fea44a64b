import type { MemberResolver } from "../agents/members";
import { getMemberPermissions } from "../agents/permissions";
import type { Attempt, Job, JobTask, Task } from "../domain/jobs/model";
import {
  computeSchedule,
  type AttemptPlan,
  type Schedule,
  type SchedulerInput,
} from "../domain/jobs/scheduler";
import { countRepairs, isAwaitingRepair } from "../domain/jobs/task";
import { canEditInMode } from "../domain/member";
import type { LeadRepository } from "../storage/repositories/leads";

interface JobSchedulerDependencies {
  leads: Pick<LeadRepository, "find">;
  members: Pick<MemberResolver, "findConversationMember" | "findTeam" | "getDelegationSettings">;
}

type CheckState = Pick<SchedulerInput, "baselines" | "checkingDirectories">;

function getAttemptKind(task: Task): Attempt["kind"] {
  return isAwaitingRepair(task) || countRepairs(task) > 0 ? "repair" : "work";
}

/** Supplies the pure scheduler with the current settings, so that no task runs on permissions that were revoked. */
export class JobScheduler {
  constructor(private readonly dependencies: JobSchedulerDependencies) {}

  computeSchedule(
    jobs: Job[],
    checkState: CheckState = { baselines: new Map(), checkingDirectories: [] },
  ): Schedule {
    const { leads, members } = this.dependencies;
    // Resolving paths reads the file system, and many waiting tasks share a role.
    const plansByInput = new Map<string, AttemptPlan>();
    return computeSchedule(jobs, {
      ...checkState,
      getLeadSettings(job) {
        const lead = leads.find(job.leadId);
        return { ...members.getDelegationSettings(lead), isPaused: lead?.pauseReason !== undefined };
      },
      planAttempt: ({ job, task }) => {
        const inputKey = [
          job.id,
          task.conversationId,
          task.mode,
          task.plan?.isApproved,
          getAttemptKind(task),
        ].join();
        const plan = plansByInput.get(inputKey) ?? this.planAttempt({ job, task });
        plansByInput.set(inputKey, plan);
        return plan;
      },
    });
  }

  planAttempt({ job, task }: JobTask): AttemptPlan {
    const member = this.dependencies.members.findConversationMember(task.conversationId);
    const kind = getAttemptKind(task);
    if (!member || !canEditInMode(member, task.mode)) return { kind, writePaths: [], checkCommands: [] };
    // Once the user has been shown a plan, only their approval lets the task edit.
    const needsPlan = member.teammate.authority === "guided" || task.plan !== undefined;
    if (needsPlan && !task.plan?.isApproved) return { kind: "plan", writePaths: [], checkCommands: [] };
    const { writePaths } = getMemberPermissions(member, job.workspace.directory, true);
    return { kind, writePaths, checkCommands: member.checks };
  }

  /** A lead's own edits, and those of a removed role, get the team's checks. */
  listCheckCommands({ job, task }: JobTask): string[] {
    const { leads, members } = this.dependencies;
    const member = members.findConversationMember(task.conversationId);
    return member?.checks ?? members.findTeam(leads.find(job.leadId))?.checks ?? [];
  }
}
