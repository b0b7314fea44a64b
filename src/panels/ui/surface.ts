import type { PluginSurfaceProps } from "@getpaseo/plugin/client";
import { createContext, useContext } from "react";
import type { ViewStyle } from "react-native";

export type Surface = Pick<PluginSurfaceProps, "theme" | "layout" | "navigation">;

export const SurfaceContext = createContext<Surface>(null as never);

/** Only screens and panels have `navigation`. */
export function useSurface(): Surface {
  return useContext(SurfaceContext);
}

export function useColors(): Surface["theme"]["colors"] {
  return useSurface().theme.colors;
}

export function createBorderStyle(
  borderColor: string,
  borderRadius: number,
  backgroundColor?: string,
): ViewStyle {
  return { borderWidth: 1, borderColor, borderRadius, backgroundColor };
}
