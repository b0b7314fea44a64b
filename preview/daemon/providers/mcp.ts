import type { SessionConfig } from "../../sdk/protocol.ts";
import type { UnknownRecord } from "../../sdk/types.ts";
import type { ToolResult } from "../script.ts";

type McpServerConfig = NonNullable<SessionConfig["mcpServers"]>[string];

/** Calls a tool as a provider does: over streamable HTTP, with the headers that the agent was created with. */
export async function callMcpTool(
  server: McpServerConfig,
  name: string,
  input: UnknownRecord,
  signal: AbortSignal,
): Promise<ToolResult> {
  if (server.type !== "http") throw new Error("Scripted agents support only MCP servers of type http");
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StreamableHTTPClientTransport } =
    await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client({ name: "scripted-agent", version: "1" });
  const requestInit = { headers: server.headers };
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
    signal.throwIfAborted();
    const result = await client.callTool({ name, arguments: input });
    const text = (result.content as { text?: string }[]).map((part) => part.text ?? "").join("\n");
    return { isError: result.isError === true, text, data: result.structuredContent };
  } finally {
    await client.close();
  }
}
