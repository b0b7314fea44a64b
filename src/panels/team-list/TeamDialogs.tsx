import type { PropsWithChildren, ReactNode } from "react";
import {
  copyTeamRpc,
  deleteTeamRpc,
  reconnectTeamRpc,
  reviewDeletionRpc,
  shareTeamRpc,
  unshareTeamRpc,
  type ProjectRow,
  type Target,
  type TeamRef,
  type TeamRow,
  type TeamWorkspace,
} from "../../contracts/teams";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { openTeamEditor } from "../components/team-navigation";
import { t } from "../runtime/translation";
import { Button } from "../ui/Button";
import { Card, Row } from "../ui/Card";
import { DeleteDialog } from "../ui/ConfirmDialog";
import { QueryBoundary } from "../ui/QueryBoundary";
import { useSurface } from "../ui/surface";
import { Text } from "../ui/Text";
import { WorkspacePickerDialog } from "./WorkspacePickerDialog";

export interface TeamDialogProps {
  team: TeamRow;
  project: ProjectRow;
  allProjects: ProjectRow[];
}

function toTeamRef({ projectId, file }: TeamRow): TeamRef {
  return { projectId, file };
}

export function CreateTeamDialog({ project }: { project: ProjectRow }): ReactNode {
  const { navigation } = useSurface();
  return (
    <WorkspacePickerDialog
      canCreateWorkspace
      hint={t("editor.where.create")}
      projects={[project]}
      onSelect={(target) => openTeamEditor(target, navigation)}
    />
  );
}

export function CopyTeamDialog({ team, allProjects }: TeamDialogProps): ReactNode {
  const { navigation } = useSurface();

  async function copyTeam(destination: Target): Promise<void> {
    await callRpc(copyTeamRpc, { ...toTeamRef(team), to: destination });
    openTeamEditor(destination, navigation);
  }

  return (
    <WorkspacePickerDialog
      canCreateWorkspace
      hint={t("editor.where.copy")}
      projects={allProjects}
      onSelect={copyTeam}
    />
  );
}

interface AttachTeamDialogProps extends TeamDialogProps, PropsWithChildren {
  operation: "share" | "reconnect";
}

/** Attaches the team to an unused workspace of its project. */
export function AttachTeamDialog({ team, project, operation, children }: AttachTeamDialogProps): ReactNode {
  async function attachTeam(target: Target): Promise<void> {
    if (!("workspaceId" in target)) return;
    const contract = operation === "share" ? shareTeamRpc : reconnectTeamRpc;
    await callRpc(contract, { ...toTeamRef(team), workspaceId: target.workspaceId });
  }

  return (
    <WorkspacePickerDialog
      hint={t(`editor.where.${operation}`)}
      successMessage={t(`editor.did.${operation}`)}
      projects={[project]}
      onSelect={attachTeam}
    >
      {children}
    </WorkspacePickerDialog>
  );
}

export function ShareTeamDialog(props: TeamDialogProps): ReactNode {
  const { team } = props;

  function renderSharedWorkspace({ title }: TeamWorkspace): ReactNode {
    const unshareButton = (
      <Button
        label={t("editor.do.unshare")}
        successMessage={t("editor.did.unshare")}
        onPress={() => callRpc(unshareTeamRpc, { ...toTeamRef(team), title })}
      />
    );
    return (
      <Row key={title} icon="Share2" title={title} detail={t("editor.unshareHint")} actions={unshareButton} />
    );
  }

  return (
    <AttachTeamDialog {...props} operation="share">
      {team.shared.length > 0 && <Card>{team.shared.map(renderSharedWorkspace)}</Card>}
    </AttachTeamDialog>
  );
}

export function DeleteTeamDialog({ team }: { team: TeamRow }): ReactNode {
  const teamRef = toTeamRef(team);
  const previewQuery = useRpcQuery(reviewDeletionRpc, teamRef);
  return (
    <DeleteDialog
      name={team.home.title}
      successMessage={t("editor.did.delete")}
      isConfirmDisabled={!previewQuery.data || previewQuery.isFetching}
      onConfirm={() => callRpc(deleteTeamRpc, teamRef)}
    >
      <QueryBoundary query={previewQuery}>
        {({ agents, workspaces, files }) => (
          <Card>
            {agents.map(({ id, title }) => (
              <Row key={id} icon="Bot" title={title} detail={t("editor.goes.agent")} />
            ))}
            {workspaces.map((title) => (
              <Row key={title} icon="PanelsTopLeft" title={title} detail={t("editor.goes.workspace")} />
            ))}
            {files.map((path) => (
              <Row key={path} icon="FileText" title={path} detail={t("editor.goes.file")} />
            ))}
          </Card>
        )}
      </QueryBoundary>
      <Text tone="muted">{t("editor.deleteHint")}</Text>
    </DeleteDialog>
  );
}
