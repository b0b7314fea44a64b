import type { ReactNode } from "react";
import { listChangesRpc, type TaskView, type TryRef } from "../../contracts/jobs";
import { listOverwrittenPathsRpc, listRewoundPathsRpc } from "../../contracts/rewind";
import { countChanges } from "../../domain/change-set";
import { isCertain, sortChanges } from "../../domain/changes";
import { useRpcQuery } from "../api/useRpcQuery";
import { hasTaskEnded, toTryRef, type TaskProps } from "../components/task-views";
import { t } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Dialog, DialogButton } from "../ui/Dialog";
import { joinLabels } from "../ui/format";
import { Inline, Stack } from "../ui/layout";
import { PagedList } from "../ui/PagedList";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Text } from "../ui/Text";
import { ChangeDetails } from "./ChangeDetails";
import { ChangeRow, SUMMARY_ROW_COUNT } from "./ChangeRow";
import { RewindDialog } from "./RewindDialog";

function TaskChangesDialog({ tryRef, rewoundPaths }: { tryRef: TryRef; rewoundPaths: string[] }): ReactNode {
  const changesQuery = useRpcQuery(listChangesRpc, tryRef);
  return (
    <Dialog>
      <QueryBoundary query={changesQuery}>
        {(changes) => (
          <>
            {changes[0]?.isOutOfScope && <Banner tone="warning" text={t("checkpoints.strayHint")} />}
            <PagedList items={changes}>
              {(change, index) => (
                <ChangeDetails
                  key={change.path}
                  tryRef={tryRef}
                  change={change}
                  index={index}
                  isRewound={rewoundPaths.includes(change.path)}
                />
              )}
            </PagedList>
          </>
        )}
      </QueryBoundary>
    </Dialog>
  );
}

function describeNoChanges({ changes, hasRunCommands, hasUnrecordedWrites }: TaskView): string {
  if (!changes) return t("checkpoints.none");
  if (hasUnrecordedWrites) return t("checkpoints.incomplete");
  return t(hasRunCommands ? "checkpoints.noCoveredChanges" : "checkpoints.noChanges");
}

/** Shows the files that one try of a task changed, with the Changes and Rewind buttons. */
export function TaskChanges({ jobId, task }: TaskProps): ReactNode {
  const tryRef = toTryRef({ jobId, task });
  const changeCount = countChanges(task);
  const queryOptions = { isEnabled: changeCount > 0 };
  const rewoundPaths = useRpcQuery(listRewoundPathsRpc, tryRef, queryOptions).data ?? [];
  const overwrittenPaths = useRpcQuery(listOverwrittenPathsRpc, tryRef, queryOptions).data ?? [];
  if (changeCount === 0) {
    const hadWriteAccess = !!task.lastAttempt?.writePaths.length;
    return hasTaskEnded(task) && hadWriteAccess && <Text variant="small">{describeNoChanges(task)}</Text>;
  }
  const changes = task.changes ?? [];
  const visibleChanges = sortChanges(changes).slice(0, SUMMARY_ROW_COUNT);
  const hiddenCount = changeCount - visibleChanges.length;
  // The job stores only the start of a long list, so the number of probable changes is unknown for one.
  const probableCount = task.omittedChangeCount ? 0 : changeCount - changes.filter(isCertain).length;
  return (
    <Stack gap={6}>
      <Text variant="label">
        {joinLabels(
          t("checkpoints.filesChanged", { count: changeCount }),
          probableCount > 0 && t("checkpoints.probableCount", { count: probableCount }),
        )}
      </Text>
      {visibleChanges.map((change) => (
        <ChangeRow key={change.path} change={change} isRewound={rewoundPaths.includes(change.path)} />
      ))}
      {hiddenCount > 0 && <Text variant="small">{t("ui.andMore", { count: hiddenCount })}</Text>}
      {task.hasUnrecordedWrites && <Text variant="small">{t("checkpoints.incomplete")}</Text>}
      <Inline style={{ marginTop: 4 }}>
        <DialogButton icon="FileDiff" label={t("checkpoints.changes")}>
          <TaskChangesDialog tryRef={tryRef} rewoundPaths={rewoundPaths} />
        </DialogButton>
        {hasTaskEnded(task) && (
          <DialogButton icon="Undo2" label={t("checkpoints.rewind.title")}>
            <RewindDialog tryRef={tryRef} operation="rewind" />
          </DialogButton>
        )}
        {rewoundPaths.length > 0 && (
          <DialogButton icon="Redo2" label={t("checkpoints.undo.title")}>
            <RewindDialog tryRef={tryRef} operation="undo" />
          </DialogButton>
        )}
        {overwrittenPaths.length > 0 && (
          <DialogButton icon="History" label={t("checkpoints.recover.title")}>
            <RewindDialog tryRef={tryRef} operation="recover" />
          </DialogButton>
        )}
      </Inline>
    </Stack>
  );
}
