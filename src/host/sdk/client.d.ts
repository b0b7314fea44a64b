// Paseo supplies these modules to the app at run time. Only the parts that this plugin uses are declared here.

declare module "@getpaseo/plugin/client" {
  import type { PluginRpcContract } from "@getpaseo/plugin";
  import type { ComponentType } from "react";
  import type { input, output, ZodType } from "zod";

  type PaseoApi = import("./types").PaseoApi;
  type Disposer = () => void;
  type HandlerResult = void | Promise<void>;

  const opaque: unique symbol;
  export type PluginMessage = { readonly [opaque]: true };
  export type PluginText = string | PluginMessage;
  export type PluginPanelLocation = "workspace" | "explorer";
  /** The name of a Lucide icon. */
  export type PluginIcon = string;
  export type PluginOpenScreenInput = { screenId: string; params?: Record<string, string> };

  type BackgroundColor = "surface0" | "surface1" | "surface2" | "border" | "accent";
  type ForegroundColor = "foreground" | "foregroundMuted" | "accentForeground";
  type StatusColor = "statusSuccess" | "statusWarning" | "statusDanger";
  export interface PluginHostProps {
    theme: { colors: Record<BackgroundColor | ForegroundColor | StatusColor, string> };
    host: { id: string; label: string };
    layout: { compact: boolean; platform: "ios" | "android" | "web" };
  }
  export interface PluginSurfaceProps extends PluginHostProps {
    navigation?: {
      openAgent(target: { agentId: string }): void;
      openWorkspace(target: { workspaceId: string }): void;
    };
  }
  export interface PluginScreenProps extends PluginSurfaceProps {
    params: Readonly<Record<string, string | undefined>>;
  }
  export interface PluginSidebarItemProps extends PluginHostProps {
    currentScreen: Required<PluginOpenScreenInput> | null;
  }
  /** The state is JSON. */
  export type PluginTab = { state: unknown; setState(state: object): void };
  export interface PluginWorkspacePanelProps extends PluginSurfaceProps {
    workspaceId: string;
    /** Increases when the tab is navigated to again. */
    revision: number;
    tab: PluginTab;
  }
  export interface PluginTimelineItemProps<Data> extends PluginHostProps {
    agentId: string;
    item: { type: "plugin"; kind: string; version: number; data: Data };
  }

  export interface PluginCommandCapabilities {
    paseo: PaseoApi;
    rpc<Input extends ZodType, Output extends ZodType>(
      contract: PluginRpcContract<Input, Output>,
      input: input<Input>,
    ): Promise<output<Output>>;
    openScreen(input: PluginOpenScreenInput): void;
    openSettings(id: string): void;
  }
  export interface PluginWorkspaceCommandContext extends PluginCommandCapabilities {
    workspace: { id: string; directory: string; name: string; title: string | null };
    openPanel(id: string, options?: { location?: PluginPanelLocation }): void;
  }
  export interface PluginAgentCommandContext extends PluginWorkspaceCommandContext {
    agent: { id: string };
  }
  type CommandContexts = {
    global: PluginCommandCapabilities;
    workspace: PluginWorkspaceCommandContext;
    agent: PluginAgentCommandContext;
  };

  export interface PluginButtonContentProps extends PluginHostProps {
    workspaceId: string;
    agentId: string;
    close(): void;
  }
  export interface PluginButton {
    title: PluginText;
    label?: PluginText;
    icon: PluginIcon;
    behavior: { kind: "popover"; Content: ComponentType<PluginButtonContentProps> };
  }
  export type PluginButtonRegistration = { update(patch: Partial<PluginButton>): void; remove(): void };

  type ViewDefinition<Props> = { id: string; title: PluginText; Component: ComponentType<Props> };
  export interface PluginClientContext extends PluginCommandCapabilities {
    i18n: {
      readonly locale: string;
      t(translations: PluginTranslations, name: string, values?: object): string;
    };
    openPanel(id: string, options: { workspaceId: string; location?: PluginPanelLocation }): void;
    addScreen(screen: ViewDefinition<PluginScreenProps>): Disposer;
    addSidebarHeaderItem(item: ViewDefinition<PluginSidebarItemProps>): Disposer;
    addSettingsScreen(screen: ViewDefinition<PluginSurfaceProps> & { icon: PluginIcon }): Disposer;
    addWorkspacePanel(
      panel: ViewDefinition<PluginWorkspacePanelProps> & {
        icon: PluginIcon;
        locations?: PluginPanelLocation[];
      },
    ): Disposer;
    addCommandCenterItem<Context extends keyof CommandContexts>(item: {
      id: string;
      title: PluginText;
      icon: PluginIcon;
      keywords?: string[];
      context: Context;
      onSelect(context: CommandContexts[Context]): HandlerResult;
    }): Disposer;
    addSlashCommand<Context extends "workspace" | "agent">(command: {
      name: string;
      description: PluginText;
      argumentHint: PluginText;
      context: Context;
      onSubmit(context: CommandContexts[Context] & { args: string }): HandlerResult;
    }): Disposer;
    addComposerPill(pill: {
      id: string;
      workspaceId: string;
      agentId: string;
      button: PluginButton;
    }): PluginButtonRegistration;
    addTimelineRenderer<Data>(renderer: {
      kind: string;
      version: number;
      schema: ZodType<Data>;
      Component: ComponentType<PluginTimelineItemProps<Data>>;
    }): Disposer;
  }

  export type PluginTranslations = { message(name: string, values?: object): PluginMessage };
  export function defineTranslations(definition: { resources: Record<string, object> }): PluginTranslations;
  export function useTranslation(translations: PluginTranslations): {
    locale: string;
    t: (name: string, values?: object) => string;
  };
}

declare module "@getpaseo/plugin/client/ui" {
  import type { PluginIcon } from "@getpaseo/plugin/client";
  import type { FC, PropsWithChildren, ReactNode } from "react";
  import type { StyleProp, ViewStyle } from "react-native";

  /** React Native's components, connected to a sheet's gestures and the keyboard. */
  export { FlatList, ScrollView, TextInput } from "react-native";

  type Style = StyleProp<ViewStyle>;

  export const Icon: FC<{ name: string; size?: number; color?: string }>;
  export const Modal: FC<
    PropsWithChildren & { title: string; open: boolean; onOpenChange(open: boolean): void }
  > & {
    Content: FC<PropsWithChildren & { style?: Style; contentContainerStyle?: Style; scrollable?: boolean }>;
  };
  export const Markdown: FC<{ children: string }>;
  export const SidebarRow: FC<{
    onPress(): void;
    id?: string;
    icon?: PluginIcon;
    label?: string;
    active?: boolean;
    trailing?: ReactNode;
  }>;
  export function copyText(text: string): Promise<void>;
  export function useToast(): {
    show(
      text: string,
      options?: { variant?: "default" | "info" | "success" | "warning" | "error"; durationMs?: number },
    ): void;
  };
}
