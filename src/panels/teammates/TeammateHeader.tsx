import { copyText } from "@getpaseo/plugin/client/ui";
import type { ReactNode } from "react";
import { deleteTeammateRpc, openWorkspaceRpc, type TeammateRow } from "../../contracts/library";
import { listTeamsRpc } from "../../contracts/teams";
import { createMessage } from "../../i18n/message";
import { useProviders } from "../api/queries";
import { callRpc } from "../api/rpc";
import { AuthorityBadge } from "../components/permissions";
import { getTeamTarget, openTeamEditor } from "../components/team-navigation";
import { setTeammatesRoute } from "../components/teammates-navigation";
import { createLocalizedError, t } from "../runtime/translation";
import { setRetainedState } from "../runtime/useRetainedState";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { DeleteButton } from "../ui/ConfirmDialog";
import { DialogButton } from "../ui/Dialog";
import { joinLabels } from "../ui/format";
import { Inline } from "../ui/layout";
import { Section } from "../ui/Page";
import { useSurface } from "../ui/surface";
import { AddToTeamDialog } from "./AddToTeamDialog";
import { getEditsStateKey } from "./settings/teammate-edits";

const BASENAME_PATTERN = /[^\\/]+$/;

function LibraryActions({ teammateId, name }: { teammateId: string; name: string }): ReactNode {
  async function deleteTeammate(): Promise<void> {
    await callRpc(deleteTeammateRpc, { id: teammateId });
    setRetainedState(getEditsStateKey(teammateId), null);
    setTeammatesRoute({});
  }

  return (
    <>
      <DialogButton icon="Users" label={t("teammates.addToTeam")}>
        <AddToTeamDialog teammateId={teammateId} />
      </DialogButton>
      <DeleteButton name={name} text={t("teammates.goes.teammate")} onConfirm={deleteTeammate} />
    </>
  );
}

function EditInTeamButton({ teamId }: { teamId: string }): ReactNode {
  const { navigation } = useSurface();

  async function openTeam(): Promise<void> {
    const projects = await callRpc(listTeamsRpc, {});
    const team = projects.flatMap(({ teams }) => teams).find((candidate) => candidate.teamId === teamId);
    if (!team) throw createLocalizedError(createMessage("teams.gone"));
    openTeamEditor(getTeamTarget(team), navigation);
  }

  return <Button icon="Users" label={t("teammates.editInTeam")} onPress={openTeam} />;
}

function HomeDirectoryButtons({ directory }: { directory: string }): ReactNode {
  const { navigation } = useSurface();
  const basename = BASENAME_PATTERN.exec(directory)?.[0] ?? directory;

  async function openWorkspace(): Promise<void> {
    const { workspaceId } = await callRpc(openWorkspaceRpc, { directory });
    navigation?.openWorkspace({ workspaceId });
  }

  return (
    <Inline gap={0} style={{ marginLeft: -10 }}>
      <Button kind="quiet" icon="Folder" label={basename} onPress={openWorkspace} />
      <Button
        isIconOnly
        icon="Copy"
        label={t("teammates.copyPath")}
        successMessage={t("teammates.copied")}
        onPress={() => copyText(directory)}
      />
    </Inline>
  );
}

function ProviderBadge({ providerId, directory }: { providerId: string; directory?: string }): ReactNode {
  const providers = useProviders(directory);
  if (!providerId) return <Badge label={t("teammates.anyProvider")} />;
  if (!providers) return null;
  const provider = providers.find(({ id }) => id === providerId);
  const name = provider?.label ?? providerId;
  if (provider?.isReady) {
    return <Badge icon="CircleCheck" tone="success" label={joinLabels(name, t("teammates.ready"))} />;
  }
  return <Badge icon="TriangleAlert" tone="warning" label={joinLabels(name, t("ui.notReady"))} />;
}

export function TeammateHeader({ row }: { row: TeammateRow }): ReactNode {
  const { name, title, provider, authority, memory: isMemoryEnabled } = row.teammate;
  const homeDirectory = row.kind === "library" ? row.projectDirectories[0] : undefined;
  const actions =
    row.kind === "library" ? (
      <LibraryActions teammateId={row.id} name={name} />
    ) : (
      <EditInTeamButton teamId={row.teamId} />
    );
  return (
    <Section
      isPageHeading
      title={name}
      hint={joinLabels(title, row.kind === "role" && row.teamTitle)}
      actions={actions}
    >
      <Inline gap={6}>
        <ProviderBadge providerId={provider} directory={homeDirectory} />
        <AuthorityBadge authority={authority} />
        <Badge
          icon="Brain"
          label={isMemoryEnabled ? t("teammates.facts", { count: row.factCount }) : t("teammates.memoryOff")}
        />
        {row.kind === "library" && !homeDirectory && (
          <Badge icon="MessageSquare" label={t("teammates.noProject")} />
        )}
      </Inline>
      {homeDirectory && <HomeDirectoryButtons directory={homeDirectory} />}
    </Section>
  );
}
