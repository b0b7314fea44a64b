// A tab bar and the active tab's content: the main area of a workspace, or its right sidebar.
import { useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { ScrollView, View } from "react-native";
import { useTheme } from "../appearance.ts";
import { Chat, DraftChat } from "../chat/chat.tsx";
import {
  entityRevisionStore,
  getAgentStatus,
  getAgentTitle,
  listWorkspaceAgents,
  useProviders,
} from "../entities.ts";
import { Button, Divider, Label, Notice, Row } from "../kit/controls.tsx";
import { Popover } from "../kit/overlay.tsx";
import {
  closeTab,
  modifiedTabsStore,
  openAgent,
  openDraft,
  openTab,
  openTabsStore,
  routeStore,
  setStoreEntry,
  tabRevisionsStore,
  tabStatesStore,
  type AgentDraft,
} from "../navigation.ts";
import type { PanelLocation, PluginComponent } from "../plugin/contributions.ts";
import { useContributions } from "../plugin/installation.ts";
import { PluginMount } from "../plugin/mount.tsx";
import { resolveText } from "../plugin/translations.ts";
import { useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";
import { StatusIcon } from "./sidebar.tsx";
import { listTabs, type Tab } from "./tabs.ts";

const MAX_RECENT_AGENT_COUNT = 8;

interface PaneProps {
  workspaceId: string;
  panelLocation: PanelLocation;
}

interface PanelProps {
  workspaceId: string;
  id: string;
  Content: PluginComponent;
}

function Panel({ workspaceId, id, Content }: PanelProps): ReactNode {
  const key = `${workspaceId}/${id}`;
  const state = useStore(tabStatesStore)[key];
  const revision = useStore(tabRevisionsStore)[key] ?? 0;
  const stableProps = useMemo(() => {
    const [, , agentId] = id.split(":");
    return {
      params: agentId ? { agentId } : {},
      setState: (nextState: unknown) =>
        setStoreEntry(tabStatesStore, key, JSON.parse(JSON.stringify(nextState))),
      setModified: (isModified: boolean) => setStoreEntry(modifiedTabsStore, key, isModified),
    };
  }, [id, key]);
  return useMemo(() => {
    const { params, ...setters } = stableProps;
    return (
      <PluginMount
        slot="panel"
        Content={Content}
        props={{ workspaceId, params, revision, tab: { state, ...setters } }}
      />
    );
  }, [Content, stableProps, revision, state, workspaceId]);
}

function TabContent({ workspaceId, tab }: { workspaceId: string; tab: Tab }): ReactNode {
  const translate = useTranslate();
  const draft = useStore(tabStatesStore)[`${workspaceId}/draft`] as AgentDraft | undefined;
  if (tab.kind === "agent") return <Chat agent={tab.agent} />;
  if (tab.kind === "draft") return draft && <DraftChat workspaceId={workspaceId} draft={draft} />;
  if (!tab.panel) return <Notice>{translate("unavailable")}</Notice>;
  return <Panel workspaceId={workspaceId} id={tab.id} Content={tab.panel.Component} />;
}

interface TabButtonProps extends PaneProps {
  tab: Tab;
  isActive: boolean;
}

function TabButton({ workspaceId, panelLocation, tab, isActive }: TabButtonProps): ReactNode {
  const translate = useTranslate();
  const backgroundColor = useTheme().colors.surface2;
  const isModified = useStore(modifiedTabsStore)[`${workspaceId}/${tab.id}`];
  const frameRef = useRef<View>(null);
  useEffect(() => {
    if (isActive) {
      (frameRef.current as unknown as Element).scrollIntoView({ inline: "nearest", block: "nearest" });
    }
  }, [isActive]);
  const title = tab.title || translate("newAgent");
  function handleClose(): void {
    const canClose = isModified ? confirm(translate("discard")) : true;
    if (canClose) closeTab(workspaceId, tab.id, panelLocation);
  }
  return (
    <View ref={frameRef} style={[{ flexDirection: "row", borderRadius: 8 }, isActive && { backgroundColor }]}>
      <Button
        testID="tab"
        icon={tab.icon}
        label={title}
        isActive={isActive}
        aria-current={isActive}
        onPress={() => openTab(workspaceId, tab.id, panelLocation)}
        style={{ maxWidth: 200 }}
      >
        {tab.kind === "agent" && <StatusIcon status={getAgentStatus(tab.agent)} />}
        {isModified && <Label>•</Label>}
      </Button>
      {isActive && (
        <Button
          icon="X"
          aria-label={translate("closeTab")}
          onPress={handleClose}
          style={{ marginLeft: -4 }}
        />
      )}
    </View>
  );
}

interface NewTabMenuProps extends PaneProps {
  agentId?: string;
  anchor: DOMRect;
  onClose: () => void;
}

function NewTabMenu({ workspaceId, panelLocation, agentId, anchor, onClose }: NewTabMenuProps): ReactNode {
  const translate = useTranslate();
  const providers = useProviders();
  const isMainPane = panelLocation === "workspace";
  const panels = [...useContributions("panel").values()]
    .filter(
      ({ locations, scope }) =>
        locations.includes(panelLocation) && (scope === "workspace" || (isMainPane && agentId)),
    )
    .map(({ id, title, icon, scope }) => ({
      icon,
      label: resolveText(title),
      onSelect: () =>
        openTab(workspaceId, scope === "agent" ? `panel:${id}:${agentId}` : `panel:${id}`, panelLocation),
    }));
  const drafts = providers.map(({ provider, label, models = [] }) => {
    const model = models.find(({ isDefault }) => isDefault) ?? models[0];
    const onSelect = (): void =>
      openDraft(workspaceId, { provider: `${provider}/${model?.id ?? "default"}` });
    return { icon: "SquarePen", label: `${translate("newAgent")}: ${label ?? provider}`, onSelect };
  });
  const recentAgents = listWorkspaceAgents(workspaceId)
    .slice(-MAX_RECENT_AGENT_COUNT)
    .map((agent) => ({ icon: "Bot", label: getAgentTitle(agent), onSelect: () => openAgent(agent.id) }));
  const menuItems = isMainPane ? [...panels, ...recentAgents, ...drafts] : panels;
  return (
    <Popover title={translate("newTab")} anchor={anchor} onClose={onClose}>
      {menuItems.map(({ onSelect, ...buttonProps }, index) => (
        <Button
          key={index}
          {...buttonProps}
          onPress={() => {
            onClose();
            onSelect();
          }}
        />
      ))}
    </Popover>
  );
}

export function Pane(paneProps: PaneProps): ReactNode {
  const translate = useTranslate();
  const [anchor, setAnchor] = useState<DOMRect>();
  // Subscribes to every store that `listTabs` reads.
  useStore(entityRevisionStore);
  useStore(routeStore);
  useStore(openTabsStore);
  useContributions("panel");
  const { tabs, activeTab } = listTabs(paneProps.workspaceId, paneProps.panelLocation);
  return (
    <>
      <Row style={{ paddingHorizontal: 8, height: 44, gap: 2 }}>
        <ScrollView
          horizontal
          showsHorizontalScrollIndicator={false}
          style={{ flexGrow: 0 }}
          contentContainerStyle={{ gap: 2 }}
        >
          {tabs.map((tab) => (
            <TabButton key={tab.id} {...paneProps} tab={tab} isActive={tab === activeTab} />
          ))}
        </ScrollView>
        <Button icon="Plus" aria-label={translate("newTab")} onPress={setAnchor} />
      </Row>
      <Divider />
      <View
        key={activeTab?.id}
        testID={paneProps.panelLocation === "workspace" ? "content" : "explorer-content"}
        style={{ flex: 1 }}
      >
        {activeTab ? (
          <TabContent workspaceId={paneProps.workspaceId} tab={activeTab} />
        ) : (
          <Notice>{translate("noTab")}</Notice>
        )}
      </View>
      {anchor && (
        <NewTabMenu
          {...paneProps}
          agentId={activeTab?.agent?.id}
          anchor={anchor}
          onClose={() => setAnchor(undefined)}
        />
      )}
    </>
  );
}
