import { FlatList } from "@getpaseo/plugin/client/ui";
import { memo, useCallback, useMemo, useRef, type ReactNode } from "react";
import { listPastJobsRpc } from "../../contracts/jobs";
import { useAgentListState } from "../api/agent-list";
import { useRpcQuery } from "../api/useRpcQuery";
import { t } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { Fill, Inline, Stack } from "../ui/layout";
import { toggleItem } from "../ui/options";
import { Section } from "../ui/Page";
import { SearchField } from "../ui/search";
import { SegmentedControl } from "../ui/SegmentedControl";
import { Spinner } from "../ui/Spinner";
import { Checkbox } from "../ui/toggles";
import { buildAgentNodes } from "./agent-nodes";
import { listAgentRows, type AgentRow } from "./agent-rows";
import { AgentCard } from "./AgentCard";
import type { DashboardState } from "./useDashboardData";
import { AGENT_FILTERS, type ViewStateProps } from "./view-state";

const MemoizedAgentCard = memo(AgentCard);

function getRowKey(row: AgentRow): string {
  return row.id;
}

function AgentFilters({ viewState, onViewStateChange }: ViewStateProps): ReactNode {
  return (
    <Stack gap={8} style={{ marginBottom: 12 }}>
      <SegmentedControl
        isLabelHidden
        label={t("dashboard.show")}
        options={AGENT_FILTERS.map((filter) => ({ value: filter, label: t(`dashboard.filter.${filter}`) }))}
        value={viewState.filter}
        onChange={(filter) => onViewStateChange({ filter })}
      />
      <Inline gap={12}>
        <Fill basis={120}>
          <SearchField
            label={t("dashboard.search")}
            value={viewState.search}
            onChange={(search) => onViewStateChange({ search })}
          />
        </Fill>
        <Stack style={{ width: 132 }}>
          <Checkbox
            label={t("dashboard.showClosed")}
            value={viewState.closed}
            onChange={(isChecked) => onViewStateChange({ closed: isChecked })}
          />
        </Stack>
      </Inline>
    </Stack>
  );
}

function EmptyAgentTree({ viewState, onViewStateChange }: ViewStateProps): ReactNode {
  const { status } = useAgentListState();
  if (status !== "ready") return <Spinner />;
  if (viewState.filter === "all" && !viewState.search) {
    return <EmptyState icon="Bot" title={t("dashboard.noAgents")} hint={t("dashboard.noAgentsHint")} />;
  }
  return (
    <EmptyState icon="Search" title={t("ui.noMatch")}>
      <Button label={t("dashboard.clear")} onPress={() => onViewStateChange({ filter: "all", search: "" })} />
    </EmptyState>
  );
}

interface AgentTreeProps extends ViewStateProps {
  data: DashboardState;
  /** Undefined shows every project. */
  projectId: string | undefined;
  padding: number;
  hasTitle: boolean;
}

export function AgentTree(props: AgentTreeProps): ReactNode {
  const { data, projectId, viewState, padding, hasTitle } = props;
  const { subagents, status } = useAgentListState();
  // The latest closed jobs supply the last task of each role.
  const pastJobs = useRpcQuery(listPastJobsRpc, { projectId }).data?.jobs;
  const nodes = useMemo(
    () => buildAgentNodes({ ...data, jobs: data.jobs.concat(pastJobs ?? []) }, subagents),
    [data, pastJobs, subagents],
  );
  const rows = useMemo(() => listAgentRows(nodes, viewState, projectId), [nodes, viewState, projectId]);

  // The cards are memoized, so their callback must keep its identity.
  const latestPropsRef = useRef(props);
  latestPropsRef.current = props;
  const toggleNode = useCallback((nodeId: string) => {
    const latestProps = latestPropsRef.current;
    latestProps.onViewStateChange({ collapsed: toggleItem(latestProps.viewState.collapsed, nodeId) });
  }, []);
  const renderRow = useCallback(
    ({ item }: { item: AgentRow }) => <MemoizedAgentCard {...item} onToggle={toggleNode} />,
    [toggleNode],
  );
  return (
    <FlatList
      testID="agent-tree"
      style={{ flex: 5 }}
      data={rows}
      keyExtractor={getRowKey}
      renderItem={renderRow}
      windowSize={5}
      keyboardShouldPersistTaps="handled"
      contentContainerStyle={{ padding, paddingTop: 0 }}
      ListHeaderComponent={
        <Stack gap={10}>
          {hasTitle && <Section title={t("dashboard.tab.agents")} />}
          {status === "failed" && <Banner tone="warning" text={t("dashboard.offline")} />}
          <AgentFilters {...props} />
        </Stack>
      }
      ListEmptyComponent={<EmptyAgentTree {...props} />}
    />
  );
}
