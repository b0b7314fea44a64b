import type { OpenedConversation } from "../../contracts/conversations";
import { ConnectorService } from "../../knowledge/connectors";
import { BriefPreviewer } from "../../teammates/brief-preview";
import { TeammateCatalog } from "../../teammates/catalog";
import { CheckoutResolver } from "../../teammates/checkouts";
import { TeammateConversationService } from "../../teammates/conversations";
import { createDraftProposalType, TeammateDrafter } from "../../teammates/drafting";
import { FactEditor } from "../../teammates/fact-editor";
import { HandoffService } from "../../teammates/handoff";
import { IdempotencyCache } from "../../teammates/idempotency-cache";
import { AgentImporter } from "../../teammates/import/importer";
import { FactLearner } from "../../teammates/learning";
import { LibraryService } from "../../teammates/library";
import { PROMPT_PROPOSAL_TYPE, PromptEnhancer } from "../../teammates/prompt-enhancement";
import { createFactsProposalType } from "../../teammates/proposed-facts";
import type { LeadServices } from "./leads";

function createConversationServices(leadServices: LeadServices) {
  const services = {
    ...leadServices,
    checkouts: new CheckoutResolver(leadServices),
    teammateCatalog: new TeammateCatalog(leadServices),
  };
  const teammateConversations = new TeammateConversationService(services);
  return {
    ...services,
    handoffService: new HandoffService({ ...services, teammateConversations }),
    idempotencyCache: new IdempotencyCache<OpenedConversation>(services.locks),
    teammateConversations,
  };
}

/** Also registers the teammates' proposal types with the planner. */
export function createTeammateServices(leadServices: LeadServices) {
  const services = createConversationServices(leadServices);
  const { connectorRevoker, host, memoryService, planner, runInBackground } = services;
  return {
    ...services,
    agentImporter: new AgentImporter(services),
    briefPreviewer: new BriefPreviewer(services),
    connectorService: new ConnectorService({
      ...services,
      onConnectorsChanged: () => runInBackground(connectorRevoker.archiveRevokedAgents()),
    }),
    factEditor: new FactEditor(services),
    factLearner: new FactLearner({
      ...services,
      startProposal: planner.registerProposalType(createFactsProposalType(memoryService)),
    }),
    libraryService: new LibraryService(services),
    promptEnhancer: new PromptEnhancer({
      ...services,
      startProposal: planner.registerProposalType(PROMPT_PROPOSAL_TYPE),
    }),
    teammateDrafter: new TeammateDrafter({
      ...services,
      startProposal: planner.registerProposalType(createDraftProposalType(host)),
    }),
  };
}
