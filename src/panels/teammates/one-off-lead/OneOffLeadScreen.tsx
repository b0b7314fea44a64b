import type { PluginScreenProps } from "@getpaseo/plugin/client";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { startOneOffLeadRpc } from "../../../contracts/leads";
import type { TeammateRow } from "../../../contracts/library";
import {
  grantConsentsRpc,
  previewPermissionsRpc,
  type PermissionsPreview,
} from "../../../contracts/permissions";
import type { OneOffLead } from "../../../domain/lead";
import { getLesserAuthority, listMissingFields, type Teammate } from "../../../domain/teammate";
import { useProviders, useTeammatesQuery } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { summarizeDelegationSettings } from "../../components/DelegationFields";
import { ModelFields } from "../../components/ModelFields";
import {
  AuthorityBadge,
  AuthorityField,
  EnforcementNotes,
  pickPermissionSettings,
  type PermissionSettings,
} from "../../components/permissions";
import { openTeammatesScreen } from "../../components/teammates-navigation";
import { useConsentForm } from "../../components/useConsentForm";
import { t } from "../../runtime/translation";
import { useRetainedState } from "../../runtime/useRetainedState";
import { Banner } from "../../ui/Banner";
import { Button } from "../../ui/Button";
import { Card, Row } from "../../ui/Card";
import { createFieldBinder } from "../../ui/form";
import { joinLabels } from "../../ui/format";
import { FormActions } from "../../ui/layout";
import { Page, Section } from "../../ui/Page";
import { PagedList } from "../../ui/PagedList";
import { QueryBoundary } from "../../ui/QueryBoundary";
import { useSearch } from "../../ui/search";
import { openLeadDefaults, useLeadDefaultsQuery } from "./LeadDefaultsScreen";

type LibraryMember = Teammate & { id: string };

const INITIAL_LEAD: OneOffLead = { provider: "", model: "", effort: "", authority: "edit" };

function deduplicateBy<Item>(items: Item[], getKey: (item: Item) => string): Item[] {
  return Array.from(new Map(items.map((item) => [getKey(item), item])).values());
}

/** Returns the library teammates that `lead` can delegate to, with its ceiling and, where they have none, its model. */
function listAvailableMembers(rows: TeammateRow[], lead: OneOffLead): LibraryMember[] {
  const availableRows = rows.filter(
    (row) => row.kind === "library" && row.enabled && listMissingFields(row.teammate).length === 0,
  );
  return availableRows.map(({ id, teammate }) => {
    const inheritedFields = teammate.provider ? {} : lead;
    const authority = getLesserAuthority(teammate.authority, lead.authority);
    return { id, ...teammate, ...inheritedFields, authority };
  });
}

/** Returns one preview for each distinct set of settings among `agents`, in order. Most of a library shares a few. */
function usePermissionPreviews(
  agents: PermissionSettings[],
  directory: string | null,
  isEnabled: boolean,
): (PermissionsPreview | null)[] | undefined {
  const distinctSettings = deduplicateBy(agents.map(pickPermissionSettings), (settings) =>
    JSON.stringify(settings),
  );

  /** A teammate that cannot start must not block the lead. It reports its problem when it receives a task. */
  function fetchPreview(teammate: PermissionSettings): Promise<PermissionsPreview | null> {
    return callRpc(previewPermissionsRpc, { teammate, directory }).catch(() => null);
  }

  return useQuery({
    queryKey: ["permission-previews", distinctSettings, directory],
    queryFn: () => Promise.all(distinctSettings.map(fetchPreview)),
    enabled: isEnabled,
  }).data;
}

function MemberList({ members }: { members: LibraryMember[] }): ReactNode {
  const defaults = useLeadDefaultsQuery().data;
  const { matches, searchField } = useSearch(t("teammates.search"), members, ({ name, title }) => [
    name,
    title,
  ]);
  return (
    <Section title={t("teammates.roster")} hint={t("teammates.rosterHint")}>
      {members.length === 0 && (
        <Banner text={t("teammates.noRoster")}>
          <Button label={t("teammates.new")} onPress={() => openTeammatesScreen({ id: "new" })} />
        </Banner>
      )}
      {searchField}
      <PagedList items={matches}>
        {({ id, name, title, provider, authority }) => (
          <Row
            key={id}
            title={name}
            detail={joinLabels(title, provider)}
            badges={<AuthorityBadge authority={authority} />}
            onPress={() => openTeammatesScreen({ id })}
          />
        )}
      </PagedList>
      <Card>
        <Row
          icon="Settings"
          title={t("teammates.defaults")}
          detail={defaults && summarizeDelegationSettings(defaults)}
          onPress={openLeadDefaults}
        />
      </Card>
    </Section>
  );
}

export function OneOffLeadScreen({ params, navigation }: PluginScreenProps): ReactNode {
  const { workspaceId = "", directory = null, name: workspaceName = "" } = params;
  const [form, setForm] = useRetainedState("one-off-lead", INITIAL_LEAD);
  const readyProvider = useProviders(directory)?.find(({ isReady }) => isReady);
  const lead = { ...form, provider: form.provider || (readyProvider?.id ?? "") };
  const bindField = createFieldBinder({ value: lead, onChange: setForm });
  const teammatesQuery = useTeammatesQuery();
  const members = listAvailableMembers(teammatesQuery.data ?? [], lead);
  const leadSettings: PermissionSettings = {
    ...lead,
    authority: lead.authority === "edit" ? "edit" : "read-only",
  };
  const previews = usePermissionPreviews(
    [leadSettings, ...members],
    directory,
    !teammatesQuery.isPending && !!lead.provider,
  );
  const leadPreview = previews?.[0];
  const consents = previews?.flatMap((preview) => preview?.consents ?? []) ?? [];
  const requiredConsents = deduplicateBy(consents, ({ id }) => id);
  const consentForm = useConsentForm(requiredConsents);

  async function startLead(): Promise<void> {
    await callRpc(grantConsentsRpc, { ids: requiredConsents.map(({ id }) => id) });
    const { agentId } = await callRpc(startOneOffLeadRpc, { workspaceId, lead });
    navigation?.openAgent({ agentId });
  }

  const footer = (
    <FormActions>
      <Button
        kind="accent"
        label={t("teammates.startLead")}
        isDisabled={!previews || !consentForm.isComplete}
        onPress={startLead}
      />
    </FormActions>
  );
  return (
    <Page footer={footer}>
      <Section
        isPageHeading
        title={t("teammates.lead")}
        hint={t("teammates.leadHint", { name: workspaceName })}
      />
      <Card isPadded>
        <ModelFields value={lead} onChange={setForm} directory={directory} />
        <AuthorityField {...bindField("authority")} hint={t(`teammates.ceiling.${lead.authority}`)} />
        {leadPreview && <EnforcementNotes enforcement={leadPreview.enforcement} />}
        {consentForm.checkboxes}
      </Card>
      <QueryBoundary query={teammatesQuery}>{() => <MemberList members={members} />}</QueryBoundary>
    </Page>
  );
}
