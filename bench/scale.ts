// Times every RPC, tool, screen and command at the default data set size and at ten times that, through the built
// plugin. Each figure is the median as the caller sees it, so it includes the preview host's share. A screen is opened
// once.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listRosterRpc } from "../src/contracts/leads";
import { launchChromium } from "../test/support/chromium";
import { REPOSITORY_ROOT } from "../test/support/host";
import { DEFAULT_DATASET_SIZE, populateDataset, writeAllTeamFiles } from "./scale/dataset";
import { callToolOverHttp, startScaleFixture } from "./scale/fixture";
import { OPERATIONS, UNTIMED_RPCS } from "./scale/operations";
import { measureScreens } from "./scale/screens";
import { BACKGROUND_WORK_DELAY_MS } from "./support/probe";
import { getMedian, roundTo } from "./support/statistics";

const SCALE_FACTOR = 10;
const ROUND_COUNT = 5;
const STARTUP_RUN_COUNT = 5;
const IDLE_DURATION_MS = 5000;
const CLI_PATH = join(REPOSITORY_ROOT, "cli/index.cjs");

function mapValues(object, transform) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, transform(value, key)]));
}

/** Populates `fixture`, and returns the functions through which an operation makes timed calls. */
async function createBenchmarkContext(fixture, size) {
  const lead = await populateDataset(fixture, size);
  const durationsMs = { rpcs: {}, tools: {}, screens: {}, cli: {} };

  function recordDuration(category, name, durationMs) {
    durationsMs[category][name] ??= [];
    durationsMs[category][name].push(durationMs);
  }

  async function runTimed(category, name, operation) {
    const startedAt = performance.now();
    const result = await operation();
    recordDuration(category, name, performance.now() - startedAt);
    return result;
  }

  const timeRpc: typeof fixture.call = (contract, input) =>
    runTimed("rpcs", contract.name, () => fixture.call(contract, input));

  return {
    fixture,
    lead,
    allTeamsDirectory: writeAllTeamFiles(fixture, size),
    durationsMs,
    recordDuration,
    timeRpc,
    timeTool: (name, input) =>
      runTimed("tools", name, () => callToolOverHttp(fixture, lead.agentId, name, input)),
    timeCommand: (name, path) =>
      runTimed("cli", name, () => execFileSync(process.execPath, [CLI_PATH, name, path])),
  };
}

/** Runs `measure` on one size after the other, so that other load on the machine affects both alike. */
async function runOnEachSize(contexts, measure) {
  const usual = await measure(contexts.usual);
  const large = await measure(contexts.large);
  return { usual, large };
}

/** Measures from the bundle's arrival in its process until the entry has run, and until the first RPC's response. */
async function measureStartup({ fixture }) {
  const runs = [];
  for (let run = 0; run < STARTUP_RUN_COUNT; run++) {
    await fixture.reloadPlugin();
    await fixture.call(listRosterRpc);
    const { startup } = await fixture.readSample();
    runs.push(startup);
  }
  const getMedianElapsed = (milestone, clock) =>
    roundTo(getMedian(runs.map((run) => run[milestone][clock] - run.bundleReceived[clock])), 1);
  return {
    entryMs: getMedianElapsed("entryFinished", "wallMs"),
    entryCpuMs: getMedianElapsed("entryFinished", "cpuMs"),
    firstAnswerMs: getMedianElapsed("firstResponseSent", "wallMs"),
    firstAnswerCpuMs: getMedianElapsed("firstResponseSent", "cpuMs"),
  };
}

async function readRssMb({ fixture }) {
  const { rssMb } = await fixture.readSample();
  return roundTo(rssMb, 1);
}

async function measureIdleCost({ fixture }) {
  const countHostCalls = () => Object.values(fixture.requests.plugin).reduce((sum, count) => sum + count);
  await sleep(BACKGROUND_WORK_DELAY_MS);
  const startSample = await fixture.readSample();
  const initialCallCount = countHostCalls();
  await sleep(IDLE_DURATION_MS);
  const endSample = await fixture.readSample();
  return {
    ms: IDLE_DURATION_MS,
    cpuMs: roundTo(endSample.cpuMs - startSample.cpuMs, 1),
    hostCalls: countHostCalls() - initialCallCount,
  };
}

async function verifyEveryRpcWasTimed({ fixture, durationsMs }) {
  const { startup } = await fixture.readSample();
  const missingNames = startup.rpcNames.filter((name) => !durationsMs.rpcs[name] && !UNTIMED_RPCS[name]);
  if (missingNames.length > 0) {
    throw new Error(`Add these RPCs to bench/scale/operations.ts: ${missingNames.join(", ")}`);
  }
}

function compareDurations({ usual, large }) {
  return mapValues(large.durationsMs, (durationsByName, category) =>
    mapValues(durationsByName, (largeDurationsMs, name) => {
      const usualMs = getMedian(usual.durationsMs[category][name]);
      const largeMs = getMedian(largeDurationsMs);
      return {
        usualMs: roundTo(usualMs, 1),
        largeMs: roundTo(largeMs, 1),
        ratio: roundTo(largeMs / usualMs, 1),
      };
    }),
  );
}

async function measureAll(contexts, browser) {
  const start = await runOnEachSize(contexts, measureStartup);
  const atStart = await runOnEachSize(contexts, readRssMb);
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const runOperation of OPERATIONS) {
      await runOnEachSize(contexts, (context) => runOperation({ ...context, round }));
    }
  }
  await verifyEveryRpcWasTimed(contexts.large);
  const fourTaskJob = await runOnEachSize(contexts, (context) => measureScreens(context, browser));
  const afterWork = await runOnEachSize(contexts, readRssMb);
  const idle = await measureIdleCost(contexts.large);
  const { clientBundle } = await contexts.large.fixture.getPlugin();
  return {
    ...compareDurations(contexts),
    untimed: UNTIMED_RPCS,
    fourTaskJob,
    start,
    rssMb: { atStart, afterWork },
    idle,
    clientKb: roundTo(Buffer.byteLength(clientBundle) / 1000, 1),
  };
}

export default async function runScaleBenchmark() {
  const sizes = {
    usual: DEFAULT_DATASET_SIZE,
    large: mapValues(DEFAULT_DATASET_SIZE, (count) => count * SCALE_FACTOR),
  };
  const [browser, usualFixture, largeFixture] = await Promise.all([
    launchChromium(),
    startScaleFixture(),
    startScaleFixture(),
  ]);
  try {
    const contexts = {
      usual: await createBenchmarkContext(usualFixture, sizes.usual),
      large: await createBenchmarkContext(largeFixture, sizes.large),
    };
    return { sizes, ...(await measureAll(contexts, browser)) };
  } finally {
    await Promise.all([browser.close(), usualFixture.stop(), largeFixture.stop()]);
  }
}
