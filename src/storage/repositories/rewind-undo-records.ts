import { z } from "zod";
import { restoreOperationSchema, type RestoreOperation } from "../../domain/snapshots";
import { Collection, type Store } from "../collection";

const undoRecordSchema = z.object({
  /** The `tryId` of the try that was rewound. */
  id: z.string(),
  /** The operations that undo its rewinds. */
  moves: z.array(restoreOperationSchema),
  /** The operations that restore the work that an undo overwrote. */
  recoveryMoves: z.array(restoreOperationSchema).default([]),
});

const FIELDS_BY_LIST = { undo: "moves", recovery: "recoveryMoves" } as const;

export type OperationList = keyof typeof FIELDS_BY_LIST;

interface OperationListUpdate {
  /** Each replaces the stored operation with the same path. */
  addedOperations?: RestoreOperation[];
  removedPaths?: string[];
}

export class RewindUndoRepository extends Collection<z.infer<typeof undoRecordSchema>> {
  constructor(store: Store) {
    super(store, {
      directory: "rewinds",
      schema: undoRecordSchema,
      isCached: false,
      topics: { rewinds: true },
    });
  }

  listOperations(tryId: string, list: OperationList): RestoreOperation[] {
    return this.find(tryId)?.[FIELDS_BY_LIST[list]] ?? [];
  }

  /** Removes the try's record once both of its lists are empty. */
  updateOperations(
    tryId: string,
    list: OperationList,
    { addedOperations = [], removedPaths = [] }: OperationListUpdate,
  ): void {
    const field = FIELDS_BY_LIST[list];
    const previousRecord = this.find(tryId) ?? { id: tryId, moves: [], recoveryMoves: [] };
    const obsoletePaths = new Set([...removedPaths, ...addedOperations.map(({ path }) => path)]);
    const retainedOperations = previousRecord[field].filter(({ path }) => !obsoletePaths.has(path));
    const record = { ...previousRecord, [field]: [...retainedOperations, ...addedOperations] };
    if (record.moves.length === 0 && record.recoveryMoves.length === 0) {
      this.remove(tryId);
    } else {
      this.save(record);
    }
  }
}
