import type { ReactNode } from "react";
import type { RecordedChange, TaskChange, UnattributedChange } from "../../domain/changes";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { Inline } from "../ui/layout";
import { Text } from "../ui/Text";

export type DisplayedChange = RecordedChange & Partial<TaskChange & UnattributedChange>;

interface ChangeRowProps {
  change: DisplayedChange;
  isRewound?: boolean;
}

/** The number of changes that a card lists. Its dialog lists all of them. */
export const SUMMARY_ROW_COUNT = 5;

function describeChangeKind({ kind, movedFrom, movedTo }: DisplayedChange): string {
  if (movedFrom !== undefined) return t("checkpoints.movedFrom", { path: movedFrom });
  if (movedTo !== undefined) return t("checkpoints.movedAway");
  return kind === "changed" ? "" : t(`checkpoints.kind.${kind}`);
}

export function ChangeBadges({ change, isRewound }: ChangeRowProps): ReactNode {
  const { added, removed, isOutOfScope, attribution = "certain", uncovered, lostWork } = change;
  const kindLabel = describeChangeKind(change);
  const isDuringChecks = change.isDuringChecks ?? change.isChangedByChecks;
  return (
    <>
      {kindLabel !== "" && <Text variant="small">{kindLabel}</Text>}
      {!!added && <Text variant="small" tone="success">{`+${added}`}</Text>}
      {!!removed && <Text variant="small" tone="warning">{`−${removed}`}</Text>}
      {uncovered && <Text variant="small">{t(`checkpoints.gap.${uncovered}`)}</Text>}
      {isDuringChecks && <Text variant="small">{t("checkpoints.duringChecks")}</Text>}
      {attribution !== "certain" && <Badge icon="CircleHelp" label={t("checkpoints.probable")} />}
      {lostWork && (
        <Badge icon="TriangleAlert" tone="warning" label={t(`checkpoints.lostWork.${lostWork}`)} />
      )}
      {isOutOfScope && <Badge icon="TriangleAlert" tone="warning" label={t("checkpoints.stray")} />}
      {isRewound && <Badge icon="Undo2" label={t("checkpoints.rewound")} />}
    </>
  );
}

export function ChangeRow(props: ChangeRowProps): ReactNode {
  return (
    <Inline style={{ rowGap: 0 }}>
      <Text variant="code">{props.change.path}</Text>
      <ChangeBadges {...props} />
    </Inline>
  );
}
