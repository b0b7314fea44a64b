import type { ReactNode } from "react";
import { View, type ViewStyle } from "react-native";
import type { JobView, TaskView } from "../../contracts/jobs";
import { mayHaveLeftChanges } from "../../domain/change-set";
import { listFailedChecks } from "../../domain/checks";
import { hasTaskEnded, listTaskTries } from "../components/task-views";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { DecorativeIcon } from "../ui/DecorativeIcon";
import { formatDuration, joinLabels } from "../ui/format";
import { GuardedPressable } from "../ui/GuardedPressable";
import { Fill, Inline } from "../ui/layout";
import { useColors } from "../ui/surface";
import { Text, TONE_COLOR_NAMES } from "../ui/Text";
import { NameWithNote } from "./NameWithNote";
import { getTaskStatus, STATUS_STYLES } from "./statuses";
import { formatProgress } from "./task-format";
import { TaskDetails } from "./TaskDetails";

const MIN_RUN_BAR_PERCENT = 3;
const BAR_STYLE = { height: 8, borderRadius: 4 };

interface TimelineBarProps {
  job: JobView;
  task: TaskView;
  /** The timestamp at which the job's time axis ends. */
  axisEnd: number;
}

/** Draws a thin line for the time that one try waited, then a bar for the time that it ran. */
function TrySpans({ job, task, axisEnd }: TimelineBarProps): ReactNode {
  const colors = useColors();
  const { createdAt, startedAt, endedAt = axisEnd } = task;
  const { tone } = STATUS_STYLES[getTaskStatus(task)];

  function toPercent(durationMs: number): number {
    return (100 * durationMs) / Math.max(1, axisEnd - job.createdAt);
  }

  function getSpanStyle(start: number, end: number, minPercent: number): ViewStyle {
    return {
      position: "absolute",
      left: `${Math.min(100 - minPercent, toPercent(start - job.createdAt))}%`,
      width: `${Math.max(minPercent, toPercent(end - start))}%`,
    };
  }

  const waitStyle = { top: 3.5, height: 1, opacity: 0.6, backgroundColor: colors.foregroundMuted };
  const runStyle = {
    backgroundColor: colors[tone === "plain" ? "accent" : TONE_COLOR_NAMES[tone]],
    opacity: hasTaskEnded(task) ? 0.55 : 1,
  };
  return (
    <>
      <View style={[getSpanStyle(createdAt, startedAt ?? endedAt, 0), waitStyle]} />
      {startedAt !== undefined && (
        <View style={[BAR_STYLE, runStyle, getSpanStyle(startedAt, endedAt, MIN_RUN_BAR_PERCENT)]} />
      )}
    </>
  );
}

function TimelineBar({ job, task, axisEnd }: TimelineBarProps): ReactNode {
  const colors = useColors();
  return (
    <View
      aria-hidden
      style={[BAR_STYLE, { backgroundColor: colors.surface2, marginTop: 6, marginBottom: 5 }]}
    >
      {listTaskTries([task]).map((taskTry) => (
        <TrySpans key={taskTry.tryId} job={job} task={taskTry} axisEnd={axisEnd} />
      ))}
    </View>
  );
}

function formatStatusLine(task: TaskView, axisEnd: number): string {
  const changeSets = [...task.earlierTries.filter(mayHaveLeftChanges), task];
  const changes = changeSets.flatMap((changeSet) => changeSet.changes ?? []);
  const listedPathCount = new Set(changes.map(({ path }) => path)).size;
  const fileCount = changeSets.reduce(
    (count, { omittedChangeCount }) => count + omittedChangeCount,
    listedPathCount,
  );
  return joinLabels(
    formatProgress(task),
    task.earlierTries.length > 0 && t("dashboard.retried"),
    task.startedAt !== undefined && formatDuration((task.endedAt ?? axisEnd) - task.startedAt),
    hasTaskEnded(task) && task.changes && t("dashboard.files", { count: fileCount }),
    changes.some(({ isOutOfScope }) => isOutOfScope) && t("dashboard.stray"),
    task.state !== "done" && listFailedChecks(task).length > 0 && t("dashboard.checkFailed"),
  );
}

interface TaskRowProps extends TimelineBarProps {
  /** A chat has no attention list, so there a task that awaits a decision starts expanded. */
  isInChat: boolean;
}

/** One task of a job card. It shows the current try, and its details list the earlier tries. */
export function TaskRow({ job, task, axisEnd, isInChat }: TaskRowProps): ReactNode {
  const shouldPromptUser = isInChat && (task.state === "proposed" || task.state === "planned");
  const [expandedOverride, setExpandedOverride] = useRetainedState<boolean | undefined>(
    `task:${task.id}:${isInChat}`,
    undefined,
  );
  const isExpanded = expandedOverride ?? shouldPromptUser;
  const { icon, tone } = STATUS_STYLES[getTaskStatus(task)];
  const note = joinLabels(
    task.key !== task.role && task.key,
    task.dependsOn.length > 0 && t("dashboard.after", { tasks: task.dependsOn.join(", ") }),
  );
  return (
    <View testID="task">
      <GuardedPressable
        aria-expanded={isExpanded}
        onPress={() => setExpandedOverride(!isExpanded)}
        style={{ flexDirection: "row", gap: 12, paddingHorizontal: 16, paddingVertical: 8 }}
      >
        <View style={{ paddingTop: 2 }}>
          <DecorativeIcon name={icon} tone={tone} />
        </View>
        <Inline style={{ flex: 1, columnGap: 20, rowGap: 0, alignItems: "flex-start" }}>
          <Fill basis={220}>
            <NameWithNote name={task.role} note={note} />
            <Text variant="small" numberOfLines={1}>
              {task.objective}
            </Text>
          </Fill>
          <Fill basis={220}>
            <TimelineBar job={job} task={task} axisEnd={axisEnd} />
            <Text variant="small" tone={tone === "warning" || tone === "danger" ? tone : "muted"}>
              {formatStatusLine(task, axisEnd)}
            </Text>
          </Fill>
        </Inline>
      </GuardedPressable>
      {/* The key resets a loaded report and any open dialog when the task is retried. */}
      {isExpanded && (
        <TaskDetails
          key={task.tryId}
          jobId={job.id}
          task={task}
          primaryButtonKind={shouldPromptUser ? "accent" : "plain"}
        />
      )}
    </View>
  );
}
