import { win32 } from "node:path";
import type { z } from "zod";
import type { RunInBackground } from "../base/background";
import { throwError } from "../base/errors";
import type { ConnectorTool, ConnectorView, saveConnectorRpc } from "../contracts/connectors";
import type { Connector } from "../domain/connector";
import type { ConnectorRepository } from "../storage/repositories/connectors";
import { getServerSecrets, parseConnectorServer } from "./connector-server";

/** Providers build their tool names from a connector's name. */
const CONNECTOR_NAME_PATTERN = /^[\w-]{1,40}$/;

interface ConnectorServiceDependencies {
  connectors: Pick<ConnectorRepository, "findByName" | "getByName" | "list" | "removeByName" | "saveByName">;
  /** Called after a connector is saved or deleted. */
  onConnectorsChanged: () => void;
  runInBackground: RunInBackground;
}

function toConnectorView({ name, server, preapproved }: Connector): ConnectorView {
  // The Windows `basename` accepts both kinds of separator.
  const target = server.type === "stdio" ? win32.basename(server.command) : new URL(server.url).host;
  return { name, type: server.type, target, secretNames: Object.keys(getServerSecrets(server)), preapproved };
}

/** Manages the MCP servers that are defined on this host. No method returns a secret. */
export class ConnectorService {
  constructor(private readonly dependencies: ConnectorServiceDependencies) {}

  listConnectors(): ConnectorView[] {
    return this.dependencies.connectors.list().map(toConnectorView);
  }

  saveConnector({ name, server, preapproved }: z.output<typeof saveConnectorRpc.input>): void {
    const { connectors, onConnectorsChanged } = this.dependencies;
    if (!CONNECTOR_NAME_PATTERN.test(name)) throwError("invalidConnectorName");
    connectors.saveByName({
      name,
      server: server ? parseConnectorServer(server) : connectors.getByName(name).server,
      preapproved: preapproved ?? connectors.findByName(name)?.preapproved ?? [],
    });
    onConnectorsChanged();
  }

  deleteConnector(name: string): void {
    const { connectors, onConnectorsChanged } = this.dependencies;
    connectors.removeByName(name);
    onConnectorsChanged();
  }

  async listTools(name: string): Promise<ConnectorTool[]> {
    const { connectors, runInBackground } = this.dependencies;
    // The MCP client is slow to load and rarely needed.
    const { fetchConnectorTools } = await import("./connector-tools");
    return fetchConnectorTools(name, connectors.getByName(name).server, runInBackground);
  }
}
