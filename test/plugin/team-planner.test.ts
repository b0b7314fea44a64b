import { expect, test } from "vitest";
import { planTeamRpc, readProposalRpc } from "../../src/contracts/planner";
import { discardDraftRpc, type Target } from "../../src/contracts/teams";
import { extractJsonObject } from "../../src/planner/extract-json";
import { blockUntilCancelled, createDeferred } from "../support/async";
import { buildRole } from "../support/team-fixture";
import { buildExpectedError, buildTeam, startWithTeamFiles, TEAM_FILE } from "../support/teams";

const VALID_ANSWER = { checks: ["npm test"], roles: [buildRole("api"), buildRole("ui")] };
const PROVIDER_IDS = ["claude", "codex", "opencode", "cursor", "pi", "antigravity"];

/** The planners' turns end with `answers` in order, and then with the last again. A function is a turn's script. */
async function startWithPlannerAnswers(answers, files = {}) {
  const fixture = await startWithTeamFiles(files);
  const remainingAnswers = [...answers];
  fixture.script(async (turn) => {
    if (turn.agent.labels["agent-teams.kind"] !== "planner") return "Noted.";
    const nextAnswer = remainingAnswers[0];
    if (remainingAnswers.length > 1) remainingAnswers.shift();
    const answer = typeof nextAnswer === "function" ? await nextAnswer(turn) : nextAnswer;
    return typeof answer === "string" ? answer : JSON.stringify(answer);
  });

  async function readProposal(target?) {
    const { subject } = await fixture.openTeam(target);
    return fixture.call(readProposalRpc, { subject });
  }

  function startProposal(kind = "team", target: Target = fixture.mainTarget, consents = []) {
    return fixture.call(planTeamRpc, { target, kind, request: "Sell tea.", consents });
  }

  function waitForProposalEnd(target?) {
    return fixture.waitUntil(async () => {
      const proposal = await readProposal(target);
      return ["ready", "failed"].includes(proposal.state) && proposal;
    });
  }

  async function runProposal(kind?, target?) {
    await startProposal(kind, target);
    return waitForProposalEnd(target);
  }

  function setReadyProviders(readyIds) {
    for (const id of PROVIDER_IDS) {
      fixture.setProvider(id, { status: readyIds.includes(id) ? "ready" : "unavailable" });
    }
  }

  return Object.assign(fixture, {
    readProposal,
    startProposal,
    waitForProposalEnd,
    runProposal,
    setReadyProviders,
  });
}

test.each([
  'Use {braces} and "quotes, or {"a": 1}. Then:\n```json\n%s\n```\nDone }',
  'It opens with {"name and never closes.\n%s',
  "{ like this: %s }",
])("JSON is extracted from %j", (prose) => {
  const value = { roles: [{ name: 'a "}" {', folders: ["C:\\"] }] };
  expect(extractJsonObject(prose.replace("%s", JSON.stringify(value, null, 1)))).toEqual(value);
});

test("a goal becomes a running team, and edits to the proposal survive a reload", async () => {
  const fixture = await startWithPlannerAnswers([
    async (turn) => {
      await turn.write("planted.txt", "x");
      return `I looked at {src}.\n${JSON.stringify(VALID_ANSWER)}\nSee {above}.`;
    },
  ]);
  fixture.setProvider("cursor", { status: "error", error: "Not installed" });
  const proposal = await fixture.runProposal();
  expect(proposal).toMatchObject({ state: "ready", problems: [], model: "claude/claude-opus-5-5" });
  expect(fixture.turns).toHaveLength(1);
  const { prompt } = fixture.turns[0];
  expect(prompt).toMatch(/Plan a team of agents\.[^]*Sell tea\.[^]*codex, can be confined to folders/);
  expect(prompt).not.toContain("cursor");
  expect(fixture.hasFile("planted.txt")).toBe(false);
  expect(fixture.hasFile(".agents")).toBe(false);
  await fixture.editDraft((team) => Object.assign(team.roles[1], { name: "web" }));
  await fixture.reloadPlugin();
  expect((await fixture.openTeam()).draft.team).toMatchObject({
    goal: "Sell tea.",
    checks: ["npm test"],
    roles: [{ name: "api" }, { name: "web" }],
  });
  await fixture.applyDraft();
  expect(await fixture.listAgentsOfKind("planner")).toEqual([]);
  expect(await fixture.readProposal()).toBe(null);
  expect(await fixture.openTeam()).toMatchObject({
    edited: false,
    row: { state: "applied", home: { title: "Main" } },
  });
});

test("an answer that arrived while the plugin was stopped is processed", async () => {
  const answer = createDeferred<object>();
  const fixture = await startWithPlannerAnswers([() => answer]);
  await fixture.startProposal();
  expect((await fixture.readProposal()).state).toBe("working");
  await fixture.reloadPlugin(async () => {
    answer.resolve(VALID_ANSWER);
    await fixture.waitUntil(() => fixture.turns[0].endedAt);
  });
  expect((await fixture.waitForProposalEnd()).state).toBe("ready");
});

test("the planner is asked for one correction, and then what could be read is shown", async () => {
  const invalidAnswer = {
    roles: [
      buildRole("api", { model: "gpt-2" }),
      buildRole("ui", { provider: "pi", model: "", confined: true }),
    ],
  };
  const fixture = await startWithPlannerAnswers([
    invalidAnswer,
    VALID_ANSWER,
    invalidAnswer,
    "I give up.",
    "No JSON.",
    "None here either.",
  ]);
  expect(await fixture.runProposal()).toMatchObject({ state: "ready", problems: [] });
  expect(fixture.turns[1].prompt).toMatch(/Your answer has problems[^]*gpt-2[^]*cannot confine/);
  expect(await fixture.runProposal()).toMatchObject({
    state: "ready",
    problems: [{ key: "host.modelUnknown" }, { key: "planner.cannotConfine" }],
  });
  expect(await fixture.runProposal()).toMatchObject({
    state: "failed",
    problems: [{ key: "planner.noJson" }],
  });
  expect((await fixture.openTeam()).draft.team.roles[0].model).toBe("gpt-2");
  expect(fixture.turns).toHaveLength(6);
  expect(await fixture.listAgentsOfKind("planner")).toHaveLength(1);
});

test("a planner that fails, is stopped or ends with the daemon is reported, and a user's message revives it", async () => {
  const fixture = await startWithPlannerAnswers([
    (turn) => turn.fail("Out of credit"),
    blockUntilCancelled,
    blockUntilCancelled,
    blockUntilCancelled,
    VALID_ANSWER,
  ]);
  expect((await fixture.runProposal()).problems).toMatchObject([
    { key: "planner.failed", values: { cause: "Out of credit" } },
  ]);
  const stopFunctions = [
    (agentId) => fixture.paseo.agents.ref(agentId).archive(),
    () => fixture.restartDaemon({ hard: true }),
    (agentId) => fixture.requestAsApp("stopTurn", { agentId }),
  ];
  for (const [index, stopPlanner] of stopFunctions.entries()) {
    await fixture.startProposal();
    await fixture.waitUntil(() => fixture.turns.length === index + 2);
    await stopPlanner((await fixture.readProposal()).agentId);
    expect((await fixture.waitForProposalEnd()).problems).toEqual([{ key: "planner.stopped" }]);
  }
  const { agentId } = await fixture.readProposal();
  await fixture.paseo.agents.ref(agentId).send("Go on.");
  await fixture.waitUntil(async () => (await fixture.readProposal()).state === "ready");
});

test("without Claude the planner uses another provider, needs consent where read-only is not enforced, and reports having none", async () => {
  const fixture = await startWithPlannerAnswers([{ roles: [{ name: "api", provider: "cursor" }] }]);
  const target = { projectId: fixture.projectId };
  fixture.setReadyProviders([]);
  await expect(fixture.startProposal("team", target)).rejects.toMatchObject(
    buildExpectedError("planner.noProvider"),
  );
  fixture.setReadyProviders(["cursor"]);
  const { consents } = await fixture.startProposal("team", target);
  expect(consents).toHaveLength(1);
  expect(await fixture.listAgents()).toEqual([]);
  expect(await fixture.listWorkspaceTitles()).toEqual(["Main"]);
  await fixture.startProposal("team", target, [consents[0].id]);
  expect(await fixture.waitForProposalEnd(target)).toMatchObject({
    state: "ready",
    problems: [],
    model: "cursor/auto",
  });

  fixture.setReadyProviders(["cursor", "opencode"]);
  const { agentId, model } = await fixture.runProposal("team", target);
  expect(model).toMatch(/^opencode/);
  await fixture.restartDaemon();
  await fixture.paseo.agents.ref(agentId).send("Why?");
  expect(fixture.inspect(agentId).env.OPENCODE_CONFIG_CONTENT).toContain('"edit *":{"*":"deny"}');
});

test("Discard stops only its own planner, and Apply keeps the proposals of other workspaces", async () => {
  const fixture = await startWithPlannerAnswers([blockUntilCancelled, blockUntilCancelled, VALID_ANSWER]);
  const busyTarget = await fixture.createWorkspace("Busy");
  const reviewingTarget = await fixture.createWorkspace("Reviewing");
  await fixture.startProposal();
  await fixture.startProposal("team", busyTarget);
  await fixture.waitUntil(() => fixture.turns.length === 2);
  const reviewedProposal = await fixture.runProposal("team", reviewingTarget);
  const mainProposal = await fixture.readProposal();
  const busyProposal = await fixture.readProposal(busyTarget);
  await fixture.call(discardDraftRpc, { target: fixture.mainTarget });
  expect(await fixture.isAgentActive(mainProposal.agentId)).toBe(false);
  expect(await fixture.readProposal()).toBe(null);
  await fixture.runProposal();
  await fixture.applyDraft();
  const planners = await fixture.listAgentsOfKind("planner");
  expect(planners.map(({ id }) => id).sort()).toEqual(
    [busyProposal.agentId, reviewedProposal.agentId].sort(),
  );
  expect((await fixture.openTeam(reviewingTarget)).edited).toBe(true);
});

test.each([false, true])(
  "a planner with no workspace gets one, which Apply archives unless it is used (used: %s)",
  async (isUsed) => {
    const fixture = await startWithPlannerAnswers([{ ...VALID_ANSWER, orchestrator: { workspace: "Tea" } }]);
    const target = { projectId: fixture.projectId };
    await fixture.runProposal("team", target);
    const { workspaceId } = await fixture.runProposal("team", target);
    expect(await fixture.listWorkspaceTitles()).toEqual(["Main", "Team planner"]);
    expect((await fixture.openTeam({ workspaceId })).draft.team.roles).toHaveLength(2);
    if (isUsed) await fixture.createExternalAgent("Mine", {}, { workspaceId });
    await fixture.applyDraft({ workspaceId });
    expect(await fixture.listWorkspaceTitles()).toEqual(["Main", "Tea", ...(isUsed ? ["Team planner"] : [])]);
  },
);

test("a failed cleanup of a planner is a warning", async () => {
  const fixture = await startWithPlannerAnswers([VALID_ANSWER]);
  await fixture.runProposal();
  fixture.failNext("agents.archive", "Busy");
  expect((await fixture.applyDraft()).warnings).toEqual([
    { key: "teams.cleanUpFailed", values: { cause: "Busy" } },
  ]);
  expect((await fixture.openTeam()).row.state).toBe("applied");
  expect((await fixture.applyDraft()).warnings).toEqual([]);
  expect(await fixture.listAgentsOfKind("planner")).toEqual([]);
});

test("Add role avoids the names and paths in use, and keeps concurrent edits", async () => {
  const correctedAnswer = createDeferred<object>();
  const conflictingAnswer = buildRole("API", { folders: ["ui/forms"] });
  const fixture = await startWithPlannerAnswers([conflictingAnswer, () => correctedAnswer], {
    [TEAM_FILE]: buildTeam(),
  });
  await fixture.startProposal("role");
  await fixture.waitUntil(() => fixture.turns.length === 2);
  expect(fixture.turns[1].prompt).toMatch(/API[^]*ui\/forms/);
  await fixture.editDraft((team) => Object.assign(team, { goal: "Typed meanwhile" }));
  correctedAnswer.resolve(buildRole("qa"));
  expect(await fixture.waitForProposalEnd()).toMatchObject({
    result: [{ kind: "added", role: "qa" }],
    problems: [],
  });
  expect((await fixture.openTeam()).draft.team).toMatchObject({
    goal: "Typed meanwhile",
    roles: [{ origin: "api" }, { origin: "ui" }, { name: "qa", origin: null }],
  });
});

test("Edit with AI lists what changed and drops no field", async () => {
  const apiRole = buildRole("api", {
    rules: "No SQL.",
    skills: ["db"],
    memory: false,
    authority: "guided",
    workspace: "Api",
  });
  const roles = [apiRole, buildRole("ui"), buildRole("docs")];
  const answer = {
    delegation: { concurrency: 2 },
    roles: [{ was: "api", name: "server", effort: "high", authority: null, rules: null }],
    remove: ["DOCS"],
  };
  const fixture = await startWithPlannerAnswers([answer], {
    [TEAM_FILE]: buildTeam("Main", roles, { delegation: { maxTasks: 9 }, checks: ["true"] }),
  });
  const { team: initialTeam } = await fixture.editDraft((team) =>
    Object.assign(team.roles[1], { model: "half-typ" }),
  );
  const { result, problems } = await fixture.runProposal("edit");
  expect(problems).toEqual([]);
  expect(fixture.turns).toHaveLength(1);
  expect(result.map(({ field, kind }) => field ?? kind)).toEqual([
    "concurrency",
    "name",
    "effort",
    "removed",
  ]);
  expect((await fixture.openTeam()).draft.team).toEqual({
    ...initialTeam,
    delegation: { ...initialTeam.delegation, concurrency: 2 },
    roles: [{ ...initialTeam.roles[0], name: "server", effort: "high" }, initialTeam.roles[1]],
  });
});

test("handoffs follow the roles that Edit with AI renames or removes", async () => {
  const roles = [buildRole("api"), buildRole("docs"), buildRole("ui", { handoff: ["api", "docs"] })];
  const answer = { roles: [{ was: "API", name: "server" }], remove: ["docs"] };
  const fixture = await startWithPlannerAnswers([answer], { [TEAM_FILE]: buildTeam("Main", roles) });
  await fixture.runProposal("edit");
  expect((await fixture.openTeam()).draft.team.roles[1].handoff).toEqual(["server"]);
});
