// A preview host for one test: a temporary project and PASEO_HOME, with the built plugin installed.
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { startDaemon, type DaemonOptions } from "../../preview/daemon/daemon";
import { createPaseoApi } from "../../preview/sdk/api";
import type { PluginInfo } from "../../preview/sdk/types";
import type { Contract, RpcResult } from "../../src/contracts/define-contract";
import { applyTeamRpc, openTeamRpc, reviewTeamRpc } from "../../src/contracts/teams";
import { writeFiles } from "./files";
import { initRepository } from "./git";

export const REPOSITORY_ROOT = join(import.meta.dirname, "../..");
const PATH = join(import.meta.dirname, "bin") + delimiter + process.env.PATH;
const WAIT_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 15;
const LOG_TAIL_LINE_COUNT = 30;

export interface HostOptions extends Omit<DaemonOptions, "home"> {
  /** The project's files, by relative path. */
  files?: Record<string, unknown>;
  /** The name of the project's directory. */
  project?: string;
  /** The title of the project's workspace. */
  title?: string;
  /** Whether the project is a git repository. */
  git?: boolean;
  /** A directory, a packed file, a git URL, the files of a small plugin, or null for no plugin. */
  source?: string | Record<string, string> | null;
}

/**
 * Returns what to install for `source`. Of a directory, only the files that `npm pack` would ship are copied to
 * `destination`, so that the plugin cannot depend on any other.
 */
function preparePluginSource(source, destination) {
  if (typeof source !== "string") return writeFiles(destination, source);
  if (!statSync(source, { throwIfNoEntry: false })?.isDirectory()) return source;
  const { files } = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  const shippedPaths = ["package.json", ...files].filter((path) => existsSync(join(source, path)));
  for (const path of shippedPaths) {
    cpSync(join(source, path), join(destination, path), { recursive: true });
  }
  return destination;
}

function formatLogTail(logs) {
  if (logs.length === 0) return "";
  return `\nThe plugin printed:\n${logs.slice(-LOG_TAIL_LINE_COUNT).join("\n")}`;
}

/**
 * The host has every member of `Daemon` (preview/daemon/daemon.ts), among them:
 * - `script(fn)`, `turns`: see preview/daemon/script.ts
 * - `failNext("agents.create", message, { skip, after })` and `requests.plugin["agents.list"]`, with the method
 *   names of preview/sdk/protocol.ts
 * - `setProvider("codex", { status: "error", error })`, or `setProvider("mine", { extends: "claude" })`
 * - `inspect(agentId)`: `{ hasProcess, config, env }`
 * - `reloadPlugin(meanwhile)`, `killPlugin()`, `closeAgent(agentId)`, `logs`
 *
 * The host never calls the plugin unprompted, so after a start or reload the plugin has no `paseo` until an RPC or a hook.
 */
export async function startHost({
  files = {},
  project: projectName = "project",
  title = "Main",
  git: isGitRepository = true,
  source = REPOSITORY_ROOT,
  env = {},
  ...daemonOptions
}: HostOptions = {}) {
  const tempDirectory = realpathSync(mkdtempSync(join(tmpdir(), "agent-teams-test-")));
  const root = writeFiles(join(tempDirectory, projectName), files);
  const home = join(tempDirectory, "paseo");
  const userHome = writeFiles(join(tempDirectory, "user"), {});
  if (isGitRepository) initRepository(root);

  const daemon = await startDaemon({ ...daemonOptions, home, env: { HOME: userHome, PATH, ...env } });
  const connection = daemon.connect("app");
  const paseo = createPaseoApi(connection);
  const workspace = await paseo.workspaces.create({ title, source: { kind: "directory", path: root } });

  let stopPromise: Promise<void> | undefined;

  /** May be called more than once. */
  function stop() {
    stopPromise ??= daemon
      .stop()
      .then(() => rm(tempDirectory, { recursive: true, force: true, maxRetries: 5 }));
    return stopPromise;
  }

  try {
    if (source) await daemon.install(preparePluginSource(source, join(tempDirectory, "plugin")));
  } catch (error) {
    await stop();
    throw new Error(error.message + formatLogTail(daemon.logs), { cause: error });
  }

  /** Sends a request that only the app can make: host, plugins, rpc, stopTurn, setMode or setTabOpen. */
  function requestAsApp<Result>(method, params = {}) {
    return connection.request(`app.${method}`, params) as Promise<Result>;
  }

  async function getPlugin() {
    const { plugins } = await requestAsApp<{ plugins: PluginInfo[] }>("plugins");
    return plugins[0];
  }

  const pluginId = (await getPlugin())?.id;

  /** Returns the RPC's result, whether it is a success or a failure. */
  function rpc<Input extends z.ZodType, Value>(
    contract: Contract<Input, Value>,
    input?: z.input<Input>,
  ): Promise<RpcResult<Value>> {
    return requestAsApp("rpc", { pluginId, name: contract.name, input: input === undefined ? {} : input });
  }

  /** Returns the RPC's value, or throws an error whose `failure` has the reason. */
  async function call<Input extends z.ZodType, Value>(
    contract: Contract<Input, Value>,
    input?: z.input<Input>,
  ): Promise<Value> {
    const result = await rpc(contract, input);
    if ("reason" in result) {
      const failure = { reason: result.reason };
      throw Object.assign(new Error(`${contract.name} failed: ${JSON.stringify(failure)}`), { failure });
    }
    return result.value;
  }

  /** Returns a path in the plugin's data directory. */
  function getDataPath(...segments) {
    return join(home, "plugin-data/agent-teams", ...segments);
  }

  async function getAgent(agentId) {
    const entry = await paseo.agents.ref(agentId).refresh();
    if (!entry) throw new Error(`Agent ${agentId} does not exist.`);
    return entry.agent;
  }

  /** Returns the review, and the `input` for `applyTeamRpc` that grants every consent. */
  async function reviewTeam(target = { workspaceId: workspace.id }) {
    const { draft } = await call(openTeamRpc, { target });
    const { plan, problems } = await call(reviewTeamRpc, { target, draft });
    const input = { target, draft, seen: plan?.seen ?? "", consents: plan?.consents.map(({ id }) => id) };
    return { plan, problems, input };
  }

  /** Grants every consent, unless `consentIds` lists those to grant. */
  async function applyTeam(target?, consentIds?) {
    const { plan, problems, input } = await reviewTeam(target);
    if (!plan) throw new Error(`The team has problems: ${JSON.stringify(problems)}`);
    return call(applyTeamRpc, { ...input, consents: consentIds ?? input.consents });
  }

  /** Returns the first truthy value of `condition`, which may be async. */
  async function waitUntil(condition, timeoutMs = WAIT_TIMEOUT_MS) {
    const deadline = Date.now() + timeoutMs;
    for (;;) {
      const value = await condition();
      if (value) return value;
      if (Date.now() > deadline) {
        throw new Error(
          `Timed out after ${timeoutMs} ms waiting for ${condition}${formatLogTail(daemon.logs)}`,
        );
      }
      await sleep(POLL_INTERVAL_MS);
    }
  }

  return {
    ...daemon,
    daemon,
    paseo,
    tempDirectory,
    root,
    home,
    userHome,
    projectId: workspace.projectId,
    workspaceId: workspace.id,
    restartDaemon: daemon.restart,
    stop,
    requestAsApp,
    getPlugin,
    rpc,
    call,
    getDataPath,
    getAgent,
    reviewTeam,
    applyTeam,
    waitUntil,
  };
}

export type TestHost = Awaited<ReturnType<typeof startHost>>;
