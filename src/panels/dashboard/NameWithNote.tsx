import type { ReactNode } from "react";
import { Inline } from "../ui/layout";
import { Text } from "../ui/Text";

interface NameWithNoteProps {
  name: string;
  /** Rendered beside the name, or below it in a narrow container. */
  note: string;
  isMuted?: boolean;
}

export function NameWithNote({ name, note, isMuted }: NameWithNoteProps): ReactNode {
  return (
    <Inline style={{ alignItems: "baseline", rowGap: 0 }}>
      <Text numberOfLines={2} tone={isMuted ? "muted" : "plain"} style={{ fontWeight: "600" }}>
        {name}
      </Text>
      <Text numberOfLines={1} variant="small">
        {note}
      </Text>
    </Inline>
  );
}
