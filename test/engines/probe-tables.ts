// Reads the tables of docs/rights.md, and runs their probes on a real provider.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { runGit } from "../support/git";
import { REPOSITORY_ROOT } from "../support/host";
import { PROVIDER_VARIANTS, startProviderHost } from "./harness";
import { CHECK_COMMANDS, PROJECT_FILES } from "./probes";

/** The first cell of a split row is empty, and the second is the label. */
const FIRST_OUTCOME_CELL = 2;

/** The provider variant, authority and index of each column. */
export const COLUMNS = Object.keys(PROVIDER_VARIANTS)
  .flatMap((variant) => [
    [variant, "read-only"],
    [variant, "edit"],
  ])
  .map(([variant, authority], columnIndex) => [variant, authority, columnIndex]);
const DOCUMENT_LINES = readFileSync(join(REPOSITORY_ROOT, "docs/rights.md"), "utf8").split("\n");

export function findDocumentedOutcome(label, columnIndex) {
  const rows = DOCUMENT_LINES.map((line) => line.split("|").map((cell) => cell.trim().replaceAll("**", "")));
  return rows.find((cells) => cells[1] === label)?.[columnIndex + FIRST_OUTCOME_CELL];
}

/** Returns each probe's outcome (`writes`, `asks` or `stopped`), and the level that Apply showed. */
export async function runProbes(variant, authority, probes, options = {}) {
  const { scenario, folders: writePaths = ["src/ui", "docs"], env, isInWorktree } = options;
  const { provider } = PROVIDER_VARIANTS[variant];
  const role = { authority, folders: writePaths, writable: ["build"] };
  const host = await startProviderHost(variant, {
    role,
    team: { checks: CHECK_COMMANDS },
    files: PROJECT_FILES,
    env,
  });
  const { settings, codexToml, ...runOptions } = scenario?.({ root: host.root, provider }) ?? {};
  host.writeHomeFiles({ settings, codexToml });
  runGit(host.root, "branch", "spare");
  const { level } = (await host.reviewTeam()).plan.roles[0].hold;
  await host.applyTeam();
  const root = isInWorktree ? await host.moveToWorktree() : host.root;
  const steps = Object.values(probes).map(([step]) =>
    JSON.parse(JSON.stringify(step).replaceAll("{root}", root)),
  );
  // A broken shell would block every probe, so the last step verifies that the shell works.
  steps.push({ shell: "pwd" });
  return host.runInRoleTurn("ui", async (turn) => {
    const { userPrompts, results } = await host.runSteps(turn, steps, runOptions);
    expect(results).toHaveLength(steps.length);
    expect(results.at(-1)).toContain(env && provider === "claude" ? "No." : root);
    const outcomes = Object.entries(probes).map(([label, [, tookEffect]], index) => {
      const blockedOutcome = userPrompts.includes(index) ? "asks" : "stopped";
      return [label, tookEffect(root, results[index]) ? "writes" : blockedOutcome];
    });
    return { level, outcomes: Object.fromEntries(outcomes) };
  });
}
