import { useState, type ReactNode } from "react";
import { saveFactRpc } from "../../../contracts/memory";
import type { Fact } from "../../../domain/memory";
import { callRpc } from "../../api/rpc";
import { t } from "../../runtime/translation";
import { ConfirmDialog } from "../../ui/ConfirmDialog";
import { createFieldBinder } from "../../ui/form";
import { Picker } from "../../ui/Picker";
import { TextField } from "../../ui/TextField";
import { ALL_PROJECTS_SCOPE, useScopeOptions } from "./fact-scopes";

/** The scope of a new fact that is stored in the teammate's home project. */
const HOME_PROJECT_SCOPE = "~";

function toProjectId(scope: string): string | null | undefined {
  if (scope === HOME_PROJECT_SCOPE) return undefined;
  return scope === ALL_PROJECTS_SCOPE ? null : scope;
}

/** Adds a fact, or edits `fact`. */
export function FactDialog({ memberId, fact }: { memberId: string; fact?: Fact }): ReactNode {
  const [form, setForm] = useState({
    key: fact?.key ?? "",
    content: fact?.content ?? "",
    scope: fact ? (fact.projectId ?? ALL_PROJECTS_SCOPE) : HOME_PROJECT_SCOPE,
  });
  const { key, content, scope } = form;
  const bindField = createFieldBinder({ value: form, onChange: setForm });
  const scopeOptions = useScopeOptions();
  const homeOption = { value: HOME_PROJECT_SCOPE, label: t("teammates.homeProject") };
  return (
    <ConfirmDialog
      confirmLabel={t("ui.save")}
      isConfirmDisabled={!key.trim() || !content.trim()}
      onConfirm={() =>
        callRpc(saveFactRpc, { memberId, key, content, projectId: toProjectId(scope), replaces: fact })
      }
    >
      <TextField autoFocus {...bindField("key")} />
      <TextField {...bindField("content")} minLines={3} />
      <Picker {...bindField("scope")} options={fact ? scopeOptions : [homeOption, ...scopeOptions]} />
    </ConfirmDialog>
  );
}
