import type { ReactNode } from "react";
import type { TryRef } from "../../contracts/jobs";
import { t } from "../runtime/translation";
import { Disclosure } from "../ui/Disclosure";
import { Text } from "../ui/Text";
import { ChangeBadges, type DisplayedChange } from "./ChangeRow";
import { FileDiff } from "./FileDiff";

const INITIALLY_EXPANDED_ROW_COUNT = 3;

interface ChangeDetailsProps {
  tryRef: TryRef;
  change: DisplayedChange;
  /** The row's index in its list. */
  index: number;
  isRewound?: boolean;
}

/** One file of a Changes dialog, with its diff and any uncertainty about its author. */
export function ChangeDetails({ tryRef, change, index, isRewound }: ChangeDetailsProps): ReactNode {
  const { path, attribution, uncovered, lostWork } = change;
  return (
    <Disclosure
      title={path}
      isInitiallyExpanded={index < INITIALLY_EXPANDED_ROW_COUNT}
      badges={<ChangeBadges change={change} isRewound={isRewound} />}
    >
      {attribution && attribution !== "certain" && (
        <Text variant="small">{t(`checkpoints.doubt.${attribution}`)}</Text>
      )}
      {lostWork && <Text variant="small">{t(`checkpoints.lostWorkHint.${lostWork}`)}</Text>}
      {uncovered && <Text variant="small">{t("checkpoints.state.uncovered")}</Text>}
      {!uncovered && !lostWork && (
        <FileDiff {...tryRef} path={path} isUnattributed={attribution === undefined} />
      )}
    </Disclosure>
  );
}
