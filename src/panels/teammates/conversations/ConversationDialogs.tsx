import { useEffect, useState, type FC, type ReactNode } from "react";
import {
  deleteConversationRpc,
  handOffConversationRpc,
  readConversationRpc,
  renameConversationRpc,
  type ConversationLink,
  type OpenedConversation,
} from "../../../contracts/conversations";
import { useTeammatesQuery } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { useRpcQuery } from "../../api/useRpcQuery";
import { formatAuthority } from "../../components/permissions";
import { EMPTY_TASK_DRAFT, TaskFields } from "../../components/TaskFields";
import { setTeammatesRoute, type ConversationAction } from "../../components/teammates-navigation";
import { t } from "../../runtime/translation";
import { Banner } from "../../ui/Banner";
import { Button } from "../../ui/Button";
import { ConfirmDialog, DeleteDialog } from "../../ui/ConfirmDialog";
import { DialogProvider, useDialog } from "../../ui/Dialog";
import { createFieldBinder } from "../../ui/form";
import { joinLabels } from "../../ui/format";
import { findOptionOrFirst } from "../../ui/options";
import { Picker } from "../../ui/Picker";
import { QueryBoundary } from "../../ui/QueryBoundary";
import { TextField } from "../../ui/TextField";
import { Checkbox } from "../../ui/toggles";
import { LearnDialog } from "../memory/LearnDialog";
import { useConversationForm } from "./useConversationForm";
import { useOpenConversation } from "./useOpenConversation";

const MAX_TITLE_LENGTH = 200;
const EMPTY_HANDOFF_FORM = { ...EMPTY_TASK_DRAFT, targetMemberId: "", shouldIncludeMessages: true };

interface ConversationProps {
  conversation: ConversationLink;
}

/** Renders nothing: it clears the action and opens the conversation's chat. */
function ConversationRedirect({ conversation }: ConversationProps): ReactNode {
  const { onClose } = useDialog();
  const openAction = useOpenConversation(conversation.id);
  useEffect(() => {
    onClose();
    openAction.run();
  });
  return null;
}

function LearnFromConversationDialog({ conversation }: ConversationProps): ReactNode {
  return <LearnDialog memberId={conversation.memberId} conversationId={conversation.id} />;
}

function HandoffDialog({ conversation: { id: conversationId, memberId } }: ConversationProps): ReactNode {
  const conversationQuery = useRpcQuery(readConversationRpc, { conversationId });
  const isLibraryTeammate = useTeammatesQuery().data?.some(
    ({ id, kind }) => id === memberId && kind === "library",
  );
  const { form, setForm, submit } = useConversationForm(`handoff:${conversationId}`, EMPTY_HANDOFF_FORM);
  const targetOptions = (conversationQuery.data?.handoffTargets ?? []).map(({ id, teammate }) => ({
    value: id,
    label: teammate.name,
    detail: joinLabels(teammate.title, formatAuthority(teammate.authority)),
  }));
  const targetMemberId = findOptionOrFirst(targetOptions, form.targetMemberId)?.value ?? "";
  const bindField = createFieldBinder({ value: { ...form, targetMemberId }, onChange: setForm });

  function handOffConversation(idempotencyKey: string): Promise<OpenedConversation> {
    return callRpc(handOffConversationRpc, { ...form, conversationId, targetMemberId, idempotencyKey });
  }

  const fields = (
    <>
      <Picker {...bindField("targetMemberId", "receiver")} options={targetOptions} />
      <TaskFields value={form} onChange={setForm} />
      <Checkbox {...bindField("shouldIncludeMessages", "withMessages")} />
    </>
  );
  const noTargetsBanner = (
    <Banner text={t(isLibraryTeammate ? "teammates.noReceivers" : "teammates.roleNoReceivers")}>
      {isLibraryTeammate && (
        <Button
          label={t("teammates.openSettings")}
          onPress={() => setTeammatesRoute({ id: memberId, tab: "settings" })}
        />
      )}
    </Banner>
  );
  return (
    <ConfirmDialog
      isConfirmDisabled={!targetMemberId || !form.objective.trim()}
      onConfirm={() => submit(handOffConversation)}
    >
      <QueryBoundary query={conversationQuery}>
        {() => (targetMemberId ? fields : noTargetsBanner)}
      </QueryBoundary>
    </ConfirmDialog>
  );
}

function RenameConversationDialog({ conversation }: ConversationProps): ReactNode {
  const [title, setTitle] = useState(conversation.title);
  return (
    <ConfirmDialog
      confirmLabel={t("ui.save")}
      isConfirmDisabled={!title.trim()}
      onConfirm={() => callRpc(renameConversationRpc, { conversationId: conversation.id, title })}
    >
      <TextField
        autoFocus
        label={t("ui.field.name")}
        maxLength={MAX_TITLE_LENGTH}
        value={title}
        onChange={setTitle}
      />
    </ConfirmDialog>
  );
}

function DeleteConversationDialog({ conversation }: ConversationProps): ReactNode {
  return (
    <DeleteDialog
      name={conversation.title}
      text={t("teammates.goes.conversation")}
      onConfirm={() => callRpc(deleteConversationRpc, { conversationId: conversation.id })}
    />
  );
}

const COMPONENTS_BY_ACTION_TYPE: Record<ConversationAction["type"], FC<ConversationProps>> = {
  open: ConversationRedirect,
  learn: LearnFromConversationDialog,
  handOff: HandoffDialog,
  rename: RenameConversationDialog,
  delete: DeleteConversationDialog,
};

interface ConversationActionDialogProps {
  action: ConversationAction;
  onClose: () => void;
}

export function ConversationActionDialog({
  action: { type, conversation },
  onClose,
}: ConversationActionDialogProps): ReactNode {
  const Content = COMPONENTS_BY_ACTION_TYPE[type];
  return (
    <DialogProvider title={type === "open" ? "" : t(`teammates.do.${type}`)} onClose={onClose}>
      <Content conversation={conversation} />
    </DialogProvider>
  );
}
