import type { ReactNode } from "react";
import type { TextStyle } from "react-native";
import type { AgentEntry, PaseoAgent } from "../../host/sdk/types";
import { useAgentEntry } from "../api/agent-list";
import { getModeLabel } from "../components/agent-modes";
import { formatAuthority } from "../components/permissions";
import { hasTaskEnded } from "../components/task-views";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { formatDuration, joinLabels } from "../ui/format";
import { Fill, Inline } from "../ui/layout";
import { matchesSearch } from "../ui/search";
import { Text } from "../ui/Text";
import { useNow } from "../ui/useNow";
import type { AgentRow } from "./agent-rows";
import { NameWithNote } from "./NameWithNote";
import { StatusBadge } from "./StatusBadge";
import { getTaskStatus, type DisplayStatus } from "./statuses";
import { formatProgress, summarizeResult } from "./task-format";

const MAX_SHORT_NAME_LENGTH = 12;
const BODY_TEXT_STYLE: TextStyle = { fontSize: 13, lineHeight: 18 };

/** Where the row's coarse status comes from its task, returns the task's exact status. */
function getDisplayStatus({ status, task }: AgentRow): DisplayStatus {
  if (!task) return status;
  if (status === "running") return task.isStalled ? "stalled" : status;
  const isTaskOutcome = status === "done" || (status === "failed" && task.isUnresolvedFailure);
  return isTaskOutcome ? getTaskStatus(task) : status;
}

function formatNote(
  { kind, lead, member, depth }: AgentRow,
  name: string,
  project: AgentEntry["project"],
): string {
  const isNamedAsLead = [t("editor.orchestrator"), t("dashboard.lead")].some((label) =>
    matchesSearch(label, name),
  );
  return joinLabels(
    lead && !isNamedAsLead && t("dashboard.lead"),
    kind === "subagent" && t("dashboard.subagent"),
    member?.title,
    depth === 0 && (project?.workspaceName ?? project?.projectName),
  );
}

function formatActivity({ task, activity }: AgentRow): string {
  return joinLabels(task && task.mode !== "complete" && t(`dashboard.mode.${task.mode}`), activity);
}

function formatResultOrWait({ task, status }: AgentRow): string {
  if (!task) return "";
  if (hasTaskEnded(task)) return summarizeResult(task);
  return task.wait && status !== "needs" ? formatProgress(task) : "";
}

function formatContextUsage({ lastUsage }: PaseoAgent): string {
  const usedTokens = lastUsage?.contextWindowUsedTokens;
  const maxTokens = lastUsage?.contextWindowMaxTokens;
  if (usedTokens === undefined || !maxTokens) return "";
  return t("dashboard.context", { percent: Math.round((100 * usedTokens) / maxTokens) });
}

function formatSettings({ model, member, authority }: AgentRow, agent?: PaseoAgent): string {
  return joinLabels(
    model,
    agent ? (agent.effectiveThinkingOptionId ?? agent.thinkingOptionId) : member?.effort,
    agent && getModeLabel(agent),
    authority && formatAuthority(authority),
    agent && formatContextUsage(agent),
  );
}

function findStartTime({ kind, task, createdAt }: AgentRow, agent?: PaseoAgent): number | undefined {
  const turnStartedAt = kind === "subagent" ? createdAt : agent?.activeTurn?.startedAt;
  return task?.startedAt ?? (turnStartedAt ? Date.parse(turnStartedAt) : undefined);
}

/** A separate component, so that only this text renders every second. */
function ElapsedTime({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): ReactNode {
  const now = useNow(!endedAt);
  return formatDuration((endedAt ?? now) - startedAt);
}

export function AgentSummary({ row, name }: { row: AgentRow; name: string }): ReactNode {
  const { agent, project } = useAgentEntry(row.id) ?? {};
  const isMuted = row.kind === "placeholder" || row.status === "closed";
  const activity = formatActivity(row);
  const resultOrWait = formatResultOrWait(row);
  const settings = formatSettings(row, agent);
  const startedAt = findStartTime(row, agent);
  const hasStarted = startedAt !== undefined;
  return (
    <>
      <Inline style={{ rowGap: 2, alignItems: "flex-start" }}>
        <Fill basis={name.length > MAX_SHORT_NAME_LENGTH ? 170 : 80}>
          <NameWithNote name={name} note={formatNote(row, name, project)} isMuted={isMuted} />
        </Fill>
        {row.lead?.pauseReason && <Badge icon="Pause" label={t("dashboard.paused")} />}
        <StatusBadge status={getDisplayStatus(row)} />
      </Inline>
      {!!activity && (
        <Text numberOfLines={2} tone={isMuted ? "muted" : "plain"} style={BODY_TEXT_STYLE}>
          {activity}
        </Text>
      )}
      {!!resultOrWait && (
        <Text numberOfLines={2} tone="muted" style={BODY_TEXT_STYLE}>{`→ ${resultOrWait}`}</Text>
      )}
      <Text variant="small">
        {hasStarted && <ElapsedTime startedAt={startedAt} endedAt={row.task?.endedAt} />}
        {hasStarted && settings ? ` · ${settings}` : settings}
      </Text>
    </>
  );
}
