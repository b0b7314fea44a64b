import { useState, type ReactNode } from "react";
import { ScrollView, View } from "react-native";
import type { Workspace } from "../../sdk/types.ts";
import { colorSchemeStore, languageStore, useTheme } from "../appearance.ts";
import { entityRevisionStore, workspaces } from "../entities.ts";
import { Button, Label, Row } from "../kit/controls.tsx";
import { Icon } from "../kit/icon.tsx";
import { Popover } from "../kit/overlay.tsx";
import { navigateTo, openWorkspace, routeStore } from "../navigation.ts";
import type { Contribution, PluginComponent } from "../plugin/contributions.ts";
import { pluginStore, useContributions } from "../plugin/installation.ts";
import { PluginMount } from "../plugin/mount.tsx";
import { resolveText } from "../plugin/translations.ts";
import { useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";

const STATUS_ICONS = {
  running: ["CircleDashed", "statusSuccess"],
  needs_input: ["CircleHelp", "statusWarning"],
  failed: ["CircleAlert", "statusDanger"],
} as const;

export function StatusIcon({ status }: { status: Workspace["status"] }): ReactNode {
  const translate = useTranslate();
  const { colors } = useTheme();
  if (status === "done" || status === "attention") return null;
  const [icon, tone] = STATUS_ICONS[status];
  return (
    <View role="img" aria-label={translate(status)} style={{ marginLeft: "auto" }}>
      <Icon name={icon} size={14} color={colors[tone]} />
    </View>
  );
}

function PluginItem({ item }: { item: Contribution<"sidebarHeader"> }): ReactNode {
  const { screen: screenId, params = "{}" } = useStore(routeStore);
  const [popover, setPopover] = useState<{ Content: PluginComponent; anchor: DOMRect }>();
  const openScreen = useStore(pluginStore).installation?.capabilities.openScreen;
  const title = resolveText(item.title);
  const closePopover = (): void => setPopover(undefined);
  const props = {
    currentScreen: screenId ? { screenId, params: JSON.parse(params) as unknown } : null,
    openScreen,
    openPopover: (Content: PluginComponent) =>
      setPopover({ Content, anchor: (document.activeElement ?? document.body).getBoundingClientRect() }),
  };
  return (
    <>
      <PluginMount slot="sidebar" Content={item.Component} title={title} props={props} />
      {popover && (
        <Popover title={title} anchor={popover.anchor} onClose={closePopover} width={360}>
          <PluginMount
            slot="sidebar"
            Content={popover.Content}
            title={title}
            props={{ close: closePopover, openScreen }}
          />
        </Popover>
      )}
    </>
  );
}

function PluginItems({ kind }: { kind: "sidebarHeader" | "sidebarFooter" }): ReactNode {
  return [...useContributions(kind).values()].map((item) => <PluginItem key={item.id} item={item} />);
}

function ProjectList(): ReactNode {
  useStore(entityRevisionStore);
  const currentWorkspaceId = useStore(routeStore).workspace;
  const visibleWorkspaces = [...workspaces.values()].filter(({ background }) => !background);
  const projects = new Map(
    visibleWorkspaces.map(({ projectId, projectDisplayName }) => [projectId, projectDisplayName]),
  );
  return [...projects].map(([projectId, projectName]) => (
    <View key={projectId} style={{ gap: 2, marginTop: 20 }}>
      <Label
        size={12}
        tone="foregroundMuted"
        numberOfLines={1}
        style={{ paddingHorizontal: 8, marginBottom: 4 }}
      >
        {projectName}
      </Label>
      {visibleWorkspaces
        .filter((workspace) => workspace.projectId === projectId)
        .map(({ id, name, status }) => (
          <Button
            key={id}
            testID={`workspace-${id}`}
            icon="Folder"
            label={name}
            isActive={id === currentWorkspaceId}
            aria-current={id === currentWorkspaceId}
            onPress={() => openWorkspace(id)}
          >
            <StatusIcon status={status} />
          </Button>
        ))}
    </View>
  ));
}

export function Sidebar({ onSearch }: { onSearch: () => void }): ReactNode {
  const translate = useTranslate();
  const { colors } = useTheme();
  const isDark = useStore(colorSchemeStore) === "dark";
  const [settings] = useContributions("settings").keys();
  return (
    <View
      role="navigation"
      aria-label={translate("sidebar")}
      testID="sidebar"
      style={{ flex: 1, backgroundColor: colors.surface1 }}
    >
      <Label isStrong style={{ paddingHorizontal: 16, paddingVertical: 13 }}>
        {translate("title")}
      </Label>
      <ScrollView contentContainerStyle={{ paddingHorizontal: 8, paddingVertical: 2, gap: 2 }}>
        <Button icon="Search" label={translate("commandCenter")} onPress={onSearch} />
        <PluginItems kind="sidebarHeader" />
        <ProjectList />
      </ScrollView>
      <View style={{ padding: 8, gap: 2 }}>
        <PluginItems kind="sidebarFooter" />
        <Row style={{ gap: 2 }}>
          {settings && (
            <Button
              icon="Settings"
              aria-label={translate("settings")}
              onPress={() => navigateTo({ settings })}
            />
          )}
          <Button
            icon={isDark ? "Sun" : "Moon"}
            aria-label={translate("theme")}
            onPress={() => colorSchemeStore.set(isDark ? "light" : "dark")}
          />
          <Button
            icon="Languages"
            label={translate("otherLanguage")}
            onPress={() => languageStore.set(languageStore.get() === "en" ? "ko" : "en")}
          />
        </Row>
      </View>
    </View>
  );
}
