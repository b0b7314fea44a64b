import { TextInput } from "@getpaseo/plugin/client/ui";
import { useState, type ReactNode } from "react";
import type { TextInputProps, TextStyle } from "react-native";
import { Field, useInputStyle, type FieldBinding } from "./Field";
import { useColors } from "./surface";

const MAX_LINE_COUNT = 14;
const LINE_HEIGHT = 20;
const VERTICAL_INSET = 16;
/** Estimates where lines end: at a line break, or after 90 characters. */
const LINE_END_PATTERN = /\n|.{90}/;

export interface TextFieldProps extends FieldBinding<string>, Omit<TextInputProps, "value" | "onChange"> {
  /** Makes the input multiline. It grows with its text, from this many lines. */
  minLines?: number;
}

function getMultilineStyle(text: string, minLines: number): TextStyle {
  const lineCount = Math.min(MAX_LINE_COUNT, Math.max(minLines, text.split(LINE_END_PATTERN).length));
  return {
    height: lineCount * LINE_HEIGHT + VERTICAL_INSET,
    lineHeight: LINE_HEIGHT,
    textAlignVertical: "top",
  };
}

export function TextField(props: TextFieldProps): ReactNode {
  const { label, hint, error, warning, isLabelHidden, onChange, minLines, ...inputProps } = props;
  const colors = useColors();
  const inputStyle = useInputStyle(error);
  const isMultiline = minLines !== undefined;
  return (
    <Field label={label} hint={hint} error={error} warning={warning} isLabelHidden={isLabelHidden}>
      <TextInput
        aria-label={label}
        onChangeText={onChange}
        multiline={isMultiline}
        autoCapitalize="none"
        placeholderTextColor={colors.foregroundMuted}
        style={[
          inputStyle,
          { color: colors.foreground, fontSize: 14, outlineColor: colors.foregroundMuted },
          isMultiline && getMultilineStyle(inputProps.value, minLines),
        ]}
        {...inputProps}
      />
    </Field>
  );
}

/**
 * Shows the typed text for as long as it parses to `binding.value`, so that a blank line or "1." is not
 * normalized away.
 */
function useTextBinding<Value>(
  binding: FieldBinding<Value>,
  formattedValue: string,
  parseText: (text: string) => Value,
): FieldBinding<string> {
  const [typedText, setTypedText] = useState(formattedValue);
  const isTypedTextCurrent = String(parseText(typedText)) === String(binding.value);

  function onChange(text: string): void {
    setTypedText(text);
    binding.onChange(parseText(text));
  }

  return { ...binding, value: isTypedTextCurrent ? typedText : formattedValue, onChange };
}

function parseLines(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter((line) => line !== "");
}

/** Edits a list as one entry per line. */
export function ListField(props: FieldBinding<string[]> & { placeholder?: string }): ReactNode {
  const binding = useTextBinding(props, props.value.join("\n"), parseLines);
  return <TextField minLines={2} autoCorrect={false} {...binding} />;
}

/** Returns undefined for blank text, and 0, which no limit accepts, for text that is not a number. */
function parseNumber(text: string): number | undefined {
  return text.trim() ? Number(text) || 0 : undefined;
}

export function NumberField(props: FieldBinding<number | undefined> & { placeholder: string }): ReactNode {
  const binding = useTextBinding(props, String(props.value ?? ""), parseNumber);
  return <TextField inputMode="decimal" {...binding} />;
}
