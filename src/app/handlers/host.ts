import { isAgentActive } from "../../agents/agent-lifecycle";
import type { StepRunner } from "../../base/step-runner";
import { watchFeedRpc } from "../../contracts/change-feed";
import { listNoticesRpc, listProvidersRpc, moveEndpointRpc, type Notice } from "../../contracts/host";
import type { Provider, ProviderView } from "../../domain/provider";
import type { Host } from "../../host/adapter";
import { createMessage } from "../../i18n/message";
import { renderMessage } from "../../i18n/render";
import type { LeadLifecycle } from "../../leads/lifecycle";
import type { McpEndpoint } from "../../leads/mcp/endpoint";
import { getProviderAdapter } from "../../providers/registry";
import type { ChangeFeed } from "../../storage/change-feed";
import type { Store } from "../../storage/collection";
import type { LeadRepository } from "../../storage/repositories/leads";
import type { RpcRouter } from "../rpc-router";
import type { Startup } from "../startup";

interface HostHandlerDependencies {
  changeFeed: ChangeFeed;
  endpoint: Pick<McpEndpoint, "getUrl" | "listen">;
  host: Pick<Host, "findAgent" | "listProviders">;
  leadLifecycle: Pick<LeadLifecycle, "resetLead">;
  leads: Pick<LeadRepository, "list">;
  setLanguage: (language: string) => void;
  startup: Pick<Startup, "prepareData">;
  stepRunner: Pick<StepRunner, "listPersistentErrors">;
  unreadableRecords: Store["unreadableRecords"];
}

async function listNotices({
  endpoint,
  startup,
  stepRunner,
  unreadableRecords,
}: HostHandlerDependencies): Promise<Notice[]> {
  const blockingError = startup.prepareData();
  if (blockingError) return [{ message: blockingError.localizedMessage }];
  // A port that was taken may be free by now.
  const state = await endpoint.listen();
  const recordMessages = [...unreadableRecords].map(([file, cause]) =>
    createMessage(`host.damaged.${cause}`, { file }),
  );
  const messages = [...recordMessages, ...stepRunner.listPersistentErrors()];
  // One cause, such as a full disk, makes many steps fail.
  const notices = [...new Map(messages.map((message) => [renderMessage(message), { message }])).values()];
  if (state.type !== "portTaken") return notices;
  return [{ message: createMessage("host.portTaken", { port: state.port }), remedy: "new-port" }, ...notices];
}

/** An agent keeps the address that it was created with, so every active lead that uses MCP gets a new agent. */
async function moveEndpoint({
  changeFeed,
  endpoint,
  host,
  leadLifecycle,
  leads,
}: HostHandlerDependencies): Promise<void> {
  if (endpoint.getUrl()) return;
  await endpoint.listen({ shouldMove: true });
  changeFeed.publish("notices");
  for (const { id, session, toolTransport } of leads.list()) {
    const agent = session && toolTransport === "mcp" ? await host.findAgent(session.agentId) : null;
    if (isAgentActive(agent)) await leadLifecycle.resetLead(id);
  }
}

function toProviderView(provider: Provider): ProviderView {
  return { ...provider, confinementSupport: getProviderAdapter(provider.baseProviderId).confinementSupport };
}

export function registerHostHandlers(router: RpcRouter, dependencies: HostHandlerDependencies): void {
  const { changeFeed, host, setLanguage } = dependencies;
  router.handleWithoutData(watchFeedRpc, ({ cursor, language }) => {
    if (language) setLanguage(language);
    return changeFeed.waitForChanges(cursor);
  });
  router.handleWithoutData(listNoticesRpc, () => listNotices(dependencies));
  router.handle(moveEndpointRpc, () => moveEndpoint(dependencies));
  router.handle(listProvidersRpc, ({ cwd }) =>
    host.listProviders(cwd).then((providers) => providers.map(toProviderView)),
  );
}
