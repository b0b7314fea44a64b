import { useState, type ReactNode } from "react";
import { ScrollView, TextInput, type TextInputKeyPressEvent } from "react-native";
import { useTheme } from "../appearance.ts";
import { agents, entityRevisionStore, getAgentTitle, workspaces } from "../entities.ts";
import { Button, Divider, Label, Notice } from "../kit/controls.tsx";
import type { PluginIcon } from "../kit/icon.tsx";
import { Overlay } from "../kit/overlay.tsx";
import { runUserAction } from "../kit/toast.tsx";
import { openAgent, openWorkspace, routeStore } from "../navigation.ts";
import { createCommandContext } from "../plugin/client.ts";
import { pluginStore } from "../plugin/installation.ts";
import { resolveText } from "../plugin/translations.ts";
import { useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";
import { listTabs } from "./tabs.ts";

interface SearchItem {
  label: string;
  icon: PluginIcon;
  kind?: "workspace" | "agent";
  keywords?: string[];
  run: () => unknown;
}

const MAX_RESULT_COUNT = 12;

function useSearchItems(): SearchItem[] {
  useStore(entityRevisionStore);
  const { installation } = useStore(pluginStore);
  const workspaceId = useStore(routeStore).workspace;
  const agentId = workspaceId && listTabs(workspaceId, "workspace").activeTab?.agent?.id;
  const commands = [...(installation?.contributions.command.values() ?? [])].flatMap((command) => {
    const context =
      installation && createCommandContext(installation, command.context, { workspaceId, agentId });
    return context
      ? { ...command, label: resolveText(command.title), run: () => command.onSelect(context) }
      : [];
  });
  return [
    ...commands,
    ...[...workspaces.values()]
      .filter(({ background }) => !background)
      .map(({ id, name }): SearchItem => ({
        kind: "workspace",
        label: name,
        icon: "Folder",
        run: () => openWorkspace(id),
      })),
    ...[...agents.values()].reverse().map((agent): SearchItem => ({
      kind: "agent",
      label: getAgentTitle(agent),
      icon: "Bot",
      run: () => openAgent(agent.id),
    })),
  ];
}

export function CommandCenter({ onClose }: { onClose: () => void }): ReactNode {
  const translate = useTranslate();
  const { colors } = useTheme();
  const [{ query, selectedIndex }, setSearch] = useState({ query: "", selectedIndex: 0 });
  const normalizedQuery = query.trim().toLowerCase();
  const getExactMatchScore = ({ label }: SearchItem): number =>
    Number(label.toLowerCase() === normalizedQuery);
  const results = useSearchItems()
    .filter(({ label, keywords = [] }) =>
      [label, ...keywords].join(" ").toLowerCase().includes(normalizedQuery),
    )
    .sort((left, right) => getExactMatchScore(right) - getExactMatchScore(left))
    .slice(0, MAX_RESULT_COUNT);
  function selectItem(item?: SearchItem): void {
    if (!item) return;
    onClose();
    runUserAction(item.run);
  }
  function onKeyPress(event: TextInputKeyPressEvent): void {
    const step = { ArrowDown: 1, ArrowUp: results.length - 1 }[event.nativeEvent.key];
    if (step === undefined) return;
    event.preventDefault();
    setSearch({ query, selectedIndex: (selectedIndex + step) % results.length });
  }
  const position = { marginTop: 96, marginHorizontal: "auto", width: 560, maxHeight: "75%" } as const;
  return (
    <Overlay
      title={translate("commandCenter")}
      onClose={onClose}
      position={position}
      compactPosition={{ margin: 8, maxHeight: "90%" }}
    >
      <TextInput
        aria-label={translate("search")}
        placeholder={translate("search")}
        placeholderTextColor={colors.foregroundMuted}
        value={query}
        onChangeText={(nextQuery) => setSearch({ query: nextQuery, selectedIndex: 0 })}
        onKeyPress={onKeyPress}
        onSubmitEditing={() => selectItem(results[selectedIndex])}
        blurOnSubmit={false}
        style={{
          color: colors.foreground,
          fontSize: 15,
          padding: 16,
          outlineWidth: 0,
          outlineStyle: "solid",
        }}
      />
      <Divider />
      <ScrollView contentContainerStyle={{ padding: 6 }}>
        {results.map((item, itemIndex) => (
          <Button
            key={itemIndex}
            testID={`found-${item.kind ?? "command"}`}
            icon={item.icon}
            label={item.label}
            isActive={itemIndex === selectedIndex}
            onPress={() => selectItem(item)}
          >
            {item.kind && (
              <Label size={12} style={{ marginLeft: "auto", opacity: 0.7 }}>
                {translate(item.kind)}
              </Label>
            )}
          </Button>
        ))}
        {results.length === 0 && <Notice>{translate("noMatch")}</Notice>}
      </ScrollView>
    </Overlay>
  );
}
