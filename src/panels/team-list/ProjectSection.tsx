import type { ReactNode } from "react";
import type { ProjectRow, TeamRow } from "../../contracts/teams";
import { getTeamTarget, openTeamEditor } from "../components/team-navigation";
import { TeamStateBadge } from "../components/TeamStateBadge";
import { UnreadFileBanners } from "../components/UnreadFileBanners";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { Card, Row } from "../ui/Card";
import { DialogButton } from "../ui/Dialog";
import { Inline } from "../ui/layout";
import { Section } from "../ui/Page";
import { useSurface } from "../ui/surface";
import { Text } from "../ui/Text";
import {
  AttachTeamDialog,
  CopyTeamDialog,
  CreateTeamDialog,
  DeleteTeamDialog,
  ShareTeamDialog,
  type TeamDialogProps,
} from "./TeamDialogs";

function TeamListItem(props: TeamDialogProps): ReactNode {
  const { navigation } = useSurface();
  const { team } = props;
  const { home, shared, state, goal, roles } = team;
  return (
    <>
      <Row
        icon="Users"
        title={home.title}
        badges={<TeamStateBadge state={state} />}
        onPress={() => openTeamEditor(getTeamTarget(team), navigation)}
      >
        {!!goal && (
          <Text tone="muted" numberOfLines={2}>
            {goal}
          </Text>
        )}
        <Text variant="small" numberOfLines={2}>
          {t("editor.roleList", { roles: roles.join(", ") })}
        </Text>
        {shared.length > 0 && (
          <Text variant="small">
            {t("editor.sharedWith", { titles: shared.map(({ title }) => title).join(", ") })}
          </Text>
        )}
      </Row>
      <Inline
        role="group"
        aria-label={home.title}
        gap={2}
        style={{ justifyContent: "flex-end", padding: 8, paddingTop: 2 }}
      >
        {!home.id && (
          <DialogButton icon="Plug" label={t("editor.do.reconnect")}>
            <AttachTeamDialog {...props} operation="reconnect" />
          </DialogButton>
        )}
        <DialogButton kind="quiet" icon="Copy" label={t("editor.do.copy")}>
          <CopyTeamDialog {...props} />
        </DialogButton>
        <DialogButton kind="quiet" icon="Share2" label={t("editor.do.share")}>
          <ShareTeamDialog {...props} />
        </DialogButton>
        <DialogButton kind="quiet" icon="Trash2" label={t("ui.delete")}>
          <DeleteTeamDialog team={team} />
        </DialogButton>
      </Inline>
    </>
  );
}

interface ProjectSectionProps {
  project: ProjectRow;
  allProjects: ProjectRow[];
  /** The project's teams that are on the current page and match the search. */
  teams: TeamRow[];
}

export function ProjectSection({ project, allProjects, teams }: ProjectSectionProps): ReactNode {
  const { navigation } = useSurface();
  const isEmpty = teams.length === 0 && project.unfinished.length === 0;
  return (
    <Section
      title={project.name}
      actions={
        <DialogButton icon="Plus" label={t("editor.newTeam")}>
          <CreateTeamDialog project={project} />
        </DialogButton>
      }
    >
      <Card>
        {teams.map((team) => (
          <TeamListItem key={team.file} team={team} project={project} allProjects={allProjects} />
        ))}
        {project.unfinished.map(({ target, title }) => (
          <Row
            key={JSON.stringify(target)}
            icon="Users"
            title={title || t("editor.newTeam")}
            badges={<Badge icon="Pencil" label={t("editor.draft")} />}
            onPress={() => openTeamEditor(target, navigation)}
          />
        ))}
        {isEmpty && (
          <Text tone="muted" style={{ padding: 16 }}>
            {t("editor.noTeams")}
          </Text>
        )}
      </Card>
      <UnreadFileBanners files={project.unread} />
    </Section>
  );
}
