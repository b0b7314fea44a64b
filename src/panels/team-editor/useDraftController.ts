import { useCallback, useEffect, useReducer, useState } from "react";
import { useDebouncedCallback } from "use-debounce";
import { openTeamRpc, saveDraftRpc, type Target } from "../../contracts/teams";
import type { Draft, DraftTeam } from "../../domain/team-draft";
import { callRpc } from "../api/rpc";
import { noop } from "../runtime/callbacks";
import { createDraftHistory, reduceDraftHistory, type DraftHistory } from "./draft-history";

const SAVE_DELAY_MS = 250;

export interface DraftController {
  history: DraftHistory;
  /** `fieldPath` identifies the field being typed in, so that consecutive keystrokes form one undo step. */
  editTeam: (team: DraftTeam, fieldPath?: string) => void;
  undo: () => void;
  redo: () => void;
  /** Resolves once the server has every edit. */
  flush: () => Promise<void>;
  /** Runs `operation`, which replaces the stored draft, and then resets the history to the new stored draft. */
  runAndReload: <Value>(operation: () => Promise<Value>) => Promise<Value>;
  saveError: unknown;
}

interface DraftSaver {
  editorId: string;
  /** Sets the draft that the next `flush` saves, or clears it. */
  setUnsavedDraft: (draft: Draft | undefined) => void;
  flush: () => Promise<void>;
}

/** Saves run in sequence, so an older draft never overwrites a newer one. The next `flush` retries a failed save. */
function createDraftSaver(target: Target, setSaveError: (error: unknown) => void): DraftSaver {
  const editorId = String(Math.random());
  let unsavedDraft: Draft | undefined;
  let lastSave = Promise.resolve();

  async function saveDraft(): Promise<void> {
    const draft = unsavedDraft;
    if (!draft) return;
    await callRpc(saveDraftRpc, { target, draft, editor: editorId });
    if (unsavedDraft === draft) unsavedDraft = undefined;
  }

  return {
    editorId,
    setUnsavedDraft(draft) {
      unsavedDraft = draft;
    },
    flush() {
      const currentSave = lastSave.then(saveDraft);
      lastSave = currentSave.then(() => setSaveError(null), setSaveError);
      return currentSave;
    },
  };
}

/**
 * The server stores the draft, so it outlives the screen and the app. Only the undo history is local.
 * `lastEditorId` identifies the editor that saved `storedDraft`.
 */
export function useDraftController(
  target: Target,
  storedDraft: Draft,
  lastEditorId: string,
): DraftController {
  const [history, dispatch] = useReducer(reduceDraftHistory, storedDraft, createDraftHistory);
  const [saveError, setSaveError] = useState<unknown>(null);
  const [saver] = useState(() => createDraftSaver(target, setSaveError));
  const { present, isLocalEdit } = history;
  // A failure is reported through `saveError`.
  const flushInBackground = useCallback(() => {
    saver.flush().catch(noop);
  }, [saver]);
  const scheduleFlush = useDebouncedCallback(flushInBackground, SAVE_DELAY_MS);

  useEffect(() => {
    if (lastEditorId !== saver.editorId) dispatch({ type: "receive", draft: storedDraft });
  }, [storedDraft, lastEditorId, saver]);
  useEffect(() => {
    saver.setUnsavedDraft(isLocalEdit ? present : undefined);
    scheduleFlush();
  }, [present, isLocalEdit, saver, scheduleFlush]);
  // Saves the last edits on unmount.
  useEffect(() => flushInBackground, [flushInBackground]);

  function editTeam(team: DraftTeam, fieldPath?: string): void {
    const fieldEdit = fieldPath ? { fieldPath, editedAt: Date.now() } : undefined;
    dispatch({ type: "edit", draft: { ...present, team }, fieldEdit });
  }

  function flush(): Promise<void> {
    scheduleFlush.cancel();
    return saver.flush();
  }

  async function runAndReload<Value>(operation: () => Promise<Value>): Promise<Value> {
    await flush();
    const result = await operation();
    // The operation has succeeded, so a failed reload is not its error.
    const view = await callRpc(openTeamRpc, { target }).catch(() => undefined);
    if (view?.draft) dispatch({ type: "reset", draft: view.draft });
    return result;
  }

  return {
    history,
    editTeam,
    undo: () => dispatch({ type: "undo" }),
    redo: () => dispatch({ type: "redo" }),
    flush,
    runAndReload,
    saveError,
  };
}
