import { homedir } from "node:os";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import pTimeout, { TimeoutError } from "p-timeout";
import type { RunInBackground } from "../base/background";
import { throwError } from "../base/errors";
import type { ConnectorTool } from "../contracts/connectors";
import type { ConnectorServer } from "../domain/connector";
import { getServerSecrets } from "./connector-server";

const LIST_TOOLS_TIMEOUT_MS = 20_000;
const MAX_DESCRIPTION_LENGTH = 200;
/** Matches each part of a header, an argument or a URL that is long enough to be a token. */
const POSSIBLE_TOKEN_PATTERN = /[^\s/:=?&@]{6,}/g;

function createTransport(server: ConnectorServer): Transport {
  if (server.type === "stdio") {
    return new StdioClientTransport({ ...server, cwd: homedir(), stderr: "ignore" });
  }
  const url = new URL(server.url);
  const options = { requestInit: { headers: server.headers } };
  return server.type === "sse"
    ? new SSEClientTransport(url, options)
    : new StreamableHTTPClientTransport(url, options);
}

async function connectAndListTools(client: Client, server: ConnectorServer): Promise<Tool[]> {
  await client.connect(createTransport(server));
  const tools: Tool[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

function redactSecrets(text: string, server: ConnectorServer): string {
  const addressParts = server.type === "stdio" ? server.args : [server.url];
  const possibleTokens = [...Object.values(getServerSecrets(server)), ...addressParts].flatMap(
    (value) => value.match(POSSIBLE_TOKEN_PATTERN) ?? [],
  );
  return possibleTokens.reduce((redactedText, token) => redactedText.replaceAll(token, "…"), text);
}

function getConnectionErrorCode(error: unknown): string | number {
  if (error instanceof TimeoutError) return "ETIMEDOUT";
  const { code, cause } = error as { code?: string | number; cause?: { code?: string } };
  return code ?? cause?.code ?? "-";
}

/** A server may echo its secrets, so they are redacted from descriptions, and an error is reduced to its code. */
export async function fetchConnectorTools(
  name: string,
  server: ConnectorServer,
  runInBackground: RunInBackground,
): Promise<ConnectorTool[]> {
  const client = new Client({ name: "agent-teams", version: "1" });
  try {
    const tools = await pTimeout(connectAndListTools(client, server), {
      milliseconds: LIST_TOOLS_TIMEOUT_MS,
    });
    return tools.map((tool) => ({
      name: tool.name,
      description: redactSecrets(tool.description ?? "", server).slice(0, MAX_DESCRIPTION_LENGTH),
    }));
  } catch (error) {
    return throwError("connectorFailed", { name, code: getConnectionErrorCode(error) });
  } finally {
    runInBackground(client.close());
  }
}
