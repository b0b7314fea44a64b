import type { ReactNode } from "react";
import { View } from "react-native";
import { DecorativeIcon } from "./DecorativeIcon";
import { createBorderStyle, useColors } from "./surface";
import { Text, type Tone } from "./Text";

export interface BadgeStyle {
  icon: string;
  tone: Tone;
}

export function Badge({ label, icon, tone }: { label: string } & Partial<BadgeStyle>): ReactNode {
  const { border } = useColors();
  return (
    <View
      style={[
        createBorderStyle(border, 11),
        {
          flexDirection: "row",
          alignItems: "center",
          gap: 4,
          height: 22,
          maxWidth: "100%",
          paddingHorizontal: 8,
        },
      ]}
    >
      {icon && <DecorativeIcon name={icon} tone={tone} size={12} />}
      <Text variant="small" tone={tone} numberOfLines={1} style={{ fontWeight: "500" }}>
        {label}
      </Text>
    </View>
  );
}
