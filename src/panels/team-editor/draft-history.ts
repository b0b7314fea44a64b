import type { Draft } from "../../domain/team-draft";

const MAX_UNDO_STEPS = 100;
/** Edits of one field that are less than this far apart form one undo step. */
const EDIT_MERGE_INTERVAL_MS = 1500;

interface FieldEdit {
  fieldPath: string;
  editedAt: number;
}

export interface DraftHistory {
  past: Draft[];
  present: Draft;
  future: Draft[];
  /** The user produced `present` in this editor, so it must be saved. */
  isLocalEdit: boolean;
  lastFieldEdit?: FieldEdit;
}

type DraftHistoryAction =
  | { type: "edit"; draft: Draft; fieldEdit?: FieldEdit }
  /** Accepts a draft from elsewhere, such as a planner or another device, as a step that can be undone. */
  | { type: "receive"; draft: Draft }
  | { type: "reset"; draft: Draft }
  | { type: "undo" }
  | { type: "redo" };

export function createDraftHistory(present: Draft): DraftHistory {
  return { past: [], present, future: [], isLocalEdit: false };
}

function shouldMergeEdits(previousEdit?: FieldEdit, nextEdit?: FieldEdit): boolean {
  if (!previousEdit || previousEdit.fieldPath !== nextEdit?.fieldPath) return false;
  return nextEdit.editedAt - previousEdit.editedAt < EDIT_MERGE_INTERVAL_MS;
}

export function reduceDraftHistory(history: DraftHistory, action: DraftHistoryAction): DraftHistory {
  const { past, present, future, lastFieldEdit } = history;
  const pastWithPresent = [...past, present].slice(-MAX_UNDO_STEPS);
  switch (action.type) {
    case "edit":
      return {
        past: shouldMergeEdits(lastFieldEdit, action.fieldEdit) ? past : pastWithPresent,
        present: action.draft,
        future: [],
        isLocalEdit: true,
        lastFieldEdit: action.fieldEdit,
      };
    case "receive": {
      if (JSON.stringify(action.draft) === JSON.stringify(present)) return history;
      // Steps that were based on another version of the file cannot be restored.
      const isSameFileVersion = action.draft.hash === present.hash;
      return { ...createDraftHistory(action.draft), past: isSameFileVersion ? pastWithPresent : [] };
    }
    case "reset":
      return createDraftHistory(action.draft);
    case "undo": {
      const previousDraft = past[past.length - 1];
      if (!previousDraft) return history;
      return {
        past: past.slice(0, -1),
        present: previousDraft,
        future: [present, ...future],
        isLocalEdit: true,
      };
    }
    case "redo": {
      const [nextDraft, ...laterDrafts] = future;
      if (!nextDraft) return history;
      return { past: pastWithPresent, present: nextDraft, future: laterDrafts, isLocalEdit: true };
    }
  }
}
