import type { ReactNode } from "react";
import { DecorativeIcon } from "./DecorativeIcon";
import { Inline, Stack } from "./layout";
import { Text } from "./Text";

interface EmptyStateProps {
  icon: string;
  title: string;
  hint?: string;
  /** The buttons for the user's next step. */
  children?: ReactNode;
}

export function EmptyState({ icon, title, hint, children }: EmptyStateProps): ReactNode {
  return (
    <Stack gap={8} style={{ alignItems: "center", paddingVertical: 32, paddingHorizontal: 16 }}>
      <DecorativeIcon name={icon} size={28} />
      <Text variant="strong" style={{ textAlign: "center" }}>
        {title}
      </Text>
      {!!hint && (
        <Text tone="muted" style={{ textAlign: "center", maxWidth: 420 }}>
          {hint}
        </Text>
      )}
      {children && <Inline style={{ justifyContent: "center", marginTop: 8 }}>{children}</Inline>}
    </Stack>
  );
}
