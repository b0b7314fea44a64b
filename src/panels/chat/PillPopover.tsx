import type { PluginHostProps } from "@getpaseo/plugin/client";
import { useState, type ReactNode } from "react";
import { assignTaskRpc } from "../../contracts/jobs";
import {
  setDelegationSettingsRpc,
  type AgentRoster,
  type LeadView,
  type SessionView,
} from "../../contracts/leads";
import { delegationSettingsSchema } from "../../domain/team";
import type { PaseoAgent } from "../../host/sdk/types";
import { useAgentEntry } from "../api/agent-list";
import { findLeadByAgentId, findSessionByAgentId, useRosterQuery } from "../api/roster";
import { callRpc } from "../api/rpc";
import { getModeLabel, hasLeftRequiredMode } from "../components/agent-modes";
import { DelegationFields } from "../components/DelegationFields";
import { EMPTY_TASK_DRAFT, TaskFields } from "../components/TaskFields";
import { LeadActions } from "../dashboard/LeadActions";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { ConversationShortcuts } from "../teammates/conversations/ConversationButtons";
import { Button } from "../ui/Button";
import { Stack } from "../ui/layout";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Text } from "../ui/Text";
import { resolveObjective } from "./slash-commands";

function LeadPopover({ lead, onClose }: { lead: LeadView; onClose: () => void }): ReactNode {
  const [delegationSettings, setDelegationSettings] = useState(lead.delegationSettings);

  async function saveSettings(): Promise<void> {
    await callRpc(setDelegationSettingsRpc, { leadId: lead.id, delegationSettings });
    onClose();
  }

  return (
    <Stack>
      <DelegationFields value={delegationSettings} onChange={setDelegationSettings} />
      <Button
        kind="accent"
        label={t("ui.save")}
        successMessage={t("dashboard.saved")}
        isDisabled={!delegationSettingsSchema.safeParse(delegationSettings).success}
        onPress={saveSettings}
      />
      {lead.pauseReason && <LeadActions lead={lead} />}
    </Stack>
  );
}

function describeSessionAccess(session: SessionView, agent: PaseoAgent | undefined): string {
  if (agent && hasLeftRequiredMode(agent, session)) {
    return t("dashboard.modeLeft", { mode: getModeLabel(agent) });
  }
  return t(session.canWrite ? "dashboard.typedEdits" : "dashboard.typedReads");
}

function SessionPopover({ session, onClose }: { session: SessionView; onClose: () => void }): ReactNode {
  const { agentId, conversationId } = session;
  const agent = useAgentEntry(agentId)?.agent;
  const [draft, setDraft] = useRetainedState(`task-draft:${agentId}`, EMPTY_TASK_DRAFT);
  const objective = resolveObjective(draft.mode, draft.objective);

  async function assignTask(): Promise<void> {
    await callRpc(assignTaskRpc, {
      to: { conversationId },
      objective,
      mode: draft.mode,
      originAgentId: agentId,
    });
    setDraft({ ...draft, objective: "" });
    onClose();
  }

  return (
    <Stack>
      <Text variant="strong">{session.role}</Text>
      <Text variant="small">{describeSessionAccess(session, agent)}</Text>
      <TaskFields value={draft} onChange={setDraft} />
      <Button
        kind="accent"
        label={t("dashboard.send")}
        successMessage={t("dashboard.assigned")}
        isDisabled={!objective}
        onPress={assignTask}
      />
      <ConversationShortcuts conversationId={conversationId} onClose={onClose} />
    </Stack>
  );
}

interface PillPopoverProps extends PluginHostProps {
  agentId: string;
  close: () => void;
}

export function PillPopover({ agentId, close }: PillPopoverProps): ReactNode {
  const rosterQuery = useRosterQuery();

  function renderContent(roster: AgentRoster): ReactNode {
    const lead = findLeadByAgentId(roster, agentId);
    if (lead) return <LeadPopover lead={lead} onClose={close} />;
    const session = findSessionByAgentId(roster, agentId);
    return session && <SessionPopover session={session} onClose={close} />;
  }

  return <QueryBoundary query={rosterQuery}>{renderContent}</QueryBoundary>;
}
