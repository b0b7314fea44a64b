// A retry starts on the files that the earlier tries of its task left.
import { expect, test } from "vitest";
import { createWriteScript } from "../support/agent-scripts";
import { rewindDefaultSelection } from "../support/editor-team";
import { writeFiles } from "../support/files";
import { buildTaskInput, startTeamFixture } from "../support/team-fixture";

const CHECK = "! grep -r BROKEN api ui";

/** Runs the task `a` on the role `api`, whose first try writes `content` to `path` and ends blocked. */
async function startWithBlockedTry(path, content) {
  const fixture = await startTeamFixture({
    team: { checks: [CHECK] },
    files: { "api/main.txt": "fine\n", "ui/page.txt": "fine\n" },
    agentScripts: { a: createWriteScript(path, content, "Stuck.\nblocked") },
  });
  const jobId = await fixture.delegateTasks(buildTaskInput("a", "api"));
  await fixture.waitForLeadNotification();
  return { fixture, jobId };
}

test("the role and the lead are told how the last try ended and what it left", async () => {
  const { fixture, jobId } = await startWithBlockedTry("ui/page.txt", "edited\n");
  let retryPrompt;
  fixture.agentScripts.a = ({ prompt }) => {
    retryPrompt = prompt;
    return "Already there.\ndone";
  };
  await fixture.runTaskAction(jobId, "a", { type: "retry" });

  const outOfScopeChange = '"ui/page.txt" changed +1 -1 [outside its folders]';
  const message = await fixture.waitForLeadNotification(2);
  expect(message).toContain(`Try 1 ("api", blocked) left changes too. Changed files: ${outOfScopeChange}`);
  expect(retryPrompt).toContain(`The last try:\n## a ("api"): blocked\nChanged files: ${outOfScopeChange}`);
});

test("a repair prompt names the files of an earlier try that the task answers for", async () => {
  const { fixture, jobId } = await startWithBlockedTry("api/main.txt", "BROKEN\n");
  let repairPrompt;
  fixture.agentScripts.a = async (turn) => {
    if (turn.prompt.includes("Checks failed")) repairPrompt = turn.prompt;
    await turn.write(repairPrompt ? "api/main.txt" : "api/other.txt", "fine\n");
    return "done";
  };
  await fixture.runTaskAction(jobId, "a", { type: "retry" });
  await fixture.waitForTaskState(jobId, "a", "done");
  expect(repairPrompt).toContain('Files that you were seen to change: "api/main.txt", "api/other.txt".');
});

test("a task does not answer for the user's edit to a file of a try that was rewound", async () => {
  const { fixture, jobId } = await startWithBlockedTry("api/main.txt", "edited\n");
  await rewindDefaultSelection(fixture, { jobId, taskId: (await fixture.getTasks(jobId)).a.id });
  writeFiles(fixture.root, { "api/main.txt": "BROKEN\n" });
  fixture.agentScripts.a = createWriteScript("api/other.txt", "fine\n", "done");
  await fixture.runTaskAction(jobId, "a", { type: "retry" });

  expect(await fixture.waitForLeadNotification(2)).not.toContain("left changes");
  expect((await fixture.getTasks(jobId)).a).toMatchObject({
    state: "done",
    repairCount: 0,
    checks: [{ isPreexistingFailure: true }],
  });
});

test("a role that redoes a task does not answer for the try of another role", async () => {
  const { fixture, jobId } = await startWithBlockedTry("api/main.txt", "BROKEN\n");
  fixture.agentScripts.a = createWriteScript("docs/why.md", "Because.\n", "done");
  await fixture.callLeadTool("delegate", { job: jobId, tasks: [buildTaskInput("a", "docs")] });

  expect(await fixture.waitForLeadNotification(2)).toContain(
    'Try 1 ("api", blocked) left changes too. Changed files: "api/main.txt"',
  );
  expect((await fixture.getTasks(jobId)).a).toMatchObject({
    state: "done",
    repairCount: 0,
    checks: [{ exitCode: 1 }],
  });
});
