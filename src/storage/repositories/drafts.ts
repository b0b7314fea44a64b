import type { TeamRef } from "../../contracts/teams";
import { storedDraftSchema, type StoredDraft } from "../../domain/team-draft";
import { Collection, type Store } from "../collection";

type DraftInput = Pick<StoredDraft, "draft" | "id" | "projectId"> & Partial<StoredDraft>;

/** The unsaved edits of teams, by subject. */
export class DraftRepository extends Collection<StoredDraft> {
  constructor(store: Store) {
    super(store, {
      directory: "drafts",
      schema: storedDraftSchema,
      isCached: true,
      topics: { drafts: true },
    });
  }

  /** By default, the draft counts as modified and as saved by no editor. */
  saveDraft({ isUnmodified = false, savedBy = "", ...fields }: DraftInput): void {
    this.save({ ...fields, isUnmodified, savedBy });
  }

  isModified(subject: string): boolean {
    return this.find(subject)?.isUnmodified === false;
  }

  listByFile({ projectId, file }: TeamRef): StoredDraft[] {
    return this.list().filter((stored) => stored.projectId === projectId && stored.draft.file === file);
  }
}
