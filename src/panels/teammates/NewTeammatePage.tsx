import { useState, type ReactNode } from "react";
import {
  draftTeammateRpc,
  importAgentFileRpc,
  listAgentFilesRpc,
  TEAMMATE_PRESETS,
  type TeammateDraft,
} from "../../contracts/library";
import { cancelProposalRpc, MAX_REQUEST_LENGTH } from "../../contracts/planner";
import { PROPOSAL_SUBJECTS } from "../../contracts/teammate-proposals";
import {
  teammateSchema,
  type ImportedTeammate,
  type LibraryEntry,
  type Teammate,
} from "../../domain/teammate";
import type { LocalizedMessage } from "../../i18n/message";
import { useProposal, useProviders } from "../api/queries";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { isPlannerRunning, ProposalProgress } from "../components/ProposalProgress";
import { StartPlannerButton } from "../components/StartPlannerButton";
import { setTeammatesRoute } from "../components/teammates-navigation";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { WarningsBanner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { Card, Row } from "../ui/Card";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { DialogTrigger } from "../ui/Dialog";
import { createFieldBinder } from "../ui/form";
import { Inline } from "../ui/layout";
import { findOptionOrFirst } from "../ui/options";
import { Page, Section } from "../ui/Page";
import { Picker } from "../ui/Picker";
import { TextField } from "../ui/TextField";
import { createNoProjectOption, useProjectOptions } from "./project-options";
import { TeammateSettingsPage } from "./settings/TeammateSettingsPage";
import { useSaveTeammate } from "./settings/useSaveTeammate";

const DRAFT_SUBJECT = PROPOSAL_SUBJECTS.draft;
const CREATION_METHOD_ICONS = { fill: "Pencil", quick: "Zap", import: "FileDown" };

interface NewTeammateDraft extends TeammateDraft {
  /** Warnings from an import. */
  notes?: LocalizedMessage[];
}

function createEmptyTeammate(provider: string | undefined): Teammate {
  // The schema supplies the defaults, but rejects an empty name.
  const teammate = teammateSchema.parse({ name: "-", authority: "guided", provider });
  return { ...teammate, name: "" };
}

function QuickCreateDialog({ draft }: { draft: NewTeammateDraft }): ReactNode {
  const [teammate, setTeammate] = useState(draft.teammate);
  const bindField = createFieldBinder({ value: teammate, onChange: setTeammate });
  const saveTeammate = useSaveTeammate();

  async function createTeammate(): Promise<void> {
    const { id } = await saveTeammate({ ...draft, teammate });
    setTeammatesRoute({ id, tab: "settings" });
  }

  return (
    <ConfirmDialog
      confirmLabel={t("ui.save")}
      isConfirmDisabled={!teammate.name.trim()}
      onConfirm={createTeammate}
    >
      <TextField autoFocus {...bindField("name")} />
      <TextField {...bindField("description", "purpose")} minLines={2} />
    </ConfirmDialog>
  );
}

interface ImportDialogProps {
  projectId: string | null;
  onImport: (importedTeammate: ImportedTeammate) => void;
}

function ImportDialog({ projectId, onImport }: ImportDialogProps): ReactNode {
  const [path, setPath] = useState("");
  const agentFiles = useRpcQuery(listAgentFilesRpc, { projectId }).data ?? [];
  const options = agentFiles.map((file) => ({ value: file.path, label: file.name, detail: file.path }));
  return (
    <ConfirmDialog
      confirmLabel={t("teammates.review")}
      isConfirmDisabled={!path.trim()}
      onConfirm={() => callRpc(importAgentFileRpc, { path: path.trim() }).then(onImport)}
    >
      {options.length > 0 && (
        <Picker label={t("teammates.found")} options={options} value={path} onChange={setPath} />
      )}
      <TextField
        label={t("ui.field.path")}
        placeholder="~/.claude/agents/reviewer.md"
        value={path}
        onChange={setPath}
      />
    </ConfirmDialog>
  );
}

interface CreationMethodRowProps {
  method: keyof typeof CREATION_METHOD_ICONS;
  onPress: () => void;
}

function CreationMethodRow({ method, onPress }: CreationMethodRowProps): ReactNode {
  return (
    <Row
      icon={CREATION_METHOD_ICONS[method]}
      title={t(`teammates.way.${method}`)}
      detail={t(`teammates.wayHint.${method}`)}
      onPress={onPress}
    />
  );
}

function CreationMethodsPage({ onDraft }: { onDraft: (draft: NewTeammateDraft) => void }): ReactNode {
  const [form, setForm] = useRetainedState<{ request: string; project?: string }>("new-teammate-request", {
    request: "",
  });
  const projectOptions = [...useProjectOptions("projectId"), createNoProjectOption()];
  const { value: projectValue, detail: projectDirectory } = findOptionOrFirst(projectOptions, form.project)!;
  const projectId = projectValue || null;
  const bindField = createFieldBinder({ value: { ...form, project: projectValue }, onChange: setForm });
  const proposal = useProposal(DRAFT_SUBJECT);
  const readyProvider = useProviders(projectDirectory)?.find(({ isReady }) => isReady);
  const emptyDraft = {
    teammate: createEmptyTeammate(readyProvider?.id),
    projectDirectories: projectDirectory ? [projectDirectory] : [],
  };
  return (
    <Page>
      <Section isPageHeading title={t("teammates.new")} hint={t("teammates.newHint")} />
      <Picker {...bindField("project")} options={projectOptions} />
      <Section title={t("teammates.withAi")}>
        <Card isPadded>
          <TextField {...bindField("request", "describe")} minLines={3} maxLength={MAX_REQUEST_LENGTH} />
          <Inline>
            {TEAMMATE_PRESETS.map((preset) => (
              <Button
                key={preset}
                label={t(`library.presets.${preset}.label`)}
                onPress={() => setForm({ ...form, request: t(`library.presets.${preset}.request`) })}
              />
            ))}
          </Inline>
          <ProposalProgress proposal={proposal} />
          {!isPlannerRunning(proposal) && (
            <StartPlannerButton
              label={t("teammates.generate")}
              isDisabled={!form.request.trim()}
              onStart={(consents) =>
                callRpc(draftTeammateRpc, { request: form.request, projectId, consents })
              }
            />
          )}
        </Card>
      </Section>
      <Card>
        <CreationMethodRow method="fill" onPress={() => onDraft(emptyDraft)} />
        <DialogTrigger
          title={t("teammates.way.quick")}
          renderControl={(openDialog) => <CreationMethodRow method="quick" onPress={openDialog} />}
        >
          <QuickCreateDialog draft={emptyDraft} />
        </DialogTrigger>
        <DialogTrigger
          title={t("teammates.way.import")}
          renderControl={(openDialog) => <CreationMethodRow method="import" onPress={openDialog} />}
        >
          <ImportDialog
            projectId={projectId}
            onImport={(importedTeammate) => onDraft({ ...emptyDraft, ...importedTeammate })}
          />
        </DialogTrigger>
      </Card>
    </Page>
  );
}

/** Offers the creation methods until there is a draft, from the user or from a planner, and then edits that draft. */
export function NewTeammatePage(): ReactNode {
  const [manualDraft, setManualDraft] = useRetainedState<NewTeammateDraft | null>("new-teammate-draft", null);
  const storedProposal = useProposal<NewTeammateDraft>(DRAFT_SUBJECT);
  const proposal = manualDraft ? undefined : storedProposal;
  const draft = manualDraft ?? proposal?.result;
  if (!draft) return <CreationMethodsPage onDraft={setManualDraft} />;

  async function handleFinish(savedEntry?: LibraryEntry): Promise<void> {
    if (savedEntry) setTeammatesRoute({ id: savedEntry.id });
    if (manualDraft) setManualDraft(null);
    else await callRpc(cancelProposalRpc, { subject: DRAFT_SUBJECT });
  }

  return (
    <TeammateSettingsPage
      draftId={proposal?.agentId ?? "new"}
      entry={{ ...draft, id: null, revision: 0, enabled: true }}
      onFinish={handleFinish}
    >
      <Section
        isPageHeading
        title={t(draft.teammate.name ? "teammates.review" : "teammates.new")}
        hint={t("teammates.reviewHint")}
      />
      <ProposalProgress proposal={proposal} />
      <WarningsBanner warnings={draft.notes} />
    </TeammateSettingsPage>
  );
}
