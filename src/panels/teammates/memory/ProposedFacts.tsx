import type { ReactNode } from "react";
import { saveSelectedFactsRpc, type LearnedFacts } from "../../../contracts/memory";
import type { Proposal } from "../../../domain/proposal";
import { callRpc } from "../../api/rpc";
import { DismissProposalButton } from "../../components/ProposalProgress";
import { t } from "../../runtime/translation";
import { useRetainedState } from "../../runtime/useRetainedState";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { joinLabels } from "../../ui/format";
import { FormActions } from "../../ui/layout";
import { Section } from "../../ui/Page";
import { Text } from "../../ui/Text";
import { Checkbox } from "../../ui/toggles";
import { findScopeLabel, useScopeOptions } from "./fact-scopes";

interface ProposedFactsProps {
  memberId: string;
  proposal: Proposal;
  learnedFacts: LearnedFacts;
}

export function ProposedFacts({ memberId, proposal, learnedFacts }: ProposedFactsProps): ReactNode {
  const { agentId, id: subject } = proposal;
  const { facts } = learnedFacts;
  // A fact that would overwrite another starts deselected.
  const initialSelection = facts.map(({ replaces }) => !replaces);
  const [selection, setSelection] = useRetainedState(`selected-facts:${agentId}`, initialSelection);
  const scopeOptions = useScopeOptions();
  const selectedIndexes = selection.flatMap((isSelected, index) => (isSelected ? [index] : []));

  function setFactSelected(factIndex: number, isSelected: boolean): void {
    setSelection(selection.map((wasSelected, index) => (index === factIndex ? isSelected : wasSelected)));
  }

  return (
    <Section
      title={t("teammates.proposed")}
      hint={t("teammates.readOf", { read: learnedFacts.read, of: learnedFacts.of })}
    >
      <Card isPadded>
        {facts.map(({ key, content, projectId, replaces }, index) => (
          <Checkbox
            key={index}
            label={`${key}: ${content}`}
            hint={joinLabels(
              findScopeLabel(scopeOptions, projectId),
              replaces && t("teammates.replaces", { key: replaces.key, content: replaces.content }),
            )}
            value={selection[index] ?? false}
            onChange={(isSelected) => setFactSelected(index, isSelected)}
          />
        ))}
        {facts.length === 0 && <Text tone="muted">{t("teammates.nothingLearned")}</Text>}
        <FormActions>
          <DismissProposalButton subject={subject} />
          <Button
            kind="accent"
            label={t("teammates.saveSelected")}
            successMessage={t("ui.saved")}
            isDisabled={selectedIndexes.length === 0}
            onPress={() => callRpc(saveSelectedFactsRpc, { memberId, agentId, selectedIndexes })}
          />
        </FormActions>
      </Card>
    </Section>
  );
}
