import { z } from "zod";
import { delegationSettingsSchema, type DelegationSettings } from "../../domain/team";
import { Collection, type Store } from "../collection";

const RECORD_ID = "lead";
const leadDefaultsSchema = z.object({ id: z.string(), delegationSettings: delegationSettingsSchema });

/** The delegation settings that a one-off lead starts with. */
export class LeadDefaultsRepository extends Collection<z.infer<typeof leadDefaultsSchema>> {
  constructor(store: Store) {
    super(store, {
      directory: "defaults",
      schema: leadDefaultsSchema,
      isCached: true,
      topics: { defaults: true },
    });
  }

  getSettings(): DelegationSettings {
    const storedSettings = this.find(RECORD_ID)?.delegationSettings;
    return storedSettings ?? delegationSettingsSchema.parse({ mode: "manual", writers: "one" });
  }

  saveSettings(delegationSettings: DelegationSettings): void {
    this.save({ id: RECORD_ID, delegationSettings });
  }
}
