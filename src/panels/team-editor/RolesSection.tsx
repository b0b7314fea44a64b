import { useState, type ReactNode } from "react";
import { createEmptyRole, type DraftRole } from "../../domain/team-draft";
import { copyTeammateAsRole } from "../api/library-roles";
import { useTeammatesQuery } from "../api/queries";
import { useLead } from "../api/roster";
import { formatError, t } from "../runtime/translation";
import { Button } from "../ui/Button";
import { Card } from "../ui/Card";
import { DialogButton } from "../ui/Dialog";
import { joinLabels } from "../ui/format";
import { Inline } from "../ui/layout";
import { Section } from "../ui/Page";
import { PickerDialog } from "../ui/Picker";
import { useAction } from "../ui/useAction";
import { selectProblems } from "./draft-problems";
import type { TeamSectionProps } from "./editor-props";
import { createDefaultRoleName } from "./role-names";
import { RoleRow } from "./RoleRow";

function LibraryPickerDialog({ onSelect }: { onSelect: (teammateId: string) => void }): ReactNode {
  const { data: rows, error } = useTeammatesQuery();
  const libraryRows = rows?.filter(({ kind }) => kind === "library") ?? [];
  const options = libraryRows.map(({ id, teammate }) => ({
    value: id,
    label: teammate.name,
    detail: joinLabels(teammate.title, teammate.description),
  }));
  const statusText = t(rows ? "editor.emptyLibrary" : "ui.loading");
  return (
    <PickerDialog options={options} emptyText={error ? formatError(error) : statusText} onSelect={onSelect} />
  );
}

interface RolesSectionProps extends TeamSectionProps {
  /** Additional buttons that add a role. */
  children: ReactNode;
}

export function RolesSection({ children, ...sectionProps }: RolesSectionProps): ReactNode {
  const { team, onEdit, view, problems } = sectionProps;
  const { roles } = team;
  const [expandedIndex, setExpandedIndex] = useState<number>();
  const members = useLead(view.lead?.id)?.members;

  function addRole(role: DraftRole): void {
    onEdit({ ...team, roles: [...roles, role] });
    setExpandedIndex(roles.length);
  }

  const copyAction = useAction((teammateId: string) => copyTeammateAsRole(teammateId, team).then(addRole));
  return (
    <Section title={t("editor.roles")} hint={roles.length === 0 ? t("editor.noRoles") : undefined}>
      {roles.length > 0 && (
        <Card>
          {roles.map((role, index) => (
            <RoleRow
              key={index}
              {...sectionProps}
              problems={selectProblems(problems, "roles", index)}
              role={role}
              index={index}
              memberId={members?.find(({ name }) => name === role.origin)?.id}
              isExpanded={index === expandedIndex}
              onToggle={(isExpanded) => setExpandedIndex(isExpanded ? index : undefined)}
            />
          ))}
        </Card>
      )}
      <Inline>
        <Button
          icon="Plus"
          label={t("editor.addRole")}
          onPress={() => addRole(createEmptyRole(createDefaultRoleName(roles), team.orchestrator.provider))}
        />
        {children}
        <DialogButton icon="Contact" label={t("editor.fromLibrary")} isPending={copyAction.isPending}>
          <LibraryPickerDialog onSelect={copyAction.run} />
        </DialogButton>
      </Inline>
    </Section>
  );
}
