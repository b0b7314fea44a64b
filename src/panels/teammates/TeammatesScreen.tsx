import { useState, type ReactNode } from "react";
import { View } from "react-native";
import type { TeammateRow } from "../../contracts/library";
import { useTeammatesQuery } from "../api/queries";
import { Notices } from "../components/Notices";
import { setTeammatesRoute, useTeammatesRoute } from "../components/teammates-navigation";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { Inline } from "../ui/layout";
import { Page } from "../ui/Page";
import { QueryBoundary } from "../ui/QueryBoundary";
import { useColors, useSurface } from "../ui/surface";
import { ConnectorsPage } from "./connectors/ConnectorsPage";
import { ConversationActionDialog } from "./conversations/ConversationDialogs";
import { NewTeammatePage } from "./NewTeammatePage";
import { getEditsStateKey, toEntryFields, type TeammateEdits } from "./settings/teammate-edits";
import { TeammateSettingsPage } from "./settings/TeammateSettingsPage";
import { TeammateList } from "./TeammateList";
import { TeammatePage } from "./TeammatePage";

const MIN_TWO_PANE_WIDTH = 720;

/** If another device deleted the teammate during an edit, the edits can still be saved as a new teammate. */
function DeletedTeammatePage({ teammateId }: { teammateId: string }): ReactNode {
  const [edits] = useRetainedState<TeammateEdits | null>(getEditsStateKey(teammateId), null);
  if (!edits) {
    return (
      <Page>
        <EmptyState icon="Contact" title={t("teammates.gone")} hint={t("teammates.goneHint")} />
      </Page>
    );
  }
  return (
    <TeammateSettingsPage
      draftId={teammateId}
      entry={{ id: null, revision: 0, ...toEntryFields(edits.base) }}
      onFinish={(savedEntry) => setTeammatesRoute({ id: savedEntry?.id })}
    >
      <Banner tone="warning" text={t("teammates.goneEdits")} />
    </TeammateSettingsPage>
  );
}

function DetailPane({ rows, selectedId }: { rows: TeammateRow[]; selectedId: string }): ReactNode {
  const row = rows.find(({ id }) => id === selectedId);
  if (row) return <TeammatePage row={row} />;
  if (selectedId === "connectors") return <ConnectorsPage />;
  if (selectedId === "new") return <NewTeammatePage />;
  return <DeletedTeammatePage teammateId={selectedId} />;
}

/** A narrow layout shows either the list or the detail pane. A wide one shows both. */
function TeammatePanes({ rows, isWide }: { rows: TeammateRow[]; isWide: boolean }): ReactNode {
  const { border } = useColors();
  const route = useTeammatesRoute();
  const defaultId = isWide ? (rows[0]?.id ?? "new") : undefined;
  const selectedId = route.id ?? defaultId;
  return (
    <View style={{ flex: 1, flexDirection: "row" }}>
      {(isWide || !selectedId) && (
        <View style={isWide ? { width: 280, borderRightWidth: 1, borderColor: border } : { flex: 1 }}>
          <TeammateList rows={rows} selectedId={selectedId} />
        </View>
      )}
      {selectedId && (
        <View testID="teammate" style={{ flex: 1 }}>
          {!isWide && (
            <Inline style={{ padding: 4 }}>
              <Button
                kind="quiet"
                icon="ChevronLeft"
                label={t("teammates.all")}
                onPress={() => setTeammatesRoute({})}
              />
            </Inline>
          )}
          <DetailPane key={selectedId} rows={rows} selectedId={selectedId} />
        </View>
      )}
    </View>
  );
}

export function TeammatesScreen(): ReactNode {
  const { theme, layout } = useSurface();
  const [isWide, setIsWide] = useState(!layout.compact);
  const { conversationAction, ...routeWithoutAction } = useTeammatesRoute();
  const teammatesQuery = useTeammatesQuery();
  return (
    <View
      style={{ flex: 1, justifyContent: "center", backgroundColor: theme.colors.surface0 }}
      onLayout={({ nativeEvent }) => setIsWide(nativeEvent.layout.width >= MIN_TWO_PANE_WIDTH)}
    >
      <Notices />
      <QueryBoundary query={teammatesQuery}>
        {(rows) => <TeammatePanes rows={rows} isWide={isWide} />}
      </QueryBoundary>
      {conversationAction && (
        <ConversationActionDialog
          action={conversationAction}
          onClose={() => setTeammatesRoute(routeWithoutAction)}
        />
      )}
    </View>
  );
}
