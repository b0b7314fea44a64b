import { useEffect, useState, type ReactNode } from "react";
import { AccessibilityInfo, ActivityIndicator, View } from "react-native";
import { t } from "../runtime/translation";
import { DecorativeIcon } from "./DecorativeIcon";
import { useColors } from "./surface";
import { TONE_COLOR_NAMES, type Tone } from "./Text";

/** Renders a static icon if the user prefers reduced motion. */
export function SpinnerIcon({ tone = "muted", size = 18 }: { tone?: Tone; size?: number }): ReactNode {
  const color = useColors()[TONE_COLOR_NAMES[tone]];
  const [isMotionReduced, setIsMotionReduced] = useState(false);
  useEffect(() => {
    AccessibilityInfo.isReduceMotionEnabled().then(setIsMotionReduced, console.error);
  }, []);
  if (isMotionReduced) return <DecorativeIcon name="Hourglass" tone={tone} size={size} />;
  return <ActivityIndicator aria-hidden size={size} color={color} />;
}

export function Spinner(): ReactNode {
  return (
    <View role="progressbar" aria-label={t("ui.loading")} style={{ alignItems: "center" }}>
      <SpinnerIcon />
    </View>
  );
}
