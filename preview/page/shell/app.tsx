import { useEffect, useLayoutEffect, useMemo, useState, type ReactNode } from "react";
import { ScrollView, View } from "react-native";
import {
  colorSchemeStore,
  CONTENT_COLUMN_STYLE,
  languageStore,
  useIsCompact,
  useTheme,
} from "../appearance.ts";
import { isOnlineStore } from "../connection.ts";
import { entityRevisionStore, workspaces } from "../entities.ts";
import { Button, Divider, Label, Notice, Row } from "../kit/controls.tsx";
import { Overlay } from "../kit/overlay.tsx";
import { Toasts } from "../kit/toast.tsx";
import { navigateTo, openWorkspace, routeStore } from "../navigation.ts";
import { pluginStore, useContributions } from "../plugin/installation.ts";
import { PluginFailure, PluginMount } from "../plugin/mount.tsx";
import { resolveText } from "../plugin/translations.ts";
import { useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";
import { CommandCenter } from "./command-center.tsx";
import { Pane } from "./pane.tsx";
import { Sidebar } from "./sidebar.tsx";
import { listTabs } from "./tabs.ts";

interface PageProps {
  /** Opens the sidebar in a compact window. */
  menuButton: ReactNode;
}

function Header({
  menuButton,
  title,
  children,
}: PageProps & { title: string; children?: ReactNode }): ReactNode {
  return (
    <>
      <Row style={{ height: 47, paddingLeft: menuButton ? 8 : 16, paddingRight: 8 }}>
        {menuButton}
        <Label role="heading" aria-level={1} isStrong numberOfLines={1} style={{ flex: 1 }}>
          {title}
        </Label>
        {children}
      </Row>
      <Divider />
    </>
  );
}

function WorkspacePage({ menuButton, id }: PageProps & { id: string }): ReactNode {
  useStore(entityRevisionStore);
  const translate = useTranslate();
  const isCompact = useIsCompact();
  const borderColor = useTheme().colors.border;
  const isExplorerOpen = useStore(routeStore).explorer !== undefined;
  const workspace = workspaces.get(id);
  const toggleExplorer = (): void =>
    openWorkspace(id, {
      explorer: isExplorerOpen ? undefined : (listTabs(id, "explorer").activeTab?.id ?? ""),
    });
  return (
    <>
      <Header menuButton={menuButton} title={workspace?.name ?? translate("title")}>
        {workspace && (
          <Button
            icon="PanelRight"
            aria-label={translate("explorer")}
            aria-expanded={isExplorerOpen}
            isActive={isExplorerOpen}
            onPress={toggleExplorer}
          />
        )}
      </Header>
      {workspace ? (
        <View style={{ flex: 1, flexDirection: "row" }}>
          {!(isCompact && isExplorerOpen) && (
            <View testID="workspace" style={{ flex: 1 }}>
              <Pane workspaceId={id} panelLocation="workspace" />
            </View>
          )}
          {isExplorerOpen && (
            <View
              testID="explorer"
              style={
                isCompact ? { flex: 1 } : { width: 340, maxWidth: "50%", borderLeftWidth: 1, borderColor }
              }
            >
              <Pane workspaceId={id} panelLocation="explorer" />
            </View>
          )}
        </View>
      ) : (
        <Notice>{translate("noWorkspace")}</Notice>
      )}
    </>
  );
}

function ScreenPage({
  menuButton,
  id,
  paramsJson,
}: PageProps & { id: string; paramsJson: string }): ReactNode {
  const translate = useTranslate();
  const screen = useContributions("screen").get(id);
  const params = useMemo(() => JSON.parse(paramsJson) as object, [paramsJson]);
  const title: unknown =
    typeof screen?.title === "function"
      ? (screen.title as (params: object) => unknown)(params)
      : screen?.title;
  return (
    <>
      <Header menuButton={menuButton} title={resolveText(title) || id} />
      <View testID="content" style={{ flex: 1 }}>
        {screen ? (
          <PluginMount slot="screen" Content={screen.Component} props={{ params }} />
        ) : (
          <Notice>{translate("unavailable")}</Notice>
        )}
      </View>
    </>
  );
}

function SettingsPage({ menuButton, id }: PageProps & { id: string }): ReactNode {
  const translate = useTranslate();
  const screens = useContributions("settings");
  const screen = screens.get(id);
  return (
    <>
      <Header menuButton={menuButton} title={translate("settings")} />
      <ScrollView tabIndex={0} contentContainerStyle={[CONTENT_COLUMN_STYLE, { padding: 16, gap: 24 }]}>
        <Row style={{ flexWrap: "wrap" }}>
          {[...screens].map(([settings, { icon, title }]) => (
            <Button
              key={settings}
              icon={icon}
              label={resolveText(title)}
              isActive={settings === id}
              onPress={() => navigateTo({ settings })}
            />
          ))}
        </Row>
        <View testID="content">
          {screen ? (
            <PluginMount slot="settings" Content={screen.Component} />
          ) : (
            <Notice>{translate("unavailable")}</Notice>
          )}
        </View>
      </ScrollView>
    </>
  );
}

function Page({ menuButton }: PageProps): ReactNode {
  const { screen, params = "{}", settings, workspace = "" } = useStore(routeStore);
  if (screen) return <ScreenPage key={screen} menuButton={menuButton} id={screen} paramsJson={params} />;
  if (settings) return <SettingsPage key={settings} menuButton={menuButton} id={settings} />;
  return <WorkspacePage key={workspace} menuButton={menuButton} id={workspace} />;
}

function StatusBanner(): ReactNode {
  const translate = useTranslate();
  const { error } = useStore(pluginStore);
  const isOnline = useStore(isOnlineStore);
  if (isOnline) return !!error && <PluginFailure message={error} />;
  return (
    <Label
      role="alert"
      testID="offline"
      size={13}
      tone="statusWarning"
      style={{ padding: 8, textAlign: "center" }}
    >
      {translate("offline")}
    </Label>
  );
}

const DRAWER_STYLE = { width: 280, flex: 1, borderRadius: 0 };

export function App(): ReactNode {
  const translate = useTranslate();
  const { colors } = useTheme();
  const isCompact = useIsCompact();
  const [overlay, setOverlay] = useState<"search" | "sidebar">();
  const closeOverlay = (): void => setOverlay(undefined);
  useEffect(() => routeStore.subscribe(() => setOverlay(undefined)), []);
  useLayoutEffect(() => {
    function handleKeyDown(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOverlay("search");
    }
    // Text inputs keep their key events from bubbling.
    addEventListener("keydown", handleKeyDown, true);
    return () => removeEventListener("keydown", handleKeyDown, true);
  }, []);
  useEffect(() => {
    document.documentElement.lang = languageStore.get();
    document.documentElement.style.colorScheme = colorSchemeStore.get();
  });
  const sidebar = <Sidebar onSearch={() => setOverlay("search")} />;
  return (
    <View testID="app" style={{ flex: 1, flexDirection: "row", backgroundColor: colors.surface0 }}>
      {!isCompact && (
        <View style={{ width: 240, borderRightWidth: 1, borderColor: colors.border }}>{sidebar}</View>
      )}
      <View role="main" style={{ flex: 1 }}>
        <StatusBanner />
        <Page
          menuButton={
            isCompact && (
              <Button icon="Menu" aria-label={translate("sidebar")} onPress={() => setOverlay("sidebar")} />
            )
          }
        />
      </View>
      {isCompact && overlay === "sidebar" && (
        <Overlay
          title={translate("sidebar")}
          onClose={closeOverlay}
          position={DRAWER_STYLE}
          compactPosition={DRAWER_STYLE}
        >
          {sidebar}
        </Overlay>
      )}
      {overlay === "search" && <CommandCenter onClose={closeOverlay} />}
      <Toasts />
    </View>
  );
}
