// A simulation runs random task graphs on the real services: first under random faults, and then without any.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { delegateUntilAnswered, simulateInterference, simulateUserDecisions } from "./actors";
import { buildRandomGraph, DIRECTORIES } from "./scenario";
import { createWorld } from "./world";

const FAULT_PERIOD_MS = 20_000;
const TOTAL_DURATION_MS = 200_000;
const USER_INTERVAL_MS = 1000;
/** No write or host call has this number, so the run only counts the kill points. */
const UNREACHED_KILL_POINT = -1;

async function applyTeam({ clock, process, team }, directory) {
  const { appliedTeams, leadLifecycle, runInBackground } = process.services;
  const roleIds = team.roles.map(({ name }) => name);
  appliedTeams.save({ id: "team", projectId: "p", file: "t.yaml", homeWorkspaceId: "w", team, roleIds });
  runInBackground(leadLifecycle.openTeamLead("team", { projectId: "p", workspaceId: "w", directory }));
  await clock.advance(200);
}

/** Throws if an invariant is violated. Returns the counts of what happened. */
async function runSimulation(options) {
  const { directory, seed, killPoint } = options;
  const world = createWorld(options);
  const { clock, oracle, random } = world;
  world.startPlugin();
  await applyTeam(world, directory);

  const graphs = ["x", "y"]
    .slice(random.nextInteger(2))
    .map((keyPrefix) => buildRandomGraph(random, world.team, keyPrefix));
  for (const tasks of graphs) {
    clock.schedule(random.nextInteger(3000), () => delegateUntilAnswered(world, tasks));
  }
  const interferenceCount = world.faultRates.userInterference * random.nextInteger(8);
  for (let index = 0; index < interferenceCount; index++) {
    clock.schedule(random.nextInteger(FAULT_PERIOD_MS / 2), () => simulateInterference(world));
  }
  for (let elapsedMs = 0; elapsedMs < TOTAL_DURATION_MS; elapsedMs += USER_INTERVAL_MS) {
    world.isFaultInjectionActive = elapsedMs < FAULT_PERIOD_MS;
    simulateUserDecisions(world);
    await clock.advance(USER_INTERVAL_MS);
  }

  oracle.checkFinalState(graphs, { isKillOnlyFault: killPoint !== undefined });
  if (oracle.violations.size > 0) {
    const killNote = killPoint === undefined ? "" : `, killed at point ${killPoint}`;
    throw new Error(`Seed ${seed}${killNote}: ${[...oracle.violations].join("; ")}`);
  }
  const tasks = oracle.listLeadJobs().flatMap((job) => job.tasks);
  return {
    ...world.counters,
    runs: 1,
    tasks: tasks.length,
    doneTasks: tasks.filter(({ status }) => status.state === "done").length,
  };
}

/** Runs `runCount` seeds under random faults, and then `sweptCount` seeds once for each of their kill points. */
export async function runSimulations({ runCount, sweptCount = 0, firstSeed = 0, injectDefect = undefined }) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "agent-teams-faults-")));
  for (const path of DIRECTORIES) mkdirSync(join(directory, path), { recursive: true });
  const totals: Record<string, number> = {};
  async function runAndCount(seed, killPoint?) {
    const counters = await runSimulation({ directory, seed, killPoint, injectDefect });
    for (const [name, count] of Object.entries(counters)) totals[name] = (totals[name] ?? 0) + count;
    return counters;
  }
  try {
    for (let seed = firstSeed; seed < firstSeed + runCount; seed++) await runAndCount(seed);
    for (let seed = firstSeed; seed < firstSeed + sweptCount; seed++) {
      const { killPoints } = await runAndCount(seed, UNREACHED_KILL_POINT);
      for (let killPoint = 0; killPoint < killPoints; killPoint++) await runAndCount(seed, killPoint);
    }
    return totals;
  } finally {
    rmSync(directory, { recursive: true });
  }
}
