import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { RunInBackground } from "../../base/background";
import { hashJson } from "../../base/ids";
import type { Lead } from "../../domain/lead";
import type { LeadRepository } from "../../storage/repositories/leads";
import type { ToolResult, ToolRouter } from "../tools/tool-router";

/** Returns the hash of the data directory, by which a second installation recognizes the first. */
export const DATA_IDENTITY_PATH = "/data";

const MAX_BODY_BYTES = 1_500_000;
const JSON_RPC_SERVER_ERROR = -32000;

interface McpRequestHandlerDependencies {
  dataDirectory: string;
  leads: Pick<LeadRepository, "list">;
  /** Migrates the stored data if needed. Returns the reason if the data may not be used. */
  prepareData: () => Error | undefined;
  runInBackground: RunInBackground;
  toolRouter: ToolRouter;
  /** After a reload Paseo provides its SDK only with the next RPC or hook. Resolves then, or after a timeout. */
  waitForHost: () => Promise<void>;
}

function sendError(response: ServerResponse, status: number, message: string): void {
  response
    .writeHead(status, { "Content-Type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: JSON_RPC_SERVER_ERROR, message } }));
}

/** Authenticates an HTTP request as a lead's, and passes it to the MCP server. */
export class McpRequestHandler {
  constructor(private readonly dependencies: McpRequestHandlerDependencies) {}

  async handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { dataDirectory, prepareData } = this.dependencies;
    const { host, origin, authorization = "" } = request.headers;
    if (origin !== undefined || host !== `127.0.0.1:${request.socket.localPort}`) {
      return sendError(response, 403, "Only local agents may call this address, not web pages.");
    }
    if (request.url === DATA_IDENTITY_PATH) {
      response.end(hashJson(dataDirectory));
      return;
    }
    const blockingError = prepareData();
    if (blockingError) return sendError(response, 503, blockingError.message);
    const lead = this.findLeadByAuthorization(authorization);
    // A 401 would make MCP clients look for an OAuth server.
    if (!lead) {
      return sendError(
        response,
        403,
        "This token belongs to no current lead. Press Reset session in the Agent team panel.",
      );
    }
    if (request.method !== "POST") return sendError(response, 405, "Use POST.");
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) {
      return sendError(response, 413, `A call may be at most ${MAX_BODY_BYTES} bytes.`);
    }
    await this.serveLead(lead, request, response);
  }

  private findLeadByAuthorization(authorization: string): Lead | undefined {
    const actualHash = Buffer.from(hashJson(authorization));
    return this.dependencies.leads
      .list()
      .find(({ token }) => timingSafeEqual(actualHash, Buffer.from(hashJson(`Bearer ${token}`))));
  }

  private async serveLead(lead: Lead, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { runInBackground, toolRouter, waitForHost } = this.dependencies;
    // The MCP library takes longer to load than all the rest of the plugin, so it is loaded at the first call.
    const { handleMcpRequest } = await import("./server");
    async function callTool(name: string, input: unknown): Promise<ToolResult> {
      await waitForHost();
      return toolRouter.callTool(lead, name, input);
    }
    await handleMcpRequest(
      { tools: toolRouter.listTools(), callTool, maxBodyBytes: MAX_BODY_BYTES, runInBackground },
      request,
      response,
    );
  }
}
