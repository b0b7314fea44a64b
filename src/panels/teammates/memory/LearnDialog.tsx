import type { ReactNode } from "react";
import { learnFactsRpc, LEARNING_LIMITS } from "../../../contracts/memory";
import { callRpc } from "../../api/rpc";
import { StartPlannerButton } from "../../components/StartPlannerButton";
import { setTeammatesRoute } from "../../components/teammates-navigation";
import { client } from "../../runtime/client";
import { t } from "../../runtime/translation";
import { Dialog, useDialog } from "../../ui/Dialog";
import { Text } from "../../ui/Text";

interface LearnDialogProps {
  memberId: string;
  /** If absent, the planner reflects on all of the teammate's conversations. */
  conversationId?: string;
}

export function LearnDialog({ memberId, conversationId }: LearnDialogProps): ReactNode {
  const { onClose } = useDialog();
  const kind = conversationId ? "learn" : "reflect";
  const description = t(`teammates.reads.${kind}`, {
    characters: LEARNING_LIMITS.characters.toLocaleString(client.i18n.locale),
    conversations: LEARNING_LIMITS.conversations,
  });

  function handleStarted(): void {
    onClose();
    setTeammatesRoute({ id: memberId, tab: "memory" });
  }

  return (
    <Dialog>
      <Text>{description}</Text>
      <StartPlannerButton
        label={t("teammates.propose")}
        onStart={(consents) => callRpc(learnFactsRpc, { memberId, conversationId, consents })}
        onStarted={handleStarted}
      />
    </Dialog>
  );
}
