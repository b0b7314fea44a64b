import type { ReactNode } from "react";
import { View, type ViewStyle } from "react-native";
import { t } from "../runtime/translation";
import { DecorativeIcon } from "../ui/DecorativeIcon";
import { GuardedPressable } from "../ui/GuardedPressable";
import { useSurface } from "../ui/surface";
import { Text } from "../ui/Text";
import type { AgentRow } from "./agent-rows";
import { AgentSummary } from "./AgentSummary";
import { ArchiveAgentButton } from "./ArchiveAgentButton";
import { LeadActions } from "./LeadActions";

const GUTTER_WIDTH = 30;
const INDENT_WIDTH = 12;
const MAX_INDENT_LEVEL = 5;
const SUMMARY_STYLE: ViewStyle = { flex: 1, gap: 3, padding: 6, borderRadius: 8 };

/** The row's fields are separate props, so that `memo` compares them one by one. */
interface AgentCardProps extends AgentRow {
  onToggle: (nodeId: string) => void;
}

/** One row of the agent tree. The rows of a root and its descendants together look like one card. */
export function AgentCard({ onToggle, ...row }: AgentCardProps): ReactNode {
  const { theme, navigation } = useSurface();
  const { id, kind, lead, depth, childCount, isCollapsed, isLastInGroup } = row;
  const name = row.name || t(lead ? "editor.orchestrator" : "dashboard.untitled");
  const indent = Math.min(depth, MAX_INDENT_LEVEL) * INDENT_WIDTH;
  const summary = <AgentSummary row={row} name={name} />;
  return (
    <View
      testID="agent-card"
      nativeID={`agent-${id}`}
      style={[
        {
          borderColor: theme.colors.border,
          backgroundColor: theme.colors.surface1,
          borderWidth: 1,
          padding: 4,
        },
        depth === 0 && { borderTopLeftRadius: 10, borderTopRightRadius: 10 },
        isLastInGroup
          ? { borderBottomLeftRadius: 10, borderBottomRightRadius: 10, marginBottom: 8 }
          : { borderBottomWidth: 0 },
      ]}
    >
      <View style={{ flexDirection: "row", alignItems: "flex-start", paddingLeft: indent }}>
        {childCount > 0 ? (
          <GuardedPressable
            aria-label={t("dashboard.under", { name })}
            aria-expanded={!isCollapsed}
            onPress={() => onToggle(id)}
            style={{ width: GUTTER_WIDTH, paddingVertical: 9, alignItems: "center", borderRadius: 8 }}
          >
            <DecorativeIcon name={isCollapsed ? "ChevronRight" : "ChevronDown"} />
            {isCollapsed && <Text variant="small">{childCount}</Text>}
          </GuardedPressable>
        ) : (
          <View style={{ width: GUTTER_WIDTH, paddingVertical: 10, alignItems: "center" }}>
            <DecorativeIcon name={depth > 0 ? "CornerDownRight" : "Bot"} size={14} />
          </View>
        )}
        {navigation && kind === "agent" ? (
          <GuardedPressable style={SUMMARY_STYLE} onPress={() => navigation.openAgent({ agentId: id })}>
            {summary}
          </GuardedPressable>
        ) : (
          <View style={SUMMARY_STYLE}>{summary}</View>
        )}
        <View style={{ minWidth: 32 }}>
          {kind === "agent" && <ArchiveAgentButton isIconOnly agentId={id} name={name} />}
        </View>
      </View>
      {lead && (
        <View style={{ paddingLeft: indent + GUTTER_WIDTH - 7 }}>
          <LeadActions lead={lead} />
        </View>
      )}
    </View>
  );
}
