import { QueryClientProvider } from "@tanstack/react-query";
import { Component, useMemo, type ReactNode } from "react";
import { SERVER_ID } from "../../sdk/protocol.ts";
import { useIsCompact, useTheme } from "../appearance.ts";
import { Label } from "../kit/controls.tsx";
import { getErrorMessage } from "../kit/toast.tsx";
import { openAgent, openWorkspace } from "../navigation.ts";
import { useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";
import type { PluginComponent } from "./contributions.ts";
import { pluginStore, reportPluginError } from "./installation.ts";
import { MountContext } from "./modules.tsx";

const host = { id: SERVER_ID, label: "Preview" };
const navigation = {
  openAgent: ({ agentId }: { agentId: string }) => openAgent(agentId),
  openWorkspace: ({ workspaceId }: { workspaceId: string }) => openWorkspace(workspaceId),
};

/** What each slot provides, in addition to the props that the caller passes. */
const SLOTS = {
  screen: { allowsStateHooks: false, props: { navigation } },
  panel: { allowsStateHooks: true, props: { navigation } },
  settings: { allowsStateHooks: false, props: {} },
  sidebar: { allowsStateHooks: false, props: {} },
  button: { allowsStateHooks: true, props: {} },
  timeline: { allowsStateHooks: true, props: {} },
};

export function PluginFailure({ message }: { message: string }): ReactNode {
  const translate = useTranslate();
  return (
    <Label role="alert" testID="plugin-error" size={13} tone="statusDanger" style={{ padding: 16 }}>
      {translate("pluginFailed")}: {message}
    </Label>
  );
}

class ErrorBoundary extends Component<{ isSilent: boolean; children: ReactNode }, { message?: string }> {
  state: { message?: string } = {};
  static getDerivedStateFromError = (error: unknown): object => ({ message: getErrorMessage(error) });
  componentDidCatch = reportPluginError;
  render(): ReactNode {
    if (this.state.message === undefined) return this.props.children;
    return !this.props.isSilent && <PluginFailure message={this.state.message} />;
  }
}

interface PluginMountProps {
  slot: keyof typeof SLOTS;
  Content: PluginComponent;
  props?: object;
  title?: string;
}

/** Renders a plugin component with its providers and an error boundary. */
export function PluginMount({ slot, Content, props, title }: PluginMountProps): ReactNode {
  const { installation } = useStore(pluginStore);
  const theme = useTheme();
  const isCompact = useIsCompact();
  const layout = useMemo(() => ({ compact: isCompact, platform: "web" }), [isCompact]);
  const mountContext = useMemo(
    () => ({ allowsStateHooks: SLOTS[slot].allowsStateHooks, title }),
    [slot, title],
  );
  if (!installation) return null;
  return (
    <ErrorBoundary key={installation.info.revision} isSilent={slot === "sidebar"}>
      <QueryClientProvider client={installation.queryClient}>
        <MountContext value={mountContext}>
          <Content theme={theme} host={host} layout={layout} {...SLOTS[slot].props} {...props} />
        </MountContext>
      </QueryClientProvider>
    </ErrorBoundary>
  );
}
