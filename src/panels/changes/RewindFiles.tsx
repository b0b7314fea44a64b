import type { ReactNode } from "react";
import type { TryRef } from "../../contracts/jobs";
import type { RewindPreview } from "../../contracts/rewind";
import { SNAPSHOT_LIMITS, type RestoreOperationPreview } from "../../domain/snapshots";
import { t } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Card, Row } from "../ui/Card";
import { Disclosure } from "../ui/Disclosure";
import { joinLabels } from "../ui/format";
import { Stack } from "../ui/layout";
import { PagedList } from "../ui/PagedList";
import { Text } from "../ui/Text";
import { Checkbox } from "../ui/toggles";
import { FileDiff } from "./FileDiff";
import type { FileSelection } from "./useFileSelection";

const MAX_FILES_WITHOUT_SELECT_ALL = 2;

interface RewindFilesProps {
  tryRef: TryRef;
  preview: RewindPreview;
  selection: FileSelection;
}

interface FileListProps extends RewindFilesProps {
  files: RestoreOperationPreview[];
}

function isSelectable({ state }: RestoreOperationPreview): boolean {
  return state === "ready" || state === "conflict";
}

function RewindFileList({ tryRef, preview, selection, files }: FileListProps): ReactNode {
  const attributionsByPath = new Map(preview.probableChanges);

  function renderFile(file: RestoreOperationPreview): ReactNode {
    const { path, state, action, expected, requires } = file;
    if (state !== "ready" && state !== "conflict") {
      return <Row key={path} title={path} detail={t(`checkpoints.state.${state}`)} />;
    }
    const attribution = attributionsByPath.get(path);
    const hint = joinLabels(
      requires ? t("checkpoints.movesBack", { path: requires }) : t(`checkpoints.action.${action}`),
      attribution && t(`checkpoints.doubt.${attribution}`),
    );
    return (
      <Stack key={path} style={{ paddingHorizontal: 16, paddingVertical: 8 }}>
        <Checkbox
          label={path}
          hint={hint}
          error={state === "conflict" ? t("checkpoints.overwrites") : undefined}
          value={selection.isSelected(file)}
          onChange={(isSelected) => selection.setSelected([file], isSelected)}
        />
        {state === "conflict" && (
          <Disclosure isFlush title={t("checkpoints.state.conflict")}>
            <FileDiff {...tryRef} path={path} snapshotIds={[expected, preview.currentSnapshotId]} />
          </Disclosure>
        )}
      </Stack>
    );
  }

  return <PagedList items={files}>{renderFile}</PagedList>;
}

function RewindFileGroup(props: FileListProps & { title: string; hint?: string }): ReactNode {
  const { files, title, hint, selection } = props;
  if (files.length === 0) return null;
  const hasSelectAll = hint !== undefined || files.length > MAX_FILES_WITHOUT_SELECT_ALL;
  return (
    <Stack gap={10} role="group" aria-label={title}>
      <Text variant="strong">{title}</Text>
      {hint && <Text variant="small">{hint}</Text>}
      {hasSelectAll && (
        <Checkbox
          label={t("checkpoints.all")}
          value={files.every(selection.isSelected)}
          onChange={(isSelected) => selection.setSelected(files, isSelected)}
        />
      )}
      <RewindFileList {...props} />
    </Stack>
  );
}

function ExcludedPaths({ preview }: { preview: RewindPreview }): ReactNode {
  const { excludedPaths, excludedPathCount } = preview;
  const lines = excludedPaths.map(([path, reason]) => joinLabels(path, t(`checkpoints.gap.${reason}`)));
  const hiddenCount = excludedPathCount - excludedPaths.length;
  if (hiddenCount > 0) lines.push(t("ui.andMore", { count: hiddenCount }));
  return (
    <Card>
      <Disclosure title={t("checkpoints.gaps", { count: excludedPathCount })}>
        <Text variant="small" selectable>
          {[t("checkpoints.gapsHint", SNAPSHOT_LIMITS), ...lines].join("\n")}
        </Text>
      </Disclosure>
    </Card>
  );
}

/** The files of a rewind, grouped by how safe it is to revert them. */
export function RewindFiles(props: RewindFilesProps): ReactNode {
  const { files, unselectedPaths, unrestorablePaths } = props.preview;
  const probablePaths = new Set(unselectedPaths);
  const readyFiles = files.filter(({ state }) => state === "ready");
  const safeFiles = readyFiles.filter(({ path }) => !probablePaths.has(path));
  const probableFiles = readyFiles.filter(({ path }) => probablePaths.has(path));
  const conflictingFiles = files.filter(({ state }) => state === "conflict");
  const unselectableFiles = files.filter((file) => !isSelectable(file));
  return (
    <>
      <RewindFileGroup
        {...props}
        files={safeFiles}
        title={t("checkpoints.group.safe", { count: safeFiles.length })}
      />
      <RewindFileGroup
        {...props}
        files={probableFiles}
        title={t("checkpoints.group.probable", { count: probableFiles.length })}
        hint={t("checkpoints.probableHint")}
      />
      {conflictingFiles.length > 0 && <Banner tone="warning" text={t("checkpoints.conflictHint")} />}
      <RewindFileList {...props} files={conflictingFiles} />
      <RewindFileList {...props} files={unselectableFiles} />
      <PagedList items={unrestorablePaths}>
        {(path) => <Row key={path} title={path} detail={t("checkpoints.state.uncovered")} />}
      </PagedList>
      <ExcludedPaths preview={props.preview} />
    </>
  );
}
