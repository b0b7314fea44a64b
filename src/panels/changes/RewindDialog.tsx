import { useToast } from "@getpaseo/plugin/client/ui";
import type { ReactNode } from "react";
import type { TryRef } from "../../contracts/jobs";
import {
  awaitRewindRpc,
  previewRewindRpc,
  runRewindRpc,
  type RewindProgress,
  type RewindResult,
} from "../../contracts/rewind";
import { createMessage } from "../../i18n/message";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { createLocalizedError, t } from "../runtime/translation";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { QueryBoundary } from "../ui/QueryBoundary";
import { Text } from "../ui/Text";
import { RewindFiles } from "./RewindFiles";
import { useFileSelection } from "./useFileSelection";

const MAX_PATHS_IN_MESSAGE = 5;
const WARNING_TOAST_DURATION_MS = 10_000;

interface RewindDialogProps {
  tryRef: TryRef;
  operation: "rewind" | "undo" | "recover";
}

async function waitForResult(progress: RewindProgress): Promise<RewindResult> {
  if ("failedPaths" in progress) return progress;
  return waitForResult(await callRpc(awaitRewindRpc, { runId: progress.pendingRunId }));
}

function formatPaths(paths: string[]): string {
  const listedPaths = paths.slice(0, MAX_PATHS_IN_MESSAGE).join(", ");
  return paths.length > MAX_PATHS_IN_MESSAGE ? `${listedPaths}, …` : listedPaths;
}

export function RewindDialog({ tryRef, operation }: RewindDialogProps): ReactNode {
  const rewindRef = { ...tryRef, isUndo: operation !== "rewind", isRecovery: operation === "recover" };
  const toast = useToast();
  const previewQuery = useRpcQuery(previewRewindRpc, rewindRef);
  const selection = useFileSelection(previewQuery.data);
  const files = previewQuery.data?.files ?? [];
  const selectedFiles = files.filter(selection.isSelected);
  const shouldOverwrite = selectedFiles.some(({ state }) => state === "conflict");

  async function runOperation(): Promise<void> {
    // Files that already have their target content are included: an undo stops listing them, and a move needs its
    // source.
    const unchangedFiles = files.filter(({ state }) => state === "same");
    const progress = await callRpc(runRewindRpc, {
      ...rewindRef,
      shouldOverwrite,
      files: [...selectedFiles, ...unchangedFiles],
    });
    const { failedPaths, remainingPaths } = await waitForResult(progress);
    if (failedPaths.length > 0) {
      throw createLocalizedError(createMessage("checkpoints.failed", { paths: formatPaths(failedPaths) }));
    }
    if (remainingPaths.length === 0) {
      toast.show(t(`checkpoints.${operation}.done`), { variant: "success" });
      return;
    }
    const warning = t("checkpoints.left", {
      count: remainingPaths.length,
      paths: formatPaths(remainingPaths),
    });
    toast.show(warning, { variant: "warning", durationMs: WARNING_TOAST_DURATION_MS });
  }

  async function handleConfirm(): Promise<void> {
    try {
      await runOperation();
    } catch (error) {
      await previewQuery.refetch();
      throw error;
    }
  }

  return (
    <ConfirmDialog
      hasLongContent
      confirmLabel={t(shouldOverwrite ? "checkpoints.overwrite" : "checkpoints.restoreFiles", {
        count: selectedFiles.length,
      })}
      isDestructive={shouldOverwrite}
      isConfirmDisabled={selectedFiles.length === 0 || previewQuery.isFetching}
      onConfirm={handleConfirm}
    >
      <Text tone="muted">{t(`checkpoints.${operation}.hint`)}</Text>
      <QueryBoundary query={previewQuery}>
        {(preview) => <RewindFiles tryRef={tryRef} preview={preview} selection={selection} />}
      </QueryBoundary>
    </ConfirmDialog>
  );
}
