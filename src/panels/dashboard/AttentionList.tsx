import { useRef, type ReactNode } from "react";
import type { TaskView } from "../../contracts/jobs";
import { runLeadActionRpc } from "../../contracts/leads";
import { listFailedChecks } from "../../domain/checks";
import { callRpc } from "../api/rpc";
import { t, translateMessage } from "../runtime/translation";
import { Button, type ButtonKind } from "../ui/Button";
import { Card, Row } from "../ui/Card";
import { DecorativeIcon } from "../ui/DecorativeIcon";
import { joinLabels } from "../ui/format";
import { Fill, Inline, Stack } from "../ui/layout";
import { Section } from "../ui/Page";
import { Quote } from "../ui/Quote";
import { useColors } from "../ui/surface";
import { Text } from "../ui/Text";
import { AgentRequest } from "./AgentRequest";
import { ArchiveAgentButton } from "./ArchiveAgentButton";
import type { AttentionItem, AttentionKind } from "./attention-items";
import { CheckResults } from "./CheckResults";
import { NameWithNote } from "./NameWithNote";
import { OpenChatButton } from "./OpenChatButton";
import { formatReport } from "./task-format";
import { TaskActions } from "./TaskActions";

const ATTENTION_ICONS: Record<AttentionKind, string> = {
  mode: "ShieldAlert",
  permission: "KeyRound",
  question: "MessageCircleQuestion",
  plan: "ClipboardList",
  approval: "Hand",
  cap: "Gauge",
  failure: "CircleX",
  error: "CircleX",
};

interface ItemProps<Item = AttentionItem> {
  item: Item;
  primaryButtonKind: ButtonKind;
}

function TaskItemBody({
  item,
  primaryButtonKind,
}: ItemProps<Extract<AttentionItem, { task: TaskView }>>): ReactNode {
  const { kind, job, task } = item;
  const { objective, evidence, mode, reason, plan } = task;
  const agentText = kind === "plan" ? plan?.text : formatReport(task);
  const assignmentDetails = joinLabels(
    `${t("ui.field.taskMode")}: ${t(`dashboard.mode.${mode}`)}`,
    evidence && t("dashboard.evidence", { evidence }),
  );
  return (
    <>
      <Text selectable numberOfLines={kind === "approval" ? undefined : 2}>
        {objective}
      </Text>
      {kind === "approval" && <Text variant="small">{assignmentDetails}</Text>}
      {reason && (
        <Text selectable tone="muted">
          {translateMessage(reason)}
        </Text>
      )}
      {task.isHeldByChecks && <CheckResults checks={listFailedChecks(task)} />}
      {!!agentText && task.state !== "failed" && <Quote format="markdown" text={agentText} />}
      <TaskActions jobId={job.id} task={task} primaryButtonKind={primaryButtonKind} />
    </>
  );
}

function ItemBody({ item, primaryButtonKind }: ItemProps): ReactNode {
  switch (item.kind) {
    case "permission":
    case "question":
      return (
        <AgentRequest agentId={item.agentId} request={item.request} primaryButtonKind={primaryButtonKind} />
      );
    case "approval":
    case "plan":
    case "failure":
      return <TaskItemBody item={item} primaryButtonKind={primaryButtonKind} />;
    case "cap":
      return (
        <Inline>
          <Text>{t("dashboard.capHint")}</Text>
          <Button
            kind={primaryButtonKind}
            label={t("dashboard.resume")}
            onPress={() => callRpc(runLeadActionRpc, { leadId: item.lead.id, action: "resume" })}
          />
        </Inline>
      );
    case "mode":
    case "error":
      return (
        <Inline>
          <Text selectable>
            {item.kind === "mode" ? t("dashboard.modeLeft", { mode: item.detail }) : item.detail}
          </Text>
          <ArchiveAgentButton agentId={item.agentId} name={item.name} />
        </Inline>
      );
  }
}

function AttentionRow({ item, primaryButtonKind }: ItemProps): ReactNode {
  const isFailure = item.kind === "failure" || item.kind === "error";
  const note =
    item.kind === "failure" ? t(`dashboard.state.${item.task.state}`) : t(`dashboard.need.${item.kind}`);
  return (
    <Stack testID="need" gap={8} style={{ padding: 16, paddingTop: 8 }}>
      <Inline style={{ flexWrap: "nowrap", minHeight: 32, marginBottom: -4 }}>
        <DecorativeIcon name={ATTENTION_ICONS[item.kind]} tone={isFailure ? "danger" : "warning"} />
        <Fill basis={0}>
          <NameWithNote name={item.name || t("dashboard.untitled")} note={note} />
        </Fill>
        <OpenChatButton agentId={item.agentId} />
      </Inline>
      <ItemBody item={item} primaryButtonKind={primaryButtonKind} />
    </Stack>
  );
}

/**
 * Appends new items after those already shown, so that another request's Allow button never moves under the
 * pointer.
 */
function useStableOrder(items: AttentionItem[]): AttentionItem[] {
  const previousIdsRef = useRef<string[]>([]);
  const itemsById = new Map(items.map((item) => [item.id, item]));
  const orderedIds = new Set([...previousIdsRef.current, ...items.map(({ id }) => id)]);
  const orderedItems = Array.from(orderedIds).flatMap((id) => itemsById.get(id) ?? []);
  previousIdsRef.current = orderedItems.map(({ id }) => id);
  return orderedItems;
}

/** The "Needs you" section. */
export function AttentionList({
  items,
  actions,
}: {
  items: AttentionItem[];
  actions?: ReactNode;
}): ReactNode {
  const { statusWarning } = useColors();
  const orderedItems = useStableOrder(items);
  const hasItems = items.length > 0;
  return (
    <Section title={joinLabels(t("dashboard.tab.needs"), hasItems && String(items.length))} actions={actions}>
      <Card style={hasItems && { borderColor: statusWarning }}>
        {orderedItems.map((item, index) => (
          <AttentionRow key={item.id} item={item} primaryButtonKind={index === 0 ? "accent" : "plain"} />
        ))}
        {!hasItems && (
          <Row icon="CircleCheck" title={t("dashboard.noNeeds")} detail={t("dashboard.noNeedsHint")} />
        )}
      </Card>
    </Section>
  );
}
