import { resources } from "../../i18n/resources";
import { t } from "../runtime/translation";
import type { FieldBinding } from "./Field";

/** A key of `ui.field` in the locales. */
export type FieldLabelKey = keyof typeof resources.en.ui.field;
type FieldHintKey = keyof typeof resources.en.ui.hint;

/** The props of a group of fields that edits one object. */
export interface FormProps<Value> {
  value: Value;
  /** Receives the whole new object and the name of the edited field. */
  onChange: (value: Value, fieldName: string) => void;
  /** By field name. */
  errors?: Partial<Record<string, string>>;
  /** By field name. */
  warnings?: Partial<Record<string, string>>;
}

interface FieldBinder<Value> {
  <Name extends keyof Value & FieldLabelKey>(name: Name): FieldBinding<Value[Name]>;
  /** `labelKey` selects the label and hint of a field whose name is not their key. */
  <Name extends keyof Value>(name: Name, labelKey: FieldLabelKey): FieldBinding<Value[Name]>;
}

function hasHint(labelKey: string): labelKey is FieldHintKey {
  return labelKey in resources.en.ui.hint;
}

/** Returns a function that builds the props of the input for one field of `form`. */
export function createFieldBinder<Value>(form: FormProps<Value>): FieldBinder<Value> {
  return <Name extends keyof Value>(
    name: Name,
    labelKey = name as FieldLabelKey,
  ): FieldBinding<Value[Name]> => ({
    label: t(`ui.field.${labelKey}`),
    hint: hasHint(labelKey) ? t(`ui.hint.${labelKey}`) : undefined,
    error: form.errors?.[String(name)],
    warning: form.warnings?.[String(name)],
    value: form.value[name],
    onChange: (value) => form.onChange({ ...form.value, [name]: value }, String(name)),
  });
}
