import type { Clock } from "../base/clock";
import { throwError } from "../base/errors";
import { createId } from "../base/ids";
import type { KeyedMutex } from "../base/locks";
import { isSameName } from "../base/names";
import type { Fact } from "../domain/memory";
import type { MemoryRepository } from "../storage/repositories/memory";
import { createFactIndex, type FactIndex } from "./memory-index";

export const FACT_LIMITS = { key: 200, content: 2000 };

export type FactChange = Pick<Fact, "key" | "content" | "projectId"> & {
  /** The fact that is edited, as the user saw it. */
  replaces: Pick<Fact, "id" | "updatedAt"> | null;
};

interface MemoryServiceDependencies {
  clock: Pick<Clock, "now">;
  locks: KeyedMutex;
  memory: Pick<MemoryRepository, "find" | "remove" | "save">;
}

/** Falls back to matching any term, so that a Korean word with another particle (배포를 for 배포는) is still found. */
export function searchFacts(index: FactIndex, query: string): Fact[] {
  const exactMatches = index.search(query, true);
  return exactMatches.length > 0 ? exactMatches : index.search(query, false);
}

function applyFactChange(facts: Fact[], change: FactChange, now: number): Fact[] {
  const { projectId, replaces } = change;
  const key = change.key.trim();
  const content = change.content.trim();
  if (!key || !content || key.length > FACT_LIMITS.key || content.length > FACT_LIMITS.content) {
    throwError("invalidFactSize", FACT_LIMITS);
  }
  const editedFact = facts.find(({ id }) => id === replaces?.id);
  const sameKeyFact = facts.find((fact) => fact.projectId === projectId && isSameName(fact.key, key));
  const isAlreadySaved = sameKeyFact?.key === key && sameKeyFact.content === content;
  if (isAlreadySaved && (!editedFact || editedFact === sameKeyFact)) return facts;
  if (editedFact && editedFact.updatedAt !== replaces?.updatedAt) {
    throwError("factChanged", { key: editedFact.key });
  }
  if (sameKeyFact && sameKeyFact !== editedFact) throwError("factExists", { key });
  const updatedAt = Math.max(now, (editedFact?.updatedAt ?? 0) + 1);
  return [
    { id: editedFact?.id ?? createId(), key, content, projectId, updatedAt },
    ...facts.filter((fact) => fact !== editedFact),
  ];
}

/** The facts that teammates and roles remember, and their search indexes. */
export class MemoryService {
  private readonly indexesByMemberId = new Map<string, FactIndex>();

  constructor(private readonly dependencies: MemoryServiceDependencies) {}

  /** Returns the facts newest first. */
  listFacts(memberId: string): Fact[] {
    return this.dependencies.memory.find(memberId)?.facts ?? [];
  }

  /** Returns the member's search index once it is up to date. */
  loadIndex(memberId: string): Promise<FactIndex> {
    const index = this.indexesByMemberId.get(memberId) ?? createFactIndex();
    this.indexesByMemberId.set(memberId, index);
    return this.dependencies.locks.runExclusive(`facts:${memberId}`, () =>
      index.sync(this.listFacts(memberId)),
    );
  }

  /** Stores all of `changes`, or none. */
  saveFacts(memberId: string, changes: FactChange[]): void {
    const { clock, memory } = this.dependencies;
    const facts = changes.reduce(
      (currentFacts, change) => applyFactChange(currentFacts, change, clock.now()),
      this.listFacts(memberId),
    );
    memory.save({ id: memberId, facts });
  }

  removeFact(memberId: string, factId: string): void {
    const facts = this.listFacts(memberId);
    const remainingFacts = facts.filter(({ id }) => id !== factId);
    if (remainingFacts.length < facts.length) {
      this.dependencies.memory.save({ id: memberId, facts: remainingFacts });
    }
  }

  deleteMemberFacts(memberId: string): void {
    this.dependencies.memory.remove(memberId);
    this.indexesByMemberId.delete(memberId);
  }
}
