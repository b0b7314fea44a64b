import { openConversationRpc } from "../../../contracts/conversations";
import { callRpc } from "../../api/rpc";
import { useSurface } from "../../ui/surface";
import { useAction, type AsyncAction } from "../../ui/useAction";

export function useOpenConversation(conversationId: string): AsyncAction<[]> {
  const { navigation } = useSurface();
  return useAction(async () => {
    const { agentId } = await callRpc(openConversationRpc, { conversationId });
    navigation?.openAgent({ agentId });
  });
}
