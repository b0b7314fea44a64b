import { icons, type IconNode } from "lucide";
import { createElement, type ComponentType, type ReactNode } from "react";
import { useTheme } from "../appearance.ts";

export type PluginIcon = string | { svg: string } | ComponentType<{ size: number; color: string }>;

export const LUCIDE_ICONS = new Map<string, IconNode>(Object.entries(icons));

interface IconProps {
  name?: string;
  icon?: PluginIcon;
  size?: number;
  color?: string;
}

export function Icon({ name = "", icon = name, size = 24, color }: IconProps): ReactNode {
  const { colors } = useTheme();
  const iconColor = color ?? colors.foreground;
  const boxStyle = { width: size, height: size, flexShrink: 0 };
  if (typeof icon === "function") return createElement(icon, { size, color: iconColor });
  if (typeof icon === "object") {
    // As a mask, the plugin's SVG is rendered as an image and never becomes part of the document.
    const mask = `url("data:image/svg+xml,${encodeURIComponent(icon.svg)}") center / contain no-repeat`;
    return <span aria-hidden style={{ ...boxStyle, mask, background: iconColor }} />;
  }
  const shapes = LUCIDE_ICONS.get(icon);
  if (!shapes) return null;
  const strokeStyle = { fill: "none", stroke: iconColor, strokeWidth: 2, strokeLinecap: "round" } as const;
  return (
    <svg
      aria-hidden
      viewBox="0 0 24 24"
      style={{ ...boxStyle, ...strokeStyle, color: iconColor, strokeLinejoin: "round" }}
    >
      {shapes.map(([tag, attributes], key) => createElement(tag, { ...attributes, key }))}
    </svg>
  );
}
