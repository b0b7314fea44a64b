// Behavior that was observed in real providers under a real daemon, reproduced with scripted agents.
import { describe, expect, test } from "vitest";
import { createConversationRpc } from "../../src/contracts/conversations";
import { learnFactsRpc } from "../../src/contracts/memory";
import { createWriteScript } from "../support/agent-scripts";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { writeFiles } from "../support/files";
import { buildRole, buildTaskInput, startStrictTeamFixture, startTeamFixture } from "../support/team-fixture";

const CODEX = { provider: "codex", model: "" };

test("a provider with no modes starts, and one that drops system prompts gets its brief in each prompt", async () => {
  const instructions = "Mind the gap.";
  const fixture = await startStrictTeamFixture({
    roles: [
      buildRole("pi", { provider: "pi", model: "", instructions }),
      buildRole("acp", { provider: "cursor", model: "auto", instructions }),
    ],
    lead: { provider: "cursor", model: "auto" },
  });
  await fixture.delegateTasks(
    buildTaskInput("a", "pi"),
    buildTaskInput("b", "acp"),
    buildTaskInput("c", "acp"),
  );
  const notification = await fixture.waitForLeadNotification();
  expect(notification.match(/: done$/gm)).toHaveLength(3);
  expect(notification).toContain("You lead a team");
  const prompts = ["a", "b", "c"].map((key) => fixture.listTaskTurns(key)[0].prompt);
  expect(prompts.map((prompt) => prompt.includes(instructions))).toEqual([false, true, true]);
});

test("a subagent's edit is attributed to its role as probable", async () => {
  const fixture = await startTeamFixture();
  fixture.agentScripts.a = async (turn) => {
    await turn.subagent("Edit", () => writeFiles(fixture.root, { "api/a.txt": "new" }));
  };
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { changes } = await fixture.waitForTaskState(jobId, "a", "done");
  expect(changes).toMatchObject([{ path: "api/a.txt", attribution: "command" }]);
});

describe("a turn that the provider starts by itself", () => {
  test("completes a task whose previous turn ended with no message", async () => {
    const fixture = await startTeamFixture({
      roles: [buildRole("api", { provider: "opencode", model: "" })],
      agentScripts: { a: blockUntilCancelled },
    });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    const { agentId } = (await fixture.waitForTaskState(jobId, "a", "running")).lastAttempt;
    fixture.agentScripts.other = createWriteScript("api/a.txt", "new", "Did both.\ndone");
    const countTimelineReads = () => fixture.requests.plugin["timeline.fetch"] ?? 0;
    const initialReadCount = countTimelineReads();
    await fixture.sendUserMessage(agentId, () => "");
    await fixture.waitUntil(() => countTimelineReads() > initialReadCount);
    await fixture.continueAlone(agentId);
    expect(await fixture.waitForTaskState(jobId, "a", "done")).toMatchObject({
      report: "Did both.\ndone",
      changes: [{ path: "api/a.txt", attribution: "certain" }],
    });
  });

  test("reserves the role's write paths, and its edits are recorded", async () => {
    const release = createDeferred();
    const fixture = await startTeamFixture({
      roles: [buildRole("api"), buildRole("ui", { folders: ["api"] })],
      agentScripts: {
        async other(turn) {
          await release;
          await turn.write("api/late.txt", "new");
          return "One more thing.";
        },
      },
    });
    const firstJobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    const { agentId } = (await fixture.waitForTaskState(firstJobId, "a", "done")).lastAttempt;
    await fixture.waitForLeadNotification();
    await fixture.continueAlone(agentId);
    const chatJob = await fixture.waitForChatJob();
    const secondJobId = await fixture.delegateTasks(buildTaskInput("b", "ui"));
    expect((await fixture.getTasks(secondJobId)).b.wait).toMatchObject({ type: "path" });

    release.resolve();
    const { changes } = await fixture.waitForTaskState(chatJob.id, "api", "done");
    expect(changes).toMatchObject([{ path: "api/late.txt" }]);
    await fixture.waitForTaskState(secondJobId, "b", "done");
  });
});

// Codex cannot resume a thread while another of its processes has that thread open.
describe("an archived agent gets no process", () => {
  test("when its interrupted task is recorded", async () => {
    const fixture = await startTeamFixture({ agentScripts: { a: blockUntilCancelled } });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    const { agentId } = (await fixture.waitForTaskState(jobId, "a", "running")).lastAttempt;
    await fixture.paseo.agents.ref(agentId).archive();
    await fixture.waitForTaskState(jobId, "a", "interrupted");
    expect(fixture.inspect(agentId).hasProcess).toBe(false);
  });

  test("when facts are learned from its conversation", async () => {
    const fixture = await startTeamFixture({ agentScripts: { a: () => "We chose tabs.\ndone" } });
    const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
    const { lastAttempt, memberId } = await fixture.waitForTaskState(jobId, "a", "done");
    await fixture.paseo.agents.ref(lastAttempt.agentId).archive();
    await fixture.call(learnFactsRpc, { memberId });
    const plannerTurn = await fixture.waitUntil(() =>
      fixture.turns.find(({ prompt }) => prompt.includes("Propose facts")),
    );
    expect(plannerTurn.prompt).toContain("We chose tabs.");
    expect(fixture.inspect(lastAttempt.agentId).hasProcess).toBe(false);
  });
});

describe("a Codex agent that the user has sent no message", () => {
  function waitForGreeting(fixture, agentId) {
    return fixture.waitUntil(() => fixture.turns.some((turn) => turn.agentId === agentId && turn.endedAt));
  }

  test("cannot be reopened by Paseo 0.13 after a daemon restart", async () => {
    const fixture = await startTeamFixture();
    const workspace = fixture.paseo.workspaces.ref(fixture.workspaceId);
    const agent = await workspace.agents.create({ config: { provider: "codex/any" } });
    await fixture.restartDaemon();
    await expect(agent.send("Hello")).rejects.toThrow("no rollout found");
  });

  test("can be reopened if it is a lead, which the plugin greets", async () => {
    const fixture = await startTeamFixture({ lead: CODEX });
    await waitForGreeting(fixture, (await fixture.getLead()).agentId);
    await fixture.restartDaemon();
    await fixture.delegateTasks(buildTaskInput("a", "api"));
    expect(await fixture.waitForLeadNotification()).toContain(": done");
  });

  test("can be reopened if it is a role's chat, which the plugin greets", async () => {
    const fixture = await startTeamFixture({ roles: [buildRole("api", CODEX)] });
    const { id: leadId, members } = await fixture.getLead();
    const { agentId } = await fixture.call(createConversationRpc, {
      memberId: members[0].id,
      leadId,
      workspaceId: fixture.workspaceId,
    });
    await waitForGreeting(fixture, agentId);
    await fixture.restartDaemon();
    expect(await fixture.paseo.agents.ref(agentId).run("Still there?")).toMatchObject({ status: "idle" });
  });
});
