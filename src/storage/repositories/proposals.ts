import { proposalRecordSchema, type ProposalRecord } from "../../domain/proposal";
import { Collection, type Store } from "../collection";

/** The latest proposal of each subject. */
export class ProposalRepository extends Collection<ProposalRecord> {
  constructor(store: Store) {
    super(store, {
      directory: "proposals",
      schema: proposalRecordSchema,
      isCached: true,
      topics: { proposals: true },
    });
  }
}
