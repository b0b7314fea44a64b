import type { ReactNode } from "react";
import { TASK_MODES, type TaskMode } from "../../domain/jobs/model";
import { t } from "../runtime/translation";
import type { FieldBinding } from "../ui/Field";
import { createFieldBinder, type FormProps } from "../ui/form";
import { SegmentedControl } from "../ui/SegmentedControl";
import { TextField } from "../ui/TextField";

export interface TaskDraft {
  objective: string;
  mode: TaskMode;
}

export const EMPTY_TASK_DRAFT: TaskDraft = { objective: "", mode: "complete" };

export function TaskModeField(binding: FieldBinding<TaskMode>): ReactNode {
  const options = TASK_MODES.map((mode) => ({
    value: mode,
    label: t(`dashboard.mode.${mode}`),
    detail: t(`dashboard.modeHint.${mode}`),
  }));
  return <SegmentedControl {...binding} options={options} />;
}

export function TaskFields<Value extends TaskDraft>({ value, onChange }: FormProps<Value>): ReactNode {
  const bindField = createFieldBinder<TaskDraft>({
    value,
    onChange: (draft, fieldName) => onChange({ ...value, ...draft }, fieldName),
  });
  return (
    <>
      <TextField {...bindField("objective")} minLines={3} />
      <TaskModeField {...bindField("mode", "taskMode")} />
    </>
  );
}
