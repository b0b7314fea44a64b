// Parses a planner's answer to Learn or Reflect, and matches its facts with those that the teammate already has.
import { z } from "zod";
import { isSameName } from "../base/names";
import type { LearnedFact, LearnedFacts } from "../contracts/memory";
import type { Fact } from "../domain/memory";
import { createMessage } from "../i18n/message";
import { FACT_LIMITS, type MemoryService } from "../knowledge/memory";
import type { ProposalType } from "../planner/proposal-type";

export const MAX_PROPOSED_FACTS = 20;

const proposedFactSchema = z.object({
  key: z.string().trim().min(1).max(FACT_LIMITS.key),
  content: z.string().trim().min(1).max(FACT_LIMITS.content),
  /** The number of the source conversation in the prompt, starting at 1. */
  conversation: z.coerce.number().catch(0),
  /** The key of an existing fact. */
  replaces: z.string().catch(""),
});

interface ProposedFact extends Pick<Fact, "key" | "content"> {
  /** The project of the source conversation. */
  projectId: string;
  replacedKey: string;
}

/** Stored with the proposal, so the field names are fixed. */
const learningInputSchema = z.object({
  memberId: z.string(),
  /** The project id of each conversation that was read, in the order of the prompt. */
  projects: z.array(z.string()),
  /** The number of conversations that were eligible. */
  of: z.number(),
});
export type LearningInput = z.infer<typeof learningInputSchema>;

/** Returns undefined if `value` is malformed, or if the project of its conversation cannot be determined. */
function parseProposedFact(value: unknown, projectIds: string[]): ProposedFact | undefined {
  const fact = proposedFactSchema.safeParse(value).data;
  if (!fact) return undefined;
  const hasSingleProject = new Set(projectIds).size === 1;
  const projectId = projectIds[hasSingleProject ? 0 : fact.conversation - 1];
  if (projectId === undefined) return undefined;
  return { key: fact.key, content: fact.content, projectId, replacedKey: fact.replaces };
}

function hasKeyInProject(
  fact: Pick<Fact, "key" | "projectId">,
  key: string,
  projectId: string | null,
): boolean {
  return fact.projectId === projectId && isSameName(fact.key, key);
}

/** Prefers a match of `key` to one of `replacedKey`, and a fact of the project to one that applies everywhere. */
function findReplacedFact(
  { key, replacedKey, projectId }: ProposedFact,
  existingFacts: Fact[],
): Fact | undefined {
  const findByKey = (candidateKey: string): Fact | undefined =>
    existingFacts.find((fact) => hasKeyInProject(fact, candidateKey, projectId)) ??
    existingFacts.find((fact) => hasKeyInProject(fact, candidateKey, null));
  return findByKey(key) ?? findByKey(replacedKey);
}

/** Omits duplicates and unchanged facts. */
function matchExistingFacts(proposedFacts: ProposedFact[], existingFacts: Fact[]): LearnedFact[] {
  const learnedFacts: LearnedFact[] = [];
  for (const proposedFact of proposedFacts) {
    const { key, content } = proposedFact;
    const replacedFact = findReplacedFact(proposedFact, existingFacts);
    const { projectId } = replacedFact ?? proposedFact;
    const isDuplicate = learnedFacts.some((fact) => hasKeyInProject(fact, key, projectId));
    if (isDuplicate || replacedFact?.content === content) continue;
    // A fact is replaced at most once. A further proposal for it becomes a new fact of its conversation's project.
    const canReplace = replacedFact && !learnedFacts.some(({ replaces }) => replaces === replacedFact);
    if (canReplace) {
      learnedFacts.push({ key, content, projectId, replaces: replacedFact });
    } else {
      learnedFacts.push({ key, content, projectId: proposedFact.projectId, replaces: null });
    }
  }
  return learnedFacts;
}

export function createFactsProposalType(
  memoryService: Pick<MemoryService, "listFacts">,
): ProposalType<LearningInput, LearnedFacts> {
  return {
    name: "facts",
    agentTitle: "planner.title.facts",
    inputSchema: learningInputSchema,
    parseAnswer(answer, input) {
      const formatProblem = createMessage("library.badFacts", FACT_LIMITS);
      if (!Array.isArray(answer.facts)) return { result: undefined, problems: [formatProblem] };
      const values = answer.facts.slice(0, MAX_PROPOSED_FACTS);
      const proposedFacts = values.flatMap((value) => parseProposedFact(value, input.projects) ?? []);
      const facts = matchExistingFacts(proposedFacts, memoryService.listFacts(input.memberId));
      return {
        result: { facts, read: input.projects.length, of: input.of },
        problems: proposedFacts.length < values.length ? [formatProblem] : [],
      };
    },
  };
}
