// Real OpenCode, over ACP, leads a team and is compacted while its tasks are open.
import { expect, onTestFinished, test } from "vitest";
import { listOpenJobsRpc } from "../../src/contracts/jobs";
import { createDeferred } from "../support/async";
import { createTempDirectory } from "../support/files";
import { startPermissionFixture } from "../support/permissions";
import { buildTaskInput } from "../support/team-fixture";
import { createProviderEnvironment, OPENCODE_PATH } from "./environment";
import { startScriptedModel } from "./scripted-model";

const STARTUP_TIMEOUT_MS = 120_000;
const TOOL_CALLS_BY_PROMPT = {
  "Please build it.": [
    "delegate",
    { tasks: [buildTaskInput("build", "api"), buildTaskInput("draw", "ui", { after: ["build"] })] },
  ],
  "Where are we?": ["status", {}],
};

test("after a compaction, status returns the roster and the tasks", async () => {
  const provider = "opencode-acp";
  const model = await startScriptedModel(({ prompt, results, tools }) => {
    const [name, input] = TOOL_CALLS_BY_PROMPT[prompt] ?? [];
    if (!name || results.length) return "Noted.";
    return { tool: tools.find((toolName) => toolName.endsWith(`_${name}`)), input };
  });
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
    roles: ["api", "ui"].map((name) => ({ name, provider: "claude", folders: [name] })),
  });
  const taskCompletion = createDeferred();
  host.script(() => taskCompletion);
  await host.paseo.providers.waitForReady({ timeoutMs: STARTUP_TIMEOUT_MS });
  const { agentId } = await host.applyTeam();
  const lead = host.paseo.agents.ref(agentId);
  await host.waitUntil(
    () => host.turns.some((turn) => turn.agentId === agentId && turn.endedAt),
    STARTUP_TIMEOUT_MS,
  );

  await lead.run("Please build it.");
  const [job] = await host.call(listOpenJobsRpc);
  await lead.run("/compact");
  await lead.run("Where are we?");

  const { history, results } = model.requests.at(-1);
  for (const compactedText of [job.id, "Roles:", "You lead a team"]) {
    expect(history).not.toContain(compactedText);
  }
  expect(results[0]).toMatch(/Roles:\n- "api".*\n- "ui"/);
  expect(results[0]).toContain(`Job ${job.id}:\n- build ("api") running`);
  expect(results[0]).toContain('- draw ("ui") queued');

  taskCompletion.resolve("Finished.\ndone");
  const notification = await host.waitUntil(() =>
    model.requests.find(({ prompt }) => prompt.includes(job.id)),
  );
  expect(notification.prompt).toContain('## draw ("ui"): done');
  expect(notification.prompt).toContain("You lead a team");
});
