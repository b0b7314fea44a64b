import { useState, type ReactNode } from "react";
import type { TeammateRow } from "../../../contracts/library";
import { deleteFactRpc, listFactsRpc, type LearnedFacts } from "../../../contracts/memory";
import { PROPOSAL_SUBJECTS } from "../../../contracts/teammate-proposals";
import type { Fact } from "../../../domain/memory";
import type { LibraryEntry } from "../../../domain/teammate";
import { useProposal } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { useRpcQuery } from "../../api/useRpcQuery";
import { isPlannerRunning, ProposalProgress } from "../../components/ProposalProgress";
import { t } from "../../runtime/translation";
import { useRetainedState } from "../../runtime/useRetainedState";
import { Badge } from "../../ui/Badge";
import { Banner } from "../../ui/Banner";
import { Button } from "../../ui/Button";
import { Card, Row } from "../../ui/Card";
import { DeleteButton } from "../../ui/ConfirmDialog";
import { DialogButton, DialogProvider } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { Fill, Inline, Stack } from "../../ui/layout";
import { usePaging } from "../../ui/PagedList";
import { QueryBoundary } from "../../ui/QueryBoundary";
import { SearchField } from "../../ui/search";
import { Text } from "../../ui/Text";
import { Switch } from "../../ui/toggles";
import { useAction } from "../../ui/useAction";
import { useDebouncedValue } from "../../ui/useDebouncedValue";
import { useSaveTeammate } from "../settings/useSaveTeammate";
import { findScopeLabel, useScopeOptions } from "./fact-scopes";
import { FactDialog } from "./FactDialog";
import { LearnDialog } from "./LearnDialog";
import { ProposedFacts } from "./ProposedFacts";

interface FactListProps {
  memberId: string;
  searchText: string;
  onEdit: (fact: Fact) => void;
}

function FactList({ memberId, searchText, onEdit }: FactListProps): ReactNode {
  const { limit, showMoreButton } = usePaging();
  const query = useDebouncedValue(searchText);
  const factsQuery = useRpcQuery(listFactsRpc, { memberId, query, limit }, { shouldKeepPreviousData: true });
  const scopeOptions = useScopeOptions();

  function renderFact(fact: Fact): ReactNode {
    const { id, key, content, projectId } = fact;
    const scopeLabel = findScopeLabel(scopeOptions, projectId);
    const actions = (
      <>
        <Button
          isIconOnly
          icon="Pencil"
          label={t("teammates.editName", { name: key })}
          onPress={() => onEdit(fact)}
        />
        <DeleteButton name={key} text={content} onConfirm={() => callRpc(deleteFactRpc, { memberId, id })} />
      </>
    );
    return (
      <Row key={id} title={key} badges={scopeLabel && <Badge label={scopeLabel} />} actions={actions}>
        <Text selectable tone="muted">
          {content}
        </Text>
      </Row>
    );
  }

  return (
    <QueryBoundary query={factsQuery}>
      {({ facts, totalCount }) => (
        <>
          {facts.length > 0 ? (
            <Card testID="facts">{facts.map(renderFact)}</Card>
          ) : (
            <EmptyState
              icon="Brain"
              title={t(searchText ? "ui.noMatch" : "teammates.noFacts")}
              hint={t("teammates.noFactsHint")}
            />
          )}
          {totalCount > limit && showMoreButton}
        </>
      )}
    </QueryBoundary>
  );
}

function MemorySwitch({ entry }: { entry: LibraryEntry }): ReactNode {
  const saveTeammate = useSaveTeammate();
  const toggleAction = useAction((isEnabled: boolean) =>
    saveTeammate({ ...entry, teammate: { ...entry.teammate, memory: isEnabled } }),
  );
  return (
    <Switch
      label={t("ui.field.memory")}
      hint={t("teammates.memoryHint")}
      value={entry.teammate.memory}
      onChange={toggleAction.run}
    />
  );
}

export function MemoryTab({ row }: { row: TeammateRow }): ReactNode {
  const memberId = row.id;
  const [searchText, setSearchText] = useRetainedState(`search:${memberId}`, "");
  // The fact as it was when its dialog opened, so that the server can detect a change from another device.
  const [editedFact, setEditedFact] = useState<Fact>();
  const proposal = useProposal<LearnedFacts>(PROPOSAL_SUBJECTS.facts(memberId));
  return (
    <>
      {row.kind === "library" && <MemorySwitch entry={row} />}
      {row.kind === "role" && !row.teammate.memory && <Banner text={t("teammates.roleMemoryOff")} />}
      <ProposalProgress proposal={proposal} />
      {proposal?.result && (
        <ProposedFacts
          key={proposal.agentId}
          memberId={memberId}
          proposal={proposal}
          learnedFacts={proposal.result}
        />
      )}
      <Stack>
        <Inline>
          <Fill basis={220}>
            <SearchField value={searchText} onChange={setSearchText} />
          </Fill>
          <DialogButton icon="Plus" label={t("teammates.addFact")}>
            <FactDialog memberId={memberId} />
          </DialogButton>
          <DialogButton
            icon="Sparkles"
            label={t("teammates.do.reflect")}
            isDisabled={isPlannerRunning(proposal)}
          >
            <LearnDialog memberId={memberId} />
          </DialogButton>
        </Inline>
        <FactList memberId={memberId} searchText={searchText} onEdit={setEditedFact} />
      </Stack>
      {editedFact && (
        <DialogProvider title={t("teammates.editFact")} onClose={() => setEditedFact(undefined)}>
          <FactDialog memberId={memberId} fact={editedFact} />
        </DialogProvider>
      )}
    </>
  );
}
