// A compacted lead has lost its history, so every id and name that it uses here comes from the `status` tool.
// test/engines/compaction.test.ts compacts a real provider.
import { expect, test } from "vitest";
import { createDeferred } from "../support/async";
import { buildRole, buildTaskInput, startTeamFixture } from "../support/team-fixture";

const ROLE_PATTERN = /^- "(?<name>.+?)" \((?<authority>[\w-]+);/gm;
const JOB_PATTERN = /^Job (?<id>\S+):$/gm;
const TASK_PATTERN = /^- (?<id>\S+) \("(?<role>.+?)"\) (?<state>\w+).*: "(?<objective>.*)"$/gm;

function parseStatus(text: string) {
  const listMatches = (pattern) => Array.from(text.matchAll(pattern), ({ groups }) => ({ ...groups }));
  return {
    roles: listMatches(ROLE_PATTERN),
    jobs: listMatches(JOB_PATTERN),
    tasks: listMatches(TASK_PATTERN),
  };
}

test("a lead that has lost its history can continue a job with only the `status` tool", async () => {
  const buildReport = createDeferred<string>();
  const fixture = await startTeamFixture({
    roles: [buildRole("api"), buildRole("ui"), buildRole("audit", { authority: "read-only" })],
    agentScripts: { build: () => buildReport, draw: () => "No design yet.\nblocked" },
  });
  const jobId = await fixture.delegateTasks(
    buildTaskInput("build", "api"),
    buildTaskInput("draw", "ui"),
    buildTaskInput("join", "ui", { after: ["build", "draw"] }),
  );
  await fixture.waitForTaskState(jobId, "build", "running");
  await fixture.waitForTaskState(jobId, "draw", "blocked");

  const status = parseStatus((await fixture.callLeadTool("status")).text);
  expect(status).toEqual({
    roles: [
      { name: "api", authority: "edit" },
      { name: "ui", authority: "edit" },
      { name: "audit", authority: "read-only" },
    ],
    jobs: [{ id: jobId }],
    tasks: [
      { id: "build", role: "api", state: "running", objective: "Do build." },
      { id: "draw", role: "ui", state: "blocked", objective: "Do draw." },
      { id: "join", role: "ui", state: "queued", objective: "Do join." },
    ],
  });

  const parsedJobId = status.jobs[0].id;
  const { id, role, objective } = status.tasks.find(({ state }) => state === "blocked");
  expect((await fixture.callLeadTool("status", { job: parsedJobId, task: id })).text).toContain(
    "No design yet.",
  );
  delete fixture.agentScripts.draw;
  await fixture.callLeadTool("delegate", { job: parsedJobId, tasks: [{ id, role, objective }] });
  buildReport.resolve("Built.\ndone");

  const notification = await fixture.waitForLeadNotification();
  for (const task of status.tasks) expect(notification).toContain(`## ${task.id} ("${task.role}"): done`);
  expect(fixture.listLeadNotifications()).toHaveLength(1);
});
