import type { ChatService } from "../../agents/chats";
import type { MemberResolver } from "../../agents/members";
import {
  createConversationRpc,
  deleteConversationRpc,
  enhancePromptRpc,
  handOffConversationRpc,
  listConversationsRpc,
  openConversationRpc,
  readConversationRpc,
  renameConversationRpc,
  type OpenedConversation,
} from "../../contracts/conversations";
import type { ConversationRepository } from "../../storage/repositories/conversations";
import type { TeammateConversationService } from "../../teammates/conversations";
import type { HandoffService } from "../../teammates/handoff";
import type { IdempotencyCache } from "../../teammates/idempotency-cache";
import type { PromptEnhancer } from "../../teammates/prompt-enhancement";
import type { RpcRouter } from "../rpc-router";
import { toConversationRow } from "../views/conversations";

interface ConversationHandlerDependencies {
  chatService: Pick<ChatService, "openChat">;
  conversations: Pick<ConversationRepository, "find" | "listHandoffTargets">;
  idempotencyCache: IdempotencyCache<OpenedConversation>;
  handoffService: Pick<HandoffService, "handOffConversation" | "listTargets">;
  members: Pick<MemberResolver, "findTeammate" | "getConversationWithMember">;
  promptEnhancer: Pick<PromptEnhancer, "enhancePrompt">;
  teammateConversations: Pick<
    TeammateConversationService,
    "createConversation" | "deleteConversation" | "listConversations" | "renameConversation"
  >;
}

export function registerConversationHandlers(
  router: RpcRouter,
  dependencies: ConversationHandlerDependencies,
): void {
  const { chatService, idempotencyCache, handoffService, members, promptEnhancer, teammateConversations } =
    dependencies;

  router.handle(listConversationsRpc, ({ memberId, limit }) => {
    const conversations = teammateConversations.listConversations(memberId);
    const rows = conversations
      .slice(0, limit)
      .map((conversation) => toConversationRow(conversation, dependencies));
    return { conversations: rows, hasMore: conversations.length > limit };
  });

  router.handle(readConversationRpc, ({ conversationId }) => {
    const { conversation } = members.getConversationWithMember(conversationId);
    const handoffTargets = handoffService
      .listTargets(conversation.memberId)
      .map(({ id, teammate }) => ({ id, teammate }));
    return { ...toConversationRow(conversation, dependencies), handoffTargets };
  });

  router.handle(createConversationRpc, (request) =>
    idempotencyCache.runOnce(request.idempotencyKey, () => teammateConversations.createConversation(request)),
  );

  router.handle(handOffConversationRpc, (request) =>
    idempotencyCache.runOnce(request.idempotencyKey, () => handoffService.handOffConversation(request)),
  );

  router.handle(openConversationRpc, async ({ conversationId }) => {
    const agentId = await chatService.openChat(conversationId);
    return { conversationId, agentId };
  });

  router.handle(renameConversationRpc, ({ conversationId, title }) =>
    teammateConversations.renameConversation(conversationId, title),
  );

  router.handle(deleteConversationRpc, ({ conversationId }) =>
    teammateConversations.deleteConversation(conversationId),
  );

  router.handle(enhancePromptRpc, (request) => promptEnhancer.enhancePrompt(request));
}
