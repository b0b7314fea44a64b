import type { ReactNode } from "react";
import {
  createConversationRpc,
  enhancePromptRpc,
  type OpenedConversation,
} from "../../../contracts/conversations";
import type { TeammateRow } from "../../../contracts/library";
import { cancelProposalRpc } from "../../../contracts/planner";
import { PROPOSAL_SUBJECTS } from "../../../contracts/teammate-proposals";
import { MAX_OBJECTIVE_LENGTH, type TaskMode } from "../../../domain/jobs/model";
import { findModel } from "../../../domain/provider";
import { useProposal, useProviders } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { buildOptionsWithDefault } from "../../components/ModelFields";
import { DismissProposalButton, isPlannerRunning, ProposalProgress } from "../../components/ProposalProgress";
import { StartPlannerButton } from "../../components/StartPlannerButton";
import { TaskModeField } from "../../components/TaskFields";
import { t } from "../../runtime/translation";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { createFieldBinder } from "../../ui/form";
import { Columns, Inline } from "../../ui/layout";
import { toOptions } from "../../ui/options";
import { Section } from "../../ui/Page";
import { Picker } from "../../ui/Picker";
import { Quote } from "../../ui/Quote";
import { TextField } from "../../ui/TextField";
import { useConversationForm } from "./useConversationForm";

const EMPTY_FORM = { message: "", mode: "complete" as TaskMode, effort: "", directory: "" };

function EnhancedPrompt({
  subject,
  onAccept,
}: {
  subject: string;
  onAccept: (prompt: string) => void;
}): ReactNode {
  const proposal = useProposal<string>(subject);
  const prompt = proposal?.state === "ready" && proposal.result;
  if (!prompt) return <ProposalProgress proposal={proposal} />;
  return (
    <Section title={t("teammates.enhanced")}>
      <Quote format="body" text={prompt} />
      <Inline>
        <Button
          label={t("teammates.useEnhanced")}
          onPress={() => callRpc(cancelProposalRpc, { subject }).then(() => onAccept(prompt))}
        />
        <DismissProposalButton subject={subject} />
      </Inline>
    </Section>
  );
}

export function NewConversationForm({ row }: { row: TeammateRow }): ReactNode {
  const { id: memberId, teammate } = row;
  const projectDirectories = row.kind === "library" ? row.projectDirectories : [];
  const { form, setForm, submit } = useConversationForm(`message:${memberId}`, EMPTY_FORM);
  const { message, mode } = form;
  const subject = PROPOSAL_SUBJECTS.prompt(memberId);
  const isEnhancing = isPlannerRunning(useProposal(subject));
  const provider = useProviders(projectDirectories[0])?.find(({ id }) => id === teammate.provider);
  const efforts = findModel(provider, teammate.model)?.thinkingOptions ?? [];
  // The teammate's settings may have changed since the effort and the directory were selected.
  const effort = efforts.find(({ id }) => id === form.effort)?.id;
  const directory = projectDirectories.includes(form.directory) ? form.directory : projectDirectories[0];
  const bindField = createFieldBinder({
    value: { ...form, effort: effort ?? "", directory: directory ?? "" },
    onChange: setForm,
  });

  function createConversation(idempotencyKey: string): Promise<OpenedConversation> {
    return callRpc(createConversationRpc, { memberId, message, mode, effort, directory, idempotencyKey });
  }

  function acceptPrompt(prompt: string): void {
    setForm((currentForm) => ({ ...currentForm, message: prompt }));
  }

  return (
    <Card isPadded>
      <TextField
        {...bindField("message", "firstMessage")}
        placeholder={t("teammates.firstMessageHint")}
        minLines={3}
        maxLength={MAX_OBJECTIVE_LENGTH}
      />
      <EnhancedPrompt subject={subject} onAccept={acceptPrompt} />
      {!!message && <TaskModeField {...bindField("mode", "taskMode")} />}
      <Columns>
        {efforts.length > 0 && (
          <Picker {...bindField("effort")} options={buildOptionsWithDefault(efforts, teammate.effort)} />
        )}
        {projectDirectories.length > 1 && (
          <Picker {...bindField("directory", "place")} options={toOptions(projectDirectories)} />
        )}
      </Columns>
      <StartPlannerButton
        isSecondary
        label={t("teammates.enhance")}
        isDisabled={!message.trim() || isEnhancing}
        onStart={(consents) => callRpc(enhancePromptRpc, { memberId, mode, request: message, consents })}
      >
        <Button
          kind="accent"
          label={t("teammates.newConversation")}
          onPress={() => submit(createConversation)}
        />
      </StartPlannerButton>
    </Card>
  );
}
