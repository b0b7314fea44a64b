// A small plugin that uses each part of the preview's page once.
import {
  defineTranslations,
  useAgent,
  useRpc,
  useTabState,
  useTranslation,
  useWorkspace,
} from "@getpaseo/plugin/client";
import {
  Markdown,
  Modal,
  ScrollView,
  SettingsAction,
  SettingsCard,
  SettingsInput,
  SettingsSection,
  SettingsSelect,
  SettingsSwitch,
  SidebarRow,
  useToast,
} from "@getpaseo/plugin/client/ui";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Text } from "react-native";
import { z } from "zod";
import { greet } from "./shared/greet";

const translations = defineTranslations({
  resources: {
    en: {
      notes: "Notes",
      presses_one: "{{count}} press in {{workspaceName}}",
      presses_other: "{{count}} presses in {{workspaceName}}",
    },
    ko: { notes: "메모", presses_other: "{{workspaceName}}에서 {{count}}번" },
  },
});
const pressCountSchema = z.number();
const SIZE_OPTIONS = ["Small", "Large"].map((value) => ({ label: value, value }));

function ThemedText({ theme, children }) {
  return <Text style={{ color: theme.colors.foreground }}>{children}</Text>;
}

function NotesPanel({ workspaceId, tab }) {
  const { t } = useTranslation(translations);
  const toast = useToast();
  const callGreet = useRpc(greet);
  const name = useWorkspace(workspaceId, (workspace) => workspace.name);
  const { data } = useQuery({ queryKey: ["greet"], queryFn: () => callGreet({ name }) });
  const [pressCount, setPressCount] = useTabState(tab, pressCountSchema, 0);
  const [isOpen, setIsOpen] = useState(false);
  const [size, setSize] = useState("Small");
  return (
    <ScrollView contentContainerStyle={{ padding: 16 }}>
      <SettingsSection title={data?.text ?? "…"}>
        <SettingsCard>
          <SettingsAction
            label={t("presses", { count: pressCount, workspaceName: "<R&D>" })}
            actionLabel="Press"
            onPress={() => setPressCount(pressCount + 1)}
          />
          <SettingsSwitch label="Dialog" hint="Opens a modal" value={isOpen} onValueChange={setIsOpen} />
          <SettingsInput label="Toast" onChangeText={(text) => toast.show(text, { variant: "success" })} />
        </SettingsCard>
      </SettingsSection>
      <Modal title="Details" open={isOpen} onOpenChange={setIsOpen}>
        <Modal.Content>
          <Markdown>{"# Plan\n\n- **one** & `two`\n\n<img src=x onerror=alert(1)>"}</Markdown>
          <SettingsSelect label="Size" value={size} options={SIZE_OPTIONS} onValueChange={setSize} />
        </Modal.Content>
      </Modal>
    </ScrollView>
  );
}

/** Shows which props the slot passes, and whether the state hooks work there. */
function SlotReport({ theme, host, layout, ...props }) {
  let hookSupport = "hooks";
  try {
    useAgent("none", (agent) => agent.id);
  } catch {
    hookSupport = "no hooks";
  }
  return <ThemedText theme={theme}>{`${Object.keys(props).sort().join(" ")}; ${hookSupport}`}</ThemedText>;
}

function addPill(client, { workspace, agent }) {
  const renameBehavior = { kind: "action", onPress: () => pill.update({ label: "Renamed" }) };
  const items = [
    { kind: "item", id: "rename", title: "Rename", behavior: renameBehavior },
    { kind: "separator", id: "line" },
    { kind: "item", id: "more", title: "More", behavior: { kind: "popover", Content: SlotReport } },
  ];
  const button = { title: "Tools", icon: "Wrench", behavior: { kind: "menu", items } };
  const pill = client.addComposerPill({ id: "tools", workspaceId: workspace.id, agentId: agent.id, button });
}

export default function contribute(client) {
  globalThis.entryRuns = (globalThis.entryRuns ?? 0) + 1;
  const title = translations.message("notes");
  client.addWorkspacePanel({
    id: "notes",
    title,
    icon: "Notebook",
    locations: ["workspace", "explorer"],
    Component: NotesPanel,
  });
  client.addCommandCenterItem({
    id: "notes",
    title,
    icon: "Notebook",
    context: "workspace",
    onSelect: (context) => context.openPanel("notes"),
  });
  client.addScreen({ id: "home", title: ({ itemId }) => `Item ${itemId}`, Component: SlotReport });
  client.addSettingsScreen({ id: "main", title: "Fixture", icon: "Cog", Component: SlotReport });
  client.addSidebarHeaderItem({
    id: "home",
    title: "Home",
    Component: ({ openScreen }) => (
      <SidebarRow icon="House" onPress={() => openScreen({ screenId: "home", params: { itemId: "7" } })} />
    ),
  });
  client.addTimelineRenderer({
    kind: "card",
    version: 1,
    schema: z.object({ name: z.string() }),
    Component: ({ theme, item }) => <ThemedText theme={theme}>Card for {item.data.name}</ThemedText>,
  });
  client.addSlashCommand({
    name: "card",
    description: "Post a card",
    argumentHint: "<name>",
    context: "agent",
    onSubmit(context) {
      addPill(client, context);
      return context.rpc(greet, { name: context.args, agentId: context.agent.id });
    },
  });
  // A test sets this to run an additional step in the entry.
  globalThis.extraEntryStep?.(client, { defineTranslations });
  return () => {};
}
