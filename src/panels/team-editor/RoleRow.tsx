import { useRef, type ReactNode } from "react";
import { saveRoleRpc } from "../../contracts/library";
import type { DraftRole } from "../../domain/team-draft";
import { callRpc } from "../api/rpc";
import { AuthorityBadge } from "../components/permissions";
import { TeammateFields } from "../components/TeammateFields";
import { openTeammatesScreen } from "../components/teammates-navigation";
import { t } from "../runtime/translation";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Disclosure } from "../ui/Disclosure";
import { createFieldBinder } from "../ui/form";
import { joinLabels } from "../ui/format";
import { FormActions } from "../ui/layout";
import { Text } from "../ui/Text";
import { TextField } from "../ui/TextField";
import { groupProblemsByField } from "./draft-problems";
import type { TeamSectionProps } from "./editor-props";
import { ProblemSummary } from "./ProblemSummary";
import { hasDefaultRoleName, isRoleNameUnique, removeHandoffTarget, renameHandoffTarget } from "./role-names";

/** `problems` are those of this role, with paths relative to it. */
interface RoleRowProps extends TeamSectionProps {
  role: DraftRole;
  index: number;
  /** Set once the role has been applied. */
  memberId?: string;
  isExpanded: boolean;
  onToggle: (isExpanded: boolean) => void;
}

function RoleForm({ team, onEdit, problems, view, role, index, onToggle }: RoleRowProps): ReactNode {
  const otherRoles = team.roles.filter((candidate) => candidate !== role);
  // While the user types, the name may be blank or that of another role, and handoffs must not be retargeted to it.
  const lastUniqueNameRef = useRef<string>(undefined);
  if (isRoleNameUnique(team.roles, role.name)) lastUniqueNameRef.current = role.name;

  function handleChange(editedRole: DraftRole, fieldName: string): void {
    const previousName = lastUniqueNameRef.current;
    let roles = team.roles.map((candidate) => (candidate === role ? editedRole : candidate));
    if (fieldName === "name" && previousName && isRoleNameUnique(roles, editedRole.name)) {
      roles = renameHandoffTarget(roles, previousName, editedRole.name);
    }
    onEdit({ ...team, roles }, `${index}.${fieldName}`);
  }

  function removeRole(): void {
    const name = lastUniqueNameRef.current;
    onEdit({ ...team, roles: name ? removeHandoffTarget(otherRoles, name) : otherRoles });
    onToggle(false);
  }

  const form = { value: role, onChange: handleChange, ...groupProblemsByField(problems) };
  const bindField = createFieldBinder(form);
  return (
    <>
      <TeammateFields
        {...form}
        shouldFocusName={hasDefaultRoleName(role)}
        directory={view.directory}
        handoffCandidates={otherRoles.map(({ name }) => name)}
      >
        <TextField {...bindField("workspace")} />
      </TeammateFields>
      <FormActions>
        <Button
          icon="BookmarkPlus"
          label={t("editor.toLibrary")}
          successMessage={t("editor.inLibrary")}
          onPress={() => callRpc(saveRoleRpc, { projectId: view.projectId, role })}
        />
        <Button icon="Trash2" label={t("editor.removeRole")} onPress={removeRole} />
      </FormActions>
    </>
  );
}

export function RoleRow(props: RoleRowProps): ReactNode {
  const { role, memberId, problems, isExpanded, onToggle } = props;
  return (
    <Disclosure
      isExpanded={isExpanded}
      onToggle={onToggle}
      title={role.name.trim() || t("editor.unnamed")}
      badges={
        <>
          {!!role.title && <Text tone="muted">{role.title}</Text>}
          {role.authority !== "edit" && <AuthorityBadge authority={role.authority} />}
          {role.confined && <Badge icon="Lock" label={t("editor.confined")} />}
        </>
      }
      detail={joinLabels(
        role.provider,
        role.model,
        role.effort,
        role.folders.join(", ") || t("editor.wholeProject"),
      )}
      actions={
        memberId && (
          <Button
            isIconOnly
            icon="MessagesSquare"
            label={t("editor.member", { name: role.name })}
            onPress={() => openTeammatesScreen({ id: memberId })}
          />
        )
      }
      summary={<ProblemSummary problems={problems} />}
    >
      <RoleForm {...props} />
    </Disclosure>
  );
}
