import { describe, expect, test } from "vitest";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { formatFencedDelegateCall } from "../support/agent-scripts";
import { blockUntilCancelled, SHORT_TIMEOUT_MS } from "../support/async";
import { buildRole, buildTaskInput, startStrictTeamFixture, startTeamFixture } from "../support/team-fixture";

const PI_LEAD = { provider: "pi", model: "" };

describe("delegate", () => {
  test("rejects invalid input with its cause, and starts nothing", async () => {
    const fixture = await startStrictTeamFixture({
      roles: [buildRole("api"), buildRole("ui", { provider: "codex", model: "gpt-6.1-sol" })],
    });
    fixture.setProvider("codex", { status: "error", error: "Not signed in" });
    const cases = [
      [
        [buildTaskInput("a", "api"), buildTaskInput("b", "backend")],
        'no role "backend". The roles: "api", "ui"',
      ],
      [
        [buildTaskInput("a", "api", { after: ["b"] }), buildTaskInput("b", "api", { after: ["a"] })],
        "a -> b -> a",
      ],
      [[buildTaskInput("a", "api", { after: ["z"] })], '"z", which is no task'],
      [[buildTaskInput("a", "api"), buildTaskInput("a", "api")], '"a" is taken'],
      [[buildTaskInput("a", "api", { needs: ["b"] })], '"needs"'],
      [[buildTaskInput("a", "api", { objective: "x".repeat(20_001) })], "20000"],
      [Array.from({ length: 51 }, (_, index) => buildTaskInput(`t${index}`, "api")), "50"],
      [[buildTaskInput("a", "api"), buildTaskInput("b", "ui")], "Not signed in"],
    ] as const;
    for (const [tasks, expectedCause] of cases) {
      const result = await fixture.callLeadTool("delegate", { tasks });
      expect(result).toMatchObject({ isError: true, text: expect.stringContaining(expectedCause) });
    }
    expect(await fixture.call(listOpenJobsRpc)).toEqual([]);
    expect(await fixture.listRoleAgents()).toEqual([]);
  });

  test("returns an error or a later notification for a task that depends on a blocked one", async () => {
    const fixture = await startStrictTeamFixture({ agentScripts: { a: () => "No.\nblocked" } });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    await fixture.waitForLeadNotification();
    const tasks = [buildTaskInput("fix", "ui", { after: ["a"] })];
    const result = await fixture.callLeadTool("delegate", { job: jobId, tasks });
    if (result.isError) {
      expect(result.text).toContain('"a"');
    } else {
      await fixture.waitUntil(() => fixture.listLeadNotifications().length === 2, SHORT_TIMEOUT_MS);
    }
  });

  test("starts the same tasks again after their job was cancelled", async () => {
    const fixture = await startStrictTeamFixture({ agentScripts: { a: blockUntilCancelled } });
    const tasks = [buildTaskInput("a", "api")];
    const jobId = await fixture.delegateTasks(...tasks);
    await fixture.waitForTaskState(jobId, "a", "running");
    await fixture.waitUntil(() => fixture.listTaskTurns("a").length === 1 && fixture.turns[0].endedAt);
    delete fixture.agentScripts.a;
    await fixture.sendUserMessage((await fixture.getLead()).agentId, async (turn) => {
      await turn.tool("cancel", { job: jobId });
      return (await turn.tool("delegate", { tasks })).text;
    });
    await fixture.waitUntil(() => fixture.listTaskTurns("a").length === 2, SHORT_TIMEOUT_MS);
  });
});

describe("status and cancel", () => {
  test("status lists the roles and tasks; delegate and cancel are idempotent and send no notification", async () => {
    const fixture = await startStrictTeamFixture({ agentScripts: { a: blockUntilCancelled } });
    const taskInputs = [buildTaskInput("a", "api"), buildTaskInput("b", "ui", { after: ["a"] })];
    const jobId = await fixture.delegateTasks(...taskInputs);
    expect(await fixture.delegateTasks(...taskInputs)).toBe(jobId);
    await fixture.waitForTaskState(jobId, "a", "running");
    expect((await fixture.callLeadTool("status")).text).toMatch(
      /"api" \(edit; api\)[^]*a \("api"\) running[^]*b \("ui"\) queued, waits for: task a/,
    );

    await fixture.callLeadTool("cancel", { job: jobId });
    expect((await fixture.callLeadTool("cancel", { job: jobId })).isError).toBe(false);
    await fixture.waitForJobsToClose();
    const tasks = Object.values(await fixture.getTasks(jobId));
    expect(tasks.map(({ state }) => state)).toEqual(["cancelled", "cancelled"]);
    expect(fixture.listLeadNotifications()).toEqual([]);
  });

  test("a lead that cancels one task is told which tasks depend on it", async () => {
    const fixture = await startStrictTeamFixture({ agentScripts: { a: blockUntilCancelled } });
    const jobId = await fixture.delegateTasks(
      buildTaskInput("a", "api"),
      buildTaskInput("later", "ui", { after: ["a"] }),
    );
    await fixture.waitForTaskState(jobId, "a", "running");
    const { text } = await fixture.callLeadTool("cancel", { job: jobId, tasks: ["a"] });
    const listMessages = () => [text, ...fixture.listLeadNotifications().map(({ prompt }) => prompt)];
    await fixture.waitUntil(
      () => listMessages().some((message) => message.includes("later")),
      SHORT_TIMEOUT_MS,
    );
  });
});

describe("the MCP endpoint", () => {
  test("requires the lead's current token, rejects web pages and large bodies, and lists small tools", async () => {
    const fixture = await startStrictTeamFixture();
    const { config } = fixture.inspect((await fixture.getLead()).agentId);
    const { url, headers } = config.mcpServers.team;
    const requestToolList = (extraHeaders = {}, params?) =>
      fetch(url, {
        method: "POST",
        headers: {
          ...headers,
          "Content-Type": "application/json",
          Accept: "application/json, text/event-stream",
          ...extraHeaders,
        },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", params }),
      });

    const wrongTokenResponse = await requestToolList({ Authorization: "Bearer guess" });
    expect(wrongTokenResponse.status).toBe(403);
    expect((await wrongTokenResponse.json()).error.message).toContain("token");
    expect((await requestToolList({ Origin: "http://localhost:3000" })).status).toBe(403);
    expect((await requestToolList({}, { padding: "x".repeat(1_600_000) })).status).toBe(413);

    const response = await requestToolList();
    const { tools } = (await response.json()).result;
    expect(tools.map(({ name }) => name)).toEqual(["delegate", "status", "cancel"]);
    expect(JSON.stringify(tools).length).toBeLessThan(2000);
    const goalIndex = config.systemPrompt.indexOf("Goal: Ship it.");
    expect(goalIndex).toBeGreaterThan(0);
    expect(goalIndex).toBeLessThan(1500);

    await fixture.runLeadAction("reset");
    expect((await requestToolList()).status).toBe(403);
  });

  test.for([
    { provider: "cursor", model: "auto" },
    { provider: "codex", model: "gpt-6.1-sol", authority: "read-only" },
    { provider: "opencode", model: "anthropic/claude-sonnet-5-5", authority: "read-only" },
  ])("a lead on $provider delegates without a permission request", async (lead) => {
    const fixture = await startStrictTeamFixture({ lead });
    if (lead.provider !== "codex") await fixture.waitUntil(() => fixture.turns[0]?.endedAt);
    await fixture.delegateTasks(buildTaskInput("a", "api"));
    expect(await fixture.waitForLeadNotification()).toContain(": done");
  });

  test("a Codex lead with the approval policy `never` can call its tools", async () => {
    const fixture = await startStrictTeamFixture({
      lead: { provider: "codex", model: "gpt-6.1-sol", authority: "read-only" },
    });
    const { config } = fixture.inspect((await fixture.getLead()).agentId);
    expect((config.providerOptions ?? config.options).approval_policy).toBe("never");
    await fixture.delegateTasks(buildTaskInput("a", "api"));
    expect(await fixture.waitForLeadNotification()).toContain('## a ("api"): done');
  });
});

describe("a lead with no MCP support", () => {
  test("delegates with a fenced block, and receives the error of an invalid one", async () => {
    const fixture = await startStrictTeamFixture({ lead: PI_LEAD });
    const formatAnswer = (roleName) => `On it.\n${formatFencedDelegateCall(buildTaskInput("a", roleName))}`;
    fixture.agentScripts.lead = (turn) =>
      turn.prompt.includes('The roles: "api", "ui", "docs"') ? formatAnswer("api") : "Noted.";
    await fixture.sendUserMessage((await fixture.getLead()).agentId, () => formatAnswer("nobody"));
    expect(await fixture.waitForLeadNotification()).toContain('## a ("api"): done');

    await fixture.reloadPlugin();
    await fixture.waitForJobsToClose();
    expect(fixture.listTaskTurns("a")).toHaveLength(1);
  });

  test("gets a response when a sentence follows its fenced block", async () => {
    const fixture = await startStrictTeamFixture({ lead: PI_LEAD });
    const answer = `${formatFencedDelegateCall(buildTaskInput("a", "api"))}\nI will report back.`;
    await fixture.sendUserMessage((await fixture.getLead()).agentId, () => answer);
    await fixture.waitUntil(() => fixture.turns.length > 1, SHORT_TIMEOUT_MS);
  });

  test("does not start a stopped job again after a daemon restart", async () => {
    const fixture = await startTeamFixture({ lead: PI_LEAD, agentScripts: { a: blockUntilCancelled } });
    const { agentId } = await fixture.getLead();
    await fixture.sendUserMessage(agentId, () => formatFencedDelegateCall(buildTaskInput("a", "api")));
    await fixture.waitUntil(() => fixture.listTaskTurns("a").length === 1);
    await fixture.runLeadAction("stop");
    await fixture.waitForJobsToClose();

    await fixture.restartDaemon();
    await fixture.paseo.agents.ref(agentId).timeline.refetch({ limit: 1 });
    // The plugin sends a team update only after it has processed the lead's last message.
    await fixture.updateDelegationSettings({ instructions: "Be brief." });
    await fixture.waitUntil(() => fixture.turns.some(({ prompt }) => prompt.includes("Be brief.")));
    expect(await fixture.call(listOpenJobsRpc)).toEqual([]);
  });
});
