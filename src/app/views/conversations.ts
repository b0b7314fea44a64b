import type { MemberResolver } from "../../agents/members";
import type { ConversationLink, ConversationRow } from "../../contracts/conversations";
import type { Conversation } from "../../domain/conversation";
import type { ConversationRepository } from "../../storage/repositories/conversations";

interface ConversationViewDependencies {
  conversations: Pick<ConversationRepository, "find" | "listHandoffTargets">;
  members: Pick<MemberResolver, "findTeammate">;
}

export function toConversationRow(
  conversation: Conversation,
  { conversations, members }: ConversationViewDependencies,
): ConversationRow {
  function toLink({ id, title, memberId }: Conversation): ConversationLink {
    return { id, title, memberId, teammateName: members.findTeammate(memberId)?.name ?? "" };
  }
  const sourceConversation = conversations.find(conversation.handedFrom);
  return {
    ...toLink(conversation),
    updatedAt: conversation.updatedAt,
    workspace: conversation.workspace,
    handedFrom: sourceConversation ? toLink(sourceConversation) : null,
    handedTo: conversations.listHandoffTargets(conversation.id).map(toLink),
  };
}
