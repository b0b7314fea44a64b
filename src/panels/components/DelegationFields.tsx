import type { ReactNode } from "react";
import { DELEGATION_MODES, delegationSettingsSchema, type DelegationSettings } from "../../domain/team";
import { t } from "../runtime/translation";
import type { FieldBinding } from "../ui/Field";
import { createFieldBinder, type FormProps } from "../ui/form";
import { joinLabels } from "../ui/format";
import { Columns, Stack } from "../ui/layout";
import { toOptions, type SelectOption } from "../ui/options";
import { SegmentedControl } from "../ui/SegmentedControl";
import { Text } from "../ui/Text";
import { NumberField, TextField } from "../ui/TextField";

const CONCURRENCY_OPTIONS = toOptions(["1", "2", "3", "4", "5", "6", "7", "8"]);
const WRITER_POLICIES = ["disjoint", "one"] as const;

function buildOptions<Value extends DelegationSettings["mode" | "writers"]>(
  values: readonly Value[],
): SelectOption<Value>[] {
  return values.map((value) => ({ value, label: t(`ui.choice.${value}`), detail: t(`ui.means.${value}`) }));
}

function validateLimits(settings: DelegationSettings): Record<string, string> {
  const issues = delegationSettingsSchema.safeParse(settings).error?.issues ?? [];
  const fieldNames = issues.map(({ path }) => String(path[0]));
  return Object.fromEntries(
    fieldNames.map((name) => [name, t(name === "maxTasks" ? "ui.whole" : "ui.positive")]),
  );
}

/**
 * Marks invalid numbers but still passes them to `onChange`, so parse with `delegationSettingsSchema` before
 * saving.
 */
export function DelegationFields(props: FormProps<DelegationSettings>): ReactNode {
  const bindField = createFieldBinder({
    ...props,
    errors: { ...props.errors, ...validateLimits(props.value) },
  });
  const concurrencyField = bindField("concurrency");
  const stallMinutesField = bindField("stallMinutes") as FieldBinding<number | undefined>;
  return (
    <Stack gap={16}>
      <SegmentedControl {...bindField("mode")} options={buildOptions(DELEGATION_MODES)} />
      <SegmentedControl<string>
        {...concurrencyField}
        options={CONCURRENCY_OPTIONS}
        value={String(concurrencyField.value)}
        onChange={(concurrency) => concurrencyField.onChange(Number(concurrency))}
      />
      <SegmentedControl {...bindField("writers")} options={buildOptions(WRITER_POLICIES)} />
      <TextField
        {...bindField("instructions", "leadInstructions")}
        minLines={2}
        placeholder={t("ui.delegateExample")}
      />
      <Columns>
        <NumberField {...bindField("maxTasks")} placeholder={t("ui.noLimit")} />
        <NumberField {...bindField("maxCostUsd")} placeholder={t("ui.noLimit")} />
        <NumberField {...stallMinutesField} placeholder="10" />
      </Columns>
      <Text variant="small">{t("ui.capsHint")}</Text>
    </Stack>
  );
}

export function summarizeDelegationSettings({ mode, concurrency }: DelegationSettings): string {
  return joinLabels(t(`ui.choice.${mode}`), t("editor.atOnce", { slots: concurrency }));
}
