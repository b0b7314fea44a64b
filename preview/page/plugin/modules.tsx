// The modules that the app provides to a plugin's client bundle. Deprecated names are deliberately omitted.
// Namespace imports are needed here, because the plugin receives whole module objects.
import * as reactQuery from "@tanstack/react-query";
import * as React from "react";
import * as ReactNative from "react-native";
import * as jsxRuntime from "react/jsx-runtime";
import * as zod from "zod";
import { entityRevisionStore } from "../entities.ts";
import { Button, Divider, Loading } from "../kit/controls.tsx";
import { Icon, type PluginIcon } from "../kit/icon.tsx";
import { Markdown, openExternalUrl } from "../kit/markdown.tsx";
import { Modal } from "../kit/overlay.tsx";
import * as settings from "../kit/settings.tsx";
import { toast } from "../kit/toast.tsx";
import type { Capabilities, RpcContract } from "./client.ts";
import { findAgentSnapshot, findWorkspaceSnapshot } from "./snapshots.ts";
import { defineTranslations, useTranslation } from "./translations.ts";

/** Whether the enclosing slot allows state hooks, and the title of a sidebar item. */
export const MountContext = React.createContext<{ allowsStateHooks?: boolean; title?: string }>({});

function isShallowEqual(left: unknown, right: unknown): boolean {
  if (typeof left !== "object" || typeof right !== "object" || !left || !right) return Object.is(left, right);
  const leftEntries = Object.entries(left);
  const rightValues = new Map(Object.entries(right));
  return (
    leftEntries.length === rightValues.size &&
    leftEntries.every(([name, value]) => Object.is(value, rightValues.get(name)))
  );
}

function useSnapshot(
  readSnapshot: (id: string) => object | undefined,
  id: string,
  select: (value: object) => unknown,
): unknown {
  const { allowsStateHooks } = React.useContext(MountContext);
  if (!allowsStateHooks) throw new Error("Plugin state hooks must run inside a workspace panel");
  const lastSelection = React.useRef<unknown>(null);
  return React.useSyncExternalStore(entityRevisionStore.subscribe, () => {
    const snapshot = readSnapshot(id);
    const selection = snapshot ? select(snapshot) : null;
    if (!isShallowEqual(lastSelection.current, selection)) lastSelection.current = selection;
    return lastSelection.current;
  });
}

function useTabState(
  tab: { state: unknown; setState: unknown },
  schema: zod.ZodType,
  fallback: unknown,
): unknown[] {
  const parsed = React.useMemo(() => schema.safeParse(tab.state), [schema, tab.state]);
  return [parsed.success ? parsed.data : fallback, tab.setState];
}

function defineRpc(contract: RpcContract): RpcContract {
  if (!/^[a-z][a-z0-9._-]*$/.test(contract.name)) {
    throw new Error(`Invalid plugin RPC method: ${contract.name}`);
  }
  return contract;
}

interface SidebarRowProps {
  onPress: () => void;
  icon?: PluginIcon;
  label?: string;
  active?: boolean;
  trailing?: React.ReactNode;
}

function SidebarRow({ onPress, icon, label, active, trailing }: SidebarRowProps): React.ReactNode {
  const { title } = React.useContext(MountContext);
  return (
    <Button
      icon={icon}
      label={label ?? title}
      isActive={active}
      aria-current={active}
      onPress={() => onPress()}
    >
      <ReactNative.View style={{ marginLeft: "auto" }}>{trailing}</ReactNative.View>
    </Button>
  );
}

const { FlatList, ScrollView, TextInput } = ReactNative;
const uiModule = {
  ...settings,
  Icon,
  Modal,
  ScrollView,
  FlatList,
  TextInput,
  Markdown,
  Loading,
  SidebarRow,
  SidebarSeparator: Divider,
  useToast: () => toast,
  copyText: (text: string) => navigator.clipboard.writeText(text),
};

export function createRequire({ paseo, rpc }: Capabilities): (name: string) => unknown {
  const clientModule = {
    defineTranslations,
    useTranslation,
    useTabState,
    openExternalUrl,
    usePaseo: () => paseo,
    useRpc: (contract: RpcContract) =>
      React.useCallback((input: unknown) => rpc(contract, input), [contract]),
    useWorkspace: useSnapshot.bind(null, findWorkspaceSnapshot),
    useAgent: useSnapshot.bind(null, findAgentSnapshot),
  };
  const modules = new Map<string, unknown>([
    ["@getpaseo/plugin", { defineRpc }],
    ["@getpaseo/plugin/client", clientModule],
    ["@getpaseo/plugin/client/ui", uiModule],
    ["@tanstack/react-query", reactQuery],
    ["react", React],
    ["react/jsx-runtime", jsxRuntime],
    ["react-native", ReactNative],
    ["zod", zod],
  ]);
  return (name) => {
    if (!modules.has(name)) throw new Error(`Module "${name}" is not available in plugin client code`);
    return modules.get(name);
  };
}
