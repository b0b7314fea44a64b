import { useState, type ReactNode } from "react";
import {
  deleteConnectorRpc,
  listConnectorToolsRpc,
  saveConnectorRpc,
  type ConnectorView,
} from "../../../contracts/connectors";
import { useConnectorsQuery } from "../../api/queries";
import { callRpc } from "../../api/rpc";
import { useRpcQuery } from "../../api/useRpcQuery";
import { t } from "../../runtime/translation";
import { Card, Row } from "../../ui/Card";
import { ConfirmDialog, DeleteButton } from "../../ui/ConfirmDialog";
import { DialogButton } from "../../ui/Dialog";
import { EmptyState } from "../../ui/EmptyState";
import { joinLabels } from "../../ui/format";
import { toggleItem } from "../../ui/options";
import { Page, Section } from "../../ui/Page";
import { QueryBoundary } from "../../ui/QueryBoundary";
import { Text } from "../../ui/Text";
import { Checkbox } from "../../ui/toggles";
import { ConnectorDialog } from "./ConnectorDialog";

function ConnectorToolsDialog({ connector: { name, preapproved } }: { connector: ConnectorView }): ReactNode {
  const [selectedTools, setSelectedTools] = useState(preapproved);
  const toolsQuery = useRpcQuery(listConnectorToolsRpc, { name });
  // A pre-approved tool stays listed when the server is down or no longer has it, so that it can be deselected.
  const descriptionsByTool = new Map(preapproved.map((toolName) => [toolName, ""]));
  for (const tool of toolsQuery.data ?? []) descriptionsByTool.set(tool.name, tool.description);
  return (
    <ConfirmDialog
      title={joinLabels(name, t("teammates.tools"))}
      confirmLabel={t("ui.save")}
      successMessage={t("ui.saved")}
      onConfirm={() => callRpc(saveConnectorRpc, { name, preapproved: selectedTools })}
    >
      <Text tone="muted">{t("teammates.toolsHint")}</Text>
      <QueryBoundary query={toolsQuery}>
        {(tools) => tools.length === 0 && <Text>{t("ui.none")}</Text>}
      </QueryBoundary>
      {Array.from(descriptionsByTool, ([toolName, description]) => (
        <Checkbox
          key={toolName}
          label={toolName}
          hint={description}
          value={selectedTools.includes(toolName)}
          onChange={() => setSelectedTools(toggleItem(selectedTools, toolName))}
        />
      ))}
    </ConfirmDialog>
  );
}

function ConnectorRow({ connector }: { connector: ConnectorView }): ReactNode {
  const { name, type, target, secretNames, preapproved } = connector;
  const detail = joinLabels(
    type,
    target,
    secretNames.join(", "),
    t("teammates.preapproved", { tools: preapproved.length }),
  );
  const actions = (
    <>
      <DialogButton label={t("teammates.tools")}>
        <ConnectorToolsDialog connector={connector} />
      </DialogButton>
      <DialogButton isIconOnly icon="Pencil" label={t("teammates.editName", { name })}>
        <ConnectorDialog connector={connector} />
      </DialogButton>
      <DeleteButton
        name={name}
        text={t("teammates.goes.connector")}
        onConfirm={() => callRpc(deleteConnectorRpc, { name })}
      >
        <Text>{t("teammates.connectorClosesChats")}</Text>
      </DeleteButton>
    </>
  );
  return <Row icon="Plug" title={name} detail={detail} actions={actions} />;
}

function renderConnectors(connectors: ConnectorView[]): ReactNode {
  if (connectors.length === 0) {
    return (
      <EmptyState icon="Plug" title={t("teammates.noConnectors")} hint={t("teammates.noConnectorsHint")} />
    );
  }
  return (
    <Card>
      {connectors.map((connector) => (
        <ConnectorRow key={connector.name} connector={connector} />
      ))}
    </Card>
  );
}

export function ConnectorsPage(): ReactNode {
  const connectorsQuery = useConnectorsQuery();
  const addButton = (
    <DialogButton icon="Plus" label={t("teammates.addConnector")}>
      <ConnectorDialog />
    </DialogButton>
  );
  return (
    <Page>
      <Section
        isPageHeading
        title={t("ui.field.connectors")}
        hint={t("teammates.connectorsHint")}
        actions={addButton}
      />
      <QueryBoundary query={connectorsQuery}>{renderConnectors}</QueryBoundary>
    </Page>
  );
}
