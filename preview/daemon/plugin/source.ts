import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Profile } from "../../sdk/types.ts";
import { runCommand } from "../command.ts";
import { readManifest } from "./manifest.ts";

/** Fetches `source` into `stagingDirectory`, and returns the plugin's path relative to that directory. */
type SourceFetcher = (source: string, stagingDirectory: string) => Promise<string>;

const GIT_URL_PATTERN = /^(\w+:\/\/|\w+@[\w.-]+:)/;

async function cloneRepository(url: string, stagingDirectory: string): Promise<string> {
  await runCommand(["git", "clone", "--quiet", "--depth=1", "--", url, "checkout"], stagingDirectory);
  return "checkout";
}

async function installTarball(file: string, stagingDirectory: string): Promise<string> {
  const packageJsonPath = join(stagingDirectory, "package.json");
  const flags = ["--ignore-scripts", "--legacy-peer-deps", "--omit=dev", "--no-audit", "--no-fund"];
  await writeFile(packageJsonPath, '{ "private": true }');
  await runCommand(["npm", "install", ...flags, resolve(file)], stagingDirectory);
  const { dependencies } = JSON.parse(await readFile(packageJsonPath, "utf8")) as { dependencies: object };
  return join("node_modules", ...Object.keys(dependencies));
}

function findFetcher(source: string): SourceFetcher | undefined {
  if (GIT_URL_PATTERN.test(source)) return cloneRepository;
  return source.endsWith(".tgz") ? installTarball : undefined;
}

/**
 * Returns the plugin's directory. A local directory is used as it is, without a build. Other sources are fetched,
 * built in a staging directory, and then moved under `home`.
 */
export async function fetchPlugin(source: string, home: string, profile: Profile): Promise<string> {
  const fetchSource = findFetcher(source);
  if (!fetchSource) return resolve(source);
  const stagingDirectory = join(home, "plugins", `.staging-${randomUUID()}`);
  await mkdir(stagingDirectory, { recursive: true });
  try {
    const pluginPath = await fetchSource(source, stagingDirectory);
    const { id, build = [] } = readManifest(join(stagingDirectory, pluginPath), profile);
    for (const step of build) await runCommand(step, join(stagingDirectory, pluginPath));
    const installDirectory = join(home, "plugins", id, randomUUID());
    await mkdir(dirname(installDirectory), { recursive: true });
    await rename(stagingDirectory, installDirectory);
    return join(installDirectory, pluginPath);
  } finally {
    await rm(stagingDirectory, { recursive: true, force: true });
  }
}
