import { throwError } from "../../base/errors";
import { normalizeName } from "../../base/names";
import { connectorSchema, type Connector } from "../../domain/connector";
import type { McpGrant } from "../../domain/permissions";
import { Collection, type Store } from "../collection";

/** The MCP servers that are defined on this host, by normalized name. */
export class ConnectorRepository extends Collection<Connector> {
  constructor(store: Store) {
    super(store, {
      directory: "connectors",
      schema: connectorSchema,
      isCached: true,
      topics: { connectors: true },
    });
  }

  findByName(name: string): Connector | undefined {
    return this.find(normalizeName(name));
  }

  getByName(name: string): Connector {
    return this.findByName(name) ?? throwError("connectorNotFound", { name });
  }

  /** Throws if one of `names` is not a connector. */
  listGrants(names: string[]): McpGrant[] {
    return names
      .map((name) => this.getByName(name))
      .map(({ name, server, preapproved }) => ({ name, server, preapproved }));
  }

  saveByName(connector: Omit<Connector, "id">): void {
    this.save({ id: normalizeName(connector.name), ...connector });
  }

  removeByName(name: string): void {
    this.remove(normalizeName(name));
  }
}
