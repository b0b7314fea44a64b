// Reads a project of 200 four-role teams, in a new process for each run so that nothing is compiled or cached.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { stringify } from "yaml";
import { getMedian } from "./support/statistics";

const TEAM_COUNT = 200;
const RUN_COUNT = 5;
const SERIALIZERS = { json: (team) => JSON.stringify(team, null, 2), yaml: stringify };

function buildRole(name) {
  const instruction = `Own the ${name} package. Keep changes small and run its tests before reporting. `;
  return {
    name,
    provider: "codex",
    model: "gpt-6.1-sol",
    folders: [`packages/${name}`, `docs/${name}`],
    instructions: instruction.repeat(3),
  };
}

function writeTeamFiles(root, format) {
  const teamsDirectory = join(root, ".agents/teams");
  mkdirSync(teamsDirectory, { recursive: true });
  for (let index = 0; index < TEAM_COUNT; index++) {
    const team = {
      version: 1,
      goal: `Ship part ${index} of the shop`,
      orchestrator: { workspace: `Shop ${index}`, provider: "claude", model: "claude-opus-5-5" },
      roles: ["api", "web", "docs", "tests"].map(buildRole),
    };
    writeFileSync(join(teamsDirectory, `${index}.${format}`), SERIALIZERS[format](team));
  }
}

export default function runTeamsBenchmark() {
  const tempDirectory = mkdtempSync(join(tmpdir(), "bench-teams-"));
  try {
    const readerPath = join(tempDirectory, "reader.cjs");
    const entryPoints = [join(import.meta.dirname, "teams/reader.ts")];
    buildSync({ entryPoints, bundle: true, platform: "node", outfile: readerPath });

    const results = { teams: TEAM_COUNT };
    for (const format of Object.keys(SERIALIZERS)) {
      const root = join(tempDirectory, format);
      writeTeamFiles(root, format);
      const runs = Array.from({ length: RUN_COUNT }, () =>
        JSON.parse(execFileSync(process.execPath, [readerPath, root, `${TEAM_COUNT}`], { encoding: "utf8" })),
      );
      results[`${format}ColdMs`] = Math.round(getMedian(runs.map(({ coldMs }) => coldMs)));
      results[`${format}AgainMs`] = Math.round(getMedian(runs.map(({ warmMs }) => warmMs)));
    }
    return results;
  } finally {
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}
