import type { ReactNode } from "react";
import type { Difference, FieldValue } from "../../domain/team-differences";
import type { MessageKey } from "../../i18n/message";
import { t } from "../runtime/translation";
import { Card, Row } from "../ui/Card";
import type { FieldLabelKey } from "../ui/form";
import { joinLabels } from "../ui/format";
import { Inline } from "../ui/layout";
import { Text } from "../ui/Text";

/** The label of each field whose label in the editor is not keyed by its name. */
const LABEL_KEYS_BY_FIELD_PATH: Record<string, FieldLabelKey> = {
  "orchestrator.workspace": "home",
  "orchestrator.authority": "ownAuthority",
  "delegation.instructions": "leadInstructions",
};

/** The group under `ui` in the locales that labels the values of each enum field. */
const VALUE_LABEL_GROUPS: Record<string, string> = {
  authority: "authority",
  ceiling: "authority",
  mode: "choice",
  writers: "choice",
};

/** Matches the fields in which an empty list means the whole project. */
const PATH_SCOPE_FIELD_PATTERN = /folders$/i;

export function getFieldLabel(section: string, fieldName: string): string {
  const labelKey = LABEL_KEYS_BY_FIELD_PATH[`${section}.${fieldName}`] ?? (fieldName as FieldLabelKey);
  return t(`ui.field.${labelKey}`);
}

function formatFieldValue(fieldName: string, value: FieldValue): string {
  if (typeof value === "boolean") return t(value ? "editor.on" : "editor.off");
  if (Array.isArray(value)) {
    return (
      value.join(", ") || t(PATH_SCOPE_FIELD_PATTERN.test(fieldName) ? "editor.wholeProject" : "ui.none")
    );
  }
  const labelGroup = VALUE_LABEL_GROUPS[fieldName];
  if (labelGroup) return t(`ui.${labelGroup}.${value}` as MessageKey);
  return String(value ?? "") || t("editor.notSet");
}

function getSectionLabel(difference: Extract<Difference, { kind: "changed" }>): string {
  if (difference.of === "role") return difference.role;
  return difference.of === "team" ? "" : t(`editor.${difference.of}`);
}

function DifferenceRow({ difference }: { difference: Difference }): ReactNode {
  if (difference.kind !== "changed") {
    const icon = difference.kind === "added" ? "Plus" : "Minus";
    return <Row icon={icon} title={t(`editor.${difference.kind}`, { name: difference.role })} />;
  }
  const { field, before, after } = difference;
  return (
    <Row icon="Pencil" title={joinLabels(getSectionLabel(difference), getFieldLabel(difference.of, field))}>
      <Inline gap={4}>
        <Text variant="small">{formatFieldValue(field, before)}</Text>
        <Text variant="small" tone="plain">{`→ ${formatFieldValue(field, after)}`}</Text>
      </Inline>
    </Row>
  );
}

export function DifferenceList({ differences }: { differences: Difference[] }): ReactNode {
  if (differences.length === 0) return null;
  return (
    <Card>
      {differences.map((difference, index) => (
        <DifferenceRow key={index} difference={difference} />
      ))}
    </Card>
  );
}
