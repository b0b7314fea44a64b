import { Markdown, ScrollView } from "@getpaseo/plugin/client/ui";
import type { ReactNode } from "react";
import { createBorderStyle, useColors } from "./surface";
import { Text } from "./Text";

interface QuoteProps {
  text: string;
  format: "markdown" | "code" | "body";
}

/** Shows all of `text` in a box that scrolls when the text is long. */
export function Quote({ text, format }: QuoteProps): ReactNode {
  const { border, surface0 } = useColors();
  return (
    <ScrollView
      nestedScrollEnabled
      tabIndex={0}
      style={[createBorderStyle(border, 8, surface0), { maxHeight: 260, flexGrow: 0 }]}
      contentContainerStyle={{ paddingHorizontal: 12, paddingVertical: 8 }}
    >
      {format === "markdown" ? (
        <Markdown>{text}</Markdown>
      ) : (
        <Text selectable variant={format}>
          {text}
        </Text>
      )}
    </ScrollView>
  );
}
