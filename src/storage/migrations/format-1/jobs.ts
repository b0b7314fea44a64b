// Converts a job. Each task of format 1 becomes one try, and the tries with the same key become one task.
import type { ChangeSet } from "../../../domain/change-set";
import type { SnapshotRange, TaskChange } from "../../../domain/changes";
import type { Job, Task, TaskStatus, TaskTry } from "../../../domain/jobs/model";
import { listAttempts } from "./attempts";
import type { Format1Change, Format1Job, Format1Task } from "./job-schemas";

const ORIGINS = { lead: "lead", person: "user", typed: "chat" } as const;

export function convertChange({ stray, ...fields }: Format1Change): TaskChange {
  return { ...fields, isOutOfScope: stray };
}

/** 0.2.0 stored no `recordedAt`, and cleared `before` between a plan and its work. */
function findRange({ changes, before, afterwards, recordedAt = 0 }: Format1Task): SnapshotRange | undefined {
  if (!changes || !afterwards) return undefined;
  return { before: before ?? afterwards, after: afterwards, recordedAt };
}

function convertChangeSet(task: Format1Task, directory: string): ChangeSet {
  const range = findRange(task);
  return {
    directory: range && directory,
    range,
    changes: task.changes?.map(convertChange),
    omittedChangeCount: task.moreChanges,
    unattributedChanges: task.unattributedChanges,
    omittedUnattributedChangeCount: task.moreUnattributedChanges,
    headChanges: task.headChanges,
    hasToolCalls: task.hasToolCalls,
    hasRunCommands: task.hasRunCommands,
    hasUnrecordedWrites: task.hasUnrecordedWrites,
    rewound: task.rewound,
  };
}

function convertStatus(task: Format1Task): TaskStatus {
  const { state } = task;
  switch (state) {
    case "proposed":
    case "planned":
    case "checking":
      return { state };
    case "queued":
      return { state, nextAttemptKind: task.repairs > 0 ? "repair" : "work" };
    case "running":
      return { state, isCancelRequested: task.stopping, isStalled: task.stalled };
    default:
      return {
        state,
        endedAt: task.endedAt ?? task.createdAt,
        reason: task.reason,
        isDismissed: task.dismissed,
        isHeldByChecks: task.isHeldByChecks,
      };
  }
}

function convertTry(job: Format1Job, task: Format1Task): TaskTry {
  const { plan } = task;
  return {
    tryId: task.id,
    memberId: task.memberId,
    role: task.role,
    conversationId: task.conversationId || null,
    objective: task.objective,
    evidence: task.evidence,
    mode: task.mode,
    dependsOn: task.after,
    context: task.context,
    status: convertStatus(task),
    createdAt: task.createdAt,
    startedAt: task.startedAt,
    // 0.2.0 stored no approvals, so a queued task of a lead in manual mode asks for approval again.
    isApproved: task.isApproved,
    plan: plan && { id: plan.id, text: plan.text, isApproved: plan.approved, feedback: plan.feedback },
    changeSet: convertChangeSet(task, task.directory ?? job.place.directory),
    checkBaseline: task.baseline,
    checks: task.checks.map(({ old, ...fields }) => ({ ...fields, isPreexistingFailure: old })),
    recheckedAt: task.recheckedAt,
    isReported: job.reported.includes(task.id),
  };
}

/** `oldTasks` have the same key, and each replaced the one before it. */
function convertTask(job: Format1Job, oldTasks: Format1Task[]): Task {
  const { id, key } = oldTasks[0]!;
  const tries = oldTasks.map((oldTask) => convertTry(job, oldTask));
  const attempts = oldTasks.flatMap((oldTask) =>
    listAttempts(oldTask, { ...job.place, directory: oldTask.directory ?? job.place.directory }),
  );
  return { ...tries.at(-1)!, id, key, attempts, earlierTries: tries.slice(0, -1) };
}

function convertTasks(job: Format1Job): Task[] {
  const keys = new Set(job.tasks.map(({ key }) => key));
  return [...keys].map((key) =>
    convertTask(
      job,
      job.tasks.filter((task) => task.key === key),
    ),
  );
}

export function convertJob(job: Format1Job): Job {
  const { wake: notification } = job;
  return {
    id: job.id,
    origin: ORIGINS[job.origin],
    leadId: job.leadId,
    workspace: job.place,
    title: job.title,
    originAgentId: job.askedIn,
    requestHashes: job.calls,
    createdAt: job.createdAt,
    tasks: convertTasks(job),
    pendingNotification: notification && {
      messageId: notification.ref,
      agentId: notification.agentId,
      tryIds: notification.taskIds,
    },
  };
}
