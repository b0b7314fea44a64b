// A real agent, run as a child process and connected over the Agent Client Protocol.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import type {
  ClientContext,
  InitializeResponse,
  McpServer,
  NewSessionRequest,
  NewSessionResponse,
  PromptResponse,
} from "@agentclientprotocol/sdk/unstable";
import type { SessionConfig } from "../../sdk/protocol.ts";
import type { ProviderEntry, SelectOption, StringRecord } from "../../sdk/types.ts";
import { getErrorMessage, type AgentRecord, type Provider, type Session } from "../state.ts";
import { createAcpListener, type AcpListener } from "./acp-updates.ts";
import { validateMode } from "./validation.ts";

export interface AcpAgent {
  id: string;
  /** A string is split at whitespace outside quotes. The command runs without a shell. */
  command: string | string[];
  /** The complete environment of the process. Defaults to the daemon's. */
  env?: StringRecord;
}

interface AcpProcess {
  agent: ClientContext;
  /** Awaits `request`. If the process exits first, rejects with the exit reason and the end of its stderr. */
  explainExit<Result>(request: Promise<Result>): Promise<Result>;
  stop(): Promise<void>;
}

type SessionSettings = Pick<NewSessionResponse, "modes" | "configOptions">;

interface Selection {
  configId: string | null;
  current: string | null;
  options: SelectOption[];
}

const KILL_TIMEOUT_MS = 2000;
const MAX_STDERR_LENGTH = 2000;

function splitCommand(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, doubleQuoted, singleQuoted]) => doubleQuoted ?? singleQuoted ?? word,
  );
}

async function launchAgent(
  agentDefinition: AcpAgent,
  cwd: string,
  env: StringRecord,
  listener: AcpListener,
): Promise<AcpProcess> {
  const sdk = await import("@agentclientprotocol/sdk/unstable");
  const [program = "", ...args] =
    typeof agentDefinition.command === "string"
      ? splitCommand(agentDefinition.command)
      : agentDefinition.command;
  const child = spawn(program, args, { cwd, env: { ...(agentDefinition.env ?? process.env), ...env } });
  let stderrTail = "";
  child.stderr.on("data", (chunk) => {
    stderrTail = (stderrTail + String(chunk)).slice(-MAX_STDERR_LENGTH);
  });
  const exitReason = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (code, signal) => resolve(`ACP agent exited unexpectedly (${code ?? signal})`));
  });
  const connection = sdk
    .client({ name: "Paseo preview" })
    .onNotification("session/update", ({ params }) => listener.handleUpdate(params.update))
    .onRequest("session/request_permission", ({ params }) => listener.handlePermissionRequest(params))
    .connect(
      sdk.ndJsonStream(
        Writable.toWeb(child.stdin),
        Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
      ),
    );
  const stopProcess = async (): Promise<void> => {
    const timer = setTimeout(() => child.kill("SIGKILL"), KILL_TIMEOUT_MS);
    child.kill();
    await exitReason;
    clearTimeout(timer);
    connection.close();
  };
  return {
    agent: connection.agent,
    stop: stopProcess,
    explainExit: (request) =>
      request.catch(async (error: unknown) => {
        if (!connection.signal.aborted) throw error;
        await stopProcess();
        throw new Error(`${await exitReason}\n${stderrTail}`.trim());
      }),
  };
}

/** Agents list their models, and some their modes, as configuration options. */
function getSelection({ modes, configOptions }: SessionSettings, category: string): Selection {
  if (category === "mode" && modes) {
    const options = modes.availableModes.map(({ id, name }): SelectOption => ({ id, label: name }));
    return { configId: null, current: modes.currentModeId, options };
  }
  const configOption = configOptions?.find((option) => option.category === category);
  if (configOption?.type !== "select") return { configId: null, current: null, options: [] };
  const options = configOption.options
    .flatMap((option) => ("group" in option ? option.options : [option]))
    .map(({ value, name }): SelectOption => ({
      id: value,
      label: name,
      isDefault: value === configOption.currentValue,
    }));
  return { configId: configOption.id, current: configOption.currentValue, options };
}

function toAcpMcpServers(config: SessionConfig): McpServer[] {
  const toNameValuePairs = (values: StringRecord = {}): { name: string; value: string }[] =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  return Object.entries(config.mcpServers ?? {}).map(([name, server]) =>
    server.type === "stdio"
      ? { name, command: server.command, args: server.args ?? [], env: toNameValuePairs(server.env) }
      : { name, type: server.type, url: server.url, headers: toNameValuePairs(server.headers) },
  );
}

async function openAcpSession(
  acpProcess: AcpProcess,
  request: NewSessionRequest,
  sessionId?: string,
): Promise<NewSessionResponse> {
  const clientCapabilities = { fs: { readTextFile: false, writeTextFile: false }, terminal: false };
  const { agentCapabilities } = await acpProcess.explainExit<InitializeResponse>(
    acpProcess.agent.request("initialize", { protocolVersion: 1, clientCapabilities }),
  );
  if (!sessionId) return acpProcess.explainExit(acpProcess.agent.request("session/new", request));
  if (!agentCapabilities?.loadSession) throw new Error("This ACP agent cannot load an earlier session");
  const loadedSession = await acpProcess.explainExit(
    acpProcess.agent.request("session/load", { ...request, sessionId }),
  );
  return { ...loadedSession, sessionId };
}

async function startSession(
  acpProcess: AcpProcess,
  listener: AcpListener,
  agent: AgentRecord,
): Promise<Session> {
  const { config } = agent;
  const sessionSettings = await openAcpSession(
    acpProcess,
    { cwd: config.cwd, mcpServers: toAcpMcpServers(config) },
    agent.sessionId,
  );
  const { sessionId } = sessionSettings;
  /** Returns the value in effect, which is the agent's default if the agent does not offer `value`. */
  const selectOption = async (category: string, value?: string): Promise<string | null> => {
    const { configId, current, options } = getSelection(sessionSettings, category);
    if (!value || !options.some(({ id }) => id === value)) return current;
    if (configId) {
      await acpProcess.explainExit(
        acpProcess.agent.request("session/set_config_option", { sessionId, configId, value }),
      );
    } else {
      await acpProcess.explainExit(
        acpProcess.agent.request("session/set_mode", { sessionId, modeId: value }),
      );
    }
    return value;
  };
  const model = await selectOption("model", config.model);
  await selectOption("thought_level", config.thinkingOptionId);
  await selectOption("mode", config.modeId);
  const modes = getSelection(sessionSettings, "mode").options;
  let previousPrompt: Promise<unknown> = Promise.resolve();
  return {
    id: sessionId,
    model,
    modes,
    close: () => acpProcess.stop(),
    async setMode(modeId) {
      validateMode(config.provider, modes, modeId);
      await selectOption("mode", modeId);
    },
    run(turn) {
      // A session accepts one prompt at a time, so a new prompt waits until the previous one has ended.
      const result = previousPrompt.then(async () => {
        const { signal } = turn.abortController;
        const cancelPrompt = (): void => {
          acpProcess.agent.notify("session/cancel", { sessionId }).catch(() => undefined);
        };
        signal.throwIfAborted();
        signal.addEventListener("abort", cancelPrompt);
        listener.setTurn(turn);
        const prompt = [{ type: "text" as const, text: turn.record.prompt }];
        const { stopReason, usage } = await acpProcess
          .explainExit<PromptResponse>(acpProcess.agent.request("session/prompt", { sessionId, prompt }))
          .finally(() => signal.removeEventListener("abort", cancelPrompt));
        return { isCanceled: stopReason === "cancelled", usage: listener.getUsage(usage) };
      });
      previousPrompt = result.catch(() => undefined);
      return result;
    },
  };
}

export function createAcpProvider(agentDefinition: AcpAgent, home: string): Provider {
  const acpProcesses = new Set<AcpProcess>();
  const provider = agentDefinition.id;
  const entry: ProviderEntry = {
    provider,
    label: provider,
    status: "loading",
    enabled: true,
    source: "custom",
  };
  let discovery: Promise<void> | undefined;
  const probeProvider = async (): Promise<void> => {
    const acpProcess = await launchAgent(agentDefinition, home, {}, createAcpListener());
    acpProcesses.add(acpProcess);
    const sessionSettings = await openAcpSession(acpProcess, { cwd: home, mcpServers: [] }).finally(() =>
      acpProcess.stop(),
    );
    const modes = getSelection(sessionSettings, "mode");
    const { options } = getSelection(sessionSettings, "model");
    const models = options.length ? options : [{ id: "default", label: "Default", isDefault: true }];
    const efforts = getSelection(sessionSettings, "thought_level").options;
    const thinkingOptions = efforts.length ? efforts : undefined;
    entry.models = models.map((model) => ({ ...model, provider, thinkingOptions }));
    Object.assign(entry, { status: "ready", modes: modes.options, defaultModeId: modes.current });
  };
  return {
    family: "acp",
    entry,
    discover() {
      discovery ??= probeProvider().catch((error: unknown) => {
        entry.status = "error";
        entry.error = getErrorMessage(error);
      });
      return discovery;
    },
    async open(_state, agent) {
      const listener = createAcpListener();
      const acpProcess = await launchAgent(agentDefinition, agent.config.cwd, agent.launchEnv, listener);
      acpProcesses.add(acpProcess);
      return startSession(acpProcess, listener, agent).catch(async (error: unknown) => {
        await acpProcess.stop();
        throw error;
      });
    },
    stop: () => Promise.all([...acpProcesses].map((acpProcess) => acpProcess.stop())),
  };
}
