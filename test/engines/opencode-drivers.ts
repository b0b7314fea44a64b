// The drivers of OpenCode 1 and 2. To Paseo both are the provider `opencode`, but their servers and requests differ.
import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { expect, vi } from "vitest";
import { OPENCODE_2_PATH, OPENCODE_PATH } from "./environment";
import { withProcess } from "./process";

const MCP_CONNECT_TIMEOUT_MS = 30_000;
const EVENT_DATA_PREFIX = "data:";
const PASSWORD = "scripted";
const REQUEST_HEADERS = {
  "content-type": "application/json",
  authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}`,
};

async function readServerUrl(lines) {
  for await (const line of lines) {
    const match = line.match(/http:\/\/127\S+/);
    if (match) return match[0];
  }
}

/**
 * Starts a server and runs `callback` with `sendRequest`, for the routes under `basePath`, and `subscribeToEvents`,
 * which returns the events that follow the call.
 */
function withOpenCodeServer(executable, basePath, { cwd, env }, callback) {
  const command = [executable, "serve", "--hostname=127.0.0.1", "--port=0"];
  return withProcess(command, { cwd, env: { ...env, OPENCODE_PASSWORD: PASSWORD } }, async (_, lines) => {
    const url = await readServerUrl(lines);
    async function sendRequest(path, body, method = body ? "POST" : "GET") {
      const response = await fetch(url + basePath + path, {
        method,
        headers: REQUEST_HEADERS,
        body: JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      return text && JSON.parse(text);
    }
    async function subscribeToEvents() {
      const [stream] = await once(get(`${url}${basePath}/event`, { headers: REQUEST_HEADERS }), "response");
      // The stream breaks when the process is killed.
      const reader = createInterface(stream).on("error", () => undefined);
      const events = reader[Symbol.asyncIterator]();
      await events.next();
      return parseEvents(events);
    }
    return callback({ sendRequest, subscribeToEvents });
  });
}

async function* parseEvents(lines) {
  for await (const line of lines) {
    if (line.startsWith(EVENT_DATA_PREFIX)) yield JSON.parse(line.slice(EVENT_DATA_PREFIX.length));
  }
}

/** `actionIds` maps each OpenCode decision to the id of Paseo's action. */
async function resolvePermission({ config, requestPermission }, request, actionIds) {
  const actions = Object.entries(actionIds).map(([label, id]) => ({
    id,
    label,
    behavior: label === "reject" ? "deny" : "allow",
  }));
  if (config.featureValues?.auto_accept) return { decision: "once" };
  const { behavior, selectedActionId, message } = await requestPermission({
    ...request,
    kind: "tool",
    actions,
  });
  const allowDecision = selectedActionId === actionIds.always ? "always" : "once";
  return { decision: behavior === "allow" ? allowDecision : "reject", message };
}

const toRemoteMcpConfig = (server) => ({ type: "remote", url: server.url, headers: server.headers });

export function runOpenCodeTurn(turnOptions) {
  const { mode, config, prompt } = turnOptions;
  return withOpenCodeServer(OPENCODE_PATH, "", turnOptions, async ({ sendRequest, subscribeToEvents }) => {
    for (const [name, server] of Object.entries(config.mcpServers ?? {})) {
      await sendRequest("/mcp", { name, config: toRemoteMcpConfig(server) });
    }
    const session = await sendRequest("/session", {});
    const events = await subscribeToEvents();
    const parts = [{ type: "text", text: prompt }];
    await sendRequest(`/session/${session.id}/prompt_async`, {
      agent: mode,
      system: config.systemPrompt,
      parts,
    });
    let lastMessage;
    for await (const { type, properties } of events) {
      if (type === "session.error") throw new Error(JSON.stringify(properties.error));
      if (type === "session.idle") return lastMessage;
      if (properties.part?.type === "text") lastMessage = properties.part.text;
      if (type !== "permission.asked") continue;
      const { id, permission: name, patterns, metadata } = properties;
      const input = { patterns, metadata, command: metadata.command };
      const actionIds = { reject: "deny", always: "allow_always", once: "allow_once" };
      const { decision, message } = await resolvePermission(turnOptions, { name, input }, actionIds);
      await sendRequest(`/permission/${id}/reply`, { reply: decision, message });
    }
  });
}

const RENAMED_ACTIONS = { bash: "shell", task: "subagent" };

/** The session's rules, as Paseo derives them from `toolPolicy` and the object form of `options.permission`. */
function listSessionRules({ toolPolicy, providerOptions }) {
  const grants = (toolPolicy?.preapproved ?? []).map(({ server, tool }) => [`${server}_${tool}`, "allow"]);
  return [...grants, ...Object.entries(providerOptions?.permission ?? {})].flatMap(([name, rule]) => {
    const action = RENAMED_ACTIONS[name] ?? name;
    const patterns = Object.entries(typeof rule === "string" ? { "*": rule } : rule);
    return patterns.map(([resource, effect]) => ({ action, resource, effect }));
  });
}

/** Paseo denies without a message, which ends the turn. This driver sends a message, so that the next probe runs. */
export function runOpenCode2Turn(turnOptions) {
  const { cwd, mode, config, prompt } = turnOptions;
  const locationQuery = `?location[directory]=${encodeURIComponent(cwd)}`;
  return withOpenCodeServer(
    OPENCODE_2_PATH,
    "/api",
    turnOptions,
    async ({ sendRequest, subscribeToEvents }) => {
      const { data: session } = await sendRequest("/session", {
        agent: mode,
        location: { directory: cwd },
        permissions: listSessionRules(config),
      });
      await sendRequest(`/session/${session.id}/environment`, { variables: turnOptions.shellEnv }, "PUT");
      for (const [name, server] of Object.entries(config.mcpServers ?? {})) {
        const entry = { config: { ...toRemoteMcpConfig(server), oauth: false, codemode: false } };
        await sendRequest(`/experimental/mcp/${name}${locationQuery}`, entry, "PUT");
        await vi.waitFor(async () => {
          expect((await sendRequest(`/mcp${locationQuery}`)).data).toContainEqual(
            expect.objectContaining({ name, status: { status: "connected" } }),
          );
        }, MCP_CONNECT_TIMEOUT_MS);
      }
      const events = await subscribeToEvents();
      await sendRequest(`/session/${session.id}/prompt`, { text: prompt });
      let lastMessage;
      for await (const { type, data } of events) {
        if (type === "session.execution.failed") throw new Error(data.error.message);
        if (["session.execution.succeeded", "session.execution.interrupted"].includes(type)) {
          return lastMessage;
        }
        if (type === "session.text.ended") lastMessage = data.text;
        if (type !== "permission.asked") continue;
        const request = { name: data.action, description: data.resources.join("\n") };
        const reply = await resolvePermission(turnOptions, request, {
          once: "once",
          always: "always",
          reject: "reject",
        });
        await sendRequest(`/session/${session.id}/permission/${data.id}/reply`, reply);
      }
    },
  );
}
