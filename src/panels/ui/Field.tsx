import type { PropsWithChildren, ReactNode } from "react";
import type { TextStyle } from "react-native";
import { Stack } from "./layout";
import { createBorderStyle, useSurface } from "./surface";
import { Text } from "./Text";

export interface FieldProps {
  label: string;
  hint?: string;
  error?: string;
  warning?: string;
  /** Exposes `label` to screen readers only. */
  isLabelHidden?: boolean;
}

/** The props of a controlled input. */
export interface FieldBinding<Value> extends FieldProps {
  value: Value;
  onChange: (value: Value) => void;
}

export function FieldMessages({ error, warning, hint }: FieldProps): ReactNode {
  const alertText = error ?? warning;
  return (
    <>
      {!!alertText && (
        <Text role="alert" variant="small" tone={error ? "danger" : "warning"}>
          {alertText}
        </Text>
      )}
      {!!hint && <Text variant="small">{hint}</Text>}
    </>
  );
}

export function Field(props: PropsWithChildren<FieldProps>): ReactNode {
  return (
    <Stack gap={6}>
      {!props.isLabelHidden && <Text variant="label">{props.label}</Text>}
      {props.children}
      <FieldMessages {...props} />
    </Stack>
  );
}

/** Returns the box style that text inputs and pickers share. */
export function useInputStyle(error?: string): TextStyle {
  const { theme, layout } = useSurface();
  const borderColor = error ? theme.colors.statusDanger : theme.colors.border;
  return {
    ...createBorderStyle(borderColor, 8, theme.colors.surface2),
    paddingHorizontal: 10,
    paddingVertical: 7,
    minHeight: layout.compact ? 40 : 36,
  };
}
