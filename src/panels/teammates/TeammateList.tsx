import { ScrollView } from "@getpaseo/plugin/client/ui";
import type { ReactNode } from "react";
import { View } from "react-native";
import type { TeammateRow } from "../../contracts/library";
import { listMissingFields } from "../../domain/teammate";
import { setTeammatesRoute } from "../components/teammates-navigation";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Card, Row, type RowProps } from "../ui/Card";
import { joinLabels } from "../ui/format";
import { Section } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { useSearch } from "../ui/search";
import { useColors } from "../ui/surface";
import { Text } from "../ui/Text";
import { openLeadDefaults } from "./one-off-lead/LeadDefaultsScreen";

function NavigationRow({ isSelected, ...rowProps }: RowProps & { isSelected?: boolean }): ReactNode {
  const { accent } = useColors();
  return (
    <View
      aria-current={isSelected ?? false}
      style={{ borderLeftWidth: 3, borderColor: isSelected ? accent : "transparent" }}
    >
      <Row {...rowProps} />
    </View>
  );
}

function findUnavailableLabel(row: TeammateRow): string | undefined {
  if (row.kind !== "library") return undefined;
  if (!row.enabled) return t("teammates.disabled");
  return listMissingFields(row.teammate).length > 0 ? t("teammates.incomplete") : undefined;
}

export function TeammateList({ rows, selectedId }: { rows: TeammateRow[]; selectedId?: string }): ReactNode {
  const { matches, searchField } = useSearch(t("teammates.search"), rows, ({ teammate }) => [
    teammate.name,
    teammate.title,
  ]);

  function renderRow(row: TeammateRow): ReactNode {
    const { id, teammate } = row;
    const unavailableLabel = findUnavailableLabel(row);
    return (
      <NavigationRow
        key={id}
        title={teammate.name}
        detail={joinLabels(teammate.title, row.kind === "role" && row.teamTitle)}
        badges={unavailableLabel && <Badge label={unavailableLabel} />}
        isSelected={id === selectedId}
        onPress={() => setTeammatesRoute({ id })}
      />
    );
  }

  function renderGroup(kind: TeammateRow["kind"]): ReactNode {
    const groupRows = matches.filter((row) => row.kind === kind);
    if (groupRows.length === 0) return null;
    return (
      <Section title={t(`teammates.group.${kind}`)}>
        <PagedList items={groupRows}>{renderRow}</PagedList>
      </Section>
    );
  }

  return (
    <ScrollView
      testID="teammates"
      keyboardShouldPersistTaps="handled"
      contentContainerStyle={{ padding: 16, gap: 16 }}
    >
      <Button icon="Plus" label={t("teammates.new")} onPress={() => setTeammatesRoute({ id: "new" })} />
      {searchField}
      {rows.length === 0 && <Text tone="muted">{t("teammates.none")}</Text>}
      {renderGroup("library")}
      {renderGroup("role")}
      <Card>
        <NavigationRow
          icon="Plug"
          title={t("ui.field.connectors")}
          isSelected={selectedId === "connectors"}
          onPress={() => setTeammatesRoute({ id: "connectors" })}
        />
        <NavigationRow icon="Settings" title={t("teammates.defaults")} onPress={openLeadDefaults} />
      </Card>
    </ScrollView>
  );
}
