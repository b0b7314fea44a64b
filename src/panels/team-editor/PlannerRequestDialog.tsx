import type { ReactNode } from "react";
import { MAX_REQUEST_LENGTH, planTeamRpc, type ProposalStart } from "../../contracts/planner";
import { callRpc } from "../api/rpc";
import { StartPlannerButton } from "../components/StartPlannerButton";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Dialog, useDialog } from "../ui/Dialog";
import { TextField } from "../ui/TextField";
import type { EditorProps } from "./editor-props";

export function PlannerRequestDialog({
  target,
  view,
  draftController,
  kind,
}: EditorProps & { kind: "edit" | "role" }): ReactNode {
  const { onClose } = useDialog();
  const [request, setRequest] = useRetainedState(`${kind}:${view.subject}`, "");

  async function startPlanner(consents: string[]): Promise<ProposalStart> {
    await draftController.flush();
    return callRpc(planTeamRpc, { target, kind, request, consents });
  }

  function handleStarted(): void {
    setRequest("");
    onClose();
  }

  return (
    <Dialog>
      <TextField
        autoFocus
        label={t(`editor.question.${kind}`)}
        placeholder={t(`editor.example.${kind}`)}
        minLines={4}
        maxLength={MAX_REQUEST_LENGTH}
        value={request}
        onChange={setRequest}
      />
      <StartPlannerButton
        label={t("editor.askPlanner")}
        isDisabled={!request.trim()}
        onStart={startPlanner}
        onStarted={handleStarted}
      />
    </Dialog>
  );
}
