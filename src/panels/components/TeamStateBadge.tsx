import type { ReactNode } from "react";
import type { TeamState } from "../../contracts/teams";
import { t } from "../runtime/translation";
import { Badge, type BadgeStyle } from "../ui/Badge";

const TEAM_STATE_STYLES: Record<TeamState, BadgeStyle> = {
  new: { icon: "CircleDashed", tone: "muted" },
  applied: { icon: "Check", tone: "success" },
  changed: { icon: "FileDiff", tone: "warning" },
  broken: { icon: "FileX", tone: "warning" },
  unfiled: { icon: "FileX", tone: "warning" },
  disconnected: { icon: "Unplug", tone: "warning" },
  shadowed: { icon: "Copy", tone: "muted" },
};

export function TeamStateBadge({ state }: { state: TeamState }): ReactNode {
  return <Badge {...TEAM_STATE_STYLES[state]} label={t(`editor.state.${state}`)} />;
}
