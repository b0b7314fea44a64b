import { z } from "zod";
import { defineContract } from "./define-contract";

const connectorRefSchema = z.object({ name: z.string() });
const connectorTypeSchema = z.enum(["stdio", "http", "sse"]);

export interface ConnectorView {
  name: string;
  type: z.infer<typeof connectorTypeSchema>;
  /** Only the program's file name or the URL's host, because arguments and URLs often contain a token. */
  target: string;
  /** The names of its environment variables or headers. */
  secretNames: string[];
  preapproved: string[];
}

export const listConnectorsRpc = defineContract("connectors.list", z.object({})).returns<ConnectorView[]>({
  topics: ["connectors"],
});

const serverInputSchema = z.object({
  type: connectorTypeSchema,
  /** A command line or a URL. */
  address: z.string().trim(),
  /** Environment variables for a command, or headers for a URL. */
  secrets: z.record(z.string(), z.string()).default({}),
});
export type ConnectorServerInput = z.infer<typeof serverInputSchema>;

/** An omitted field keeps its value. No RPC returns `server`, so it is replaced as a whole. */
export const saveConnectorRpc = defineContract(
  "connectors.save",
  z.object({
    name: z.string().trim(),
    server: serverInputSchema.optional(),
    preapproved: z.array(z.string()).optional(),
  }),
).returns();

export const deleteConnectorRpc = defineContract("connectors.delete", connectorRefSchema).returns();

export interface ConnectorTool {
  name: string;
  description: string;
}

/** Connects to the server, with a timeout of 20 s. */
export const listConnectorToolsRpc = defineContract("connectors.list-tools", connectorRefSchema).returns<
  ConnectorTool[]
>();

/** The card in the chat of an agent that is archived because it has a revoked connector. */
export const REVOCATION_CARD_KIND = "connector-revoked";
/** `connectors` is a comma-separated list of names. */
export const revocationCardSchema = z.object({ connectors: z.string() });
