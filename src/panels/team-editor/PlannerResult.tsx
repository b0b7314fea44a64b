import type { ReactNode } from "react";
import type { Difference } from "../../domain/team-differences";
import { useProposal } from "../api/queries";
import { DismissProposalButton, ProposalProgress } from "../components/ProposalProgress";
import { t } from "../runtime/translation";
import { Section } from "../ui/Page";
import { DifferenceList } from "./DifferenceList";

interface PlannerResultProps {
  subject: string;
  /**
   * Shows only proposals of the kind `role`, instead of all others, so that each appears near the button that
   * started it.
   */
  isForRole?: boolean;
}

/** Shows the planner's progress, and then its changes to the draft. */
export function PlannerResult({ subject, isForRole = false }: PlannerResultProps): ReactNode {
  const proposal = useProposal<Difference[]>(subject);
  const isRoleProposal = proposal?.kind === "role";
  if (!proposal || isRoleProposal !== isForRole) return null;
  const differences = proposal.state === "ready" && proposal.kind !== "team" && proposal.result;
  return (
    <>
      <ProposalProgress proposal={proposal} />
      {differences && (
        <Section
          title={t(differences.length > 0 ? "editor.plannerChanged" : "editor.plannerKept")}
          hint={proposal.request}
          actions={<DismissProposalButton subject={subject} />}
        >
          <DifferenceList differences={differences} />
        </Section>
      )}
    </>
  );
}
