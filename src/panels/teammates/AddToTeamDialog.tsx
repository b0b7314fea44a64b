import { useState, type ReactNode } from "react";
import { listTeamsRpc, openTeamRpc, saveDraftRpc, type ProjectRow, type Target } from "../../contracts/teams";
import { copyTeammateAsRole } from "../api/library-roles";
import { callRpc } from "../api/rpc";
import { useRpcQuery } from "../api/useRpcQuery";
import { getTeamTarget, openTeamEditor } from "../components/team-navigation";
import { t } from "../runtime/translation";
import { ConfirmDialog } from "../ui/ConfirmDialog";
import { joinLabels } from "../ui/format";
import { findOptionOrFirst, type SelectOption } from "../ui/options";
import { Picker } from "../ui/Picker";
import { useSurface } from "../ui/surface";

function listTeamOptions(projects: ProjectRow[]): (SelectOption & { target: Target })[] {
  return projects.flatMap((project) =>
    project.teams.map((team) => ({
      value: `${team.projectId}/${team.file}`,
      label: team.home.title,
      detail: joinLabels(project.name, team.file),
      target: getTeamTarget(team),
    })),
  );
}

export function AddToTeamDialog({ teammateId }: { teammateId: string }): ReactNode {
  const { navigation } = useSurface();
  const [selectedValue, setSelectedValue] = useState("");
  const options = listTeamOptions(useRpcQuery(listTeamsRpc, {}).data ?? []);
  const selectedOption = findOptionOrFirst(options, selectedValue);

  async function addToTeam(): Promise<void> {
    if (!selectedOption) return;
    const { target } = selectedOption;
    const { draft } = await callRpc(openTeamRpc, { target });
    if (draft) {
      const role = await copyTeammateAsRole(teammateId, draft.team);
      const team = { ...draft.team, roles: [...draft.team.roles, role] };
      await callRpc(saveDraftRpc, { target, draft: { ...draft, team }, editor: "library" });
    }
    openTeamEditor(target, navigation);
  }

  return (
    <ConfirmDialog isConfirmDisabled={!selectedOption} onConfirm={addToTeam}>
      <Picker
        label={t("teammates.team")}
        hint={t(selectedOption ? "teammates.addToTeamHint" : "teammates.noTeams")}
        options={options}
        value={selectedOption?.value ?? ""}
        onChange={setSelectedValue}
      />
    </ConfirmDialog>
  );
}
