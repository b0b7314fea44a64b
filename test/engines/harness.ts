// Runs a real provider inside a turn of one of the preview host's agents. The provider starts with the configuration
// that the built plugin set for that agent, and its permission requests go to the plugin.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished } from "vitest";
import { createTempDirectory } from "../support/files";
import { findOpenRequest, startPermissionFixture } from "../support/permissions";
import { DRIVERS } from "./drivers";
import { createProviderEnvironment } from "./environment";
import { startScriptedModel } from "./scripted-model";

const TURN_TIMEOUT_MS = 200_000;

/** The driver, provider id and preview profile of each variant, in the column order of docs/rights.md. */
export const PROVIDER_VARIANTS = {
  claude: { driver: DRIVERS.claude, provider: "claude" },
  codex: { driver: DRIVERS.codex, provider: "codex" },
  opencode: { driver: DRIVERS.opencode, provider: "opencode" },
  opencode2: { driver: DRIVERS.opencode2, provider: "opencode" },
  opencode2Shared: { driver: DRIVERS.opencode2, provider: "opencode", profile: "opencode2" },
};

/**
 * Starts a host whose team has the confined role `ui` on `variant`. The plugin and the provider share one temporary
 * HOME, which `writeHomeFiles({ settings, codexToml })` populates. The other options go to `startPermissionFixture`.
 */
export async function startProviderHost(variant, { role, env, ...options } = {}) {
  const { driver, provider, profile } = PROVIDER_VARIANTS[variant];
  const providerDirectory = createTempDirectory();
  let script;
  const model = await startScriptedModel((request) => script(request));
  onTestFinished(model.stop);
  const writeHomeFiles = (homeFiles) => createProviderEnvironment(providerDirectory, model.url, homeFiles);
  const baseEnv = { ...writeHomeFiles(), IN_PROVIDER: "1" };
  const host = await startPermissionFixture({
    profile,
    roles: [{ name: "ui", provider, folders: ["src/ui"], confined: true, ...role }],
    // This PATH has the real bubblewrap, not the stub that other tests use.
    env: { PATH: process.env.PATH, HOME: baseEnv.HOME, SHELL: baseEnv.SHELL, ...env },
    ...options,
  });

  async function answerRequest(turn, request, userDecision) {
    const response = turn.request(request);
    const openRequest = await findOpenRequest(host, turn);
    if (openRequest) {
      const answer = { requestId: openRequest.id, response: { behavior: userDecision, message: "No." } };
      await host.paseo.agents.ref(turn.agent.id).respondToPermission(answer);
    }
    return { response: await response, answeredBy: openRequest ? "user" : "plugin" };
  }

  /**
   * Runs `steps` (a list of model actions, or a model script) as the provider's side of `turn`. `userDecision` answers
   * the requests that the plugin leaves pending, and `userPrompts` lists the indexes of the steps that raised them.
   */
  async function runSteps(turn, steps, { userDecision = "deny", mode, featureValues } = {}) {
    script = Array.isArray(steps) ? ({ results }) => steps[results.length] ?? "done" : steps;
    const userPrompts = [];
    const lastMessage = await driver({
      hostDirectory: host.tempDirectory,
      cwd: turn.agent.cwd,
      prompt: turn.prompt,
      mode: mode ?? turn.agent.currentModeId,
      config: { ...turn.config, ...(featureValues && { featureValues }) },
      env: { ...baseEnv, ...turn.env },
      shellEnv: { ...baseEnv, ...turn.shellEnv },
      async requestPermission(request) {
        const stepIndex = model.requests.at(-1).results.length;
        const { response, answeredBy } = await answerRequest(turn, request, userDecision);
        if (answeredBy === "user") userPrompts.push(stepIndex);
        return response;
      },
    });
    expect(lastMessage).toBe("done");
    return { userPrompts, results: model.requests.at(-1).results, firstRequest: model.requests[0] };
  }

  /** Runs `steps` in the turn of a message that the user sends to `agentId`. Other agents write `delegated.txt`. */
  async function runUserMessage(agentId, steps) {
    const prompt = "Have the file written.";
    let runResult;
    host.script(async (turn) => {
      if (turn.agent.id !== agentId) await turn.write("delegated.txt", "new\n");
      if (turn.prompt !== prompt) return "done";
      runResult = runSteps(turn, steps);
      await Promise.allSettled([runResult]);
      return "done";
    });
    await host.paseo.agents.ref(agentId).send(prompt);
    return host.waitUntil(() => runResult, TURN_TIMEOUT_MS);
  }

  const runTask = (steps, runOptions) =>
    host.runInRoleTurn("ui", (turn) => runSteps(turn, steps, runOptions));
  const resolvePath = (path) => join(host.root, path);
  return {
    ...host,
    providerHome: baseEnv.HOME,
    writeHomeFiles,
    runSteps,
    runTask,
    runUserMessage,
    resolvePath,
  };
}

/** Starts an MCP server on loopback whose tools, `ping` and `close`, answer `pong` and `closed`. Returns its URL. */
export async function startMcpServer() {
  const httpServer = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new McpServer({ name: "tracker", version: "1" });
    server.registerTool("ping", {}, () => ({ content: [{ type: "text", text: "pong" }] }));
    server.registerTool("close", {}, () => ({ content: [{ type: "text", text: "closed" }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(httpServer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => httpServer.close().closeAllConnections());
  return `http://127.0.0.1:${httpServer.address().port}/`;
}
