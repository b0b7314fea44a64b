// The daemon's side of the one installed plugin: its process, its RPCs and its hooks.
import { fork } from "node:child_process";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { requestSchemas, sessionConfigSchema } from "../../sdk/protocol.ts";
import type { PluginInfo, Profile, StringRecord, UnknownRecord } from "../../sdk/types.ts";
import type { OpenConnection } from "../connections.ts";
import { getErrorMessage, type HookDispatcher } from "../state.ts";
import { compilePlugin, compileProcess, REPOSITORY_ROOT } from "./compiler.ts";
import { readManifest } from "./manifest.ts";
import { createPeer, type Peer } from "./peer.ts";
import { fetchPlugin } from "./source.ts";

interface RuntimeOptions {
  home: string;
  profile: Profile;
  env?: StringRecord;
  onLog?: (line: string) => void;
  connect: (pluginId: string) => OpenConnection;
  onChange: () => void;
}

export interface PluginRuntime extends HookDispatcher {
  logs: string[];
  list(): PluginInfo[];
  install(source: string): Promise<PluginInfo>;
  start(): Promise<void>;
  stop(shouldKill: boolean): Promise<void>;
  invoke(pluginId: string, name: string, input: unknown): Promise<unknown>;
}

interface PluginProcess {
  peer: Peer;
  rpcNames: string[];
  exited: Promise<unknown>;
  stop(shouldKill: boolean): Promise<void>;
}

const STOP_TIMEOUT_MS = 2000;
const CALL_TIMEOUT_MS = 30_000;
const MAX_LOG_LINES = 500;

function withTimeout<Result>(timeoutMs: number, message: string, promise: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(message)), timeoutMs);
    promise.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

async function launchProcess(
  options: RuntimeOptions,
  id: string,
  bundle: string,
  appendLog: (line: string) => void,
): Promise<PluginProcess> {
  const env = { ...process.env, ...options.env, PASEO_HOME: options.home };
  const child = fork(await compileProcess(), {
    cwd: tmpdir(),
    env,
    execArgv: [],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  const connection = options.connect(id);
  const peer = createPeer(child, {
    request: ({ method, params }: { method: string; params: unknown }) => connection.request(method, params),
  });
  connection.onMessage((message) => peer.notify("message", message));
  for (const input of [child.stdout, child.stderr]) {
    if (input) createInterface({ input }).on("line", appendLog);
  }
  const exited = new Promise((resolve) => child.on("exit", resolve).on("error", resolve)).then(() => {
    connection.close();
    peer.rejectAll(`Plugin process exited: ${id}`);
  });
  const stopProcess = async (shouldKill: boolean): Promise<void> => {
    if (!shouldKill) {
      peer.rejectAll(`Plugin stopped: ${id}`);
      await withTimeout(
        STOP_TIMEOUT_MS,
        `Plugin cleanup timed out after ${STOP_TIMEOUT_MS} ms`,
        peer.call("stop"),
      ).catch((error) => appendLog(getErrorMessage(error)));
    }
    child.kill("SIGKILL");
    await exited;
  };
  try {
    const startCall = peer.call("start", { bundle, profile: options.profile, hostRoot: REPOSITORY_ROOT });
    const rpcNames = (await withTimeout(
      CALL_TIMEOUT_MS,
      `Plugin ${id} did not start`,
      startCall,
    )) as string[];
    return { peer, exited, stop: stopProcess, rpcNames };
  } catch (error) {
    await stopProcess(true);
    throw error;
  }
}

const envSchema = z.record(z.string(), z.string());

/** Validates the result of each `before` hook. A parser throws if the hook changed a read-only field. */
const HOOK_RESULT_PARSERS: Record<string, (result: UnknownRecord, request: UnknownRecord) => unknown> = {
  "workspace.create": (result) => requestSchemas["workspaces.create"].strict().parse(result),
  "agent.create"(result, request) {
    const { cwd } = request.config as { cwd: string };
    return z
      .strictObject({
        config: sessionConfigSchema.extend({ cwd: z.literal(cwd) }),
        env: envSchema.optional(),
      })
      .parse(result);
  },
  "agent.session_open"(result, request) {
    if (isDeepStrictEqual({ ...result, env: request.env }, request)) {
      return { env: envSchema.parse(result.env) };
    }
    throw new Error("agent.session_open hooks can only change env");
  },
};

export function createPluginRuntime(options: RuntimeOptions): PluginRuntime {
  const logs: string[] = [];
  let installation: { directory: string; info: PluginInfo } | undefined;
  let runningProcess: PluginProcess | undefined;

  const appendLog = (line: string): void => {
    logs.push(line);
    if (logs.length > MAX_LOG_LINES) logs.shift();
    options.onLog?.(line);
  };
  const updateInfo = (patch: Partial<PluginInfo>): void => {
    if (installation) Object.assign(installation.info, { error: null, clientBundle: null }, patch);
    options.onChange();
  };
  const reportCrash = (): void =>
    updateInfo({ status: "failed", error: `Plugin process exited: ${installation?.info.id}` });
  const stopPlugin = async (shouldKill: boolean): Promise<void> => {
    const previousProcess = runningProcess;
    runningProcess = undefined;
    await previousProcess?.stop(shouldKill);
    if (shouldKill) {
      reportCrash();
    } else {
      updateInfo({ status: "disabled" });
    }
  };
  const startPlugin = async (): Promise<void> => {
    if (!installation) return;
    const { directory, info } = installation;
    try {
      const manifest = readManifest(directory, options.profile);
      const { client, server } = await compilePlugin(directory);
      const startedProcess = server ? await launchProcess(options, info.id, server, appendLog) : undefined;
      runningProcess = startedProcess;
      const handleExit = (): void => {
        if (runningProcess !== startedProcess) return;
        runningProcess = undefined;
        reportCrash();
      };
      startedProcess?.exited.then(handleExit, handleExit);
      updateInfo({ manifest, status: "running", clientBundle: client, revision: info.revision + 1 });
    } catch (error) {
      updateInfo({ status: "failed", error: getErrorMessage(error) });
      throw error;
    }
  };

  return {
    logs,
    start: startPlugin,
    stop: stopPlugin,
    list: () => (installation ? [installation.info] : []),
    async install(source) {
      const directory = await fetchPlugin(source, options.home, options.profile);
      const manifest = readManifest(directory, options.profile);
      const revision = installation?.info.revision ?? 0;
      await stopPlugin(false);
      const info: PluginInfo = {
        id: manifest.id,
        manifest,
        status: "disabled",
        error: null,
        clientBundle: null,
        revision,
      };
      installation = { directory, info };
      await startPlugin();
      return { ...info };
    },
    async invoke(pluginId, name, input) {
      try {
        if (!runningProcess || installation?.info.id !== pluginId) {
          throw new Error(`Plugin is not available: ${pluginId}`);
        }
        if (!runningProcess.rpcNames.includes(name)) {
          throw new Error(`Plugin ${pluginId} does not contribute RPC ${name}`);
        }
        const result = runningProcess.peer.call("rpc", { name, input });
        return await withTimeout(CALL_TIMEOUT_MS, `Plugin RPC timed out: ${pluginId}.${name}`, result);
      } catch (error) {
        throw new Error(
          `Request failed: ${getErrorMessage(error)} requestType=plugin.rpc.invoke.request code=handler_error`,
        );
      }
    },
    emit: (name, event) => runningProcess?.peer.notify("event", { name, event }),
    async before<Request>(name: string, request: Request): Promise<Request> {
      if (!runningProcess) return request;
      const result = await withTimeout(
        CALL_TIMEOUT_MS,
        `Hook ${name} timed out`,
        runningProcess.peer.call("before", { name, request }),
      );
      return HOOK_RESULT_PARSERS[name]?.(result as UnknownRecord, request as UnknownRecord) as Request;
    },
  };
}
