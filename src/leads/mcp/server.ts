import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { RunInBackground } from "../../base/background";
import type { ToolResult, ToolRouter } from "../tools/tool-router";

interface McpRequestOptions {
  tools: ReturnType<ToolRouter["listTools"]>;
  callTool: (name: string, input: unknown) => Promise<ToolResult>;
  maxBodyBytes: number;
  runInBackground: RunInBackground;
}

function toMcpTool({ name, description, inputSchema }: McpRequestOptions["tools"][number]): Tool {
  const { $schema, ...jsonSchema } = z.toJSONSchema(inputSchema, { io: "input" });
  return { name, description, inputSchema: { ...jsonSchema, type: "object" } as Tool["inputSchema"] };
}

/** Handles one MCP request. No session is kept, so a reload between two calls has no effect. */
export async function handleMcpRequest(
  { tools, callTool, maxBodyBytes, runInBackground }: McpRequestOptions,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const server = new Server({ name: "agent-teams", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(toMcpTool) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, isError } = await callTool(params.name, params.arguments);
    return { content: [{ type: "text", text }], isError };
  });
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    maxRequestBodySize: maxBodyBytes,
  });
  response.on("close", () => runInBackground(server.close()));
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
