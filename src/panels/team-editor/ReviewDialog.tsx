import { useToast } from "@getpaseo/plugin/client/ui";
import type { ReactNode } from "react";
import { applyTeamRpc, openTeamRpc, reviewTeamRpc, type DraftProblem } from "../../contracts/teams";
import type { DraftTeam } from "../../domain/team-draft";
import type { LocalizedMessage } from "../../i18n/message";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { openTeamEditor } from "../components/team-navigation";
import { useConsentForm } from "../components/useConsentForm";
import { noop } from "../runtime/callbacks";
import { t, translateMessage } from "../runtime/translation";
import { Card, Row } from "../ui/Card";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { joinLabels } from "../ui/format";
import { Section } from "../ui/Page";
import { QueryBoundary } from "../ui/QueryBoundary";
import { useSurface } from "../ui/surface";
import { ApplyPlanSummary } from "./ApplyPlanSummary";
import { getFieldLabel } from "./DifferenceList";
import { isBlockingProblem } from "./draft-problems";
import type { EditorProps } from "./editor-props";

const WARNING_TOAST_DURATION_MS = 10_000;

function describeProblemLocation({ path }: DraftProblem, team: DraftTeam): string | undefined {
  const [section, roleIndex, fieldName] = path;
  if (section === "orchestrator" || section === "delegation") return t(`editor.${section}`);
  const role = section === "roles" ? team.roles[Number(roleIndex)] : undefined;
  return role && joinLabels(role.name, !!fieldName && getFieldLabel("role", String(fieldName)));
}

interface ProblemsSectionProps {
  problems: DraftProblem[];
  team: DraftTeam;
  /** If false, only the errors are listed. */
  canApply: boolean;
}

function ProblemsSection({ problems, team, canApply }: ProblemsSectionProps): ReactNode {
  if (problems.length === 0) return null;
  const visibleProblems = canApply ? problems : problems.filter(isBlockingProblem);
  return (
    <Section title={t(canApply ? "editor.worthKnowing" : "editor.fixFirst")}>
      <Card>
        {visibleProblems.map((problem, index) => (
          <Row
            key={index}
            icon={isBlockingProblem(problem) ? "CircleAlert" : "Info"}
            title={translateMessage(problem.message)}
            detail={describeProblemLocation(problem, team)}
          />
        ))}
      </Card>
    </Section>
  );
}

/** Shows what Apply will do, or the errors that prevent it. */
export function ReviewDialog({
  target,
  view,
  draftController,
  onApplied,
}: EditorProps & { onApplied: () => void }): ReactNode {
  const toast = useToast();
  const { navigation } = useSurface();
  const draft = draftController.history.present;
  const reviewQuery = useRpcQuery(reviewTeamRpc, { target, draft }, { shouldKeepPreviousData: true });
  // Mounting this query refreshes the page behind the dialog, because the review may find that the file has changed.
  useRpcQuery(openTeamRpc, { target });
  const plan = reviewQuery.data?.plan;
  const consentForm = useConsentForm(plan?.consents);
  // This ignores `isFetching`: the editor runs the same query, and its refetch must not disable the button during a
  // press.
  const isPlanCurrent = !!plan && reviewQuery.isFetchedAfterMount && !reviewQuery.isPlaceholderData;

  function showAppliedToast(warnings: LocalizedMessage[]): void {
    const text = [t("editor.applied"), ...warnings.map(translateMessage)].join("\n");
    if (warnings.length > 0) toast.show(text, { variant: "warning", durationMs: WARNING_TOAST_DURATION_MS });
    else toast.show(text, { variant: "success" });
  }

  function refetchAndRethrow(error: unknown): never {
    reviewQuery.refetch().catch(noop);
    throw error;
  }

  async function applyTeam(): Promise<void> {
    if (!plan) return;
    const input = { target, draft, seen: plan.seen, consents: consentForm.grantedIds };
    const { workspaceId, warnings } = await draftController
      .runAndReload(() => callRpc(applyTeamRpc, input))
      .catch(refetchAndRethrow);
    showAppliedToast(warnings);
    onApplied();
    const isInTeamWorkspace = !!view.relation && "workspaceId" in target;
    if (!isInTeamWorkspace) openTeamEditor({ workspaceId }, navigation);
  }

  return (
    <ConfirmDialog
      hasLongContent
      confirmLabel={t("editor.apply")}
      isConfirmDisabled={!isPlanCurrent || !consentForm.isComplete}
      onConfirm={applyTeam}
    >
      <QueryBoundary query={reviewQuery}>
        {({ problems }) => (
          <>
            {plan && plan.consents.length > 0 && (
              <Section title={t("editor.agreeFirst")}>
                <Card isPadded>{consentForm.checkboxes}</Card>
              </Section>
            )}
            <ProblemsSection problems={problems} team={draft.team} canApply={!!plan} />
            {plan && <ApplyPlanSummary plan={plan} />}
          </>
        )}
      </QueryBoundary>
    </ConfirmDialog>
  );
}
