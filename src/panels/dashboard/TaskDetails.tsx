import { useState, type ReactNode } from "react";
import { View } from "react-native";
import { readReportRpc, type TaskView } from "../../contracts/jobs";
import { callRpc } from "../api/rpc";
import { TaskChanges } from "../changes/TaskChanges";
import { hasTaskEnded, toTryRef, type TaskProps } from "../components/task-views";
import { t, translateMessage } from "../runtime/translation";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { Disclosure } from "../ui/Disclosure";
import { Field } from "../ui/Field";
import { formatDuration, joinLabels } from "../ui/format";
import { Fill, Inline, Stack } from "../ui/layout";
import { Quote } from "../ui/Quote";
import { Text } from "../ui/Text";
import { CheckResults } from "./CheckResults";
import { OpenChatButton } from "./OpenChatButton";
import { StatusBadge } from "./StatusBadge";
import { getTaskStatus } from "./statuses";
import { formatReport, formatUsage, summarizeResult } from "./task-format";
import { TaskActions, type TaskActionsProps } from "./TaskActions";

export function TaskReport({ jobId, task }: TaskProps): ReactNode {
  const [fullReport, setFullReport] = useState<string>();
  if (!task.report || task.state === "planned") return null;

  async function loadFullReport(): Promise<void> {
    setFullReport(await callRpc(readReportRpc, toTryRef({ jobId, task })));
  }

  return (
    <Field label={t("dashboard.report")}>
      {/* A full report can be a megabyte long, which is too much to lay out as Markdown. */}
      <Quote format={fullReport ? "body" : "markdown"} text={fullReport ?? formatReport(task)} />
      {task.isReportTruncated && !fullReport && (
        <Button label={t("dashboard.wholeReport")} onPress={loadFullReport} />
      )}
    </Field>
  );
}

/** The mode, model, duration, usage and repair count of one try. */
export function TaskMetadata({ task }: { task: TaskView }): ReactNode {
  const { startedAt, endedAt } = task;
  const hasRun = hasTaskEnded(task) && startedAt !== undefined;
  const text = joinLabels(
    task.mode !== "complete" && t(`dashboard.mode.${task.mode}`),
    task.model,
    hasRun && formatDuration((endedAt ?? startedAt) - startedAt),
    formatUsage([task]) || (hasRun && t("dashboard.noUsage")),
    task.repairCount > 0 && t("dashboard.repairs", { count: task.repairCount }),
  );
  return <Text variant="small">{text}</Text>;
}

/** The reason, check results and file changes of one try. */
export function TaskOutcome({ jobId, task }: TaskProps): ReactNode {
  return (
    <>
      {task.reason && <Text selectable>{translateMessage(task.reason)}</Text>}
      <CheckResults checks={task.checks} />
      <TaskChanges jobId={jobId} task={task} />
    </>
  );
}

function TaskObjective({ task: { objective, evidence } }: { task: TaskView }): ReactNode {
  return (
    <Field label={t("ui.field.objective")}>
      <Text selectable>{objective}</Text>
      {!!evidence && (
        <Text selectable tone="muted">
          {t("dashboard.evidence", { evidence })}
        </Text>
      )}
    </Field>
  );
}

function TryResults({ jobId, task }: TaskProps): ReactNode {
  return (
    <>
      {task.plan && (
        <Field label={t("dashboard.plan")}>
          <Quote format="markdown" text={task.plan.text} />
        </Field>
      )}
      {/* A repair extends the report, so the key discards a full report that was loaded before it ended. */}
      <TaskReport key={task.lastAttempt?.endedAt} jobId={jobId} task={task} />
      <TaskOutcome jobId={jobId} task={task} />
      <Inline>
        <Fill>
          <TaskMetadata task={task} />
        </Fill>
        <OpenChatButton agentId={task.lastAttempt?.agentId} />
      </Inline>
    </>
  );
}

function EarlierTries({ jobId, task }: TaskProps): ReactNode {
  if (task.earlierTries.length === 0) return null;

  function renderTry(earlierTry: TaskView, index: number): ReactNode {
    const summary = summarizeResult(earlierTry);
    return (
      <View key={earlierTry.tryId} testID="earlier-try">
        <Disclosure
          title={joinLabels(
            t("dashboard.tryNumber", { number: index + 1 }),
            earlierTry.role !== task.role && earlierTry.role,
          )}
          badges={<StatusBadge status={getTaskStatus(earlierTry)} />}
          summary={
            !!summary && (
              <Text variant="small" numberOfLines={2}>
                {summary}
              </Text>
            )
          }
        >
          {earlierTry.objective !== task.objective && <TaskObjective task={earlierTry} />}
          <TryResults jobId={jobId} task={earlierTry} />
        </Disclosure>
      </View>
    );
  }

  return (
    <Field label={t("dashboard.earlierTries")}>
      <Card>{task.earlierTries.map(renderTry)}</Card>
    </Field>
  );
}

export function TaskDetails({ jobId, task, primaryButtonKind }: TaskActionsProps): ReactNode {
  return (
    <Stack style={{ padding: 16, paddingTop: 8 }}>
      <TaskObjective task={task} />
      <TryResults jobId={jobId} task={task} />
      <TaskActions jobId={jobId} task={task} primaryButtonKind={primaryButtonKind} />
      <EarlierTries jobId={jobId} task={task} />
    </Stack>
  );
}
