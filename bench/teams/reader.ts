// Usage: reader <project directory> <expected team count>
// Reads the project's team files twice, and prints both durations as JSON.
import { ContentCache } from "../../src/team-file/content-cache";
import { readTeamFiles } from "../../src/team-file/read";

const [projectDirectory, expectedTeamCount] = process.argv.slice(2);
// The plugin also keeps one cache for all reads.
const cache = new ContentCache();

async function measureReadMs() {
  const startedAt = performance.now();
  const files = await readTeamFiles(projectDirectory, cache);
  const teamCount = files.filter((file) => file.kind === "team").length;
  if (teamCount !== Number(expectedTeamCount)) {
    throw new Error(`Expected ${expectedTeamCount} teams, but read ${teamCount}`);
  }
  return performance.now() - startedAt;
}

async function printDurations() {
  const coldMs = await measureReadMs();
  const warmMs = await measureReadMs();
  console.log(JSON.stringify({ coldMs, warmMs }));
}

// The bundle is CommonJS, which has no top-level `await`. A rejection ends the process with an error.
printDurations();
