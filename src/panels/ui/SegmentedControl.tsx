import type { ReactNode } from "react";
import { Field, type FieldBinding } from "./Field";
import { GuardedPressable } from "./GuardedPressable";
import { Inline } from "./layout";
import type { SelectOption } from "./options";
import { createBorderStyle, useSurface } from "./surface";
import { Text } from "./Text";

interface SegmentedControlProps<Value extends string> extends FieldBinding<Value> {
  options: SelectOption<Value>[];
}

/** A radio group for a few options. `hint` defaults to the selected option's `detail`. */
export function SegmentedControl<Value extends string>(props: SegmentedControlProps<Value>): ReactNode {
  const { theme, layout } = useSurface();
  const { border, surface0, surface2 } = theme.colors;
  const selectedOption = props.options.find(({ value }) => value === props.value);

  function renderSegment({ value, label }: SelectOption<Value>): ReactNode {
    const isSelected = value === props.value;
    return (
      <GuardedPressable
        key={value}
        role="radio"
        aria-checked={isSelected}
        onPress={() => props.onChange(value)}
        style={[
          {
            flexGrow: 1,
            alignItems: "center",
            paddingHorizontal: 9,
            paddingVertical: layout.compact ? 7 : 5,
          },
          isSelected ? createBorderStyle(border, 6, surface2) : createBorderStyle("transparent", 6),
        ]}
        hoverStyle={{}}
      >
        <Text
          variant="label"
          tone={isSelected ? "plain" : "muted"}
          style={isSelected && { fontWeight: "600" }}
        >
          {label}
        </Text>
      </GuardedPressable>
    );
  }

  return (
    <Field {...props} hint={props.hint ?? selectedOption?.detail}>
      <Inline
        role="radiogroup"
        aria-label={props.label}
        gap={2}
        style={[createBorderStyle(border, 9, surface0), { padding: 2 }]}
      >
        {props.options.map(renderSegment)}
      </Inline>
    </Field>
  );
}
