import { z } from "zod";
import type { Consent } from "../../domain/permissions";
import { Collection, type Store } from "../collection";

const grantedConsentSchema = z.object({ id: z.string(), grantedAt: z.number() });

/** The consents that the user has granted on this host. */
export class ConsentRepository extends Collection<z.infer<typeof grantedConsentSchema>> {
  constructor(store: Store) {
    super(store, {
      directory: "consents",
      schema: grantedConsentSchema,
      isCached: true,
      topics: { consents: true },
    });
  }

  /** Returns those of `consents` that the user has not granted, each once. */
  listMissing(consents: Consent[]): Consent[] {
    const consentsById = new Map(consents.map((consent) => [consent.id, consent]));
    return [...consentsById.values()].filter(({ id }) => !this.find(id));
  }

  grant(consents: Pick<Consent, "id">[], now: number): void {
    for (const { id } of consents) this.save({ id, grantedAt: now });
  }
}
