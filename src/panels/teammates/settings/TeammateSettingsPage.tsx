import type { ReactNode } from "react";
import type { LibraryEntry } from "../../../domain/teammate";
import { useTeammatesQuery } from "../../api/queries";
import { TeammateFields } from "../../components/TeammateFields";
import { t } from "../../runtime/translation";
import { useRetainedState } from "../../runtime/useRetainedState";
import { Banner } from "../../ui/Banner";
import { Button } from "../../ui/Button";
import { DialogButton } from "../../ui/Dialog";
import { createFieldBinder, type FormProps } from "../../ui/form";
import { FormActions, Inline, Stack } from "../../ui/layout";
import { Page } from "../../ui/Page";
import { PickerDialog } from "../../ui/Picker";
import { ListField } from "../../ui/TextField";
import { Switch } from "../../ui/toggles";
import { useAction } from "../../ui/useAction";
import { useDebouncedValue } from "../../ui/useDebouncedValue";
import { BriefSection } from "../BriefSection";
import { useProjectOptions } from "../project-options";
import { ConflictList } from "./ConflictList";
import {
  getEditsStateKey,
  listDifferingFields,
  rebaseEdits,
  toEntryFields,
  toFormValues,
  type EditableTeammate,
  type TeammateEdits,
  type TeammateFormValues,
} from "./teammate-edits";
import { useSaveTeammate } from "./useSaveTeammate";

function TeammateForm({
  teammateId,
  value,
  onChange,
}: FormProps<TeammateFormValues> & { teammateId: string | null }): ReactNode {
  const { projectDirectories, teammate } = toEntryFields(value);
  const rows = useTeammatesQuery().data ?? [];
  const otherRows = rows.filter(({ id, kind }) => kind === "library" && id !== teammateId);
  const homeDirectory = useDebouncedValue(projectDirectories[0] ?? null);
  const unusedProjectOptions = useProjectOptions("projectRootPath").filter(
    (option) => !projectDirectories.includes(option.value),
  );
  const bindField = createFieldBinder({ value, onChange });
  const directoriesField = bindField("projectDirectories");
  return (
    <>
      <TeammateFields
        value={value}
        onChange={onChange}
        directory={homeDirectory}
        handoffCandidates={otherRows.map((row) => row.teammate.name)}
        anyProviderLabel={t("teammates.anyProvider")}
      />
      <Stack gap={8}>
        <ListField {...directoriesField} />
        <Inline>
          <DialogButton
            icon="Plus"
            label={t("teammates.addPlace")}
            isDisabled={unusedProjectOptions.length === 0}
          >
            <PickerDialog
              options={unusedProjectOptions}
              onSelect={(directory) => directoriesField.onChange([...projectDirectories, directory])}
            />
          </DialogButton>
        </Inline>
      </Stack>
      <Switch {...bindField("enabled")} />
      <BriefSection memberId={teammateId ?? undefined} unsavedEdits={{ teammate, projectDirectories }} />
    </>
  );
}

interface TeammateSettingsPageProps {
  /** The id under which unsaved edits are retained. */
  draftId: string;
  entry: EditableTeammate;
  /** Called with the saved entry after Save, and without one after Discard. */
  onFinish?: (savedEntry?: LibraryEntry) => unknown;
  /** The page's header. */
  children: ReactNode;
}

export function TeammateSettingsPage({
  draftId,
  entry,
  onFinish,
  children,
}: TeammateSettingsPageProps): ReactNode {
  const [retainedEdits, setEdits] = useRetainedState<TeammateEdits | null>(getEditsStateKey(draftId), null);
  const saveTeammate = useSaveTeammate();
  const storedValues = toFormValues(entry);
  const edits = rebaseEdits(retainedEdits, storedValues);
  const hasConflicts = edits.conflictingFields.length > 0;
  const isUnsaved = !entry.id || listDifferingFields(edits.local, storedValues).length > 0;

  async function saveEdits(): Promise<void> {
    const savedEntry = await saveTeammate({ ...entry, ...toEntryFields(edits.local) });
    setEdits((currentEdits) => {
      // Edits that were made during the call are still unsaved.
      const hasNewerEdits = currentEdits !== null && currentEdits !== retainedEdits;
      return hasNewerEdits ? { base: toFormValues(savedEntry), local: currentEdits.local } : null;
    });
    await onFinish?.(savedEntry);
  }

  function discardEdits(): unknown {
    setEdits(null);
    return onFinish?.();
  }

  const saveAction = useAction(saveEdits, { successMessage: t("ui.saved"), isErrorInline: true });
  const footer = isUnsaved && (
    <Stack gap={8}>
      {hasConflicts && <Banner tone="warning" text={t("teammates.settleFirst")} />}
      {saveAction.errorMessage && !hasConflicts && <Banner tone="danger" text={saveAction.errorMessage} />}
      <FormActions>
        <Button kind="quiet" label={t("editor.discard")} onPress={discardEdits} />
        <Button
          kind="accent"
          label={t("ui.save")}
          isDisabled={hasConflicts || !edits.local.name.trim()}
          isPending={saveAction.isPending}
          onPress={saveAction.run}
        />
      </FormActions>
    </Stack>
  );
  return (
    <Page footer={footer}>
      {children}
      {hasConflicts && <ConflictList edits={edits} storedValues={storedValues} onChange={setEdits} />}
      <TeammateForm
        teammateId={entry.id}
        value={edits.local}
        onChange={(local) => setEdits({ base: edits.base, local })}
      />
    </Page>
  );
}
