import type { PluginScreenProps } from "@getpaseo/plugin/client";
import type { ReactNode } from "react";
import { listTeamsRpc, targetSchema, type ProjectRow, type TeamRow } from "../../contracts/teams";
import { useRpcQuery } from "../api/useRpcQuery";
import { Notices } from "../components/Notices";
import { t } from "../runtime/translation";
import { TeamPage } from "../team-editor/TeamPage";
import { EmptyState } from "../ui/EmptyState";
import { Fill, Inline } from "../ui/layout";
import { Page } from "../ui/Page";
import { usePaging } from "../ui/PagedList";
import { QueryBoundary } from "../ui/QueryBoundary";
import { RefreshButton } from "../ui/RefreshButton";
import { useSearch } from "../ui/search";
import { Text } from "../ui/Text";
import { ProjectSection } from "./ProjectSection";

const INITIAL_ENTRY_LIMIT = 20;

/** One team of a project, or a project that has no team. */
interface TeamListEntry {
  project: ProjectRow;
  team?: TeamRow;
}

/** Lists all teams first, then the projects that have none. */
function listEntries(projects: ProjectRow[]): TeamListEntry[] {
  const teamEntries = projects.flatMap((project) => project.teams.map((team) => ({ project, team })));
  const emptyProjects = projects.filter(({ teams }) => teams.length === 0);
  return [...teamEntries, ...emptyProjects.map((project) => ({ project }))];
}

function listSearchTexts({ project, team }: TeamListEntry): string[] {
  const projectTexts = [project.name, ...project.unfinished.map(({ title }) => title)];
  if (!team) return projectTexts;
  const workspaceTitles = [team.home, ...team.shared].map(({ title }) => title);
  return [...projectTexts, ...workspaceTitles, team.goal, ...team.roles];
}

function ProjectList({ projects }: { projects: ProjectRow[] }): ReactNode {
  const { matches, searchField } = useSearch(t("editor.search"), listEntries(projects), listSearchTexts);
  const { limit, showMoreButton } = usePaging(INITIAL_ENTRY_LIMIT);
  const visibleEntries = matches.slice(0, limit);
  const visibleProjects = Array.from(new Set(visibleEntries.map(({ project }) => project)));

  function listVisibleTeams(project: ProjectRow): TeamRow[] {
    return visibleEntries.filter((entry) => entry.project === project).flatMap(({ team }) => team ?? []);
  }

  return (
    <>
      {searchField}
      {visibleProjects.map((project) => (
        <ProjectSection
          key={project.projectId}
          project={project}
          allProjects={projects}
          teams={listVisibleTeams(project)}
        />
      ))}
      {matches.length > limit && showMoreButton}
    </>
  );
}

function TeamListPage(): ReactNode {
  const projectsQuery = useRpcQuery(listTeamsRpc, {});
  return (
    <Page>
      <Inline>
        <Fill>
          <Text tone="muted">{t("editor.screenHint")}</Text>
        </Fill>
        <RefreshButton query={projectsQuery} />
      </Inline>
      <Notices />
      <QueryBoundary query={projectsQuery}>
        {(projects) =>
          projects.length > 0 ? (
            <ProjectList projects={projects} />
          ) : (
            <EmptyState icon="FolderOpen" title={t("editor.noProjects")} hint={t("editor.noProjectsHint")} />
          )
        }
      </QueryBoundary>
    </Page>
  );
}

/** A team without a workspace has no panel, so `params` can name a team to edit on this screen. */
export function TeamsScreen({ params }: PluginScreenProps): ReactNode {
  const target = targetSchema.safeParse(params).data;
  return target ? <TeamPage key={JSON.stringify(target)} target={target} /> : <TeamListPage />;
}
