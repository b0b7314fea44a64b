import { AgentWatcher } from "../../agents/agent-watcher";
import { BackgroundWorkspaces } from "../../agents/background-workspaces";
import { ChatService } from "../../agents/chats";
import { ConnectorGrantService } from "../../agents/connector-grants";
import { ConversationService } from "../../agents/conversations";
import { AgentLauncher } from "../../agents/launcher";
import { MemberResolver } from "../../agents/members";
import { Outbox } from "../../agents/outbox";
import { SessionService } from "../../agents/sessions";
import { TurnMonitor } from "../../agents/turn-monitor";
import { WorkspaceService } from "../../agents/workspaces";
import { findEditingConversationIds } from "../../domain/jobs/job";
import { KnowledgeLoader } from "../../knowledge/knowledge";
import { MemoryService } from "../../knowledge/memory";
import type { Foundation } from "./foundation";

export function createAgentServices(foundation: Foundation) {
  const members = new MemberResolver(foundation);
  const workspaces = new WorkspaceService(foundation);
  const launcher = new AgentLauncher(foundation);
  const outbox = new Outbox(foundation);
  const turnMonitor = new TurnMonitor(foundation);
  const conversationService = new ConversationService(foundation);
  const memoryService = new MemoryService(foundation);
  const knowledgeLoader = new KnowledgeLoader(memoryService);
  const connectorGrantService = new ConnectorGrantService({ ...foundation, members });
  const services = {
    ...foundation,
    connectorGrantService,
    conversationService,
    knowledgeLoader,
    launcher,
    members,
    memoryService,
    outbox,
    turnMonitor,
    workspaces,
  };
  const isConversationEditing = (conversationId: string): boolean =>
    findEditingConversationIds(foundation.jobs.listActive()).has(conversationId);
  const sessionService = new SessionService({ ...services, isConversationEditing });
  return {
    ...services,
    agentWatcher: new AgentWatcher(services),
    backgroundWorkspaces: new BackgroundWorkspaces(services),
    chatService: new ChatService({ ...services, sessionService }),
    sessionService,
  };
}

export type AgentServices = ReturnType<typeof createAgentServices>;
