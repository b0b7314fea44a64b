// The plugin's process: evaluates the server bundle and serves its RPCs and hooks.
import { createRequire } from "node:module";
// The plugin receives the whole module object.
import * as zod from "zod";
import { createPaseoApi } from "../../sdk/api.ts";
import type { Message } from "../../sdk/protocol.ts";
import type { Profile, UnknownRecord } from "../../sdk/types.ts";
import { createPeer } from "./peer.ts";

interface RpcContract {
  name: string;
  input: zod.ZodType;
  output: zod.ZodType;
}
type Handler = (input: unknown, context: object) => unknown;

/** Maps each hook's name on Paseo 0.13 to the name that `addHook` takes. */
const EVENT_HOOKS = {
  "agent.created": "agent.create.after",
  "agent.turn_started": "agent.turn.before",
  "agent.turn_ended": "agent.turn.after",
  "agent.permission_requested": "agent.permission.before",
  "agent.permission_resolved": "agent.permission.after",
  "agent.closed": "agent.close.after",
  "agent.archived": "agent.archive.after",
  "workspace.created": "workspace.create.after",
  "workspace.archived": "workspace.archive.after",
};
const BEFORE_HOOKS = {
  "agent.create": "agent.create.before",
  "agent.session_open": "agent.open.before",
  "workspace.create": "workspace.create.before",
};

const rpcs = new Map<string, RpcContract & { handler: Handler }>();
const hooks = new Set<{ name: string; handler: Handler }>();
const listeners = new Set<(message: Message) => void>();
const stopController = new AbortController();
let cleanup: unknown;

const paseo = createPaseoApi({
  request: (method, params) =>
    stopController.signal.aborted
      ? Promise.reject(new Error("Paseo API is disposed"))
      : daemon.call("request", { method, params }),
  onMessage(listener) {
    listeners.add(listener);
    return () => {
      listeners.delete(listener);
    };
  },
});

/** Later Paseo versions list the same toggles as controls. */
function replaceFeaturesWithControls(): void {
  const { listFeatures } = paseo.providers;
  const listControls = async (draft: Parameters<typeof listFeatures>[0]): Promise<UnknownRecord> => {
    const { features, ...otherFields } = await listFeatures(draft);
    return { ...otherFields, controls: features?.map(({ id, type, label }) => ({ key: id, type, label })) };
  };
  Object.assign(paseo.providers, { listFeatures: undefined, listControls });
}

function defineRpc(contract: RpcContract): RpcContract {
  if (!/^[a-z][a-z0-9._-]*$/.test(contract.name)) {
    throw new Error(`Invalid plugin RPC method: ${contract.name}`);
  }
  return contract;
}

/** Returns a function that registers hooks. `names` pairs each accepted name with the hook's name on Paseo 0.13. */
function createHookRegistrar(names: [acceptedName: string, name: string][]) {
  return (requestedName: string, handler: Handler): (() => void) => {
    const name = new Map(names).get(requestedName);
    if (!name) throw new Error(`Unknown lifecycle hook: ${requestedName}`);
    const hook = { name, handler };
    hooks.add(hook);
    return () => {
      hooks.delete(hook);
    };
  };
}

function createContext(profile: Profile): UnknownRecord {
  const createUnsupportedMethod = (name: string) => (): never => {
    throw new Error(`The preview host does not simulate ${name}`);
  };
  const mapToSameNames = (names: object): [string, string][] =>
    Object.keys(names).map((name) => [name, name]);
  const laterHookNames = Object.entries({ ...EVENT_HOOKS, ...BEFORE_HOOKS }).map(
    ([name, laterName]): [string, string] => [laterName, name],
  );
  return {
    handle(contract: RpcContract, handler: Handler) {
      if (rpcs.has(contract.name)) throw new Error(`Duplicate plugin RPC method: ${contract.name}`);
      rpcs.set(contract.name, { ...defineRpc(contract), handler });
    },
    ...(profile !== "0.13"
      ? { addHook: createHookRegistrar(laterHookNames) }
      : {
          on: createHookRegistrar(mapToSameNames(EVENT_HOOKS)),
          before: createHookRegistrar(mapToSameNames(BEFORE_HOOKS)),
        }),
    registerSettings: createUnsupportedMethod("settings"),
    registerProvider: createUnsupportedMethod("plugin providers"),
    registerUsageSource: createUnsupportedMethod("usage sources"),
  };
}

interface StartParams {
  bundle: string;
  profile: Profile;
  hostRoot: string;
}

/** Evaluates the server bundle and returns the names of its RPCs. */
function startPlugin({ bundle, profile, hostRoot }: StartParams): string[] {
  const hostModules: UnknownRecord = {
    zod,
    "@getpaseo/plugin": { defineRpc },
    "@getpaseo/plugin/server": {},
  };
  if (profile !== "0.13") replaceFeaturesWithControls();
  const requireFromHost = createRequire(`${hostRoot}/`);
  // An indirect `eval` runs in the global scope.
  const loadBundle = globalThis.eval(bundle) as (require: (name: string) => unknown) => { default?: unknown };
  const entry = loadBundle((name) => hostModules[name] ?? (requireFromHost(name) as unknown)).default;
  if (typeof entry !== "function") throw new Error("Plugin server bundle must default export a function");
  cleanup = (entry as (context: UnknownRecord) => unknown)(createContext(profile));
  if (typeof cleanup !== "function") {
    throw new Error("Plugin server contribution must return a cleanup function");
  }
  return [...rpcs.keys()];
}

const listHookHandlers = (hookName: string): Handler[] =>
  [...hooks].filter(({ name }) => name === hookName).map(({ handler }) => handler);
const runHook = async (handler: Handler, input: unknown): Promise<unknown> =>
  await handler(structuredClone(input), { paseo, signal: stopController.signal });

const daemon = createPeer(process, {
  start: startPlugin,
  message: (message: Message) => listeners.forEach((listener) => listener(message)),
  // Paseo parses each value more than once, so a schema that changes its value's type fails here too.
  async rpc({ name, input }: { name: string; input: unknown }) {
    const rpc = rpcs.get(name)!;
    const output = await rpc.handler(rpc.input.parse(await rpc.input.parseAsync(input)), { paseo });
    return rpc.output.parse(await rpc.output.parseAsync(output));
  },
  event({ name, event }: { name: string; event: unknown }) {
    for (const handler of listHookHandlers(name)) {
      runHook(handler, event).catch((error: unknown) => console.error(`Hook ${name} failed:`, error));
    }
  },
  async before({ name, request }: { name: string; request: unknown }) {
    for (const handler of listHookHandlers(name)) request = (await runHook(handler, { request })) ?? request;
    return request;
  },
  async stop() {
    stopController.abort();
    listeners.clear();
    await (cleanup as () => unknown)();
  },
});

process.on("disconnect", () => process.exit());
