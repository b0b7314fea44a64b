// The preview host matches Paseo's behaviour for turns, timelines and restarts.
import { expect, test } from "vitest";
import { fetchAgentSnapshot, startBareHost } from "../support/preview";

const SCRIPTS_BY_PROMPT = {
  hang: (turn) => turn.sleep(1e6),
  quiet: () => "",
  fail: (turn) => turn.fail("Out of quota"),
  edit: async (turn) => `wrote: ${await turn.write("a.txt", "x")}`,
};

async function startScriptedHost(options) {
  const host = await startBareHost(options);
  host.script((turn) => SCRIPTS_BY_PROMPT[turn.prompt]?.(turn));
  return host;
}
const listOutcomes = (host) => host.turns.map(({ outcome }) => outcome);
const listTexts = ({ entries }) => entries.map(({ item }) => item.text);

test("waitForFinish is tied to the agent, not to a prompt", async () => {
  const host = await startScriptedHost();
  const agent = await host.createAgent({ modeId: "default" });
  expect(await agent.waitForFinish()).toMatchObject({ status: "idle", lastMessage: null });
  await agent.run("hello");
  expect(await agent.run("quiet")).toMatchObject({ status: "idle", lastMessage: "You said: hello" });
  expect(await agent.run("hang", { timeoutMs: 1 })).toMatchObject({
    status: "timeout",
    final: { status: "running" },
  });
  await host.requestAsApp("stopTurn", { agentId: agent.id });
  expect((await agent.waitForFinish()).status).toBe("idle");
  expect(await agent.run("fail")).toMatchObject({ status: "error", error: "Out of quota" });
  expect(await agent.run("edit")).toMatchObject({ status: "permission", final: { status: "running" } });
  await agent.respondToPermission({ requestId: "unknown", response: { behavior: "allow" } });
  expect((await agent.waitForFinish()).status).toBe("permission");
  expect((await agent.run("hello")).final.pendingPermissions).toEqual([]);
  expect(await host.paseo.agents.ref("nope").waitForFinish()).toMatchObject({ status: "error", final: null });
});

test.for([
  ["claude", undefined, ["canceled", "completed"]],
  ["cursor", "steer", ["canceled", "completed"]],
])(
  "a second message to %s with behaviour %s cancels the turn",
  async ([provider, activeTurnBehavior, expected]) => {
    const host = await startScriptedHost();
    const agent = await host.createAgent({ provider: `${provider}/m` }, { prompt: "hang" });
    const pendingResult = agent.waitForFinish();
    await agent.send("second", { activeTurnBehavior });
    expect((await pendingResult).lastMessage).toBe("You said: second");
    expect(listOutcomes(host)).toEqual(expected);
  },
);

test("steering joins the turn and clears its request; a message id is used once; sessionMode persists", async () => {
  const host = await startScriptedHost();
  const agent = await host.createAgent({ modeId: "default" });
  await agent.run("edit");
  expect((await agent.run("also", { activeTurnBehavior: "steer" })).lastMessage).toBe("wrote: false");
  const options = { messageId: "m", sessionMode: "acceptEdits" };
  await agent.run("edit", options);
  expect(await agent.run("edit", options)).toMatchObject({ final: { currentModeId: "acceptEdits" } });
  expect(listOutcomes(host)).toEqual(["completed", "completed"]);
  await expect(agent.send("other", options)).rejects.toThrow("conflict");
});

test("the stream delivers fragments, and pages contain merged entries", async () => {
  const host = await startScriptedHost();
  const agent = await host.createAgent();
  const events = [];
  await agent.timeline.subscribe(({ event }) => events.push(event.item?.text ?? event.type)).ready;
  await agent.run("one");
  expect(events).toEqual(["turn_started", "one", "You ", "said: one", "turn_completed"]);
  await agent.run("two");
  const tailPage = await agent.timeline.refetch({ limit: 2 });
  const olderPage = await agent.timeline.refetch({
    direction: "before",
    cursor: tailPage.startCursor,
    limit: 2,
  });
  expect(listTexts(olderPage)).toEqual(["one", "You said: one"]);
  expect(olderPage.hasOlder).toBe(false);
  expect(tailPage.hasOlder).toBe(true);
  expect(listTexts(await agent.timeline.refetch({ cursor: olderPage.endCursor }))).toEqual([
    "two",
    "You said: two",
  ]);
  const stalePage = await agent.timeline.refetch({ cursor: { epoch: "old", seq: 1 }, limit: 1 });
  expect(stalePage).toMatchObject({ reset: true, staleCursor: true });
  expect(listTexts(stalePage)).toEqual(["You said: two"]);
  const card = { type: "plugin", id: "c", kind: "card", version: 1, data: {} };
  await expect(agent.timeline.append(card)).rejects.toThrow("Only plugin sessions");
});

test("a first prompt with a parent is a message from that agent", async () => {
  const host = await startScriptedHost();
  const child = await host.createAgent({}, { parent: await host.createAgent(), prompt: "a < b" });
  expect((await child.timeline.refetch()).entries[0].item).toMatchObject({ name: "agent_message" });
  expect(host.turns[0].prompt).toMatch(/^<paseo-system.*a &lt; b/);
});

test.for([
  [false, "closed"],
  [true, "running"],
])(
  "after a restart (hard: %s) a running agent has the status %s, and keeps only its configuration",
  async ([hard, status]) => {
    const host = await startScriptedHost();
    const agent = await host.createAgent(
      { modeId: "default", systemPrompt: "Brief" },
      { env: { ROLE: "a" } },
    );
    await agent.run("hello");
    await agent.run("edit");
    const { epoch } = await agent.timeline.refetch();
    await host.restartDaemon({ hard });
    const result = await agent.waitForFinish();
    expect(result).toMatchObject({
      status: "idle",
      lastMessage: null,
      final: { status, pendingPermissions: [] },
    });
    expect(result.final.lastUsage).toBeUndefined();
    await expect(host.createAgent({}, { parent: agent })).rejects.toThrow("Caller agent");

    const page = await agent.timeline.refetch();
    expect(page.epoch).not.toBe(epoch);
    expect(listTexts(page)[0]).toBe("hello");
    expect(page.agent.status).toBe("idle");
    expect(host.inspect(agent.id)).toMatchObject({ hasProcess: true, config: { systemPrompt: "Brief" } });
    expect(host.inspect(agent.id).env.ROLE).toBeUndefined();
    await agent.send("hang");
    expect((await fetchAgentSnapshot(agent)).activeTurn.turnId).toBe("foreground-turn-1");
  },
);
