import type { ReactNode } from "react";
import { assignTaskRpc } from "../../contracts/jobs";
import { runLeadActionRpc, type LeadView } from "../../contracts/leads";
import { callRpc } from "../api/rpc";
import { EMPTY_TASK_DRAFT, TaskFields } from "../components/TaskFields";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { DialogButton } from "../ui/Dialog";
import { createFieldBinder } from "../ui/form";
import { Inline } from "../ui/layout";
import { findOptionOrFirst } from "../ui/options";
import { Picker } from "../ui/Picker";
import { useSurface } from "../ui/surface";

const EMPTY_ASSIGNMENT = { ...EMPTY_TASK_DRAFT, memberId: "" };

function AssignTaskDialog({ lead }: { lead: LeadView }): ReactNode {
  const [draft, setDraft] = useRetainedState(`assign:${lead.id}`, EMPTY_ASSIGNMENT);
  const { objective, mode } = draft;
  const roleOptions = lead.members.map(({ id, name, title }) => ({ value: id, label: name, detail: title }));
  const memberId = findOptionOrFirst(roleOptions, draft.memberId)?.value ?? "";
  const bindField = createFieldBinder({ value: { ...draft, memberId }, onChange: setDraft });

  async function assignTask(): Promise<void> {
    await callRpc(assignTaskRpc, { to: { leadId: lead.id, memberId }, objective, mode });
    setDraft(EMPTY_ASSIGNMENT);
  }

  return (
    <ConfirmDialog
      confirmLabel={t("dashboard.assign")}
      successMessage={t("dashboard.assigned")}
      isConfirmDisabled={!memberId || !objective.trim()}
      onConfirm={assignTask}
    >
      <Picker {...bindField("memberId", "role")} options={roleOptions} />
      <TaskFields value={draft} onChange={setDraft} />
    </ConfirmDialog>
  );
}

export function LeadActions({ lead }: { lead: LeadView }): ReactNode {
  const isCompact = useSurface().layout.compact;
  const isPaused = !!lead.pauseReason;
  const toggleAction = isPaused ? "resume" : "pause";
  return (
    <Inline gap={0}>
      <DialogButton kind="quiet" icon="Plus" label={t("dashboard.assignTask")}>
        <AssignTaskDialog lead={lead} />
      </DialogButton>
      <Button
        kind="quiet"
        isIconOnly={isCompact && !isPaused}
        icon={isPaused ? "CirclePlay" : "CirclePause"}
        label={t(`dashboard.${toggleAction}`)}
        onPress={() => callRpc(runLeadActionRpc, { leadId: lead.id, action: toggleAction })}
      />
      <DialogButton kind="quiet" isIconOnly={isCompact} icon="CircleStop" label={t("dashboard.stop")}>
        <ConfirmDialog
          isDestructive
          text={t("dashboard.stopHint")}
          successMessage={t("dashboard.stopped")}
          onConfirm={() => callRpc(runLeadActionRpc, { leadId: lead.id, action: "stop" })}
        />
      </DialogButton>
    </Inline>
  );
}
