import type { LibraryEntry, Teammate } from "../../../domain/teammate";

export interface EditableTeammate extends Omit<LibraryEntry, "id"> {
  /** Null for a teammate that has not been saved yet. */
  id: string | null;
}

/** A library entry, flattened into the fields of its form. */
export type TeammateFormValues = Teammate & Pick<LibraryEntry, "enabled" | "projectDirectories">;
export type TeammateFieldName = keyof TeammateFormValues;

/** Unsaved edits. A field is edited if its `local` value differs from its `base` value. */
export interface TeammateEdits {
  /** The stored values that the edits started from. */
  base: TeammateFormValues;
  local: TeammateFormValues;
}

export interface RebasedEdits extends TeammateEdits {
  /** The fields that were changed both locally and in storage. The user must resolve them. */
  conflictingFields: TeammateFieldName[];
}

/** Returns the retained-state key of the edits of `draftId`, which is a teammate's id if it has been saved. */
export function getEditsStateKey(draftId: string): string {
  return `edits:${draftId}`;
}

export function toFormValues({
  teammate,
  enabled,
  projectDirectories,
}: EditableTeammate): TeammateFormValues {
  return { ...teammate, enabled, projectDirectories };
}

export function toEntryFields(values: TeammateFormValues): Omit<EditableTeammate, "id" | "revision"> {
  const { enabled, projectDirectories, ...teammate } = values;
  return { enabled, projectDirectories, teammate };
}

export function listDifferingFields(
  first: TeammateFormValues,
  second: TeammateFormValues,
): TeammateFieldName[] {
  const fieldNames = Object.keys(first) as TeammateFieldName[];
  return fieldNames.filter((name) => JSON.stringify(first[name]) !== JSON.stringify(second[name]));
}

/** Applies `edits` on top of `storedValues`, which may have changed since the edits started. */
export function rebaseEdits(edits: TeammateEdits | null, storedValues: TeammateFormValues): RebasedEdits {
  if (!edits) return { base: storedValues, local: storedValues, conflictingFields: [] };
  const unsavedFields = listDifferingFields(edits.local, storedValues);
  const editedFields = listDifferingFields(edits.local, edits.base).filter((name) =>
    unsavedFields.includes(name),
  );

  function overlayEditedFields(source: TeammateFormValues): TeammateFormValues {
    return editedFields.reduce((values, name) => ({ ...values, [name]: source[name] }), storedValues);
  }

  const base = overlayEditedFields(edits.base);
  return {
    base,
    local: overlayEditedFields(edits.local),
    conflictingFields: listDifferingFields(base, storedValues),
  };
}
