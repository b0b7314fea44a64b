import { useSyncExternalStore, type ReactNode } from "react";
import type { JobView, TaskView } from "../../contracts/jobs";
import { findAgentEntry, subscribeToAgents } from "../api/agent-list";
import { OtherChanges } from "../changes/OtherChanges";
import { hasTaskEnded, listTaskTries } from "../components/task-views";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Card, Row } from "../ui/Card";
import { formatDuration, formatTimeAgo, joinLabels } from "../ui/format";
import { Inline, Stack } from "../ui/layout";
import { Text } from "../ui/Text";
import { useNow } from "../ui/useNow";
import { StatusBadge } from "./StatusBadge";
import { getJobStatus } from "./statuses";
import { formatUsage } from "./task-format";
import { TaskRow } from "./TaskRow";

/** Aligns content with the text of the task rows. */
const CONTENT_INDENT = 44;

function hasPendingRequest({ state, lastAttempt }: TaskView): boolean {
  return state === "running" && !!findAgentEntry(lastAttempt?.agentId)?.agent.pendingPermissions.length;
}

/** Returns `job` with each task whose agent has a pending request marked as waiting for the user. */
function useJobWithPendingRequests(job: JobView): JobView {
  // The snapshot is a string, so the component renders only when the set of such tasks changes.
  useSyncExternalStore(subscribeToAgents, () => job.tasks.map(hasPendingRequest).join());
  const tasks = job.tasks.map((task): TaskView =>
    hasPendingRequest(task) ? { ...task, wait: { type: "user" } } : task,
  );
  return { ...job, tasks };
}

function UsageByRole({ tries }: { tries: TaskView[] }): ReactNode {
  if (tries.length === 1 || !formatUsage(tries)) return null;
  const countedTries = tries.filter((task) => task.startedAt && (hasTaskEnded(task) || formatUsage([task])));
  const roles = Array.from(new Set(countedTries.map(({ role }) => role)));
  return (
    <Inline style={{ columnGap: 16, rowGap: 2, padding: 8, paddingLeft: CONTENT_INDENT }}>
      {roles.map((role) => {
        const usage = formatUsage(tries.filter((task) => task.role === role)) || t("dashboard.noUsage");
        return <Text key={role} variant="small">{`${role}: ${usage}`}</Text>;
      })}
    </Inline>
  );
}

interface JobCardProps {
  job: JobView;
  location: "openJobs" | "history" | "chat";
}

export function JobCard(props: JobCardProps): ReactNode {
  const { location } = props;
  const job = useJobWithPendingRequests(props.job);
  const { tasks } = job;
  const tries = listTaskTries(tasks);
  const [isExpanded, setIsExpanded] = useRetainedState(`job:${job.id}:${location}`, location !== "history");
  const now = useNow(tasks.some((task) => task.startedAt && !hasTaskEnded(task)));
  const axisEnd = Math.max(job.createdAt, ...tasks.map(({ endedAt }) => endedAt ?? now));
  const doneCount = tasks.filter(({ state }) => state === "done").length;
  const detail = joinLabels(
    tasks.length === 1 ? tasks[0]?.role : t("dashboard.doneOf", { done: doneCount, all: tasks.length }),
    formatDuration(axisEnd - job.createdAt),
    formatUsage(tries),
    location === "history" && formatTimeAgo(axisEnd),
  );
  return (
    <Card testID="job">
      <Row
        icon={isExpanded ? "ChevronDown" : "ChevronRight"}
        title={job.title}
        badges={<StatusBadge status={getJobStatus(job)} />}
        detail={detail}
        isExpanded={isExpanded}
        onPress={() => setIsExpanded(!isExpanded)}
      />
      {isExpanded && (
        <Stack gap={0} style={{ paddingVertical: 4 }}>
          {tasks.map((task) => (
            <TaskRow key={task.id} job={job} task={task} axisEnd={axisEnd} isInChat={location === "chat"} />
          ))}
          <OtherChanges
            job={job}
            style={{ paddingVertical: 8, paddingLeft: CONTENT_INDENT, paddingRight: 16 }}
          />
          <UsageByRole tries={tries} />
        </Stack>
      )}
    </Card>
  );
}
