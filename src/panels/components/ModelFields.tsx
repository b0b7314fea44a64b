import type { ReactNode } from "react";
import { findModel, findModelChoiceProblem, type ModelChoice, type Provider } from "../../domain/provider";
import { useProviders } from "../api/queries";
import { t, translateMessage } from "../runtime/translation";
import { createFieldBinder, type FormProps } from "../ui/form";
import { Columns } from "../ui/layout";
import type { SelectOption } from "../ui/options";
import { Picker } from "../ui/Picker";

export interface ModelFieldsOptions {
  /** The checkout, because providers can differ by project. */
  directory?: string | null;
  /** If set, the provider is optional, and this labels the empty option. */
  anyProviderLabel?: string;
}

/** The fields to reset when the field of each key changes. */
const DEPENDENT_FIELD_RESETS: Record<string, Partial<ModelChoice>> = {
  provider: { model: "", effort: "" },
  model: { effort: "" },
};

/** Lists the ready providers first. */
function buildProviderOptions(providers: Provider[], anyProviderLabel?: string): SelectOption[] {
  const sortedProviders = [...providers].sort(
    (first, second) => Number(second.isReady) - Number(first.isReady),
  );
  const options = sortedProviders.map(({ id, label, isReady }) => ({
    value: id,
    label,
    detail: isReady ? undefined : t("ui.notReady"),
  }));
  return anyProviderLabel ? [{ value: "", label: anyProviderLabel }, ...options] : options;
}

/** Returns an option for the default, which is named `defaultName` if that is known, followed by `items`. */
export function buildOptionsWithDefault(
  items: { id: string; label: string }[] = [],
  defaultName?: string,
): SelectOption[] {
  const defaultLabel = defaultName ? t("ui.defaultIs", { name: defaultName }) : t("ui.default");
  return [{ value: "", label: defaultLabel }, ...items.map(({ id, label }) => ({ value: id, label }))];
}

/** The provider, model and effort pickers. */
export function ModelFields<Value extends ModelChoice>(
  props: FormProps<Value> & ModelFieldsOptions,
): ReactNode {
  const { value, onChange, warnings } = props;
  const providers = useProviders(props.directory);
  const provider = providers?.find(({ id }) => id === value.provider);
  const problem = providers && value.provider ? findModelChoiceProblem(providers, value) : null;
  const errors = problem ? { [problem.field]: translateMessage(problem.message) } : props.errors;

  function handleChange(choice: ModelChoice, fieldName: string): void {
    const key = fieldName as keyof ModelChoice;
    if (choice[key] === value[key]) return;
    onChange({ ...value, ...choice, ...DEPENDENT_FIELD_RESETS[fieldName] }, fieldName);
  }

  const bindField = createFieldBinder<ModelChoice>({ value, errors, warnings, onChange: handleChange });
  const defaultModel = findModel(provider, "");
  const selectedModel = findModel(provider, value.model);
  return (
    <Columns>
      <Picker
        {...bindField("provider")}
        options={buildProviderOptions(providers ?? [], props.anyProviderLabel)}
        emptyText={t("planner.noProvider")}
      />
      <Picker
        {...bindField("model")}
        options={buildOptionsWithDefault(provider?.models, defaultModel?.label)}
      />
      <Picker {...bindField("effort")} options={buildOptionsWithDefault(selectedModel?.thinkingOptions)} />
    </Columns>
  );
}
