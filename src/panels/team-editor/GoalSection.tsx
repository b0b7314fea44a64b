import type { PropsWithChildren, ReactNode } from "react";
import { t } from "../runtime/translation";
import { createFieldBinder } from "../ui/form";
import { Section } from "../ui/Page";
import { TextField } from "../ui/TextField";
import type { TeamSectionProps } from "./editor-props";

/** `children` are the section's buttons. */
export function GoalSection({ team, onEdit, children }: PropsWithChildren<TeamSectionProps>): ReactNode {
  const bindField = createFieldBinder({ value: team, onChange: onEdit });
  const goalField = bindField("goal");
  return (
    <Section title={goalField.label} actions={children}>
      <TextField {...goalField} isLabelHidden minLines={2} placeholder={t("editor.goalExample")} />
    </Section>
  );
}
