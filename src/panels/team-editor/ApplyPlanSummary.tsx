import type { ReactNode } from "react";
import { isSameName } from "../../base/names";
import type { ConnectorView } from "../../contracts/connectors";
import type { AgentPlan, ApplyPlan } from "../../contracts/teams";
import { useConnectorsQuery } from "../api/queries";
import { AuthorityBadge, EnforcementNotes } from "../components/permissions";
import { t } from "../runtime/translation";
import { Card, Row } from "../ui/Card";
import { joinLabels } from "../ui/format";
import { Section } from "../ui/Page";
import { Text } from "../ui/Text";
import { DifferenceList } from "./DifferenceList";

/** Lists the pre-approved tools, because they act outside the project without asking. */
function describeConnector(name: string, connectors: ConnectorView[] | undefined): string {
  const connector = connectors?.find((candidate) => isSameName(candidate.name, name));
  if (connectors && !connector) return t("library.connectorUnknown", { name });
  const tools = connector?.preapproved.join(", ");
  return joinLabels(
    t("editor.connector", { name }),
    connector?.target,
    tools && t("editor.unasked", { tools }),
  );
}

function describeWriteScope({ folders, confined, writable }: AgentPlan): string {
  return joinLabels(
    folders.length > 0 ? `${t("ui.field.folders")}: ${folders.join(", ")}` : t("editor.wholeProject"),
    confined && t("editor.confined"),
    writable.length > 0 && `${t("ui.field.writable")}: ${writable.join(", ")}`,
  );
}

function AgentPlanRow({ agent }: { agent: AgentPlan }): ReactNode {
  const { provider, model, mode } = agent;
  const connectors = useConnectorsQuery().data;
  return (
    <Row
      title={agent.name || t("editor.orchestrator")}
      badges={<AuthorityBadge authority={agent.authority} />}
      detail={joinLabels(provider, model, mode && t("editor.inMode", { mode }))}
    >
      <Text variant="small" tone="plain">
        {describeWriteScope(agent)}
      </Text>
      {agent.connectors.map((name) => (
        <Text key={name} variant="small" tone="plain">
          {describeConnector(name, connectors)}
        </Text>
      ))}
      <EnforcementNotes enforcement={agent.hold} />
    </Row>
  );
}

/** Shows what Apply will do. */
export function ApplyPlanSummary({ plan }: { plan: ApplyPlan }): ReactNode {
  return (
    <>
      {plan.checks.length > 0 && (
        <Section title={t("editor.commands")} hint={t("editor.commandsHint")}>
          <Card isPadded style={{ gap: 6 }}>
            {plan.checks.map((command) => (
              <Text key={command} variant="code" selectable>
                {command}
              </Text>
            ))}
          </Card>
        </Section>
      )}
      {plan.changes.length > 0 && (
        <Section title={t("editor.changes")}>
          <DifferenceList differences={plan.changes} />
        </Section>
      )}
      <Section title={t("editor.agents")} hint={t("editor.agentsHint")}>
        <Card>
          {[plan.orchestrator, ...plan.roles].map((agent) => (
            <AgentPlanRow key={agent.name} agent={agent} />
          ))}
          {plan.inherited.map(({ agentId, title, role }) => (
            <Row
              key={agentId}
              icon="Bot"
              title={title}
              detail={role ? t("editor.adopted", { role }) : t("editor.leftAlone")}
            />
          ))}
        </Card>
      </Section>
      <Section title={t("editor.places")}>
        <Card>
          <Row icon="FileText" title={plan.file.path} detail={t(`editor.file.${plan.file.action}`)} />
          {plan.workspaces.map(({ title, action, background: isBackground }) => (
            <Row
              key={title}
              icon="PanelsTopLeft"
              title={title}
              detail={joinLabels(t(`editor.workspace.${action}`), isBackground && t("editor.background"))}
            />
          ))}
          {plan.newFolders.map((directory) => (
            <Row key={directory} icon="FolderPlus" title={directory} detail={t("editor.newFolder")} />
          ))}
        </Card>
      </Section>
    </>
  );
}
