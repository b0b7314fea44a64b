import { FlatList } from "@getpaseo/plugin/client/ui";
import { useState, type ReactElement, type ReactNode } from "react";
import type { ViewStyle } from "react-native";
import { t } from "../runtime/translation";
import { Button } from "./Button";
import { DecorativeIcon } from "./DecorativeIcon";
import { Dialog, DialogTrigger, useDialog } from "./Dialog";
import { Field, useInputStyle, type FieldBinding, type FieldProps } from "./Field";
import { GuardedPressable } from "./GuardedPressable";
import { Fill } from "./layout";
import { toggleItem, toOptions, type SelectOption } from "./options";
import { matchesSearch, SearchField } from "./search";
import { Text } from "./Text";

interface OptionListProps {
  options: SelectOption[];
  /** Shown when `options` is empty. */
  emptyText?: string;
}

interface PickerDialogProps extends OptionListProps {
  selectedValues?: string[];
  isMultiple?: boolean;
  onSelect: (value: string) => void;
}

const ROW_STYLE: ViewStyle = { flexDirection: "row", alignItems: "center", gap: 8 };

/** A searchable list in a dialog. Enter selects the first match. */
export function PickerDialog({
  options,
  emptyText,
  selectedValues = [],
  isMultiple,
  onSelect,
}: PickerDialogProps): ReactNode {
  const { onClose } = useDialog();
  const [searchText, setSearchText] = useState("");
  const matches = options.filter(({ label, value, detail }) =>
    matchesSearch(searchText, label, value, detail),
  );
  const noMatchText = !searchText && emptyText ? emptyText : t("ui.noMatch");

  function selectValue(value: string): void {
    if (!isMultiple) onClose();
    onSelect(value);
  }

  function selectFirstMatch(): void {
    if (matches[0]) selectValue(matches[0].value);
  }

  function renderOption({ item: option }: { item: SelectOption }): ReactElement {
    const isSelected = selectedValues.includes(option.value);
    return (
      <GuardedPressable
        role={isMultiple ? "checkbox" : "radio"}
        aria-checked={isSelected}
        onPress={() => selectValue(option.value)}
        style={[ROW_STYLE, { padding: 10, borderRadius: 8 }]}
      >
        <Fill basis={0}>
          <Text>{option.label}</Text>
          {!!option.detail && (
            <Text variant="small" numberOfLines={2}>
              {option.detail}
            </Text>
          )}
        </Fill>
        {isSelected && <DecorativeIcon name="Check" tone="plain" />}
      </GuardedPressable>
    );
  }

  return (
    <Dialog isScrollable={false}>
      <SearchField autoFocus value={searchText} onChange={setSearchText} onSubmitEditing={selectFirstMatch} />
      <FlatList
        data={matches}
        renderItem={renderOption}
        keyExtractor={(option) => option.value}
        keyboardShouldPersistTaps="handled"
        style={{ maxHeight: 360 }}
        ListEmptyComponent={<Text tone="muted">{noMatchText}</Text>}
      />
      {isMultiple && <Button label={t("ui.done")} onPress={onClose} />}
    </Dialog>
  );
}

function PickerField(props: FieldProps & PickerDialogProps & { selectedValues: string[] }): ReactNode {
  const { label, error, options, selectedValues, isMultiple } = props;
  const inputStyle = useInputStyle(error);
  const selectedLabels = selectedValues.map(
    (value) => options.find((option) => option.value === value)?.label ?? value,
  );
  const selectionText = selectedLabels.join(", ") || t(isMultiple ? "ui.none" : "ui.choose");

  function renderControl(openDialog: () => void): ReactNode {
    return (
      <GuardedPressable
        aria-label={`${label}: ${selectionText}`}
        onPress={openDialog}
        style={[inputStyle, ROW_STYLE]}
      >
        <Text numberOfLines={isMultiple ? 3 : 1} style={{ flex: 1 }}>
          {selectionText}
        </Text>
        <DecorativeIcon name="ChevronsUpDown" size={14} />
      </GuardedPressable>
    );
  }

  return (
    <Field {...props}>
      <DialogTrigger title={label} renderControl={renderControl}>
        <PickerDialog {...props} />
      </DialogTrigger>
    </Field>
  );
}

export function Picker(props: FieldBinding<string> & OptionListProps): ReactNode {
  return <PickerField {...props} selectedValues={[props.value]} onSelect={props.onChange} />;
}

/** A selected value that is missing from `options` stays in the list, so that it can be deselected. */
export function MultiPicker(props: FieldBinding<string[]> & OptionListProps): ReactNode {
  const { value: selectedValues, options, onChange } = props;
  const unlistedValues = selectedValues.filter((value) => !options.some((option) => option.value === value));
  return (
    <PickerField
      {...props}
      isMultiple
      options={[...options, ...toOptions(unlistedValues)]}
      selectedValues={selectedValues}
      onSelect={(value) => onChange(toggleItem(selectedValues, value))}
    />
  );
}
