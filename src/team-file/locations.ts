import { readdir } from "node:fs/promises";
import { join } from "node:path";

export const AGENTS_DIRECTORY = ".agents";
export const TEAMS_DIRECTORY = ".agents/teams";
/** Where early versions of the plugin `paseo-agent-team` kept a project's only team. */
export const LEGACY_TEAM_FILE = ".agents/team.json";

const TEAM_FILE_PATTERN = /^\.agents\/(team\.json|teams\/[^./\\][^/\\]*\.(json|ya?ml))$/i;

/** `file` is relative to the project root. */
export function isTeamFilePath(file: string): boolean {
  return TEAM_FILE_PATTERN.test(file);
}

export function isJsonFile(file: string): boolean {
  return /\.json$/i.test(file);
}

/** Returns the sorted paths in `directory`, relative to `root` as `directory` is. A missing directory is empty. */
export async function listDirectory(root: string, directory: string): Promise<string[]> {
  const names = await readdir(join(root, directory)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return [];
    throw error;
  });
  return names.sort().map((name) => `${directory}/${name}`);
}
