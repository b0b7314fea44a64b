import type { ReactNode } from "react";
import { t } from "../../runtime/translation";
import { Button } from "../../ui/Button";
import { Card, Row } from "../../ui/Card";
import { Section } from "../../ui/Page";
import type { RebasedEdits, TeammateEdits, TeammateFieldName, TeammateFormValues } from "./teammate-edits";

interface ConflictListProps {
  edits: RebasedEdits;
  storedValues: TeammateFormValues;
  onChange: (edits: TeammateEdits) => void;
}

function formatFieldValue(values: TeammateFormValues, fieldName: TeammateFieldName): string {
  if (fieldName === "authority") return t(`ui.authority.${values.authority}`);
  return String(values[fieldName]) || t("editor.notSet");
}

export function ConflictList({ edits, storedValues, onChange }: ConflictListProps): ReactNode {
  const { base, local, conflictingFields } = edits;

  function renderConflict(fieldName: TeammateFieldName): ReactNode {
    const storedField = { [fieldName]: storedValues[fieldName] };
    const keepLocalValue = (): void => onChange({ base: { ...base, ...storedField }, local });
    const acceptStoredValue = (): void => onChange({ base, local: { ...local, ...storedField } });
    return (
      <Row
        key={fieldName}
        title={t(`ui.field.${fieldName}`)}
        detail={formatFieldValue(storedValues, fieldName)}
        actions={
          <>
            <Button label={t("teammates.keepMine")} onPress={keepLocalValue} />
            <Button label={t("teammates.useTheirs")} onPress={acceptStoredValue} />
          </>
        }
      />
    );
  }

  return (
    <Section title={t("teammates.clash")} hint={t("teammates.clashHint")}>
      <Card role="alert">{conflictingFields.map(renderConflict)}</Card>
    </Section>
  );
}
