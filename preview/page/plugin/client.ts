// The objects that a plugin's entry, commands and slash commands are called with.
import { z } from "zod";
import { createPaseoApi, type PaseoApi } from "../../sdk/api.ts";
import { sendRequest, type Connection } from "../../sdk/protocol.ts";
import { connection } from "../connection.ts";
import { agents, workspaces } from "../entities.ts";
import { navigateTo, openTab } from "../navigation.ts";
import {
  parseContribution,
  type Contribution,
  type ContributionKind,
  type Contributions,
  type PanelLocation,
  type PluginButton,
} from "./contributions.ts";
import { findAgentSnapshot, findWorkspaceSnapshot } from "./snapshots.ts";
import { i18n } from "./translations.ts";

export interface RpcContract {
  name: string;
  input: z.ZodType;
  output: z.ZodType;
}

export interface Capabilities {
  paseo: PaseoApi;
  rpc: (contract: RpcContract, input: unknown) => Promise<unknown>;
  openScreen: (input: { screenId: string; params?: unknown }) => void;
  openSettings: (id: string) => void;
}

export interface PluginClient {
  contributions: Contributions;
  capabilities: Capabilities;
}

export interface Focus {
  workspaceId?: string;
  agentId?: string;
}

function getRequired<T>(map: Map<string, T>, description: string, id = ""): T {
  const value = map.get(id);
  if (!value) throw new Error(`Unknown ${description}: ${id}`);
  return value;
}

export function createCapabilities(
  pluginId: string,
  pluginConnection: Connection,
  contributions: Contributions,
): Capabilities {
  return {
    paseo: createPaseoApi(pluginConnection),
    async rpc({ name, input, output }, value) {
      return output.parse(
        await sendRequest(connection, "app.rpc", { pluginId, name, input: input.parse(value) }),
      );
    },
    openScreen({ screenId, params = {} }) {
      getRequired(contributions.screen, "screen", screenId);
      navigateTo({
        screen: screenId,
        params: JSON.stringify(z.record(z.string(), z.string()).parse(params)),
      });
    },
    openSettings: (id) =>
      navigateTo({ settings: getRequired(contributions.settings, "settings screen", id).id }),
  };
}

function openPanel(
  { contributions }: PluginClient,
  id: string,
  target: Focus & { location?: PanelLocation },
): void {
  const { locations, scope } = getRequired(contributions.panel, "panel", id);
  const location = target.location ?? (locations.includes("workspace") ? "workspace" : "explorer");
  if (!locations.includes(location)) throw new Error(`Panel ${id} does not support the location ${location}`);
  const workspace = getRequired(workspaces, "workspace", target.workspaceId);
  const agentSuffix = scope === "agent" ? `:${getRequired(agents, "agent", target.agentId).id}` : "";
  openTab(workspace.id, `panel:${id}${agentSuffix}`, location);
}

/** Returns undefined if `focus` lacks the workspace or agent that `context` requires. */
export function createCommandContext(
  client: PluginClient,
  context: Contribution<"command">["context"],
  focus: Focus,
): object | undefined {
  if (context === "global") return { ...client.capabilities, context };
  const { workspaceId = "", agentId } = context === "agent" ? focus : { ...focus, agentId: undefined };
  const workspace = findWorkspaceSnapshot(workspaceId);
  const agent = findAgentSnapshot(agentId ?? "");
  if (!workspace || (context === "agent" && !agent)) return undefined;
  return {
    ...client.capabilities,
    context,
    workspace,
    ...(agent && { agent }),
    openPanel: (id: string, options?: { location?: PanelLocation }) =>
      openPanel(client, id, { workspaceId, agentId, location: options?.location }),
  };
}

export function createEntryContext(client: PluginClient, onChange: () => void): object {
  function addContribution<K extends ContributionKind>(kind: K, key: string, input: object): () => void {
    const registered = client.contributions[kind];
    const contribution = parseContribution(kind, key, input);
    if (registered.has(key)) throw new Error(`Duplicate ${kind} contribution "${key}"`);
    registered.set(key, contribution);
    onChange();
    return () => {
      if (registered.get(key) !== contribution) return;
      registered.delete(key);
      onChange();
    };
  }
  const createRegistrar = (kind: ContributionKind, extraFields?: object) => (input: { id: string }) =>
    addContribution(kind, input.id, { ...input, ...extraFields });

  function addComposerPill(input: Contribution<"pill">): object {
    const key = `${input.workspaceId}/${input.agentId}/${input.id}`;
    const removePill = addContribution("pill", key, input);
    const pill = getRequired(client.contributions.pill, "pill", key);
    function updateButton(patch: Partial<PluginButton>): void {
      pill.button = parseContribution("pill", key, { ...pill, button: { ...pill.button, ...patch } }).button;
      onChange();
    }
    return { update: updateButton, remove: removePill };
  }

  return {
    ...client.capabilities,
    i18n,
    openPanel: openPanel.bind(null, client),
    addScreen: createRegistrar("screen"),
    addSidebarHeaderItem: createRegistrar("sidebarHeader"),
    addSidebarFooterItem: createRegistrar("sidebarFooter"),
    addWorkspacePanel: createRegistrar("panel", { scope: "workspace" }),
    addAgentPanel: createRegistrar("panel", { scope: "agent" }),
    addSettingsScreen: createRegistrar("settings"),
    addCommandCenterItem: createRegistrar("command"),
    addSlashCommand: (input: { name: string }) => addContribution("slash", input.name, input),
    addTimelineRenderer: (input: Contribution<"renderer">) =>
      addContribution("renderer", `${input.kind}@${input.version}`, input),
    addComposerPill,
  };
}
