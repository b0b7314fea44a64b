import type { ReactNode } from "react";
import type { ViewStyle } from "react-native";
import { listUnattributedChangesRpc, type JobView } from "../../contracts/jobs";
import {
  collectHeadChanges,
  collectUnattributedChanges,
  countUnattributedChanges,
  formatHead,
} from "../../domain/change-set";
import { useRpcQuery } from "../api/useRpcQuery";
import { listTaskTries } from "../components/task-views";
import { t } from "../runtime/translation";
import { Dialog, DialogButton } from "../ui/Dialog";
import { joinLabels } from "../ui/format";
import { Inline, Stack } from "../ui/layout";
import { PagedList } from "../ui/PagedList";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Text } from "../ui/Text";
import { ChangeDetails } from "./ChangeDetails";
import { ChangeRow, SUMMARY_ROW_COUNT } from "./ChangeRow";

function UnattributedChangesDialog({ jobId }: { jobId: string }): ReactNode {
  const changesQuery = useRpcQuery(listUnattributedChangesRpc, { jobId });
  return (
    <Dialog>
      <Text tone="muted">{t("checkpoints.unattributedHint")}</Text>
      <QueryBoundary query={changesQuery}>
        {(changes) => (
          <PagedList items={changes}>
            {(change, index) => (
              <ChangeDetails
                key={change.path}
                tryRef={{ jobId, taskId: change.taskId, tryId: change.tryId }}
                change={change}
                index={index}
              />
            )}
          </PagedList>
        )}
      </QueryBoundary>
    </Dialog>
  );
}

/** Shows the changes during `job` that are attributed to none of its tasks, and each move of HEAD. */
export function OtherChanges({ job, style }: { job: JobView; style?: ViewStyle }): ReactNode {
  const tries = listTaskTries(job.tasks);
  const changeCount = countUnattributedChanges(tries);
  const headChanges = collectHeadChanges(tries);
  if (changeCount === 0 && headChanges.length === 0) return null;
  const visibleChanges = collectUnattributedChanges(tries).slice(0, SUMMARY_ROW_COUNT);
  const hiddenCount = changeCount - visibleChanges.length;
  return (
    <Stack testID="other-changes" gap={6} style={style}>
      {headChanges.map(({ repository, before, after, causedBy }, index) => (
        <Text key={index} selectable variant="small" tone={causedBy ? "warning" : "muted"}>
          {joinLabels(
            repository,
            t("checkpoints.headMoved", { before: formatHead(before), after: formatHead(after) }),
            causedBy && t("checkpoints.headMovedBy", { role: causedBy.role }),
          )}
        </Text>
      ))}
      {changeCount > 0 && (
        <Text variant="label">{t("checkpoints.unattributed", { count: changeCount })}</Text>
      )}
      {visibleChanges.map(({ change }) => (
        <ChangeRow key={change.path} change={change} />
      ))}
      {hiddenCount > 0 && <Text variant="small">{t("ui.andMore", { count: hiddenCount })}</Text>}
      {changeCount > 0 && (
        <Inline style={{ marginTop: 4 }}>
          <DialogButton icon="FileDiff" label={t("checkpoints.otherChanges")}>
            <UnattributedChangesDialog jobId={job.id} />
          </DialogButton>
        </Inline>
      )}
    </Stack>
  );
}
