import { useState, type ReactNode } from "react";
import { listConversationsRpc, type ConversationRow } from "../../../contracts/conversations";
import { useRpcQuery } from "../../api/useRpcQuery";
import { setTeammatesRoute } from "../../components/teammates-navigation";
import { t } from "../../runtime/translation";
import { Button } from "../../ui/Button";
import { Card, Row } from "../../ui/Card";
import { formatTimeAgo } from "../../ui/format";
import { Inline } from "../../ui/layout";
import { Section } from "../../ui/Page";
import { usePaging } from "../../ui/PagedList";
import { QueryBoundary } from "../../ui/QueryBoundary";
import { Spinner } from "../../ui/Spinner";
import { ConversationActionButtons, HandoffLinks } from "./ConversationButtons";
import { useOpenConversation } from "./useOpenConversation";

function ConversationListItem({ conversation }: { conversation: ConversationRow }): ReactNode {
  const { id, title, updatedAt, handedFrom, handedTo } = conversation;
  const [areActionsVisible, setAreActionsVisible] = useState(false);
  const openAction = useOpenConversation(id);
  const hasHandoffs = !!handedFrom || handedTo.length > 0;
  return (
    <>
      <Row
        icon="MessageSquare"
        title={title}
        detail={formatTimeAgo(updatedAt)}
        badges={openAction.isPending && <Spinner />}
        onPress={openAction.run}
        actions={
          <Button
            isIconOnly
            icon={areActionsVisible ? "ChevronUp" : "Ellipsis"}
            label={t("teammates.actionsOf", { name: title })}
            onPress={() => setAreActionsVisible(!areActionsVisible)}
          />
        }
      />
      {(areActionsVisible || hasHandoffs) && (
        <Inline style={{ padding: 12, paddingTop: 4 }}>
          {areActionsVisible && (
            <ConversationActionButtons
              conversation={conversation}
              onNavigate={setTeammatesRoute}
              actionTypes={["learn", "handOff", "rename", "delete"]}
            />
          )}
          <HandoffLinks conversation={conversation} onNavigate={setTeammatesRoute} />
        </Inline>
      )}
    </>
  );
}

export function ConversationList({ memberId }: { memberId: string }): ReactNode {
  const { limit, showMoreButton } = usePaging();
  const conversationsQuery = useRpcQuery(
    listConversationsRpc,
    { memberId, limit },
    { shouldKeepPreviousData: true },
  );
  return (
    <QueryBoundary query={conversationsQuery}>
      {({ conversations, hasMore }) =>
        conversations.length > 0 && (
          <Section title={t("teammates.recent")}>
            <Card testID="conversations">
              {conversations.map((conversation) => (
                <ConversationListItem key={conversation.id} conversation={conversation} />
              ))}
            </Card>
            {hasMore && showMoreButton}
          </Section>
        )
      }
    </QueryBoundary>
  );
}
