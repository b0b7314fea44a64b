import type { ReactNode } from "react";
import { runTaskActionRpc, type TaskAction } from "../../contracts/jobs";
import { callRpc } from "../api/rpc";
import { hasTaskEnded, type TaskProps } from "../components/task-views";
import { TaskFields, type TaskDraft } from "../components/TaskFields";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Button, type ButtonKind, type ButtonProps } from "../ui/Button";
import { Inline } from "../ui/layout";
import { TextField } from "../ui/TextField";

export interface TaskActionsProps extends TaskProps {
  /** The kind of the button that approves. */
  primaryButtonKind: ButtonKind;
}

interface TaskActionButtonProps extends TaskProps, Pick<ButtonProps, "kind" | "isDisabled"> {
  action: TaskAction;
}

function TaskActionButton({ jobId, task, action, kind, isDisabled }: TaskActionButtonProps): ReactNode {
  return (
    <Button
      kind={kind}
      isDisabled={isDisabled}
      label={t(`dashboard.do.${action.type}`)}
      onPress={() => callRpc(runTaskActionRpc, { jobId, taskId: task.id, tryId: task.tryId, action })}
    />
  );
}

function ApprovalActions({ primaryButtonKind, ...taskProps }: TaskActionsProps): ReactNode {
  const { tryId, objective, mode } = taskProps.task;
  const [draft, setDraft] = useRetainedState<TaskDraft | undefined>(`approval:${tryId}`, undefined);
  return (
    <>
      {draft && <TaskFields value={draft} onChange={setDraft} />}
      <Inline>
        <TaskActionButton
          {...taskProps}
          kind={primaryButtonKind}
          action={{ type: "approve", ...draft }}
          isDisabled={draft?.objective.trim() === ""}
        />
        <Button
          label={t(draft ? "dashboard.discard" : "dashboard.edit")}
          onPress={() => setDraft(draft ? undefined : { objective, mode })}
        />
        <TaskActionButton {...taskProps} kind="quiet" action={{ type: "reject" }} />
      </Inline>
    </>
  );
}

function PlanActions({
  planId,
  primaryButtonKind,
  ...taskProps
}: TaskActionsProps & { planId: string }): ReactNode {
  const [feedback, setFeedback] = useRetainedState<string | undefined>(`plan:${planId}`, undefined);
  if (feedback === undefined) {
    return (
      <Inline>
        <TaskActionButton {...taskProps} kind={primaryButtonKind} action={{ type: "approve-plan", planId }} />
        <Button label={t("dashboard.changePlan")} onPress={() => setFeedback("")} />
        <TaskActionButton {...taskProps} kind="quiet" action={{ type: "reject" }} />
      </Inline>
    );
  }
  return (
    <>
      <TextField
        autoFocus
        label={t("editor.question.edit")}
        minLines={2}
        value={feedback}
        onChange={setFeedback}
      />
      <Inline>
        <TaskActionButton
          {...taskProps}
          kind={primaryButtonKind}
          action={{ type: "change-plan", planId, feedback }}
          isDisabled={!feedback.trim()}
        />
        <Button kind="quiet" label={t("ui.cancel")} onPress={() => setFeedback(undefined)} />
      </Inline>
    </>
  );
}

/** The actions that the task's state allows. An earlier try has none. */
export function TaskActions(props: TaskActionsProps): ReactNode {
  const { jobId, task } = props;
  if (task.state === "proposed") return <ApprovalActions {...props} />;
  if (task.state === "planned" && task.plan) return <PlanActions {...props} planId={task.plan.id} />;
  if (task.state === "done" || task.isRetried) return null;
  const taskProps = { jobId, task };
  return (
    <Inline>
      {task.canRecheck && <TaskActionButton {...taskProps} action={{ type: "recheck" }} />}
      {!hasTaskEnded(task) && <TaskActionButton {...taskProps} action={{ type: "cancel" }} />}
      {task.canRetry && <TaskActionButton {...taskProps} action={{ type: "retry" }} />}
      {task.isUnresolvedFailure && (
        <TaskActionButton {...taskProps} kind="quiet" action={{ type: "dismiss" }} />
      )}
    </Inline>
  );
}
