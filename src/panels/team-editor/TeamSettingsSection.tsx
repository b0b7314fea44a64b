import type { PropsWithChildren, ReactNode } from "react";
import type { DraftProblem } from "../../contracts/teams";
import type { Orchestrator } from "../../domain/team";
import type { DraftTeam } from "../../domain/team-draft";
import { ConnectorsField } from "../components/ConnectorsField";
import { DelegationFields, summarizeDelegationSettings } from "../components/DelegationFields";
import { ModelFields } from "../components/ModelFields";
import { AuthorityField } from "../components/permissions";
import { t } from "../runtime/translation";
import { Card } from "../ui/Card";
import { Disclosure } from "../ui/Disclosure";
import { createFieldBinder, type FormProps } from "../ui/form";
import { joinLabels } from "../ui/format";
import { Section } from "../ui/Page";
import { ListField, TextField } from "../ui/TextField";
import { Switch } from "../ui/toggles";
import { groupProblemsByField, isBlockingProblem, selectProblems } from "./draft-problems";
import type { TeamSectionProps } from "./editor-props";
import { ProblemSummary } from "./ProblemSummary";

function OrchestratorFields(props: FormProps<Orchestrator> & { directory: string }): ReactNode {
  const bindField = createFieldBinder(props);
  const connectorsField = bindField("ceilingConnectors");
  return (
    <>
      <ModelFields {...props} />
      <TextField {...bindField("instructions")} minLines={3} />
      <TextField {...bindField("workspace", "home")} />
      <ListField {...bindField("sharedWorkspaces")} />
      <AuthorityField {...bindField("authority", "ownAuthority")} />
      <AuthorityField {...bindField("ceiling")} />
      <ListField {...bindField("ceilingFolders")} />
      <Switch
        label={t("ui.field.limitConnectors")}
        value={!!connectorsField.value}
        onChange={(isLimited) => connectorsField.onChange(isLimited ? [] : undefined)}
      />
      {connectorsField.value && <ConnectorsField {...connectorsField} value={connectorsField.value} />}
    </>
  );
}

interface SettingsGroupProps extends PropsWithChildren {
  name: "orchestrator" | "delegation" | "checks";
  detail: string;
  /** The problems of the whole team. */
  problems: DraftProblem[];
}

function SettingsGroup({ name, detail, problems, children }: SettingsGroupProps): ReactNode {
  const groupProblems = selectProblems(problems, name);
  return (
    <Disclosure
      title={t(`editor.${name}`)}
      detail={detail}
      isForcedOpen={groupProblems.some(isBlockingProblem)}
      summary={<ProblemSummary problems={groupProblems} />}
    >
      {children}
    </Disclosure>
  );
}

export function TeamSettingsSection({ team, onEdit, problems, view }: TeamSectionProps): ReactNode {
  const { orchestrator, delegation, checks } = team;
  const bindField = createFieldBinder({ value: team, onChange: onEdit, ...groupProblemsByField(problems) });

  function buildFormProps<Name extends "orchestrator" | "delegation">(
    name: Name,
  ): FormProps<DraftTeam[Name]> {
    return {
      value: team[name],
      onChange: (value, fieldName) => onEdit({ ...team, [name]: value }, `${name}.${fieldName}`),
      ...groupProblemsByField(selectProblems(problems, name)),
    };
  }

  return (
    <Section title={t("editor.settings")}>
      <Card>
        <SettingsGroup
          name="orchestrator"
          detail={joinLabels(orchestrator.provider, orchestrator.model, orchestrator.effort)}
          problems={problems}
        >
          <OrchestratorFields {...buildFormProps("orchestrator")} directory={view.directory} />
        </SettingsGroup>
        <SettingsGroup name="delegation" detail={summarizeDelegationSettings(delegation)} problems={problems}>
          <DelegationFields {...buildFormProps("delegation")} />
        </SettingsGroup>
        <SettingsGroup name="checks" detail={joinLabels(...checks) || t("ui.none")} problems={problems}>
          <ListField {...bindField("checks")} isLabelHidden placeholder="npm test" />
        </SettingsGroup>
      </Card>
    </Section>
  );
}
