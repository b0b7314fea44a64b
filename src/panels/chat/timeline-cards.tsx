import type { PluginTimelineItemProps } from "@getpaseo/plugin/client";
import type { ReactNode } from "react";
import type { z } from "zod";
import type { cardSchemas } from "../../contracts/cards";
import type { revocationCardSchema } from "../../contracts/connectors";
import { readJobRpc, type JobView, type TaskView } from "../../contracts/jobs";
import { useRpcQuery } from "../api/useRpcQuery";
import { OtherChanges } from "../changes/OtherChanges";
import { hasTaskEnded, listTaskTries, type TaskProps } from "../components/task-views";
import { JobCard } from "../dashboard/JobCard";
import { StatusBadge } from "../dashboard/StatusBadge";
import { getTaskStatus } from "../dashboard/statuses";
import { formatProgress } from "../dashboard/task-format";
import { TaskActions } from "../dashboard/TaskActions";
import { TaskMetadata, TaskOutcome, TaskReport } from "../dashboard/TaskDetails";
import { t } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Card } from "../ui/Card";
import { joinLabels } from "../ui/format";
import { Fill, Inline } from "../ui/layout";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Quote } from "../ui/Quote";
import { Text } from "../ui/Text";

type JobCardData = z.infer<typeof cardSchemas.job>;
type TaskCardData = z.infer<typeof cardSchemas.task>;

function JobBoundary({
  jobId,
  children,
}: {
  jobId: string;
  children: (job: JobView) => ReactNode;
}): ReactNode {
  const jobQuery = useRpcQuery(readJobRpc, { jobId });
  return (
    <QueryBoundary query={jobQuery}>
      {(job) => (job ? children(job) : <Text variant="small">{t("dashboard.jobGone")}</Text>)}
    </QueryBoundary>
  );
}

export function JobTimelineCard({ item }: PluginTimelineItemProps<JobCardData>): ReactNode {
  return <JobBoundary jobId={item.data.jobId}>{(job) => <JobCard job={job} location="chat" />}</JobBoundary>;
}

/** Returns the try that a card is about. In a card from version 0.2.0, `taskId` may be the id of any try. */
function findCardTry(job: JobView, { taskId, turn: attemptId }: TaskCardData): TaskView | undefined {
  const tries = listTaskTries(job.tasks);
  return (
    tries.find(({ attempts }) => attempts.some(({ id }) => id === attemptId)) ??
    tries.find(({ tryId }) => tryId === taskId) ??
    job.tasks.find(({ id }) => id === taskId)
  );
}

function PlanOrReport({ jobId, task }: TaskProps): ReactNode {
  if (task.state === "planned") return <Quote format="markdown" text={task.plan?.text ?? ""} />;
  return <TaskReport jobId={jobId} task={task} />;
}

function TaskCard({ job, cardData }: { job: JobView; cardData: TaskCardData }): ReactNode {
  const { turn: attemptId, elsewhere: isInRequestingChat } = cardData;
  const task = findCardTry(job, cardData);
  if (!task) return null;
  // A later attempt has its own card. In particular, the card of an old plan must not offer to approve the new one.
  const isSuperseded = attemptId !== (task.lastAttempt?.id ?? "");
  if (isSuperseded) {
    return (
      <Text testID="task-card" variant="small" numberOfLines={1}>
        {joinLabels(task.role, formatProgress(task), task.objective)}
      </Text>
    );
  }
  const taskProps = { jobId: job.id, task };
  return (
    <Card isPadded testID="task-card" style={{ gap: 10, padding: 12 }}>
      <Inline>
        <StatusBadge status={getTaskStatus(task)} />
        {isInRequestingChat && <Text variant="strong">{task.role}</Text>}
        <Fill>
          <TaskMetadata task={task} />
        </Fill>
      </Inline>
      {isInRequestingChat && <Text numberOfLines={hasTaskEnded(task) ? 2 : undefined}>{task.objective}</Text>}
      {task.wait && task.wait.type !== "user" && <Text variant="small">{formatProgress(task)}</Text>}
      {isInRequestingChat && <PlanOrReport {...taskProps} />}
      <TaskOutcome {...taskProps} />
      {job.origin !== "lead" && <OtherChanges job={job} />}
      <TaskActions {...taskProps} primaryButtonKind="accent" />
    </Card>
  );
}

export function TaskTimelineCard({ item }: PluginTimelineItemProps<TaskCardData>): ReactNode {
  return (
    <JobBoundary jobId={item.data.jobId}>{(job) => <TaskCard job={job} cardData={item.data} />}</JobBoundary>
  );
}

export function RevocationTimelineCard({
  item,
}: PluginTimelineItemProps<z.infer<typeof revocationCardSchema>>): ReactNode {
  return <Banner tone="warning" text={t("teammates.connectorRevoked", item.data)} />;
}
