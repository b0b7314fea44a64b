import type { ReactNode } from "react";
import type { ProjectRow, Target } from "../../contracts/teams";
import { t } from "../runtime/translation";
import { Banner } from "../ui/Banner";
import { Row } from "../ui/Card";
import { Dialog, useDialogAction } from "../ui/Dialog";
import { PagedList } from "../ui/PagedList";
import { useSearch } from "../ui/search";
import { Spinner } from "../ui/Spinner";
import { Text } from "../ui/Text";

interface WorkspaceOption {
  target: Target;
  icon: string;
  title: string;
  projectName: string;
}

interface WorkspacePickerDialogProps {
  hint: string;
  projects: ProjectRow[];
  /** Also offers a new workspace in each project. */
  canCreateWorkspace?: boolean;
  successMessage?: string;
  onSelect: (target: Target) => unknown;
  /** Rendered above the list. */
  children?: ReactNode;
}

function listWorkspaceOptions(project: ProjectRow, canCreateWorkspace?: boolean): WorkspaceOption[] {
  const { projectId, name: projectName } = project;
  const options: WorkspaceOption[] = project.free.map(({ id, title }) => ({
    target: { workspaceId: id },
    icon: "PanelsTopLeft",
    title,
    projectName,
  }));
  if (!canCreateWorkspace) return options;
  return [...options, { target: { projectId }, icon: "Plus", title: t("editor.newWorkspace"), projectName }];
}

/** Offers the workspaces of `projects` that no team uses. */
export function WorkspacePickerDialog(props: WorkspacePickerDialogProps): ReactNode {
  const { hint, projects, canCreateWorkspace, successMessage, onSelect, children } = props;
  const { run, isPending, errorMessage } = useDialogAction(onSelect, successMessage);
  const options = projects.flatMap((project) => listWorkspaceOptions(project, canCreateWorkspace));
  const { matches, searchField } = useSearch(t("ui.search"), options, ({ title, projectName }) => [
    title,
    projectName,
  ]);
  return (
    <Dialog>
      {children}
      <Text tone="muted">{options.length > 0 ? hint : t("editor.noFreeWorkspace")}</Text>
      {errorMessage && <Banner tone="danger" text={errorMessage} />}
      {isPending && <Spinner />}
      {searchField}
      <PagedList items={matches}>
        {({ target, icon, title, projectName }) => (
          <Row
            key={JSON.stringify(target)}
            icon={icon}
            title={title}
            detail={projectName}
            onPress={() => run(target)}
          />
        )}
      </PagedList>
    </Dialog>
  );
}
