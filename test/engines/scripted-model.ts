// A scripted model on loopback. Serves Anthropic's Messages API to Claude Code and OpenCode, and OpenAI's
// Responses API to Codex, so that one script drives every provider.
//
//   const model = await startScriptedModel(({ system, prompt, results }) => steps[results.length] ?? "done");
//
// `prompt` is the message that started the turn, `history` the JSON of the earlier messages, and `results` the text of
// each tool result since. A script answers with text, which ends the turn, or with one action:   { shell: "npm test" }
// { read: "/absolute/path" }   { write: "/absolute/path", text }   { server: "team", tool: "delegate", input }   {
// tool: "Agent", input }, a built-in tool by its native name   { namespace: "goals", tool: "get_goal", input }   {
// search: "agent" }, a namespaced tool or a tool search of Codex
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const createId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const extractText = (content = "") =>
  typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
/** Expands Codex's namespaces, and names its built-in tools by their type. */
const listToolNames = (tools) =>
  tools.flatMap((tool) => (tool.tools ? listToolNames(tool.tools) : [tool.name ?? tool.type]));
const USAGE = { input_tokens: 10, output_tokens: 5 };

/** The tool and parameter names of Claude Code, OpenCode 1 and OpenCode 2, keyed by the name of their shell tool. */
const TOOL_DIALECTS = {
  Bash: {
    read: "Read",
    write: "Write",
    pathParameter: "file_path",
    getMcpPrefix: (server) => `mcp__${server}__`,
  },
  bash: { read: "read", write: "write", pathParameter: "filePath", getMcpPrefix: (server) => `${server}_` },
  shell: { read: "read", write: "write", pathParameter: "path", getMcpPrefix: (server) => `${server}_` },
};

function toMessagesToolCall({ shell, read, write, text, server, tool, input }, tools) {
  const shellToolName = tools.find(({ name }) => name in TOOL_DIALECTS).name;
  const dialect = TOOL_DIALECTS[shellToolName];
  if (shell) return [shellToolName, { command: shell, description: "Run a command" }];
  if (read) return [dialect.read, { [dialect.pathParameter]: read }];
  if (write) return [dialect.write, { [dialect.pathParameter]: write, content: text }];
  return [server ? dialect.getMcpPrefix(server) + tool : tool, input];
}

const MESSAGES_API = {
  parseRequest(body) {
    const listToolResults = ({ content }) => [content].flat().filter((part) => part.type === "tool_result");
    const promptIndex = body.messages.findLastIndex(
      (message) => message.role === "user" && !listToolResults(message).length,
    );
    const results = body.messages.slice(promptIndex).flatMap(listToolResults);
    return {
      system: extractText(body.system),
      history: JSON.stringify(body.messages.slice(0, promptIndex)),
      prompt: extractText(body.messages[promptIndex].content),
      messages: body.messages.map(({ content }) => extractText(content)),
      results: results.map((result) => extractText(result.content)),
    };
  },
  buildEvents(action, body) {
    const isText = typeof action === "string";
    const [name, input] = isText ? [] : toMessagesToolCall(action, body.tools);
    const block = isText
      ? { type: "text", text: "" }
      : { type: "tool_use", id: createId("toolu"), name, input: {} };
    const delta = isText
      ? { type: "text_delta", text: action }
      : { type: "input_json_delta", partial_json: JSON.stringify(input) };
    const message = {
      id: createId("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
    };
    return [
      { type: "message_start", message: { ...message, usage: USAGE } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage: USAGE },
      { type: "message_stop" },
    ];
  },
};

function toResponsesItem(action) {
  if (typeof action === "string") {
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: action }] };
  }
  const { read, shell = read && `cat "${read}"`, write, text, server, tool, input } = action;
  const { search, namespace = server && `mcp__${server}` } = action;
  const call = { type: "function_call", call_id: createId("call") };
  if (search) {
    return {
      ...call,
      type: "tool_search_call",
      execution: "client",
      arguments: { query: search, limit: 100 },
    };
  }
  if (shell) {
    return { ...call, name: "exec_command", arguments: JSON.stringify({ cmd: shell, login: false }) };
  }
  if (tool) return { ...call, namespace, name: tool, arguments: JSON.stringify(input) };
  const lines = text.replace(/\n$/, "").replace(/^/gm, "+");
  const patch = `*** Begin Patch\n*** Add File: ${write}\n${lines}\n*** End Patch`;
  return { ...call, type: "custom_tool_call", name: "apply_patch", input: patch };
}

const RESPONSES_API = {
  parseRequest({ input, instructions = "" }) {
    const promptIndex = input.findLastIndex((item) => item.role === "user");
    const developerMessages = input
      .filter((item) => item.role === "developer")
      .map((item) => extractText(item.content));
    const results = input.slice(promptIndex).filter((item) => item.type?.endsWith("_output"));
    return {
      system: [instructions, ...developerMessages].join("\n"),
      history: JSON.stringify(input.slice(0, promptIndex)),
      prompt: extractText(input[promptIndex].content),
      results: results.map(({ tools, output }) =>
        tools ? listToolNames(tools).join("\n") : extractText(output),
      ),
    };
  },
  buildEvents(action) {
    const id = createId("resp");
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: toResponsesItem(action) },
      { type: "response.completed", response: { id, usage: { ...USAGE, total_tokens: 15 } } },
    ];
  },
};

const APIS_BY_PATH = { "/v1/messages": MESSAGES_API, "/v1/responses": RESPONSES_API };

/** `requests` lists the inputs of `script`. Auxiliary requests, such as for a title, are excluded. */
export async function startScriptedModel(script) {
  const requests = [];
  async function handleRequest(request, response) {
    const api = APIS_BY_PATH[request.url.split("?")[0]];
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const isAuxiliaryRequest = !body.tools?.length || body.text?.format;
    const modelRequest = isAuxiliaryRequest
      ? null
      : { ...api.parseRequest(body), tools: listToolNames(body.tools) };
    if (modelRequest) requests.push(modelRequest);
    const events = api.buildEvents(modelRequest ? await script(modelRequest) : "Untitled", body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  }
  // A 400, unlike a 500, is not retried, so a broken script fails the turn at once.
  const server = createServer((request, response) =>
    handleRequest(request, response).catch((error) => response.writeHead(400).end(error.stack)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stopServer = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, stop: stopServer };
}
