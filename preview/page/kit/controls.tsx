import { useState, type ReactNode } from "react";
import {
  ActivityIndicator,
  Pressable,
  Text,
  View,
  type PressableProps,
  type TextProps,
  type ViewProps,
  type ViewStyle,
} from "react-native";
import { useTheme, type Colors } from "../appearance.ts";
import { useTranslate } from "../translations.ts";
import { Icon, type PluginIcon } from "./icon.tsx";

type LabelProps = TextProps & { tone?: keyof Colors; size?: number; isStrong?: boolean };

export function Label({
  tone = "foreground",
  size = 14,
  isStrong,
  style,
  ...otherProps
}: LabelProps): ReactNode {
  const color = useTheme().colors[tone];
  const fontStyle = { color, fontSize: size, lineHeight: Math.round(size * 1.5) };
  return <Text {...otherProps} style={[fontStyle, isStrong && { fontWeight: "600" }, style]} />;
}

export function Row({ style, ...otherProps }: ViewProps): ReactNode {
  return <View {...otherProps} style={[{ flexDirection: "row", alignItems: "center", gap: 8 }, style]} />;
}

export function Card({ style, ...otherProps }: ViewProps): ReactNode {
  const { border, surface1 } = useTheme().colors;
  const cardStyle = { borderWidth: 1, borderColor: border, borderRadius: 10, backgroundColor: surface1 };
  return <View {...otherProps} style={[cardStyle, style]} />;
}

export function Divider(): ReactNode {
  return <View style={{ height: 1, backgroundColor: useTheme().colors.border }} />;
}

interface ButtonProps extends Omit<PressableProps, "style" | "children" | "onPress"> {
  /** Receives the button's bounding rectangle, to which a popover can be anchored. */
  onPress: (anchor: DOMRect) => void;
  label?: string;
  icon?: PluginIcon;
  variant?: "plain" | "outline" | "accent";
  isActive?: boolean;
  style?: ViewStyle;
  children?: ReactNode;
}

export function Button(props: ButtonProps): ReactNode {
  const { onPress, label, icon, variant = "plain", isActive, style, children, ...otherProps } = props;
  const { colors } = useTheme();
  const [isHovered, setIsHovered] = useState(false);
  const isAccent = variant === "accent";
  const plainIconColor = isActive ? colors.foreground : colors.foregroundMuted;
  const iconColor = isAccent ? colors.accentForeground : plainIconColor;
  const plainBackgroundColor = isActive || isHovered ? colors.surface2 : undefined;
  const frameStyle: ViewStyle = {
    flexDirection: "row",
    alignItems: "center",
    gap: 8,
    minHeight: 32,
    borderRadius: 8,
    borderWidth: 1,
    paddingHorizontal: label && variant !== "plain" ? 12 : 7,
    borderColor: variant === "outline" ? colors.border : "transparent",
    backgroundColor: isAccent ? colors.accent : plainBackgroundColor,
    opacity: otherProps.disabled ? 0.5 : 1,
  };
  return (
    <Pressable
      role="button"
      {...otherProps}
      onPress={(event) => onPress((event.currentTarget as unknown as Element).getBoundingClientRect())}
      onHoverIn={() => setIsHovered(true)}
      onHoverOut={() => setIsHovered(false)}
      style={[frameStyle, style]}
    >
      {icon && <Icon icon={icon} size={16} color={iconColor} />}
      {label !== undefined && (
        <Label numberOfLines={1} size={13} tone={isAccent ? "accentForeground" : "foreground"}>
          {label}
        </Label>
      )}
      {children}
    </Pressable>
  );
}

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <View style={{ flexGrow: 1, alignItems: "center", justifyContent: "center", padding: 24 }}>
      <Label tone="foregroundMuted" style={{ textAlign: "center" }}>
        {children}
      </Label>
    </View>
  );
}

export function Loading(): ReactNode {
  const translate = useTranslate();
  const color = useTheme().colors.foregroundMuted;
  return (
    <ActivityIndicator aria-label={translate("loading")} color={color} style={{ flex: 1, padding: 24 }} />
  );
}
