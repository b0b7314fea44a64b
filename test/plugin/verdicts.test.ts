import { expect, test } from "vitest";
import { SHORT_TIMEOUT_MS } from "../support/async";
import { buildRole, buildTaskInput, startTeamFixture } from "../support/team-fixture";

const STATES_BY_LAST_LINE = {
  "**Done.**": "done",
  "Status: done": "done",
  "`done`\n---": "done",
  "Blocked: no key": "blocked",
  "Not done": "blocked",
  "done?": "blocked",
  "아직 done": "blocked",
  "3/5 done": "blocked",
  "상태: 완료": "done",
  미완료: "blocked",
  "완료: 3/5": "blocked",
  "❌ 완료": "blocked",
  "- [ ] done": "blocked",
  "Done:": "blocked",
  "✅ Done!": "done",
  "API Error handling is next.": "blocked",
};

/** Returns a script that sends `firstMessage`, runs a command, and ends with `lastMessage`. */
function createTwoMessageScript(firstMessage, lastMessage) {
  return async (turn) => {
    turn.say(firstMessage);
    await turn.shell("true");
    return lastMessage;
  };
}

test("a verdict is parsed in the formats that models use, and an ambiguous one blocks the task", async () => {
  const lastLineScripts = Object.keys(STATES_BY_LAST_LINE).map((line, index) => [
    `t${index}`,
    () => `Report.\n\n${line}`,
  ]);
  const agentScripts = {
    ...Object.fromEntries(lastLineScripts),
    shortReport: createTwoMessageScript("Narration.", "고쳤습니다.\ndone"),
    verdictOnly: createTwoMessageScript("The whole report.", "done"),
  };
  const fixture = await startTeamFixture({ agentScripts });
  const jobId = await fixture.delegateTasks(
    ...Object.keys(agentScripts).map((key) => buildTaskInput(key, "api")),
  );
  expect(await fixture.waitForLeadNotification()).toContain("The whole report.\ndone");

  const tasks = await fixture.getTasks(jobId);
  expect(tasks.shortReport.report).toBe("고쳤습니다.\ndone");
  expect(Object.values(tasks).map(({ state }) => state)).toEqual([
    ...Object.values(STATES_BY_LAST_LINE),
    "done",
    "done",
  ]);
});

test("an answer with no verdict blocks an assigned task but completes a typed turn, even if a line starts with `Blocked`", async () => {
  const fixture = await startTeamFixture({
    agentScripts: { other: () => "Added the filter.\nBlocked users no longer see posts." },
  });
  const jobId = await fixture.assignTask("api", "Filter.");
  const assignedTask = await fixture.waitForTaskEnd(jobId, "api", SHORT_TIMEOUT_MS);
  expect(assignedTask).toMatchObject({ state: "blocked", reason: { key: "jobs.noVerdict" } });

  await fixture.paseo.agents.ref(assignedTask.lastAttempt.agentId).send("Once more.");
  expect(await fixture.waitForPastJob()).toMatchObject({ origin: "chat", tasks: [{ state: "done" }] });
});

test.for(["edit", "guided"])(
  "an API error as the answer fails a task with %s authority",
  async (authority) => {
    const apiError = "API Error: 529 Overloaded";
    const fixture = await startTeamFixture({
      roles: [buildRole("api", { authority })],
      agentScripts: { other: () => apiError },
    });
    const jobId = await fixture.assignTask("api", "Do it.");
    const { reason, plan } = await fixture.waitForTaskState(jobId, "api", "failed");
    expect(reason.values.cause).toBe(apiError);
    expect(plan).toBeUndefined();
  },
);

test("a report that quotes an API error does not fail its task", async () => {
  const fixture = await startTeamFixture({
    agentScripts: { other: () => "Fixed this:\nAPI Error: 400\ndone" },
  });
  const jobId = await fixture.assignTask("api", "Do it.");
  expect((await fixture.waitForTaskState(jobId, "api", "done")).reason).toBeUndefined();
});

test("an assigned task is not done when its answer is a provider error with no prefix", async () => {
  const fixture = await startTeamFixture({ agentScripts: { other: () => "Credit balance is too low" } });
  const jobId = await fixture.assignTask("api", "Do it.");
  expect((await fixture.waitForTaskEnd(jobId, "api")).state).not.toBe("done");
});
