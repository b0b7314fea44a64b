import type { AttemptView, JobView, TaskView } from "../../contracts/jobs";
import type { Attempt, Job, JobTask } from "../../domain/jobs/model";
import type { Schedule } from "../../domain/jobs/scheduler";
import {
  canRecheck,
  canRetry,
  countRepairs,
  findAgentId,
  findEndedStatus,
  getReport,
  isAwaitingRepair,
  isCancelRequested,
  isReportTruncated,
  isUnresolvedFailure,
  listCurrentAttempts,
  listEarlierTries,
  sumUsage,
} from "../../domain/jobs/task";

function toAttemptView(attempt: Attempt): AttemptView {
  const { id, kind, writePaths, startedAt, model, delivery, result } = attempt;
  return {
    id,
    kind,
    writePaths,
    startedAt,
    model,
    agentId: findAgentId(attempt),
    isPromptSent: delivery.status === "sent",
    endedAt: result?.endedAt,
    outcome: result?.outcome,
    usage: result?.usage ?? {},
  };
}

function toTryView({ job, task }: JobTask, { isRetried }: { isRetried: boolean }): TaskView {
  const { status, changeSet, checkBaseline, earlierTries, isApproved, isReported, recheckedAt, ...fields } =
    task;
  const endedStatus = findEndedStatus(task);
  const attempts = listCurrentAttempts(task).map(toAttemptView);
  return {
    ...fields,
    ...changeSet,
    state: status.state,
    reason: endedStatus?.reason,
    endedAt: endedStatus?.endedAt,
    isCancelRequested: isCancelRequested(task),
    isStalled: status.state === "running" && status.isStalled,
    isHeldByChecks: endedStatus?.isHeldByChecks ?? false,
    isUnresolvedFailure: !isRetried && isUnresolvedFailure(task),
    isDismissed: endedStatus?.isDismissed ?? false,
    isRetried,
    canRetry: !isRetried && canRetry(task),
    canRecheck: !isRetried && canRecheck({ job, task }),
    report: getReport(task),
    isReportTruncated: isReportTruncated(task),
    repairCount: countRepairs(task) + (isAwaitingRepair(task) ? 1 : 0),
    usage: sumUsage(task),
    model: attempts.findLast(({ model }) => model)?.model,
    attempts,
    lastAttempt: attempts.at(-1),
    earlierTries: [],
  };
}

export function toJobView(job: Job, waitReasons?: Schedule["waitReasons"]): JobView {
  const { requestHashes, pendingNotification, ...fields } = job;
  const tasks = job.tasks.map((task) => ({
    ...toTryView({ job, task }, { isRetried: false }),
    wait: waitReasons?.get(task.id),
    earlierTries: listEarlierTries(task).map((earlierTry) =>
      toTryView({ job, task: earlierTry }, { isRetried: true }),
    ),
  }));
  return { ...fields, tasks };
}
