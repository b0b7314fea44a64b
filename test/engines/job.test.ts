// A complete job with real OpenCode, over ACP, as the lead and as every role.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listPastJobsRpc } from "../../src/contracts/jobs";
import { createTempDirectory } from "../support/files";
import { startPermissionFixture } from "../support/permissions";
import { createProviderEnvironment, OPENCODE_PATH } from "./environment";
import { startScriptedModel } from "./scripted-model";

const STARTUP_TIMEOUT_MS = 120_000;
const JOB_TIMEOUT_MS = 240_000;
const REQUEST = "Please build the greeting feature.";
const TASKS = [
  { id: "api", role: "api", objective: "Write the greeting's text." },
  { id: "ui", role: "ui", objective: "Write the greeting's page." },
  { id: "docs", role: "docs", objective: "Join both in the manual.", after: ["api", "ui"] },
  { id: "review", role: "reviewer", objective: "Read the finished manual.", mode: "review", after: ["docs"] },
];

test("four tasks change real files and the lead receives one report", async () => {
  const provider = "opencode-acp";
  const startedTaskIds = new Set();

  /** Blocks each of the first two tasks until both are running. */
  async function runParallelTask(taskId, file, { results }) {
    if (results.length) return `Wrote ${file}.\ndone`;
    startedTaskIds.add(taskId);
    await host.waitUntil(() => startedTaskIds.size === 2, STARTUP_TIMEOUT_MS);
    return { write: join(host.root, file), text: `from ${taskId}\n` };
  }
  const scriptsByTaskId = {
    api: (request) => runParallelTask("api", "api/text.txt", request),
    ui: (request) => runParallelTask("ui", "src/ui/page.txt", request),
    docs: ({ results }) =>
      results.length ? "Joined them.\ndone" : { shell: "cat api/text.txt src/ui/page.txt > manual.txt" },
    review: ({ results }) =>
      results.length
        ? `It has ${results[0].match(/from \w+/g).join(" and ")}.\ndone`
        : { read: join(host.root, "manual.txt") },
  };
  const findDelegateTool = ({ tools }) => tools.find((name) => name.endsWith("_delegate"));
  function runLeadScript(request) {
    if (!request.prompt.includes(REQUEST)) return "The greeting is built and reviewed.";
    return request.results.length
      ? "Delegated."
      : { tool: findDelegateTool(request), input: { tasks: TASKS } };
  }
  const findTask = ({ prompt }) => TASKS.findLast(({ objective }) => prompt.includes(objective));
  const model = await startScriptedModel((request) =>
    findDelegateTool(request) ? runLeadScript(request) : scriptsByTaskId[findTask(request).id](request),
  );
  onTestFinished(model.stop);

  const host = await startPermissionFixture({
    agents: [
      {
        id: provider,
        command: [OPENCODE_PATH, "acp"],
        env: createProviderEnvironment(createTempDirectory(), model.url),
      },
    ],
    lead: { provider },
    roles: [
      { name: "api", provider, folders: ["api"] },
      { name: "ui", provider, folders: ["src/ui"] },
      { name: "docs", provider, folders: ["manual.txt"] },
      { name: "reviewer", provider, authority: "read-only" },
    ],
  });
  await host.paseo.providers.waitForReady({ timeoutMs: STARTUP_TIMEOUT_MS });
  const { agentId } = await host.applyTeam();
  await host.paseo.agents.ref(agentId).send(REQUEST);
  const listLeadTurns = () => host.turns.filter((turn) => turn.agentId === agentId && turn.endedAt);
  await host.waitUntil(
    () => listLeadTurns().some((turn) => turn.prompt.includes("Joined them.")),
    JOB_TIMEOUT_MS,
  );

  expect(readFileSync(join(host.root, "manual.txt"), "utf8")).toBe("from api\nfrom ui\n");
  const [job] = (await host.call(listPastJobsRpc)).jobs;
  expect(
    job.tasks.map((task) => [task.key, task.state, task.changes?.map(({ path }) => path) ?? []]),
  ).toEqual([
    ["api", "done", ["api/text.txt"]],
    ["ui", "done", ["src/ui/page.txt"]],
    ["docs", "done", ["manual.txt"]],
    ["review", "done", []],
  ]);
  const leadRequests = model.requests.filter(findDelegateTool);
  expect(leadRequests).toHaveLength(3);
  for (const report of ["Wrote api/text.txt.", "Wrote src/ui/page.txt.", "It has from api and from ui."]) {
    expect(leadRequests[2].prompt).toContain(report);
  }
});
