import { memo, useMemo, useState, type ReactNode } from "react";
import { View } from "react-native";
import type {
  Agent,
  PermissionRequest,
  PluginItem,
  TimelineEntry,
  ToolCall,
  ToolDetail,
} from "../../sdk/types.ts";
import { useTheme } from "../appearance.ts";
import { paseo } from "../connection.ts";
import { Button, Card, Label, Row } from "../kit/controls.tsx";
import { CodeBlock, Markdown } from "../kit/markdown.tsx";
import { SettingsInput } from "../kit/settings.tsx";
import { runUserAction } from "../kit/toast.tsx";
import { useContributions } from "../plugin/installation.ts";
import { PluginMount } from "../plugin/mount.tsx";
import { useTranslate } from "../translations.ts";

const TOOL_ICONS = { running: "LoaderCircle", completed: "Check", failed: "CircleAlert", canceled: "Ban" };

function formatToolTarget(cwd: string, detail?: ToolDetail): string {
  if (detail?.type === "shell") return detail.command;
  if (!detail || !("filePath" in detail)) return "";
  return detail.filePath.startsWith(`${cwd}/`) ? detail.filePath.slice(cwd.length + 1) : detail.filePath;
}

function ToolRow({ item, cwd }: { item: ToolCall; cwd: string }): ReactNode {
  const [isExpanded, setIsExpanded] = useState(false);
  const label = `${item.name}  ${formatToolTarget(cwd, item.detail)}`;
  return (
    <View style={{ gap: 4, marginVertical: -6 }}>
      <Button
        icon={TOOL_ICONS[item.status]}
        label={label}
        aria-expanded={isExpanded}
        onPress={() => setIsExpanded(!isExpanded)}
        style={{ marginHorizontal: -8 }}
      />
      {isExpanded && (
        <CodeBlock>{JSON.stringify({ ...item.detail, error: item.error ?? undefined }, null, 2)}</CodeBlock>
      )}
    </View>
  );
}

function PluginRow({
  agentId,
  item,
  timestamp,
}: {
  agentId: string;
  item: PluginItem;
  timestamp: string;
}): ReactNode {
  const translate = useTranslate();
  const renderer = useContributions("renderer").get(`${item.kind}@${item.version}`);
  const props = useMemo(() => {
    const { kind, version, data } = item;
    const parseResult = renderer?.schema.safeParse(data);
    return (
      parseResult?.success && {
        agentId,
        item: { type: "plugin", kind, version, data: parseResult.data },
        timestamp: new Date(timestamp),
      }
    );
  }, [agentId, item, renderer, timestamp]);
  if (!renderer || !props) return <Label tone="foregroundMuted">{translate("unavailable")}</Label>;
  return <PluginMount slot="timeline" Content={renderer.Component} props={props} />;
}

function MessageBubble({ text }: { text: string }): ReactNode {
  const backgroundColor = useTheme().colors.surface2;
  const bubbleStyle = {
    borderRadius: 14,
    paddingVertical: 10,
    paddingHorizontal: 14,
    maxWidth: "85%",
  } as const;
  return <Label style={{ ...bubbleStyle, backgroundColor, alignSelf: "flex-end" }}>{text}</Label>;
}

interface TimelineRowProps {
  agentId: string;
  cwd: string;
  entry: TimelineEntry;
}

export const TimelineRow = memo(function TimelineRow({ agentId, cwd, entry }: TimelineRowProps): ReactNode {
  const { item } = entry;
  switch (item.type) {
    case "user_message":
      return <MessageBubble text={item.text} />;
    case "assistant_message":
      return <Markdown>{item.text}</Markdown>;
    case "reasoning":
      return <Label tone="foregroundMuted">{item.text}</Label>;
    case "error":
      return <Label tone="statusDanger">{item.message}</Label>;
    case "tool_call":
      return item.agentMessage ? (
        <MessageBubble text={item.agentMessage.text} />
      ) : (
        <ToolRow item={item} cwd={cwd} />
      );
    case "plugin":
      return <PluginRow agentId={agentId} item={item} timestamp={entry.timestamp} />;
  }
});

export function PermissionCard({ agent, request }: { agent: Agent; request: PermissionRequest }): ReactNode {
  const translate = useTranslate();
  const actions =
    request.actions ??
    (["deny", "allow"] as const).map((behavior) => ({ id: undefined, label: translate(behavior), behavior }));
  const [reply, setReply] = useState("");
  const title = request.title ?? request.name;
  const isQuestion = request.kind === "question";
  const updatedInput = isQuestion ? { ...request.input, answers: { [title]: reply } } : undefined;
  const detail =
    !isQuestion && (formatToolTarget(agent.cwd, request.detail) || JSON.stringify(request.input, null, 2));
  return (
    <Card testID="permission" style={{ padding: 16, gap: 10 }}>
      <Label isStrong>{title}</Label>
      {isQuestion && <SettingsInput label={translate("answer")} onChangeText={setReply} />}
      {!!request.description && <Label>{request.description}</Label>}
      {!!detail && <CodeBlock>{detail}</CodeBlock>}
      <Row style={{ justifyContent: "flex-end", flexWrap: "wrap" }}>
        {actions.map(({ id, label, behavior }) => {
          const responseParams = {
            requestId: request.id,
            response: { behavior, selectedActionId: id, updatedInput },
          };
          const sendResponse = (): void =>
            runUserAction(() => paseo.agents.ref(agent).respondToPermission(responseParams));
          return <Button key={label} variant="outline" label={label} onPress={sendResponse} />;
        })}
      </Row>
    </Card>
  );
}
