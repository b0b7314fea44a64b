import type { ReactNode } from "react";
import { listSkillsRpc } from "../../contracts/library";
import { previewPermissionsRpc } from "../../contracts/permissions";
import { canConfineToPaths } from "../../domain/provider";
import type { Teammate } from "../../domain/teammate";
import { useProviders } from "../api/queries";
import { useRpcQuery } from "../api/useRpcQuery";
import { t } from "../runtime/translation";
import { Disclosure } from "../ui/Disclosure";
import type { FieldBinding } from "../ui/Field";
import { createFieldBinder, type FormProps } from "../ui/form";
import { Columns, Stack } from "../ui/layout";
import { toOptions } from "../ui/options";
import { MultiPicker } from "../ui/Picker";
import { ListField, TextField } from "../ui/TextField";
import { Switch } from "../ui/toggles";
import { useDebouncedValue } from "../ui/useDebouncedValue";
import { ConnectorsField } from "./ConnectorsField";
import { ModelFields, type ModelFieldsOptions } from "./ModelFields";
import { AuthorityField, EnforcementNotes, pickPermissionSettings } from "./permissions";

/** The fields under "More" that can have an error or a warning. */
const ADVANCED_FIELD_NAMES = ["checks", "handoff", "skills", "connectors", "workspace"];

interface TeammateFieldsProps<Value> extends FormProps<Value>, ModelFieldsOptions {
  /** The directory that the teammate's `folders` are relative to. Null for a teammate without a project. */
  directory: string | null;
  /** The names of the teammates that this one could hand off to. */
  handoffCandidates: string[];
  /** Focuses the name and selects its text. */
  shouldFocusName?: boolean;
  /** Additional fields, rendered under "More". */
  children?: ReactNode;
}

function SkillsField({
  directory,
  ...binding
}: FieldBinding<string[]> & { directory: string | null }): ReactNode {
  const skills = useRpcQuery(listSkillsRpc, { directory }).data ?? [];
  const options = skills.map(({ name, path }) => ({ value: name, label: name, detail: path }));
  return <MultiPicker {...binding} options={options} emptyText={t("ui.noSkills")} />;
}

function PermissionFields(props: TeammateFieldsProps<Teammate>): ReactNode {
  const { value: teammate, directory } = props;
  const bindField = createFieldBinder(props);
  const settings = useDebouncedValue(pickPermissionSettings(teammate));
  const preview = useRpcQuery(
    previewPermissionsRpc,
    { teammate: settings, directory },
    { shouldKeepPreviousData: true, isEnabled: !!settings.provider },
  ).data;
  const provider = useProviders(directory)?.find(({ id }) => id === teammate.provider);
  const canConfine =
    teammate.authority !== "read-only" &&
    !!provider &&
    canConfineToPaths(provider.confinementSupport, teammate.folders);
  return (
    <>
      <AuthorityField {...bindField("authority")} />
      <ListField {...bindField("folders")} />
      {(teammate.confined || canConfine) && <Switch {...bindField("confined")} />}
      {(teammate.confined || teammate.writable.length > 0) && <ListField {...bindField("writable")} />}
      {preview && !!teammate.provider && <EnforcementNotes enforcement={preview.enforcement} />}
    </>
  );
}

/** Every field of a teammate, for a team's role and for a library teammate. */
export function TeammateFields<Value extends Teammate>(props: TeammateFieldsProps<Value>): ReactNode {
  const { errors, warnings, shouldFocusName } = props;
  // A binder copies the fields that it does not edit, so `onChange` still receives a whole `Value`.
  const form = props as unknown as TeammateFieldsProps<Teammate>;
  const bindField = createFieldBinder(form);
  const hasAdvancedProblem = ADVANCED_FIELD_NAMES.some((name) => errors?.[name] ?? warnings?.[name]);
  return (
    <Stack gap={16}>
      <Columns>
        <TextField
          {...bindField("name")}
          autoCorrect={false}
          autoFocus={shouldFocusName}
          selectTextOnFocus={shouldFocusName}
        />
        <TextField {...bindField("title")} />
      </Columns>
      <TextField {...bindField("description")} minLines={2} />
      <ModelFields {...props} />
      <PermissionFields {...form} />
      <TextField {...bindField("instructions")} minLines={3} />
      <TextField {...bindField("rules")} minLines={2} />
      <Disclosure isFlush title={t("ui.more")} detail={t("ui.moreHint")} isForcedOpen={hasAdvancedProblem}>
        <ListField {...bindField("checks")} />
        <MultiPicker
          {...bindField("handoff")}
          options={toOptions(props.handoffCandidates)}
          emptyText={t("ui.noColleagues")}
        />
        <SkillsField {...bindField("skills")} directory={props.directory} />
        <ConnectorsField {...bindField("connectors")} />
        <Switch {...bindField("memory")} />
        {props.children}
      </Disclosure>
    </Stack>
  );
}
