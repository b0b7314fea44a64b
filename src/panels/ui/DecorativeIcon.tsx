import { Icon } from "@getpaseo/plugin/client/ui";
import type { ReactNode } from "react";
import { View } from "react-native";
import { useColors } from "./surface";
import { TONE_COLOR_NAMES, type Tone } from "./Text";

interface DecorativeIconProps {
  /** The name of a Lucide icon. */
  name: string;
  tone?: Tone;
  size?: number;
}

/** An icon that accompanies a text, and is hidden from screen readers. */
export function DecorativeIcon({ name, tone = "muted", size = 16 }: DecorativeIconProps): ReactNode {
  const color = useColors()[TONE_COLOR_NAMES[tone]];
  return (
    <View aria-hidden>
      <Icon name={name} size={size} color={color} />
    </View>
  );
}
