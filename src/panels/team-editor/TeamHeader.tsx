import type { ReactNode } from "react";
import { runLeadActionRpc } from "../../contracts/leads";
import type { TeamView } from "../../contracts/teams";
import { callRpc } from "../api/rpc";
import { TeamStateBadge } from "../components/TeamStateBadge";
import { formatFileProblems, UnreadFileBanners } from "../components/UnreadFileBanners";
import { LeadJobList } from "../dashboard/OpenJobList";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { DialogButton } from "../ui/Dialog";
import { Inline } from "../ui/layout";
import { Section } from "../ui/Page";
import { useSurface } from "../ui/surface";
import { Text } from "../ui/Text";
import { DifferenceList } from "./DifferenceList";

interface TeamHeaderProps {
  view: TeamView;
  /** The title of a team that has no file yet. */
  draftTitle: string;
  hasEdits: boolean;
  /** There is nothing to apply. */
  isUpToDate: boolean;
}

/** The running team: its state, its orchestrator and its jobs. */
export function TeamHeader({ view, draftTitle, hasEdits, isUpToDate }: TeamHeaderProps): ReactNode {
  const { navigation } = useSurface();
  const { row, lead, relation, warnings } = view;
  const state = row?.state ?? "new";
  const activeAgentId = lead?.closed ? null : lead?.agentId;
  const primaryButtonKind = isUpToDate ? "accent" : "plain";

  async function resetLead(): Promise<void> {
    if (lead) await callRpc(runLeadActionRpc, { leadId: lead.id, action: "reset" });
  }

  const actions = activeAgentId && (
    <>
      <DialogButton label={t("editor.reset")}>
        <ConfirmDialog
          text={t("editor.resetHint")}
          successMessage={t("editor.resetDone")}
          onConfirm={resetLead}
        />
      </DialogButton>
      {navigation && (
        <Button
          kind={primaryButtonKind}
          icon="MessageSquare"
          label={t("editor.openOrchestrator")}
          onPress={() => navigation.openAgent({ agentId: activeAgentId })}
        />
      )}
    </>
  );
  return (
    <>
      <Section isPageHeading title={row?.home.title ?? (draftTitle || t("editor.newTeam"))} actions={actions}>
        <Inline>
          <TeamStateBadge state={state} />
          {hasEdits && <Badge icon="Pencil" label={t("editor.draft")} />}
          {row && (
            <Text variant="code" tone="muted" selectable>
              {row.file}
            </Text>
          )}
        </Inline>
        {relation && relation !== "home" && <Text tone="muted">{t(`editor.relation.${relation}`)}</Text>}
        {state !== "new" && state !== "applied" && (
          <Banner tone="warning" text={t(`editor.explain.${state}`)} />
        )}
        <DifferenceList differences={view.unapplied} />
        {lead && !activeAgentId && (
          <Banner tone="warning" text={t("editor.closed")}>
            <Button
              kind={primaryButtonKind}
              label={t("editor.bringBack")}
              successMessage={t("editor.resetDone")}
              onPress={resetLead}
            />
          </Banner>
        )}
        {row && warnings.length > 0 && (
          <Banner tone="warning" text={formatFileProblems(row.file, warnings)} />
        )}
        <UnreadFileBanners files={view.unread} />
      </Section>
      {lead && <LeadJobList leadId={lead.id} />}
    </>
  );
}
