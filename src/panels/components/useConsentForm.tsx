import { useState, type ReactNode } from "react";
import type { Consent } from "../../domain/permissions";
import { t, translateMessage } from "../runtime/translation";
import { toggleItem } from "../ui/options";
import { Checkbox } from "../ui/toggles";

interface ConsentForm {
  grantedIds: string[];
  /** Every required consent is checked. */
  isComplete: boolean;
  checkboxes: ReactNode;
}

export function useConsentForm(requiredConsents: Consent[] = []): ConsentForm {
  const [grantedIds, setGrantedIds] = useState<string[]>([]);
  const checkboxes = requiredConsents.map(({ id, question }) => (
    <Checkbox
      key={id}
      label={translateMessage(question)}
      hint={t("ui.askedOnce")}
      value={grantedIds.includes(id)}
      onChange={() => setGrantedIds(toggleItem(grantedIds, id))}
    />
  ));
  const isComplete = requiredConsents.every(({ id }) => grantedIds.includes(id));
  return { grantedIds, isComplete, checkboxes };
}
