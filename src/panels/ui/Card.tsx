import { Children, isValidElement, type PropsWithChildren, type ReactNode } from "react";
import { View, type ViewProps, type ViewStyle } from "react-native";
import { DecorativeIcon } from "./DecorativeIcon";
import { GuardedPressable } from "./GuardedPressable";
import { Fill, Inline } from "./layout";
import { createBorderStyle, useColors } from "./surface";
import { Text } from "./Text";
import { reportLayoutChange } from "./usePressGuard";

interface CardProps extends ViewProps {
  /** Separates the children with space instead of divider lines. */
  isPadded?: boolean;
}

export function Card({ children, isPadded, style, ...viewProps }: CardProps): ReactNode {
  const { border, surface1 } = useColors();

  function renderWithDivider(child: ReactNode, index: number): ReactNode {
    return (
      <View
        key={isValidElement(child) ? child.key : index}
        style={{ borderColor: border, borderTopWidth: index > 0 ? 1 : 0 }}
      >
        {child}
      </View>
    );
  }

  return (
    <View
      style={[
        createBorderStyle(border, 10, surface1),
        { overflow: "hidden" },
        isPadded && { padding: 16, gap: 16 },
        style,
      ]}
      onLayout={reportLayoutChange}
      {...viewProps}
    >
      {isPadded ? children : Children.toArray(children).map(renderWithDivider)}
    </View>
  );
}

export interface RowProps extends PropsWithChildren {
  title: string;
  detail?: string;
  icon?: string;
  /** Rendered after the title, inside the pressable area. */
  badges?: ReactNode;
  /** Rendered outside the pressable area. */
  actions?: ReactNode;
  onPress?: () => void;
  isExpanded?: boolean;
}

const ROW_STYLE: ViewStyle = {
  flexDirection: "row",
  alignItems: "center",
  gap: 12,
  flexGrow: 1,
  flexShrink: 1,
  flexBasis: 170,
  paddingHorizontal: 16,
  paddingVertical: 12,
};

/** A row of a `Card`. `children` are rendered below the title. */
export function Row({
  title,
  detail,
  icon,
  badges,
  actions,
  onPress,
  isExpanded,
  children,
}: RowProps): ReactNode {
  const content = (
    <>
      {icon && <DecorativeIcon name={icon} />}
      <Fill basis={0}>
        <Inline style={{ rowGap: 2 }}>
          <Text style={{ fontWeight: "500" }}>{title}</Text>
          {badges}
        </Inline>
        {!!detail && <Text variant="small">{detail}</Text>}
        {children}
      </Fill>
    </>
  );
  return (
    <Inline gap={0}>
      {onPress ? (
        <GuardedPressable onPress={onPress} aria-expanded={isExpanded} style={ROW_STYLE}>
          {content}
        </GuardedPressable>
      ) : (
        <View style={ROW_STYLE}>{content}</View>
      )}
      {actions && (
        <Inline gap={4} style={{ marginLeft: "auto", padding: 8 }}>
          {actions}
        </Inline>
      )}
    </Inline>
  );
}
