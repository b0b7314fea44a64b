import type { PluginWorkspacePanelProps } from "@getpaseo/plugin/client";
import { useEffect, type ReactNode } from "react";
import { View } from "react-native";
import { MAX_REQUEST_LENGTH, planTeamRpc } from "../../contracts/planner";
import { openTeamRpc, startDraftRpc, type Target, type TeamView } from "../../contracts/teams";
import { useProposal, useProviders } from "../api/queries";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { Notices } from "../components/Notices";
import { isPlannerRunning, ProposalProgress } from "../components/ProposalProgress";
import { StartPlannerButton } from "../components/StartPlannerButton";
import { openTeamList } from "../components/team-navigation";
import { UnreadFileBanners } from "../components/UnreadFileBanners";
import { noop } from "../runtime/callbacks";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { Page, Section } from "../ui/Page";
import { QueryBoundary } from "../ui/QueryBoundary";
import { RefreshButton } from "../ui/RefreshButton";
import { TextField } from "../ui/TextField";
import { TeamEditor } from "./TeamEditor";

function NewTeamSection({ target, view }: { target: Target; view: TeamView }): ReactNode {
  const proposal = useProposal(view.subject);
  const [typedGoal, setTypedGoal] = useRetainedState<string | null>(`goal:${view.subject}`, null);
  const goal = typedGoal ?? proposal?.request ?? "";
  const hasNoReadyProvider = useProviders(view.directory)?.every(({ isReady }) => !isReady);
  return (
    <Section isPageHeading title={t("editor.startTitle")} hint={t("editor.startHint")}>
      <UnreadFileBanners files={view.unread} />
      {hasNoReadyProvider && <Banner tone="warning" text={t("planner.noProvider")} />}
      <ProposalProgress proposal={proposal} />
      {!isPlannerRunning(proposal) && (
        <Card isPadded style={{ marginTop: 6 }}>
          <TextField
            label={t("ui.field.goal")}
            placeholder={t("editor.goalExample")}
            minLines={4}
            maxLength={MAX_REQUEST_LENGTH}
            value={goal}
            onChange={setTypedGoal}
          />
          <StartPlannerButton
            label={t("editor.plan")}
            isDisabled={hasNoReadyProvider || !goal.trim()}
            onStart={(consents) => callRpc(planTeamRpc, { target, kind: "team", request: goal, consents })}
          >
            <Button
              kind="quiet"
              label={t("editor.startEmpty")}
              onPress={() => callRpc(startDraftRpc, { target })}
            />
          </StartPlannerButton>
        </Card>
      )}
    </Section>
  );
}

interface TeamPageProps {
  target: Target;
  /** The page refetches when this changes, because no feed topic covers Paseo's workspaces. */
  panelRevision?: number;
}

/** The editor of the team at `target`, or the form that creates one. */
export function TeamPage({ target, panelRevision }: TeamPageProps): ReactNode {
  const teamQuery = useRpcQuery(openTeamRpc, { target });
  const { data: view, refetch } = teamQuery;
  useEffect(() => {
    refetch({ cancelRefetch: false }).catch(noop);
  }, [panelRevision, refetch]);
  const toolbar = (
    <>
      <View style={{ flexDirection: "row", justifyContent: "space-between", margin: -8, marginBottom: -16 }}>
        <Button kind="quiet" icon="ChevronLeft" label={t("editor.allTeams")} onPress={openTeamList} />
        <RefreshButton query={teamQuery} />
      </View>
      <Notices />
    </>
  );
  if (view?.draft) {
    return <TeamEditor target={target} view={view} storedDraft={view.draft} toolbar={toolbar} />;
  }
  return (
    <Page>
      {toolbar}
      <QueryBoundary query={teamQuery}>
        {(loadedView) => <NewTeamSection target={target} view={loadedView} />}
      </QueryBoundary>
    </Page>
  );
}

export function TeamPanel({ workspaceId, revision }: PluginWorkspacePanelProps): ReactNode {
  return <TeamPage key={workspaceId} target={{ workspaceId }} panelRevision={revision} />;
}
