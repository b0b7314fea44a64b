import { createContext, useContext, type ReactNode } from "react";
import { Platform, Text as NativeText, type TextProps, type TextStyle } from "react-native";
import { useColors } from "./surface";

/** The theme color of each tone. */
export const TONE_COLOR_NAMES = {
  plain: "foreground",
  muted: "foregroundMuted",
  success: "statusSuccess",
  warning: "statusWarning",
  danger: "statusDanger",
  onAccent: "accentForeground",
} as const;
export type Tone = keyof typeof TONE_COLOR_NAMES;

const VARIANT_STYLES = {
  title: { fontSize: 20, lineHeight: 28, fontWeight: "600" },
  strong: { fontSize: 14, lineHeight: 20, fontWeight: "600" },
  body: { fontSize: 14, lineHeight: 20 },
  label: { fontSize: 13, lineHeight: 18, fontWeight: "500" },
  small: { fontSize: 12, lineHeight: 17 },
  code: { fontSize: 12, lineHeight: 18, fontFamily: Platform.OS === "ios" ? "Menlo" : "monospace" },
} satisfies Record<string, TextStyle>;

/** Breaks Korean text between words, unless a word is longer than the line. */
const WORD_BREAK_STYLE =
  Platform.OS === "web" && ({ wordBreak: "keep-all", overflowWrap: "anywhere" } as TextStyle);

/** True inside a hovered or pressed control, on whose background muted text has too little contrast. */
export const HighlightContext = createContext(false);

interface ThemedTextProps extends TextProps {
  variant?: keyof typeof VARIANT_STYLES;
  /** Defaults to `muted` for the `small` variant, and to `plain` otherwise. */
  tone?: Tone;
}

export function Text({ variant = "body", tone, style, ...textProps }: ThemedTextProps): ReactNode {
  const colors = useColors();
  const isHighlighted = useContext(HighlightContext);
  const requestedTone = tone ?? (variant === "small" ? "muted" : "plain");
  const effectiveTone = isHighlighted && requestedTone === "muted" ? "plain" : requestedTone;
  const color = colors[TONE_COLOR_NAMES[effectiveTone]];
  const baseStyle: TextStyle = { color, flexShrink: 1, minWidth: 0, maxWidth: "100%" };
  return (
    <NativeText
      lineBreakStrategyIOS="hangul-word"
      style={[VARIANT_STYLES[variant], baseStyle, WORD_BREAK_STYLE, style]}
      {...textProps}
    />
  );
}
