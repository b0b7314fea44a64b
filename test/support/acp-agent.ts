// A minimal ACP agent. The prompts `hang`, `crash` and `edit <path>` are commands; any other returns its state.
import { writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream } from "@agentclientprotocol/sdk/unstable";

const CRASH_EXIT_CODE = 3;

const state = { env: process.env, mode: "ask", model: "small", isLoaded: false, cancelCount: 0 };
let onCancel;

function getSessionSettings() {
  const availableModes = ["ask", "auto"].map((id) => ({ id, name: id }));
  const options = ["small", "large"].map((value) => ({ value, name: value }));
  return {
    modes: { currentModeId: state.mode, availableModes },
    configOptions: [
      { id: "model", name: "Model", category: "model", type: "select", currentValue: state.model, options },
    ],
  };
}

async function handlePrompt({ params: { sessionId, prompt }, client }) {
  const sendUpdate = (update) => client.notify("session/update", { sessionId, update });
  const sendText = (text) =>
    sendUpdate({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  const [command, path] = prompt[0].text.split(" ");
  if (command === "crash") process.exit(CRASH_EXIT_CODE);
  if (command === "hang") {
    const cancellation = new Promise((resolve) => {
      onCancel = resolve;
    });
    await sendText("Waiting");
    await cancellation;
    return { stopReason: "cancelled" };
  }
  if (command === "edit") {
    const toolCall = { toolCallId: "1", title: "Edit", kind: "edit", locations: [{ path }] };
    const options = [
      { optionId: "yes", name: "Yes", kind: "allow_once" },
      { optionId: "no", name: "No", kind: "reject_once" },
    ];
    await sendUpdate({ sessionUpdate: "tool_call", ...toolCall });
    const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
    if (outcome.optionId === "yes") writeFileSync(path, "edited");
    await sendUpdate({ sessionUpdate: "tool_call_update", toolCallId: "1", status: "completed" });
    await sendText(outcome.optionId ?? outcome.outcome);
  } else {
    await sendText(JSON.stringify({ ...state, prompt }));
  }
  await sendUpdate({ sessionUpdate: "usage_update", used: 10, size: 100 });
  return { stopReason: "end_turn", usage: { inputTokens: 7, outputTokens: 3, totalTokens: 10 } };
}

agent()
  .onRequest("initialize", () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }))
  .onRequest("session/new", ({ params }) => {
    Object.assign(state, params);
    return { sessionId: "s1", ...getSessionSettings() };
  })
  .onRequest("session/load", ({ params }) => {
    Object.assign(state, params, { isLoaded: true });
    return getSessionSettings();
  })
  .onRequest("session/set_mode", ({ params }) => {
    state.mode = params.modeId;
    return {};
  })
  .onRequest("session/set_config_option", ({ params }) => {
    state.model = params.value;
    return getSessionSettings();
  })
  .onRequest("session/prompt", handlePrompt)
  .onNotification("session/cancel", () => {
    state.cancelCount++;
    onCancel?.();
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
