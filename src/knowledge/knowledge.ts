import { NO_PROJECT_ID, type Fact } from "../domain/memory";
import type { Teammate } from "../domain/teammate";
import type { WorkspaceRef } from "../domain/workspace";
import type { MemoryService } from "./memory";
import { readSkills, type Skill } from "./skills";

const MAX_FACTS_LENGTH = 8000;
/** The tags around a quoted fact count towards `MAX_FACTS_LENGTH`. */
const FACT_QUOTATION_LENGTH = 40;

interface FactSelection {
  /** Most relevant first. */
  facts: Pick<Fact, "id" | "key" | "content">[];
  omittedFactCount: number;
}

/** What a teammate's agent receives besides its settings. */
export interface Knowledge extends FactSelection {
  skills: Skill[];
}

/** A project's main checkout, or one of its worktrees. */
export type ProjectCheckout = Omit<WorkspaceRef, "workspaceId">;

interface KnowledgeRequest {
  memberId: string;
  teammate: Teammate;
  /** Null for a teammate with no project. */
  checkout: ProjectCheckout | null;
  query: string;
}

/** Selects the skills and facts that go into a brief. */
export class KnowledgeLoader {
  constructor(private readonly memoryService: Pick<MemoryService, "listFacts" | "loadIndex">) {}

  async loadKnowledge({ memberId, teammate, checkout, query }: KnowledgeRequest): Promise<Knowledge> {
    const factSelection = teammate.memory
      ? await this.selectRelevantFacts(memberId, [checkout?.projectId ?? NO_PROJECT_ID], query)
      : { facts: [], omittedFactCount: 0 };
    // A worktree lacks the skills that git ignores, so the main checkout is searched too.
    const projectDirectories = checkout ? [checkout.directory, checkout.root ?? checkout.directory] : [];
    return { skills: readSkills(teammate.skills, projectDirectories), ...factSelection };
  }

  /** Returns as many of the facts that apply in `projectIds` as fit, with those that match `query` first. */
  async selectRelevantFacts(memberId: string, projectIds: string[], query: string): Promise<FactSelection> {
    const isApplicable = ({ projectId }: Fact): boolean =>
      projectId === null || projectIds.includes(projectId);
    const applicableFacts = this.memoryService.listFacts(memberId).filter(isApplicable);
    const index =
      query && applicableFacts.length > 0 ? await this.memoryService.loadIndex(memberId) : undefined;
    const matchingFacts = index?.search(query, false).filter(isApplicable) ?? [];
    const facts: Fact[] = [];
    let remainingLength = MAX_FACTS_LENGTH;
    for (const fact of new Set([...matchingFacts, ...applicableFacts])) {
      const length = fact.key.length + fact.content.length + FACT_QUOTATION_LENGTH;
      if (length > remainingLength) continue;
      facts.push(fact);
      remainingLength -= length;
    }
    return { facts, omittedFactCount: applicableFacts.length - facts.length };
  }
}
