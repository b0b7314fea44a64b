import type { ScrollView } from "@getpaseo/plugin/client/ui";
import { useRef, useState, type ReactNode } from "react";
import {
  discardDraftRpc,
  keepDraftRpc,
  reviewTeamRpc,
  type Target,
  type TeamView,
} from "../../contracts/teams";
import type { Draft } from "../../domain/team-draft";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { formatError, t } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Button, type ButtonProps } from "../ui/Button";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { DialogButton, DialogProvider } from "../ui/Dialog";
import { Inline } from "../ui/layout";
import { Page, Section } from "../ui/Page";
import { useDebouncedValue } from "../ui/useDebouncedValue";
import { DifferenceList } from "./DifferenceList";
import type { EditorProps } from "./editor-props";
import { GoalSection } from "./GoalSection";
import { PlannerRequestDialog } from "./PlannerRequestDialog";
import { PlannerResult } from "./PlannerResult";
import { ReviewDialog } from "./ReviewDialog";
import { RolesSection } from "./RolesSection";
import { TeamHeader } from "./TeamHeader";
import { TeamSettingsSection } from "./TeamSettingsSection";
import { useDraftController } from "./useDraftController";

function DiscardDraftButton(props: EditorProps & Pick<ButtonProps, "label" | "kind">): ReactNode {
  const { target, view, draftController, label, kind } = props;
  return (
    <DialogButton kind={kind} label={label}>
      <ConfirmDialog
        isDestructive
        title={t("editor.discardTitle")}
        text={t(view.row ? "editor.discardEdits" : "editor.discardNew")}
        confirmLabel={t("editor.discard")}
        onConfirm={() => draftController.runAndReload(() => callRpc(discardDraftRpc, { target }))}
      />
    </DialogButton>
  );
}

/** Shown if the team file has changed since the draft was started. */
function FileConflictSection(props: EditorProps): ReactNode {
  const { target, view, draftController } = props;
  if (!view.conflict) return null;
  return (
    <Section title={t("editor.conflict")} hint={t("editor.conflictHint")}>
      <DifferenceList differences={view.conflict} />
      <Inline>
        <Button
          label={t("editor.keepDraft")}
          onPress={() => draftController.runAndReload(() => callRpc(keepDraftRpc, { target }))}
        />
        <DiscardDraftButton {...props} label={t("editor.useFile")} />
      </Inline>
    </Section>
  );
}

function EditorFooter({
  hasEdits,
  onReview,
  ...editorProps
}: EditorProps & { hasEdits: boolean; onReview: () => void }): ReactNode {
  const { history, undo, redo } = editorProps.draftController;
  return (
    <Inline gap={2}>
      <Button
        isIconOnly
        icon="Undo2"
        label={t("editor.undo")}
        isDisabled={history.past.length === 0}
        onPress={undo}
      />
      <Button
        isIconOnly
        icon="Redo2"
        label={t("editor.redo")}
        isDisabled={history.future.length === 0}
        onPress={redo}
      />
      <Inline gap={4} style={{ marginLeft: "auto" }}>
        {hasEdits && <DiscardDraftButton {...editorProps} kind="quiet" label={t("editor.discard")} />}
        <Button kind="accent" label={t("editor.review")} onPress={onReview} />
      </Inline>
    </Inline>
  );
}

interface TeamEditorProps {
  target: Target;
  view: TeamView;
  storedDraft: Draft;
  toolbar: ReactNode;
}

export function TeamEditor({ target, view, storedDraft, toolbar }: TeamEditorProps): ReactNode {
  const draftController = useDraftController(target, storedDraft, view.savedBy);
  const { history, saveError } = draftController;
  const draft = history.present;
  const scrollViewRef = useRef<ScrollView>(null);
  // This state is outside the footer, because an Apply that fails halfway unmounts the footer and must stay retryable.
  const [isReviewOpen, setIsReviewOpen] = useState(false);
  const reviewInput = useDebouncedValue({ target, draft });
  const problems =
    useRpcQuery(reviewTeamRpc, reviewInput, { shouldKeepPreviousData: true }).data?.problems ?? [];
  const editorProps = { target, view, draftController };
  const sectionProps = { team: draft.team, onEdit: draftController.editTeam, problems, view };
  const hasEdits = view.edited || history.isLocalEdit;
  const isUpToDate = !hasEdits && view.row?.state === "applied" && !!view.lead;

  /** The next step after Apply, opening the orchestrator, is at the top. */
  function scrollToTop(): void {
    scrollViewRef.current?.scrollTo({ y: 0, animated: false });
  }

  return (
    <Page
      scrollViewRef={scrollViewRef}
      footer={
        !isUpToDate && (
          <EditorFooter {...editorProps} hasEdits={hasEdits} onReview={() => setIsReviewOpen(true)} />
        )
      }
    >
      {toolbar}
      <TeamHeader
        view={view}
        draftTitle={draft.team.orchestrator.workspace}
        hasEdits={hasEdits}
        isUpToDate={isUpToDate}
      />
      {!!saveError && (
        <Banner tone="danger" text={t("editor.notSaved", { cause: formatError(saveError) })}>
          <Button label={t("ui.retry")} onPress={draftController.flush} />
        </Banner>
      )}
      <FileConflictSection {...editorProps} />
      <GoalSection {...sectionProps}>
        <DialogButton kind="quiet" icon="Sparkles" label={t("editor.ask.edit")}>
          <PlannerRequestDialog {...editorProps} kind="edit" />
        </DialogButton>
      </GoalSection>
      <PlannerResult subject={view.subject} />
      <RolesSection {...sectionProps}>
        <DialogButton icon="Sparkles" label={t("editor.ask.role")}>
          <PlannerRequestDialog {...editorProps} kind="role" />
        </DialogButton>
      </RolesSection>
      <PlannerResult isForRole subject={view.subject} />
      <TeamSettingsSection {...sectionProps} />
      {isReviewOpen && (
        <DialogProvider title={t("editor.review")} onClose={() => setIsReviewOpen(false)}>
          <ReviewDialog {...editorProps} onApplied={scrollToTop} />
        </DialogProvider>
      )}
    </Page>
  );
}
