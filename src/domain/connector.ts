import { z } from "zod";

const secretsSchema = z.record(z.string(), z.string());

const connectorServerSchema = z.union([
  z.object({ type: z.literal("stdio"), command: z.string(), args: z.array(z.string()), env: secretsSchema }),
  z.object({ type: z.enum(["http", "sse"]), url: z.string(), headers: secretsSchema }),
]);
export type ConnectorServer = z.infer<typeof connectorServerSchema>;

/** An MCP server that is defined on this host. `id` is its normalized name. */
export const connectorSchema = z.object({
  id: z.string(),
  name: z.string(),
  server: connectorServerSchema,
  preapproved: z.array(z.string()),
});
export type Connector = z.infer<typeof connectorSchema>;

/** A connector as an agent was created with it. */
export const connectorGrantSchema = z.object({
  name: z.string(),
  serverDigest: z.string(),
  preapproved: z.array(z.string()),
});
export type ConnectorGrant = z.infer<typeof connectorGrantSchema>;
