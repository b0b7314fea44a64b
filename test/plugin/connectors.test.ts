import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listConnectorsRpc, listConnectorToolsRpc, saveConnectorRpc } from "../../src/contracts/connectors";
import { createConversationRpc, listConversationsRpc } from "../../src/contracts/conversations";
import { listPastJobsRpc } from "../../src/contracts/jobs";
import { listRosterRpc } from "../../src/contracts/leads";
import { listTeammatesRpc, previewBriefRpc } from "../../src/contracts/library";
import { parseConnectorServer } from "../../src/knowledge/connector-server";
import { writeFiles } from "../support/files";
import { addLibraryMethods, startLibraryFixture } from "../support/library";
import { buildRole, startTeamFixture } from "../support/team-fixture";

const SECRET = "s3cret-t0ken";
const TOOL_NAMES = ["search", "close"];
const GREP_NO_MATCH_STATUS = 1;

/** Returns the response of an MCP server that leaks `token` in its tool descriptions, and has two pages of tools. */
function buildMcpResponse({ id, method, params }, token) {
  const buildTool = (name) => ({ name, description: `Uses ${token}`, inputSchema: { type: "object" } });
  const initializeResult = {
    protocolVersion: params?.protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "t", version: "1" },
  };
  const toolPage = params?.cursor
    ? { tools: [buildTool("close")] }
    : { tools: [buildTool("search")], nextCursor: "2" };
  return JSON.stringify({
    jsonrpc: "2.0",
    id,
    result: method === "initialize" ? initializeResult : toolPage,
  });
}

const STDIO_SERVER_SOURCE = `${buildMcpResponse}
console.error(process.env.TOKEN);
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if ("id" in message) console.log(buildMcpResponse(message, process.env.TOKEN));
});`;

/** Starts an MCP server with streamable HTTP at `/mcp` and SSE at `/sse`, and returns its origin. */
async function startHttpServer() {
  let eventStream;
  const server = createServer(async (request, response) => {
    const { authorization } = request.headers;
    if (authorization !== `Bearer ${SECRET}`) return response.writeHead(401).end(`Bad: ${authorization}`);
    if (request.url.startsWith("/sse")) {
      eventStream = response.writeHead(200, { "content-type": "text/event-stream" });
      return eventStream.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = JSON.parse(Buffer.concat(await request.toArray()).toString());
    if (!("id" in message)) return response.writeHead(202).end();
    const mcpResponse = buildMcpResponse(message, authorization);
    if (request.url === "/messages") {
      eventStream.write(`data: ${mcpResponse}\n\n`);
      return response.writeHead(202).end();
    }
    return response.writeHead(200, { "content-type": "application/json" }).end(mcpResponse);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Returns a server for each transport and each kind of failure, by connector name. */
async function startConnectorServers({ tempDirectory, userHome }) {
  const toolDirectory = writeFiles(join(tempDirectory, "my tools"), { "server.cjs": STDIO_SERVER_SOURCE });
  writeFiles(userHome, { "server.cjs": STDIO_SERVER_SOURCE });
  const origin = await startHttpServer();
  const buildRemoteServer = (type, path, scheme) => ({
    type,
    address: `${origin}/${path}?key=${SECRET}`,
    secrets: { Authorization: `${scheme} ${SECRET}` },
  });
  return {
    stdio: {
      type: "stdio",
      address: `"${process.execPath}" "${join(toolDirectory, "server.cjs")}" --key=${SECRET}`,
      secrets: { TOKEN: SECRET },
    },
    stdioInHome: { type: "stdio", address: `"${process.execPath}" ~/server.cjs` },
    stdioMissing: { type: "stdio", address: `${join(tempDirectory, "nothing")} ${SECRET}` },
    http: buildRemoteServer("http", "mcp", "Bearer"),
    httpUnauthorized: buildRemoteServer("http", "mcp", "Wrong"),
    sse: buildRemoteServer("sse", "sse", "Bearer"),
    sseUnauthorized: buildRemoteServer("sse", "sse", "Wrong"),
  };
}

test("a connector's secrets reach its agent, but no RPC result, log, prompt or project file", async () => {
  const fixture = addLibraryMethods(await startTeamFixture({ roles: [buildRole("api")] }));
  const rpcResults = [];
  async function callAndRecord(contract, input = {}) {
    const result = await fixture.rpc(contract, input);
    rpcResults.push(result);
    return result;
  }

  const servers = await startConnectorServers(fixture);
  const outcomesByName = {};
  for (const [name, server] of Object.entries(servers)) {
    await callAndRecord(saveConnectorRpc, { name, server });
    const { value, reason } = await callAndRecord(listConnectorToolsRpc, { name });
    outcomesByName[name] = value?.map((tool) => tool.name) ?? reason.values.code;
  }
  expect(outcomesByName).toEqual({
    stdio: TOOL_NAMES,
    stdioInHome: TOOL_NAMES,
    stdioMissing: "ENOENT",
    http: TOOL_NAMES,
    httpUnauthorized: 401,
    sse: TOOL_NAMES,
    sseUnauthorized: 401,
  });
  const serverWithInlineSecret = { type: "stdio", address: `TOKEN=${SECRET} node x` };
  const { reason } = await callAndRecord(saveConnectorRpc, { name: "x", server: serverWithInlineSecret });
  expect(reason.key).toBe("library.connectorCommand");

  await callAndRecord(saveConnectorRpc, { name: "http", preapproved: ["search"] });
  await fixture.applyTeamFile((team) => {
    team.roles[0].connectors = ["http"];
  });
  const [{ id: memberId }] = (await callAndRecord(listTeammatesRpc)).value;
  const { agentId } = await fixture.runConversation(memberId, "Look it up");
  expect(fixture.inspect(agentId).config).toMatchObject({
    mcpServers: { http: { headers: servers.http.secrets } },
    toolPolicy: { preapproved: [{ server: "http", tool: "search" }] },
  });

  const queryContracts = [
    listConnectorsRpc,
    listRosterRpc,
    listPastJobsRpc,
    previewBriefRpc,
    listConversationsRpc,
  ];
  for (const contract of queryContracts) expect((await callAndRecord(contract, { memberId })).ok).toBe(true);
  expect(JSON.stringify([rpcResults, fixture.logs, fixture.turns])).not.toContain(SECRET);
  expect(spawnSync("grep", ["-r", SECRET, fixture.root]).status).toBe(GREP_NO_MATCH_STATUS);
});

test.for([
  [
    String.raw`C:\tools\mcp.exe --root \\server\share`,
    String.raw`C:\tools\mcp.exe`,
    ["--root", String.raw`\\server\share`],
  ],
  [String.raw`"C:\Program Files\O'Neil\mcp.exe" -v`, String.raw`C:\Program Files\O'Neil\mcp.exe`, ["-v"]],
  [String.raw`C:\Users\O'Brien\mcp.exe -v`, String.raw`C:\Users\O'Brien\mcp.exe`, ["-v"]],
  [`npx server --name="a b" 'c "d"' ""`, "npx", ["server", "--name=a b", 'c "d"', ""]],
] as const)("the command line %s is split into a command and its arguments", ([address, command, args]) => {
  expect(parseConnectorServer({ type: "stdio", address, secrets: {} })).toMatchObject({ command, args });
});

test("a teammate with an undefined connector does not start, and the error says so", async () => {
  const fixture = await startLibraryFixture();
  const { id: memberId } = await fixture.addTeammate("Mina", { connectors: ["tracker"] });
  expect(await fixture.getErrorKey(createConversationRpc, { memberId })).toBe("library.connectorUnknown");
  expect((await fixture.call(listConversationsRpc, { memberId })).conversations).toEqual([]);
});
