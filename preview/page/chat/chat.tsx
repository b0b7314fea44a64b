import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { View } from "react-native";
import { sendRequest } from "../../sdk/protocol.ts";
import type { Agent, TimelineEntry } from "../../sdk/types.ts";
import { CONTENT_COLUMN_STYLE } from "../appearance.ts";
import { connection, pageQueryClient, paseo } from "../connection.ts";
import { Button, Label, Notice } from "../kit/controls.tsx";
import { runUserAction } from "../kit/toast.tsx";
import { closeTab, openAgent, openDraft, type AgentDraft } from "../navigation.ts";
import { createCommandContext } from "../plugin/client.ts";
import { pluginStore } from "../plugin/installation.ts";
import { resolveText } from "../plugin/translations.ts";
import { useStore } from "../store.ts";
import { useTranslate } from "../translations.ts";
import { Composer, type SlashCommand } from "./composer.tsx";
import { Pills } from "./pills.tsx";
import { PermissionCard, TimelineRow } from "./rows.tsx";

const TIMELINE_PAGE_SIZE = 100;
const REFRESH_DELAY_MS = 60;
const COLUMN_STYLE = { ...CONTENT_COLUMN_STYLE, maxWidth: CONTENT_COLUMN_STYLE.maxWidth + 32, padding: 16 };

function getEntryKey({ item, seqStart }: TimelineEntry): string | number {
  return item.type === "plugin" ? item.id : seqStart;
}

/** The daemon merges text fragments and tool calls, so an event only triggers a refetch of the tail. */
function useTimeline(
  agentId: string,
  limit: number,
): { entries: TimelineEntry[]; hasOlder: boolean } | undefined {
  useEffect(() => {
    let timer: number | undefined;
    function scheduleRefresh(): void {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        runUserAction(() => pageQueryClient.invalidateQueries({ queryKey: ["timeline", agentId] }));
      }, REFRESH_DELAY_MS);
    }
    const unsubscribe = paseo.agents.ref(agentId).timeline.subscribe(scheduleRefresh);
    unsubscribe.ready.then(scheduleRefresh, scheduleRefresh);
    return unsubscribe;
  }, [agentId]);
  const queryFn = () => paseo.agents.ref(agentId).timeline.refetch({ limit });
  return useQuery(
    { queryKey: ["timeline", agentId, limit], queryFn, placeholderData: keepPreviousData },
    pageQueryClient,
  ).data;
}

function Timeline({ agent }: { agent: Agent }): ReactNode {
  const translate = useTranslate();
  const [limit, setLimit] = useState(TIMELINE_PAGE_SIZE);
  const page = useTimeline(agent.id, limit);
  // A reversed column keeps the end in view as rows arrive, unless the user has scrolled up.
  const scrollStyle = {
    flex: 1,
    display: "flex",
    flexDirection: "column-reverse",
    overflowY: "auto",
  } as const;
  return (
    <div
      role="log"
      aria-label={translate("conversation")}
      data-testid="timeline"
      tabIndex={0}
      style={scrollStyle}
    >
      <View style={[COLUMN_STYLE, { flexGrow: 1, gap: 16, paddingTop: 24 }]}>
        {page?.hasOlder && (
          <Button
            variant="outline"
            label={translate("earlier")}
            onPress={() => setLimit(limit + TIMELINE_PAGE_SIZE)}
          />
        )}
        {page?.entries.length === 0 && <Notice>{translate("noMessages")}</Notice>}
        {page?.entries.map((entry) => (
          <TimelineRow key={getEntryKey(entry)} agentId={agent.id} cwd={agent.cwd} entry={entry} />
        ))}
        {agent.pendingPermissions.map((request) => (
          <PermissionCard key={request.id} agent={agent} request={request} />
        ))}
        {agent.status === "running" && agent.pendingPermissions.length === 0 && (
          <Label tone="foregroundMuted">{translate("running")}…</Label>
        )}
      </View>
    </div>
  );
}

function usePluginCommands(workspaceId: string, agentId?: string): SlashCommand[] {
  const { installation } = useStore(pluginStore);
  if (!installation) return [];
  return [...installation.contributions.slash.values()].flatMap((command) => {
    const context = createCommandContext(installation, command.context, { workspaceId, agentId });
    if (!context) return [];
    return {
      name: command.name,
      hint: resolveText(command.argumentHint),
      description: resolveText(command.description),
      run: (args: string) => command.onSubmit({ ...context, args }),
    };
  });
}

export function Chat({ agent }: { agent: Agent }): ReactNode {
  const translate = useTranslate();
  const { id: agentId, workspaceId } = agent;
  const model = `${agent.provider}/${agent.model ?? "default"}`;
  async function clearChat(): Promise<void> {
    await paseo.agents.ref(agentId).archive();
    openDraft(workspaceId, {
      provider: model,
      modeId: agent.currentModeId ?? undefined,
      thinkingOptionId: agent.thinkingOptionId ?? undefined,
    });
  }
  const commands = [
    { name: "clear", hint: "", description: translate("clear"), run: clearChat },
    ...usePluginCommands(workspaceId, agentId).filter(({ name }) => name !== "clear"),
  ];
  return (
    <>
      <Timeline agent={agent} />
      <View style={[COLUMN_STYLE, { paddingTop: 4, gap: 8 }]}>
        <Pills workspaceId={workspaceId} agentId={agentId} />
        <Composer
          id={agentId}
          model={model}
          commands={commands}
          onSend={(text) => paseo.agents.ref(agentId).send(text)}
          onStop={
            agent.status === "running"
              ? () => sendRequest(connection, "app.stopTurn", { agentId })
              : undefined
          }
        />
      </View>
    </>
  );
}

/** The first message creates the agent. */
export function DraftChat({ workspaceId, draft }: { workspaceId: string; draft: AgentDraft }): ReactNode {
  const translate = useTranslate();
  const commands = usePluginCommands(workspaceId);
  async function sendFirstMessage(prompt: string): Promise<void> {
    const agent = await paseo.workspaces.ref(workspaceId).agents.create({ config: draft, prompt });
    closeTab(workspaceId, "draft");
    openAgent(agent.id);
  }
  return (
    <>
      <Notice>{translate("noMessages")}</Notice>
      <View style={COLUMN_STYLE}>
        <Composer id={workspaceId} model={draft.provider} commands={commands} onSend={sendFirstMessage} />
      </View>
    </>
  );
}
