import {
  deleteConnectorRpc,
  listConnectorsRpc,
  listConnectorToolsRpc,
  saveConnectorRpc,
} from "../../contracts/connectors";
import type { ConnectorService } from "../../knowledge/connectors";
import type { RpcRouter } from "../rpc-router";

interface ConnectorHandlerDependencies {
  connectorService: Pick<
    ConnectorService,
    "deleteConnector" | "listConnectors" | "listTools" | "saveConnector"
  >;
}

export function registerConnectorHandlers(
  router: RpcRouter,
  { connectorService }: ConnectorHandlerDependencies,
): void {
  router.handle(listConnectorsRpc, () => connectorService.listConnectors());
  router.handle(saveConnectorRpc, (request) => connectorService.saveConnector(request));
  router.handle(deleteConnectorRpc, ({ name }) => connectorService.deleteConnector(name));
  router.handle(listConnectorToolsRpc, ({ name }) => connectorService.listTools(name));
}
