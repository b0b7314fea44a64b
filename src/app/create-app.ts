import { setTimeout as sleep } from "node:timers/promises";
import type { PluginServerContext } from "@getpaseo/plugin/server";
import { removeDeletedAgentRecords } from "../agents/record-cleanup";
import { createBackgroundRunner, type RunInBackground } from "../base/background";
import type { Clock } from "../base/clock";
import { createHost } from "../host/adapter";
import { registerEnvironmentHook, subscribeToAgentEvents } from "../host/events";
import { createMessage } from "../i18n/message";
import { renderMessage } from "../i18n/render";
import { McpEndpoint } from "../leads/mcp/endpoint";
import { McpRequestHandler } from "../leads/mcp/request-handler";
import { registerConnectorHandlers } from "./handlers/connectors";
import { registerConversationHandlers } from "./handlers/conversations";
import { registerHostHandlers } from "./handlers/host";
import { registerJobHandlers } from "./handlers/jobs";
import { registerLeadHandlers } from "./handlers/leads";
import { registerLibraryHandlers } from "./handlers/library";
import { registerMemoryHandlers } from "./handlers/memory";
import { registerPermissionHandlers } from "./handlers/permissions";
import { registerPlannerHandlers } from "./handlers/planner";
import { registerRewindHandlers } from "./handlers/rewind";
import { registerTeamHandlers } from "./handlers/teams";
import { HostConnection } from "./host-connection";
import { RpcRouter } from "./rpc-router";
import { createCoreServices, startCoreServices } from "./services/core";
import type { Platform } from "./services/foundation";
import type { LeadServices } from "./services/leads";
import { createRewindServices } from "./services/rewind";
import { createTeammateServices } from "./services/teammates";
import { createTeamServices } from "./services/teams";
import { Startup } from "./startup";

type SystemResources = Pick<
  Platform,
  "detectSandbox" | "files" | "runCheck" | "signal" | "snapshots" | "writeJournal"
>;

function createSystemClock(signal: AbortSignal, runInBackground: RunInBackground): Clock {
  return {
    now: Date.now,
    schedule: (delayMs, callback) => runInBackground(sleep(delayMs, null, { signal }).then(callback)),
  };
}

async function reconcileAgentRecords(services: LeadServices): Promise<void> {
  services.connectorGrantService.recordMissingGrants();
  await Promise.all([services.connectorRevoker.archiveRevokedAgents(), removeDeletedAgentRecords(services)]);
}

function registerHooks(server: PluginServerContext, startup: Startup, services: LeadServices): void {
  const { agentEnvironments, agentWatcher, connectorRevoker, planner, runInBackground } = services;
  subscribeToAgentEvents(server, async (event, { paseo }) => {
    const blockingError = await startup.connect(paseo);
    if (blockingError) return;
    agentWatcher.handleEvent(event);
    planner.handleAgentEvent(event);
    runInBackground(connectorRevoker.handleAgentEvent(event));
  });
  registerEnvironmentHook(server, (agentId) =>
    startup.ownsDataDirectory() ? agentEnvironments.find(agentId)?.env : undefined,
  );
}

/**
 * The composition root: it creates the services and connects them to Paseo's RPCs and hooks and to the MCP endpoint.
 */
export function createApp(server: PluginServerContext, resources: SystemResources): void {
  const runInBackground = createBackgroundRunner(resources.signal);
  const connection = new HostConnection();
  let language: string | undefined;
  function setLanguage(appLanguage: string): void {
    language = appLanguage;
  }
  const services = createCoreServices({
    ...resources,
    clock: createSystemClock(resources.signal, runInBackground),
    getMcpUrl: () => endpoint.getUrl(),
    host: createHost(() => connection.getApi()),
    runInBackground,
    translate: (key) => renderMessage(createMessage(key), language),
  });
  const requestHandler = new McpRequestHandler({
    ...services,
    prepareData: () => startup.prepareData(),
    waitForHost: () => connection.waitForApi(),
  });
  const endpoint: McpEndpoint = new McpEndpoint({
    ...services,
    handleRequest: (request, response) => runInBackground(requestHandler.handleRequest(request, response)),
  });
  function onReady(): void {
    startCoreServices(services);
    runInBackground(reconcileAgentRecords(services));
  }
  const startup: Startup = new Startup({ ...services, connection, endpoint, onReady });

  const router = new RpcRouter(server, startup);
  registerHostHandlers(router, { ...services, endpoint, setLanguage, startup });
  registerJobHandlers(router, services);
  registerLeadHandlers(router, services);
  registerPermissionHandlers(router, services);

  const teamServices = createTeamServices(services);
  registerTeamHandlers(router, teamServices);
  registerPlannerHandlers(router, teamServices);

  const teammateServices = createTeammateServices(services);
  registerLibraryHandlers(router, teammateServices);
  registerConnectorHandlers(router, teammateServices);
  registerMemoryHandlers(router, teammateServices);
  registerConversationHandlers(router, teammateServices);
  registerRewindHandlers(router, createRewindServices(services));

  registerHooks(server, startup, services);
}
