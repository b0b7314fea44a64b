import { useState, type ReactNode } from "react";
import type { ProposalStart } from "../../contracts/planner";
import type { Consent } from "../../domain/permissions";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { FormActions } from "../ui/layout";
import { useAction } from "../ui/useAction";
import { useConsentForm } from "./useConsentForm";

interface StartPlannerButtonProps {
  label: string;
  onStart: (consentIds: string[]) => Promise<ProposalStart>;
  onStarted?: () => void;
  isDisabled?: boolean;
  /** Renders a plain button before `children`, for a form whose primary button is one of them. */
  isSecondary?: boolean;
  /** The form's other buttons. */
  children?: ReactNode;
}

/** Starts a planner. If the server requires consents first, shows a checkbox for each. */
export function StartPlannerButton(props: StartPlannerButtonProps): ReactNode {
  const { label, onStart, onStarted, isDisabled, isSecondary, children } = props;
  const [requiredConsents, setRequiredConsents] = useState<Consent[]>([]);
  const consentForm = useConsentForm(requiredConsents);

  async function startPlanner(): Promise<void> {
    const { consents } = await onStart(consentForm.grantedIds);
    if (consents.length > 0) setRequiredConsents(consents);
    else onStarted?.();
  }

  const { run, isPending, errorMessage } = useAction(startPlanner, { isErrorInline: true });
  return (
    <>
      {consentForm.checkboxes}
      {errorMessage && <Banner tone="danger" text={errorMessage} />}
      <FormActions>
        {!isSecondary && children}
        <Button
          kind={isSecondary ? "plain" : "accent"}
          icon="Sparkles"
          label={label}
          isDisabled={isDisabled || !consentForm.isComplete}
          isPending={isPending}
          onPress={run}
        />
        {isSecondary && children}
      </FormActions>
    </>
  );
}
