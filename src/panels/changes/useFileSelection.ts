import { useState } from "react";
import type { RewindPreview } from "../../contracts/rewind";
import type { RestoreOperationPreview } from "../../domain/snapshots";

export interface FileSelection {
  isSelected: (file: RestoreOperationPreview) => boolean;
  setSelected: (files: RestoreOperationPreview[], isSelected: boolean) => void;
}

/** The key includes the content hash, so a selection does not carry over to a file that has changed again. */
function getSelectionKey({ contentHash, state, path }: RestoreOperationPreview): string {
  return `${contentHash} ${state} ${path}`;
}

/**
 * Returns `toggledFiles` and the counterpart of each move among them. A conflicting counterpart is never selected
 * implicitly, because restoring it overwrites later work.
 */
function includeMoveCounterparts(
  allFiles: RestoreOperationPreview[],
  toggledFiles: RestoreOperationPreview[],
  isSelecting: boolean,
): RestoreOperationPreview[] {
  const toggledPaths = new Set<string | undefined>(toggledFiles.map(({ path }) => path));
  const requiredPaths = new Set(toggledFiles.map(({ requires }) => requires));
  const counterparts = allFiles.filter(
    ({ path, requires }) => requiredPaths.has(path) || toggledPaths.has(requires),
  );
  return [...toggledFiles, ...counterparts.filter(({ state }) => state === "ready" || !isSelecting)];
}

export function useFileSelection(preview: RewindPreview | undefined): FileSelection {
  const [overrides, setOverrides] = useState<Record<string, boolean>>({});
  const unselectedPaths = new Set(preview?.unselectedPaths);
  return {
    isSelected: (file) =>
      overrides[getSelectionKey(file)] ?? (file.state === "ready" && !unselectedPaths.has(file.path)),
    setSelected(files, isSelected) {
      const affectedFiles = includeMoveCounterparts(preview?.files ?? [], files, isSelected);
      const newOverrides = Object.fromEntries(
        affectedFiles.map((file) => [getSelectionKey(file), isSelected]),
      );
      setOverrides({ ...overrides, ...newOverrides });
    },
  };
}
