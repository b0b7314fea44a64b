import type {
  PluginMessage,
  PluginPanelLocation,
  PluginScreenProps,
  PluginSidebarItemProps,
  PluginWorkspacePanelProps,
} from "@getpaseo/plugin/client";
import { SidebarRow } from "@getpaseo/plugin/client/ui";
import type { FC, ReactNode } from "react";
import { commands, panels } from "../../../plugin.json";
import type { MessageKey } from "../../i18n/message";
import { combineDisposers, type Disposer } from "../runtime/callbacks";
import { client } from "../runtime/client";
import { createHostLabel } from "../runtime/translation";
import { withSurface } from "./withSurface";

interface CommandItem {
  id: string;
  title: PluginMessage;
  icon: string;
  keywords: string[];
}

/** Returns the Command Center item that plugin.json declares as `id`. */
export function buildCommandItem(id: keyof typeof commands, titleKey: MessageKey): CommandItem {
  const { icon, keywords } = commands[id];
  return { id, title: createHostLabel(titleKey), icon, keywords };
}

/** Registers a workspace panel and the command that opens it. */
export function registerPanel(
  id: keyof typeof panels,
  titleKey: MessageKey,
  Content: FC<PluginWorkspacePanelProps>,
): Disposer {
  const { icon, locations } = panels[id] as { icon: string; locations: PluginPanelLocation[] };
  return combineDisposers(
    client.addWorkspacePanel({
      id,
      icon,
      locations,
      title: createHostLabel(titleKey),
      Component: withSurface(Content),
    }),
    client.addCommandCenterItem({
      ...buildCommandItem(id, titleKey),
      context: "workspace",
      onSelect: (context) => context.openPanel(id),
    }),
  );
}

/**
 * Registers a screen, its sidebar item and its command. If a panel has the same `id`, the command opens that panel
 * instead. `useBadge` returns the trailing content of the sidebar item.
 */
export function registerScreen(
  id: keyof typeof commands,
  titleKey: MessageKey,
  Content: FC<PluginScreenProps>,
  useBadge = (): ReactNode => null,
): Disposer {
  const commandItem = buildCommandItem(id, titleKey);
  const { title, icon } = commandItem;
  const openScreen = (): void => client.openScreen({ screenId: id });

  function SidebarItem({ currentScreen }: PluginSidebarItemProps): ReactNode {
    const badge = useBadge();
    return (
      <SidebarRow icon={icon} active={currentScreen?.screenId === id} trailing={badge} onPress={openScreen} />
    );
  }

  const disposers = [
    client.addScreen({ id, title, Component: withSurface(Content) }),
    client.addSidebarHeaderItem({ id, title, Component: withSurface(SidebarItem) }),
  ];
  if (!(id in panels)) {
    disposers.push(client.addCommandCenterItem({ ...commandItem, context: "global", onSelect: openScreen }));
  }
  return combineDisposers(...disposers);
}
