import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { readDefaultsRpc, saveDefaultsRpc } from "../../../contracts/leads";
import { delegationSettingsSchema, type DelegationSettings } from "../../../domain/team";
import { callRpc } from "../../api/rpc";
import { useRpcQuery } from "../../api/useRpcQuery";
import { DelegationFields } from "../../components/DelegationFields";
import { client } from "../../runtime/client";
import { t } from "../../runtime/translation";
import { useRetainedState } from "../../runtime/useRetainedState";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { FormActions } from "../../ui/layout";
import { Section } from "../../ui/Page";
import { QueryBoundary } from "../../ui/QueryBoundary";

export function useLeadDefaultsQuery(): UseQueryResult<DelegationSettings> {
  return useRpcQuery(readDefaultsRpc, {});
}

export function openLeadDefaults(): void {
  client.openSettings("lead");
}

export function LeadDefaultsScreen(): ReactNode {
  const defaultsQuery = useLeadDefaultsQuery();
  const [editedSettings, setEditedSettings] = useRetainedState<DelegationSettings | null>(
    "lead-defaults",
    null,
  );

  async function saveDefaults(): Promise<void> {
    if (!editedSettings) return;
    await callRpc(saveDefaultsRpc, editedSettings);
    await defaultsQuery.refetch();
    setEditedSettings(null);
  }

  return (
    <Section title={t("editor.delegation")} hint={t("teammates.defaultsHint")}>
      <Card isPadded>
        <QueryBoundary query={defaultsQuery}>
          {(storedSettings) => (
            <DelegationFields value={editedSettings ?? storedSettings} onChange={setEditedSettings} />
          )}
        </QueryBoundary>
        <FormActions>
          <Button
            kind="accent"
            label={t("ui.save")}
            successMessage={t("ui.saved")}
            isDisabled={!delegationSettingsSchema.safeParse(editedSettings).success}
            onPress={saveDefaults}
          />
        </FormActions>
      </Card>
    </Section>
  );
}
