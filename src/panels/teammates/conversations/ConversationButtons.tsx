import type { ReactNode } from "react";
import {
  readConversationRpc,
  type ConversationLink,
  type ConversationRow,
} from "../../../contracts/conversations";
import { useRpcQuery } from "../../api/useRpcQuery";
import {
  openTeammatesScreen,
  type ConversationAction,
  type TeammatesRoute,
} from "../../components/teammates-navigation";
import { t } from "../../runtime/translation";
import { Button } from "../../ui/Button";
import { Inline } from "../../ui/layout";

const ACTION_ICONS = { learn: "Brain", handOff: "Forward", rename: "Pencil", delete: "Trash2" };

interface ConversationButtonsProps {
  conversation: ConversationRow;
  onNavigate: (route: TeammatesRoute) => void;
}

function buildActionRoute(type: ConversationAction["type"], conversation: ConversationLink): TeammatesRoute {
  return { id: conversation.memberId, conversationAction: { type, conversation } };
}

export function ConversationActionButtons({
  conversation,
  onNavigate,
  actionTypes,
}: ConversationButtonsProps & { actionTypes: (keyof typeof ACTION_ICONS)[] }): ReactNode {
  return actionTypes.map((type) => (
    <Button
      key={type}
      icon={ACTION_ICONS[type]}
      label={t(`teammates.do.${type}`)}
      onPress={() => onNavigate(buildActionRoute(type, conversation))}
    />
  ));
}

/** Links to the conversation at the other end of each handoff. */
export function HandoffLinks({
  conversation: { handedFrom, handedTo },
  onNavigate,
}: ConversationButtonsProps): ReactNode {
  function renderLink(direction: "handedFrom" | "handedTo", link: ConversationLink): ReactNode {
    return (
      <Button
        key={link.id}
        kind="quiet"
        icon={direction === "handedTo" ? "CornerDownRight" : "CornerUpLeft"}
        label={t(`teammates.${direction}`, { name: link.teammateName, title: link.title })}
        onPress={() => onNavigate(buildActionRoute("open", link))}
      />
    );
  }

  return (
    <>
      {handedFrom && renderLink("handedFrom", handedFrom)}
      {handedTo.map((link) => renderLink("handedTo", link))}
    </>
  );
}

interface ConversationShortcutsProps {
  conversationId: string;
  onClose: () => void;
}

/** The buttons in a pill's popover. A popover cannot open another chat, so each continues on the Teammates screen. */
export function ConversationShortcuts({ conversationId, onClose }: ConversationShortcutsProps): ReactNode {
  const conversation = useRpcQuery(readConversationRpc, { conversationId }).data;
  if (!conversation) return null;

  function handleNavigate(route: TeammatesRoute): void {
    onClose();
    openTeammatesScreen(route);
  }

  return (
    <Inline>
      <ConversationActionButtons
        conversation={conversation}
        onNavigate={handleNavigate}
        actionTypes={["learn", "handOff"]}
      />
      <HandoffLinks conversation={conversation} onNavigate={handleNavigate} />
    </Inline>
  );
}
