import type { ReactNode } from "react";
import { cancelProposalRpc } from "../../contracts/planner";
import { isProposalUnfinished, type Proposal } from "../../domain/proposal";
import { callRpc } from "../api/rpc";
import { t, translateMessage } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { joinLabels } from "../ui/format";
import { Fill, Inline } from "../ui/layout";
import { Spinner } from "../ui/Spinner";
import { useSurface } from "../ui/surface";
import { Text } from "../ui/Text";

export function isPlannerRunning(proposal: Proposal | undefined): boolean {
  return proposal !== undefined && isProposalUnfinished(proposal);
}

/** Deletes the proposal for `subject`, and archives its planner. */
export function DismissProposalButton({
  subject,
  isRunning,
}: {
  subject: string;
  isRunning?: boolean;
}): ReactNode {
  const label = t(isRunning ? "ui.cancel" : "ui.dismiss");
  return <Button kind="quiet" label={label} onPress={() => callRpc(cancelProposalRpc, { subject })} />;
}

/** Shows a running planner, its failure, or the problems of its result. Renders nothing for a valid result. */
export function ProposalProgress({ proposal }: { proposal?: Proposal }): ReactNode {
  const { navigation } = useSurface();
  if (!proposal) return null;
  const { id: subject, state, agentId, problems } = proposal;
  if (state === "ready" && problems.length === 0) return null;
  const isRunning = isPlannerRunning(proposal);
  const stateLabel = t(`ui.planner.${state}`);
  const buttons = (
    <Inline>
      {navigation && <Button label={t("ui.openPlanner")} onPress={() => navigation.openAgent({ agentId })} />}
      {state !== "ready" && <DismissProposalButton subject={subject} isRunning={isRunning} />}
    </Inline>
  );
  if (!isRunning) {
    const text = [stateLabel, ...problems.map(translateMessage)].join("\n");
    return (
      <Banner tone={state === "failed" ? "danger" : "warning"} text={text}>
        {buttons}
      </Banner>
    );
  }
  return (
    <Card isPadded role="status">
      <Inline gap={12}>
        <Spinner />
        <Fill>
          <Text variant="label">{stateLabel}</Text>
          <Text variant="small" numberOfLines={2}>
            {joinLabels(proposal.model, proposal.request)}
          </Text>
        </Fill>
        {buttons}
      </Inline>
    </Card>
  );
}
