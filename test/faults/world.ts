// What outlives a plugin process in a simulation: the clock, the disk, Paseo with its agents, and the oracle.
import { createCoreServices, startCoreServices } from "../../src/app/services/core";
import { createFakeHost } from "./fake-host";
import { createFakePlatform } from "./fake-platform";
import { createOracle } from "./oracle";
import { createRandom } from "./random";
import { buildRandomTeam, pickFaultRates } from "./scenario";
import { createVirtualClock } from "./virtual-clock";

const PROVIDER_FAILURES = [
  { error: "Usage limit reached" },
  { answer: "No key.\nblocked" },
  { answer: "Hm." },
];

/**
 * With `killPoint`, the only fault is a kill at that write or host call. `injectDefect` modifies each process's
 * services.
 */
export function createWorld({ directory, seed, killPoint, injectDefect }) {
  const random = createRandom(seed);
  const clock = createVirtualClock();
  const team = buildRandomTeam(random);
  const faultRates = pickFaultRates(random, { isEnabled: killPoint === undefined });
  const oracle = createOracle(team);
  const host = createFakeHost({ clock, directory, simulateAgentTurn, emitEvent });
  const counters = {
    killPoints: 0,
    kills: 0,
    restarts: 0,
    diskErrors: 0,
    typedMessages: 0,
    archivedAgents: 0,
  };
  const world = {
    clock,
    counters,
    faultRates,
    host,
    oracle,
    random,
    team,
    files: new Map(),
    editCount: 0,
    isDiskFull: false,
    isFaultInjectionActive: false,
    /** The current plugin process. */
    process: undefined,
    killPlugin,
    shouldInjectFault,
    startPlugin,
  };

  function shouldInjectFault(fault) {
    return world.isFaultInjectionActive && random.nextBoolean(faultRates[fault]);
  }

  function startTask(agent, messageId) {
    const otherWork = [...host.agents.values()]
      .filter((other) => other !== agent && other.turn && other.work?.turn === other.turn)
      .map(({ work }) => work);
    agent.work = oracle.recordPrompt(agent, messageId, otherWork) ?? agent.work;
    if (agent.work?.canWrite) world.editCount += 1;
  }

  function simulateAgentTurn(agent, prompt) {
    if (agent.labels["agent-teams.kind"] === "lead") {
      const jobId = /^Job (\S+) has gone/m.exec(prompt)?.[1];
      if (jobId) oracle.recordResultMessage(agent, jobId);
      return { durationMs: random.nextInteger(3000), answer: "Noted." };
    }
    const messageId = /^\[agent-teams (\S+)\]/.exec(prompt)?.[1];
    if (messageId) startTask(agent, messageId);
    const durationMs = random.pickItem([0, 3, 200, 1500, 4000]);
    if (shouldInjectFault("providerFailure")) return { durationMs, ...random.pickItem(PROVIDER_FAILURES) };
    // A message that the user types into a task continues that task.
    const { tryId, kind } = agent.work ?? {};
    function onEnd() {
      if (kind !== "plan") oracle.finishedTryIds.add(tryId);
    }
    return { durationMs, answer: "Report.\ndone", onEnd };
  }

  function deliverUnreliably(deliver) {
    const { process } = world;
    if (shouldInjectFault("lostEvent")) return;
    const copyCount = shouldInjectFault("repeatedEvent") ? 2 : 1;
    for (let index = 0; index < copyCount; index++) {
      clock.schedule(shouldInjectFault("lateEvent") ? random.nextInteger(6000) : 1, () => {
        if (process.isAlive) deliver(process);
      });
    }
  }

  function emitEvent(event, agent) {
    deliverUnreliably(({ services }) => services.agentWatcher.handleEvent(event));
    deliverUnreliably(({ agentListener }) => agentListener?.(agent));
  }

  function killPlugin() {
    world.process.isAlive = false;
    clock.schedule(random.pickItem([1, 100, 5000]), startPlugin);
  }

  function passKillPoint(process) {
    if (!process.isAlive || !world.isFaultInjectionActive) return process.isAlive;
    if (counters.killPoints === killPoint || shouldInjectFault("kill")) {
      counters.kills += 1;
      killPlugin();
    }
    counters.killPoints += 1;
    return process.isAlive;
  }

  function startPlugin() {
    const process = { isAlive: true };
    world.process = process;
    process.services = createCoreServices(createFakePlatform(world, process, () => passKillPoint(process)));
    injectDefect?.(process.services);
    startCoreServices(process.services);
  }

  return world;
}
