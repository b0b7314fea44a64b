import { ScrollView } from "@getpaseo/plugin/client/ui";
import type { PropsWithChildren, ReactNode, Ref } from "react";
import { View, type ViewStyle } from "react-native";
import { Fill, Inline, Stack } from "./layout";
import { useSurface } from "./surface";
import { Text } from "./Text";

const MAX_CONTENT_WIDTH = 720;

interface PageProps extends PropsWithChildren {
  /** Stays visible below the scrolling content. */
  footer?: ReactNode;
  scrollViewRef?: Ref<ScrollView>;
}

/** A centered column that scrolls. */
export function Page({ children, footer, scrollViewRef }: PageProps): ReactNode {
  const { theme, layout } = useSurface();
  const padding = layout.compact ? 16 : 24;
  const columnStyle: ViewStyle = {
    width: "100%",
    maxWidth: MAX_CONTENT_WIDTH + 2 * padding,
    alignSelf: "center",
    padding,
  };
  return (
    <View style={{ flex: 1, backgroundColor: theme.colors.surface0 }}>
      <ScrollView
        ref={scrollViewRef}
        keyboardShouldPersistTaps="handled"
        contentContainerStyle={[columnStyle, { gap: 24 }]}
      >
        {children}
      </ScrollView>
      {footer && (
        <View style={{ borderTopWidth: 1, borderColor: theme.colors.border }}>
          <View style={[columnStyle, { paddingVertical: 10 }]}>{footer}</View>
        </View>
      )}
    </View>
  );
}

interface SectionProps extends PropsWithChildren {
  title: string;
  hint?: string;
  actions?: ReactNode;
  /** Renders `title` as the page's level-1 heading. */
  isPageHeading?: boolean;
}

export function Section({ title, hint, actions, isPageHeading, children }: SectionProps): ReactNode {
  return (
    <Stack gap={10}>
      <Inline>
        <Fill basis={isPageHeading ? 220 : 120}>
          <Text
            role="heading"
            aria-level={isPageHeading ? 1 : 2}
            variant={isPageHeading ? "title" : "strong"}
          >
            {title}
          </Text>
          {!!hint && (
            <Text variant={isPageHeading ? "body" : "small"} tone="muted">
              {hint}
            </Text>
          )}
        </Fill>
        {actions && <Inline>{actions}</Inline>}
      </Inline>
      {children}
    </Stack>
  );
}
