// Turns that the user starts by typing into an agent's chat.
import { expect, test } from "vitest";
import { listPastJobsRpc } from "../../src/contracts/jobs";
import { createWriteScript, waitForLeadSnapshot } from "../support/agent-scripts";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { buildRole, buildTaskInput, startStrictTeamFixture } from "../support/team-fixture";

test("a message to a role with a running task continues that task", async () => {
  const fixture = await startStrictTeamFixture({ agentScripts: { a: blockUntilCancelled } });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { agentId } = (await fixture.waitForTaskState(jobId, "a", "running")).lastAttempt;
  await fixture.sendUserMessage(agentId, createWriteScript("api/a.txt", "x\n", "Did it your way.\ndone"));
  expect(await fixture.waitForLeadNotification()).toMatch(
    /: done\nChanged files: "api\/a.txt"[^]*Did it your way/,
  );
});

test("a message to an idle role becomes a task that reserves its write paths and records its changes", async () => {
  const fixture = await startStrictTeamFixture({
    roles: [buildRole("api"), buildRole("all", { folders: [] })],
  });
  await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForLeadNotification();
  const release = createDeferred();
  await fixture.sendUserMessage(fixture.listTaskTurns("a")[0].agentId, async (turn) => {
    await release;
    await turn.write("api/mine.txt", "x\n");
    return "There.";
  });
  const chatJob = await fixture.waitForChatJob();
  const jobId = await fixture.delegateTasks(buildTaskInput("b", "all"));
  expect((await fixture.getTasks(jobId)).b.wait).toEqual({ type: "path", subject: "api" });

  release.resolve();
  expect(await fixture.waitForTaskState(chatJob.id, "api", "done")).toMatchObject({
    report: "There.",
    changes: [{ path: "api/mine.txt", attribution: "certain" }],
  });
  await fixture.waitForLeadNotification(2);
  const { jobs } = await fixture.call(listPastJobsRpc);
  expect(jobs.filter(({ origin }) => origin === "chat")).toHaveLength(1);
});

test("a message to the lead records the lead's own edits as a task", async () => {
  const fixture = await startStrictTeamFixture();
  await fixture.sendUserMessage((await fixture.getLead()).agentId, async (turn) => {
    await waitForLeadSnapshot(turn);
    await turn.write("note.txt", "x\n");
    return "Wrote it.";
  });
  const { tasks } = await fixture.waitForPastJob();
  expect(tasks[0].changes).toMatchObject([{ path: "note.txt", attribution: "certain", isOutOfScope: false }]);
});

test.for([
  ["Hello", "failed"],
  ["/cost", "done"],
])("the message %s, answered without a model request, ends as %s", async ([text, expectedState]) => {
  const fixture = await startStrictTeamFixture();
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  const { agentId } = (await fixture.waitForTaskState(jobId, "a", "done")).lastAttempt;
  const release = createDeferred();
  async function answerWithoutModel(turn) {
    await release;
    return turn.unanswered("Credit balance is too low");
  }
  await fixture.sendUserMessage(agentId, answerWithoutModel, text);
  const chatJob = await fixture.waitForChatJob();
  release.resolve();
  expect((await fixture.waitForTaskEnd(chatJob.id)).state).toBe(expectedState);
});
