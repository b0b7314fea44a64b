import { useWindowDimensions } from "react-native";
import { createPersistentStore, useStore } from "./store.ts";

const LIGHT_COLORS = {
  surface0: "#ffffff",
  surface1: "#fafafa",
  surface2: "#f4f4f5",
  border: "#e4e4e7",
  foreground: "#1a1a1e",
  foregroundMuted: "#71717a",
  accent: "#20744A",
  accentForeground: "#ffffff",
  statusSuccess: "#3e704a",
  statusWarning: "#7b5d39",
  statusDanger: "#9d433b",
};
export type Colors = typeof LIGHT_COLORS;

const DARK_COLORS: Colors = {
  surface0: "#181B1A",
  surface1: "#1E2120",
  surface2: "#272A29",
  border: "#252B2A",
  foreground: "#fafafa",
  foregroundMuted: "#A1A5A4",
  accent: "#20744A",
  accentForeground: "#ffffff",
  statusSuccess: "#6cb17b",
  statusWarning: "#c09664",
  statusDanger: "#d8847b",
};
const THEMES = { light: { colors: LIGHT_COLORS }, dark: { colors: DARK_COLORS } };

export const colorSchemeStore = createPersistentStore<keyof typeof THEMES>(
  "scheme",
  matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
);
export const languageStore = createPersistentStore<"en" | "ko">(
  "language",
  navigator.language.startsWith("ko") ? "ko" : "en",
);

const COMPACT_BREAKPOINT = 720;

export const MONOSPACE_FONT = "ui-monospace, Menlo, Consolas, 'Liberation Mono', monospace";
export const CONTENT_COLUMN_STYLE = { width: "100%", maxWidth: 720, alignSelf: "center" } as const;

export function useTheme(): { colors: Colors } {
  return THEMES[useStore(colorSchemeStore)];
}

export function useIsCompact(): boolean {
  return useWindowDimensions().width < COMPACT_BREAKPOINT;
}
