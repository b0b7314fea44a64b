// The random inputs of one simulation.
import { teamSchema } from "../../src/domain/team";

export const DIRECTORIES = ["a", "a/inner", "a-b", "c"];

export function buildRandomTeam(random) {
  const modelChoice = { provider: "claude", model: "model" };
  const roles = Array.from({ length: 2 + random.nextInteger(3) }, (_, index) => ({
    ...modelChoice,
    name: `r${index}`,
    authority: random.pickItem(["edit", "edit", "edit", "guided", "read-only"]),
    folders: random.nextBoolean(0.15) ? [] : [random.pickItem(DIRECTORIES)],
  }));
  return teamSchema.parse({
    version: 1,
    orchestrator: { ...modelChoice, workspace: "Main" },
    delegation: {
      concurrency: 1 + random.nextInteger(4),
      mode: random.nextBoolean(0.2) ? "manual" : "automatic",
    },
    roles,
    checks: random.nextBoolean(0.3) ? ["test"] : [],
  });
}

/** Returns the `tasks` of a `delegate` call. */
export function buildRandomGraph(random, team, keyPrefix) {
  const keys = Array.from({ length: 1 + random.nextInteger(6) }, (_, index) => `${keyPrefix}${index}`);
  return keys.map((id, index) => ({
    id,
    role: random.pickItem(team.roles).name,
    objective: "Work.",
    mode: random.nextBoolean(0.2) ? "review" : "complete",
    after: keys.slice(0, index).filter(() => random.nextBoolean(0.3)),
  }));
}

/** Each kind of fault is switched on in half of the runs. */
export function pickFaultRates(random, { isEnabled }) {
  const pickFaultRate = (rate) => (isEnabled && random.nextBoolean(0.5) ? rate : 0);
  return {
    kill: pickFaultRate(0.01),
    lostEvent: pickFaultRate(0.3),
    repeatedEvent: pickFaultRate(0.2),
    lateEvent: pickFaultRate(0.2),
    hostError: pickFaultRate(0.01),
    providerFailure: pickFaultRate(0.15),
    userInterference: pickFaultRate(1),
  };
}
