import type { ReactNode } from "react";
import { View } from "react-native";
import type { z } from "zod";
import { readDiffRpc } from "../../contracts/rewind";
import { useRpcQuery } from "../api/useRpcQuery";
import { t } from "../runtime/translation";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Text, type Tone } from "../ui/Text";

const TONES_BY_PREFIX: Record<string, Tone> = { "+": "success", "-": "warning", " ": "plain" };
/**
 * Matches consecutive lines that start with the same character. One element per match keeps a long diff cheap
 * to render.
 */
const LINE_GROUP_PATTERN = /([^\n])[^\n]*(\n\1[^\n]*)*/g;

export function FileDiff(input: z.input<typeof readDiffRpc.input>): ReactNode {
  const diffQuery = useRpcQuery(readDiffRpc, input);
  return (
    <QueryBoundary query={diffQuery}>
      {({ text, isTruncated }) => (
        <View>
          {text.match(LINE_GROUP_PATTERN)?.map((lines, index) => (
            <Text key={index} selectable variant="code" tone={TONES_BY_PREFIX[lines.charAt(0)] ?? "muted"}>
              {lines}
            </Text>
          ))}
          {(isTruncated || !text) && (
            <Text variant="small">{t(isTruncated ? "checkpoints.cut" : "checkpoints.noLines")}</Text>
          )}
        </View>
      )}
    </QueryBoundary>
  );
}
