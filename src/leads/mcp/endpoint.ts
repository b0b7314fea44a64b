import { once } from "node:events";
import { createServer, get, type IncomingMessage, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { hashJson } from "../../base/ids";
import type { KeyedMutex } from "../../base/locks";
import type { McpEndpointRepository } from "../../storage/repositories/mcp-endpoint";
import { DATA_IDENTITY_PATH } from "./request-handler";

/** The range is below the ephemeral ports of Linux, macOS and Windows. */
const FIRST_PORT = 20_000;
const PORT_COUNT = 12_000;
const MAX_PORT_ATTEMPTS = 50;
const IDENTITY_TIMEOUT_MS = 1000;

export type EndpointState =
  | { type: "listening" | "portTaken"; port: number }
  /** Another installation serves the same data, so this one must not touch it. */
  | { type: "secondInstallation" };

interface McpEndpointDependencies {
  dataDirectory: string;
  handleRequest: RequestListener;
  locks: KeyedMutex;
  mcpEndpoint: Pick<McpEndpointRepository, "findPort" | "savePort">;
  signal: AbortSignal;
}

/** The loopback HTTP server at which leads reach their tools. */
export class McpEndpoint {
  private state: EndpointState | undefined;

  constructor(private readonly dependencies: McpEndpointDependencies) {}

  /** Returns null unless the endpoint is listening. */
  getUrl(): string | null {
    return this.state?.type === "listening" ? `http://127.0.0.1:${this.state.port}/mcp` : null;
  }

  hasFoundSecondInstallation(): boolean {
    return this.state?.type === "secondInstallation";
  }

  /** Listens at the stored port or, the first time and with `shouldMove`, at the first free one. Safe to repeat. */
  listen({ shouldMove } = { shouldMove: false }): Promise<EndpointState> {
    const { locks, mcpEndpoint } = this.dependencies;
    return locks.runExclusive("endpoint:mcp", async () => {
      if (this.state?.type === "listening") return this.state;
      const storedPort = shouldMove ? undefined : mcpEndpoint.findPort();
      this.state = storedPort ? await this.tryPort(storedPort) : await this.findFreePort();
      return this.state;
    });
  }

  private async findFreePort(): Promise<EndpointState> {
    // Two installations that run without the data lock try the same ports in the same order, so they find each other.
    const startOffset = parseInt(hashJson(this.dependencies.dataDirectory).slice(0, 6), 16);
    for (let attempt = 0; ; attempt++) {
      const state = await this.tryPort(FIRST_PORT + ((startOffset + attempt) % PORT_COUNT));
      if (state.type === "listening") this.savePort(state.port);
      if (state.type !== "portTaken" || attempt >= MAX_PORT_ATTEMPTS) return state;
    }
  }

  private async tryPort(port: number): Promise<EndpointState> {
    const { handleRequest, signal } = this.dependencies;
    const server = createServer(handleRequest);
    try {
      await once(server.listen({ port, host: "127.0.0.1", signal }), "listening");
    } catch {
      const servesSameData = await this.servesSameData(port).catch(() => false);
      return servesSameData ? { type: "secondInstallation" } : { type: "portTaken", port };
    }
    signal.addEventListener("abort", () => server.closeAllConnections());
    return { type: "listening", port };
  }

  private async servesSameData(port: number): Promise<boolean> {
    const request = get(`http://127.0.0.1:${port}${DATA_IDENTITY_PATH}`, {
      signal: AbortSignal.timeout(IDENTITY_TIMEOUT_MS),
    });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const dataHash = await text(response);
    return dataHash === hashJson(this.dependencies.dataDirectory);
  }

  private savePort(port: number): void {
    try {
      this.dependencies.mcpEndpoint.savePort(port);
    } catch (error) {
      // The same port is tried first the next time, so the endpoint works without the record.
      console.error(error);
    }
  }
}
