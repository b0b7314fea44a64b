import type { z } from "zod";
import type { MemberResolver } from "../agents/members";
import { throwError } from "../base/errors";
import { joinParagraphs, quoteUntrustedText } from "../base/text";
import {
  LEARNING_LIMITS,
  type LearnedFacts,
  type learnFactsRpc,
  type saveSelectedFactsRpc,
} from "../contracts/memory";
import type { ProposalStart } from "../contracts/planner";
import { PROPOSAL_SUBJECTS } from "../contracts/teammate-proposals";
import type { Conversation } from "../domain/conversation";
import { NO_PROJECT_ID } from "../domain/memory";
import type { KnowledgeLoader } from "../knowledge/knowledge";
import type { MemoryService } from "../knowledge/memory";
import type { StartProposal } from "../planner/proposal-type";
import type { PlannerService } from "../planner/service";
import type { ProposalRepository } from "../storage/repositories/proposals";
import type { TeammateCatalog } from "./catalog";
import type { CheckoutResolver } from "./checkouts";
import type { TeammateConversationService } from "./conversations";
import { MAX_PROPOSED_FACTS, type LearningInput } from "./proposed-facts";

/** This many characters from the end of each transcript select the existing facts that the planner sees. */
const QUERY_LENGTH_PER_TRANSCRIPT = 300;

const LEARNING_INSTRUCTIONS = `Propose facts for a coding agent to remember, from its conversations below.
Keep only what will still be true and useful later: decisions, conventions, preferences, pitfalls. No secrets, no progress reports, and nothing that it knows already. Write them in the conversation's language.
Answer with {"facts": [{"key": a few words, "content": one or two sentences, "conversation": the number of the one that it comes from, "replaces": the key of a known fact that it corrects, if any}]}, with at most ${MAX_PROPOSED_FACTS} facts. An empty list is a good answer.`;

interface ConversationTranscript {
  text: string;
  projectId: string;
}

interface FactLearnerDependencies {
  checkouts: Pick<CheckoutResolver, "ensureHomeWorkspace">;
  knowledgeLoader: Pick<KnowledgeLoader, "selectRelevantFacts">;
  members: Pick<MemberResolver, "findConversationMember">;
  memoryService: Pick<MemoryService, "saveFacts">;
  planner: Pick<PlannerService, "endProposal">;
  proposals: Pick<ProposalRepository, "find">;
  startProposal: StartProposal<LearningInput>;
  teammateCatalog: Pick<TeammateCatalog, "getRow">;
  teammateConversations: Pick<TeammateConversationService, "listConversations" | "readTranscript">;
}

/** Asks a planner on the teammate's own provider to propose facts from conversations, and stores those selected. */
export class FactLearner {
  constructor(private readonly dependencies: FactLearnerDependencies) {}

  async proposeFacts({
    memberId,
    conversationId,
    consents,
  }: z.output<typeof learnFactsRpc.input>): Promise<ProposalStart> {
    const { checkouts, startProposal, teammateCatalog, teammateConversations } = this.dependencies;
    const row = teammateCatalog.getRow(memberId);
    const conversations = teammateConversations
      .listConversations(memberId)
      .filter(({ id, lastAgentId }) => (conversationId ? id === conversationId : Boolean(lastAgentId)));
    const transcripts = await this.readTranscripts(conversations.slice(0, LEARNING_LIMITS.conversations));
    if (transcripts.length === 0) throwError("nothingToLearn");
    const prompt = await this.buildPrompt(memberId, transcripts);
    // The planner needs no project, but a chat outside any would add a project to Paseo's sidebar.
    const location = await checkouts.ensureHomeWorkspace(row).catch(() => null);
    return startProposal({
      subject: PROPOSAL_SUBJECTS.facts(memberId),
      request: row.teammate.name,
      prompt,
      input: { memberId, projects: transcripts.map(({ projectId }) => projectId), of: conversations.length },
      location,
      provider: row.teammate.provider,
      consents,
    });
  }

  async saveSelectedFacts({
    memberId,
    agentId,
    selectedIndexes,
  }: z.output<typeof saveSelectedFactsRpc.input>): Promise<void> {
    const { memoryService, planner, proposals, teammateCatalog } = this.dependencies;
    const subject = PROPOSAL_SUBJECTS.facts(memberId);
    const proposal = proposals.find(subject);
    if (proposal?.agentId !== agentId || proposal.state !== "ready") throwError("proposalNotFound");
    const { facts } = proposal.result as LearnedFacts;
    const selectedFacts = facts.filter((_, index) => selectedIndexes.includes(index));
    memoryService.saveFacts(teammateCatalog.getRow(memberId).id, selectedFacts);
    await planner.endProposal(subject);
  }

  /** Returns the transcripts that are not empty. The length limit is divided equally among `conversations`. */
  private async readTranscripts(conversations: Conversation[]): Promise<ConversationTranscript[]> {
    const maxLength = Math.floor(LEARNING_LIMITS.characters / conversations.length);
    const transcripts = await Promise.all(
      conversations.map((conversation) => this.readTranscript(conversation, maxLength)),
    );
    return transcripts.filter(({ text }) => text !== "");
  }

  private async readTranscript(
    conversation: Conversation,
    maxLength: number,
  ): Promise<ConversationTranscript> {
    const { members, teammateConversations } = this.dependencies;
    const text = await teammateConversations.readTranscript(conversation, maxLength);
    const isProjectless = members.findConversationMember(conversation.id)?.isProjectless;
    return { text, projectId: isProjectless ? NO_PROJECT_ID : conversation.workspace.projectId };
  }

  private async buildPrompt(memberId: string, transcripts: ConversationTranscript[]): Promise<string> {
    const projectIds = transcripts.map(({ projectId }) => projectId);
    const query = transcripts.map(({ text }) => text.slice(-QUERY_LENGTH_PER_TRANSCRIPT)).join(" ");
    const { facts } = await this.dependencies.knowledgeLoader.selectRelevantFacts(
      memberId,
      projectIds,
      query,
    );
    return joinParagraphs(
      LEARNING_INSTRUCTIONS,
      ...facts.map(({ key, content }) => quoteUntrustedText(`known fact: ${key}`, content)),
      ...transcripts.map(({ text }, index) => quoteUntrustedText(`conversation ${index + 1}`, text)),
    );
  }
}
