import { Children, type PropsWithChildren, type ReactNode } from "react";
import { View, type ViewProps, type ViewStyle } from "react-native";

interface FlexProps extends ViewProps {
  gap?: number;
}

export function Stack({ gap = 12, style, ...viewProps }: FlexProps): ReactNode {
  return <View style={[{ gap }, style]} {...viewProps} />;
}

/** Lays out its children in a row that wraps. */
export function Inline({ gap = 8, style, ...viewProps }: FlexProps): ReactNode {
  const rowStyle: ViewStyle = {
    flexDirection: "row",
    flexWrap: "wrap",
    alignItems: "center",
    maxWidth: "100%",
    gap,
  };
  return <View style={[rowStyle, style]} {...viewProps} />;
}

/** The buttons at the end of a form. */
export function FormActions({ children }: PropsWithChildren): ReactNode {
  return <Inline style={{ justifyContent: "flex-end" }}>{children}</Inline>;
}

/** Fills the remaining width of an `Inline`. Later siblings wrap when that width would be less than `basis`. */
export function Fill({ basis = 160, children }: PropsWithChildren<{ basis?: number }>): ReactNode {
  return <View style={{ flexGrow: 1, flexShrink: 1, flexBasis: basis, gap: 2 }}>{children}</View>;
}

/** Columns of equal width, which stack in a narrow container. */
export function Columns({ children }: PropsWithChildren): ReactNode {
  return (
    <Inline gap={16} style={{ alignItems: "flex-start" }}>
      {Children.map(children, (child) => child && <Fill basis={170}>{child}</Fill>)}
    </Inline>
  );
}
