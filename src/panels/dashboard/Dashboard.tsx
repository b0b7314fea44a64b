import type { PluginTab, PluginWorkspacePanelProps } from "@getpaseo/plugin/client";
import { ScrollView } from "@getpaseo/plugin/client/ui";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { View } from "react-native";
import type { PaseoWorkspace } from "../../host/sdk/types";
import { Notices } from "../components/Notices";
import { client } from "../runtime/client";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { joinLabels } from "../ui/format";
import { Fill, Inline, Stack } from "../ui/layout";
import { QueryBoundary } from "../ui/QueryBoundary";
import { SegmentedControl } from "../ui/SegmentedControl";
import { useColors } from "../ui/surface";
import { Text } from "../ui/Text";
import { Switch } from "../ui/toggles";
import { AgentTree } from "./AgentTree";
import { AttentionList } from "./AttentionList";
import { JobHistory } from "./JobHistory";
import { OpenJobList } from "./OpenJobList";
import { useDashboardData } from "./useDashboardData";
import { DASHBOARD_TABS, viewStateSchema, type ViewState, type ViewStateProps } from "./view-state";

/** Below this width, the three sections are tabs. */
const MIN_TWO_COLUMN_WIDTH = 900;
const MIN_REGULAR_WIDTH = 480;

interface DashboardProps {
  /** The panel's workspace. The screen has none, and shows every project. */
  workspace?: PaseoWorkspace | null;
  tab?: PluginTab;
}

interface DashboardHeaderProps extends ViewStateProps, Pick<DashboardProps, "workspace"> {
  isNarrow: boolean;
}

function DashboardHeader({
  workspace,
  viewState,
  onViewStateChange,
  isNarrow,
}: DashboardHeaderProps): ReactNode {
  const allProjectsLabel = t("dashboard.everywhere");
  return (
    <Inline gap={12}>
      <Fill basis={120}>
        <Text role="heading" aria-level={1} variant={isNarrow ? "strong" : "title"}>
          {workspace && !viewState.everywhere ? workspace.projectDisplayName : allProjectsLabel}
        </Text>
      </Fill>
      {workspace && (
        <View style={{ width: 124 }}>
          <Switch
            label={allProjectsLabel}
            value={viewState.everywhere}
            onChange={(isChecked) => onViewStateChange({ everywhere: isChecked })}
          />
        </View>
      )}
    </Inline>
  );
}

function DashboardTabs({
  viewState,
  onViewStateChange,
  attentionCount,
}: ViewStateProps & { attentionCount: number }): ReactNode {
  const options = DASHBOARD_TABS.map((tab) => ({
    value: tab,
    label: joinLabels(
      t(`dashboard.tab.${tab}`),
      tab === "needs" && attentionCount > 0 && String(attentionCount),
    ),
  }));
  return (
    <>
      <SegmentedControl
        isLabelHidden
        label={t("dashboard.title")}
        options={options}
        value={viewState.tab}
        onChange={(tab) => onViewStateChange({ tab })}
      />
      {viewState.tab !== "needs" && attentionCount > 0 && (
        <Button
          kind="accent"
          icon="Hand"
          label={t("dashboard.waiting", { count: attentionCount })}
          onPress={() => onViewStateChange({ tab: "needs" })}
        />
      )}
    </>
  );
}

function useViewState({ workspace, tab }: DashboardProps): ViewStateProps {
  const storedViewState = viewStateSchema.safeParse(tab?.state).data ?? viewStateSchema.parse({});
  const [viewState, setViewState] = useRetainedState(`view:${workspace?.id}`, storedViewState);

  function onViewStateChange(patch: Partial<ViewState>): void {
    const nextViewState = { ...viewState, ...patch };
    setViewState(nextViewState);
    tab?.setState(nextViewState);
  }

  return { viewState, onViewStateChange };
}

function DashboardLayout({ workspace, tab, width }: DashboardProps & { width: number }): ReactNode {
  const data = useDashboardData();
  const viewStateProps = useViewState({ workspace, tab });
  const { viewState, onViewStateChange } = viewStateProps;
  const projectId = viewState.everywhere ? undefined : workspace?.projectId;
  const isInScope = (item: { projectId?: string }): boolean => !projectId || item.projectId === projectId;
  const attentionItems = data.attentionItems.filter(isInScope);
  const outOfScopeCount = data.attentionItems.length - attentionItems.length;
  const isWide = width >= MIN_TWO_COLUMN_WIDTH;
  const isNarrow = width < MIN_REGULAR_WIDTH;
  const isVisible = (section: ViewState["tab"]): boolean => isWide || viewState.tab === section;
  const padding = isNarrow ? 12 : 24;
  const showAllProjectsButton = outOfScopeCount > 0 && (
    <Button
      label={t("dashboard.elsewhere", { count: outOfScopeCount })}
      onPress={() => onViewStateChange({ everywhere: true })}
    />
  );
  return (
    <View style={{ flex: 1, width: "100%", maxWidth: isWide ? 1360 : 768, alignSelf: "center" }}>
      <Stack gap={10} style={{ padding, paddingBottom: 12 }}>
        <DashboardHeader {...viewStateProps} workspace={workspace} isNarrow={isNarrow} />
        {!isWide && <DashboardTabs {...viewStateProps} attentionCount={attentionItems.length} />}
        <Notices />
      </Stack>
      <View style={{ flex: 1, flexDirection: "row" }}>
        {isVisible("agents") && (
          <AgentTree
            {...viewStateProps}
            data={data}
            projectId={projectId}
            padding={padding}
            hasTitle={isWide}
          />
        )}
        {(isVisible("needs") || isVisible("jobs")) && (
          <ScrollView
            style={{ flex: 6 }}
            keyboardShouldPersistTaps="handled"
            contentContainerStyle={{ padding, paddingTop: 0, paddingLeft: isWide ? 4 : padding, gap: 24 }}
          >
            {isVisible("needs") && <AttentionList items={attentionItems} actions={showAllProjectsButton} />}
            {isVisible("jobs") && <OpenJobList filter={(job) => isInScope(job.workspace)} />}
            {isVisible("jobs") && <JobHistory key={projectId} projectId={projectId} />}
          </ScrollView>
        )}
      </View>
    </View>
  );
}

/** Measures its own width. The host reports only the window's size, and the right sidebar is narrow in any window. */
function Dashboard(props: DashboardProps): ReactNode {
  const { surface0 } = useColors();
  const [width, setWidth] = useState(0);
  return (
    <View
      testID="dashboard"
      style={{ flex: 1, backgroundColor: surface0 }}
      // A background tab measures 0, and must keep its content.
      onLayout={({ nativeEvent }) => setWidth(nativeEvent.layout.width || width)}
    >
      {width > 0 && <DashboardLayout key={props.workspace?.id} {...props} width={width} />}
    </View>
  );
}

export function DashboardScreen(): ReactNode {
  return <Dashboard />;
}

export function DashboardPanel({ workspaceId, tab }: PluginWorkspacePanelProps): ReactNode {
  // This avoids `useWorkspace`, whose only form in Paseo 0.13 is due for removal.
  const workspaceQuery = useQuery({
    queryKey: ["workspace", workspaceId],
    queryFn: () => client.paseo.workspaces.ref(workspaceId).refresh(),
    staleTime: Infinity,
    networkMode: "always",
  });
  return (
    <QueryBoundary query={workspaceQuery}>
      {(workspace) => <Dashboard workspace={workspace} tab={tab} />}
    </QueryBoundary>
  );
}

export function useAttentionBadge(): ReactNode {
  const itemCount = useDashboardData().attentionItems.length;
  return itemCount > 0 && <Badge icon="Hand" tone="warning" label={String(itemCount)} />;
}
