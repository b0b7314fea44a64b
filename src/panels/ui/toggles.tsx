import type { ReactNode } from "react";
import { View, type ViewStyle } from "react-native";
import { DecorativeIcon } from "./DecorativeIcon";
import { FieldMessages, type FieldBinding } from "./Field";
import { GuardedPressable } from "./GuardedPressable";
import { Fill } from "./layout";
import { useColors } from "./surface";
import { Text } from "./Text";

interface ToggleProps extends FieldBinding<boolean> {
  role: "switch" | "checkbox";
  /** The indicator. */
  children: ReactNode;
}

function Toggle(props: ToggleProps): ReactNode {
  const { role, label, value, onChange, children } = props;
  const flexDirection = role === "switch" ? "row-reverse" : "row";
  return (
    <GuardedPressable
      role={role}
      aria-label={label}
      aria-checked={value}
      onPress={() => onChange(!value)}
      style={{ flexDirection, alignItems: "center", gap: 10, padding: 6, margin: -6, borderRadius: 8 }}
      hoverStyle={{}}
    >
      {children}
      <Fill basis={0}>
        <Text variant={role === "switch" ? "label" : "body"}>{label}</Text>
        <FieldMessages {...props} />
      </Fill>
    </GuardedPressable>
  );
}

function useIndicatorStyle(isChecked: boolean): ViewStyle {
  const { accent, foregroundMuted } = useColors();
  return isChecked ? { borderColor: accent, backgroundColor: accent } : { borderColor: foregroundMuted };
}

export function Switch(props: FieldBinding<boolean>): ReactNode {
  const { accentForeground, foregroundMuted } = useColors();
  const trackStyle = useIndicatorStyle(props.value);
  const thumbStyle = props.value
    ? { backgroundColor: accentForeground, left: 14 }
    : { backgroundColor: foregroundMuted };
  return (
    <Toggle role="switch" {...props}>
      <View style={[trackStyle, { width: 34, padding: 2, borderRadius: 10, borderWidth: 1 }]}>
        <View style={[thumbStyle, { width: 14, height: 14, borderRadius: 7 }]} />
      </View>
    </Toggle>
  );
}

export function Checkbox(props: FieldBinding<boolean>): ReactNode {
  const boxStyle = useIndicatorStyle(props.value);
  return (
    <Toggle role="checkbox" {...props}>
      <View style={[boxStyle, { width: 18, height: 18, padding: 1, borderRadius: 5, borderWidth: 1 }]}>
        {props.value && <DecorativeIcon name="Check" size={14} tone="onAccent" />}
      </View>
    </Toggle>
  );
}
