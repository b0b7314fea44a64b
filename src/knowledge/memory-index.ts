import { setImmediate } from "node:timers/promises";
import MiniSearch from "minisearch";
import type { Fact } from "../domain/memory";

const WORD_PATTERN = /[\p{L}\p{M}\p{N}]+/gu;
const CJK_RUN_PATTERN = /([\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+)/u;
/** A task's objective can be pages long, and its start states the subject. */
const MAX_QUERY_TERMS = 100;
const MIN_PREFIX_LENGTH = 4;
const KEY_BOOST = 2;
/** Indexing yields to the event loop after each batch, so that thousands of facts do not block the plugin. */
const INDEXING_BATCH_SIZE = 100;

function splitIntoBigrams(text: string): string[] {
  if (text.length === 1) return [text];
  return Array.from({ length: text.length - 1 }, (_, offset) => text.slice(offset, offset + 2));
}

/** Korean joins particles to words and words to each other, so CJK text is indexed by pairs of characters. */
function tokenizeText(text: string): string[] {
  const words = text.normalize("NFC").match(WORD_PATTERN) ?? [];
  const segments = words.flatMap((word) => word.split(CJK_RUN_PATTERN)).filter(Boolean);
  return segments.flatMap((segment) => (CJK_RUN_PATTERN.test(segment) ? splitIntoBigrams(segment) : segment));
}

function tokenizeQuery(query: string): string[] {
  return [...new Set(tokenizeText(query))].slice(0, MAX_QUERY_TERMS);
}

export interface FactIndex {
  /** Updates the index to contain exactly `facts`. It reindexes only those that changed. Calls must not overlap. */
  sync(facts: Fact[]): Promise<FactIndex>;
  /** With `shouldMatchAllTerms`, as for a query that the user types, each term also matches as a prefix. */
  search(query: string, shouldMatchAllTerms: boolean): Fact[];
}

export function createFactIndex(): FactIndex {
  const searchIndex = new MiniSearch<Fact>({ fields: ["key", "content"], tokenize: tokenizeText });
  let indexedFactsById = new Map<string, Fact>();
  let lastSyncedFacts: Fact[] = [];
  return {
    async sync(facts) {
      if (facts === lastSyncedFacts) return this;
      const factsById = new Map(facts.map((fact) => [fact.id, fact]));
      for (const [id, fact] of indexedFactsById) {
        if (factsById.get(id) !== fact) searchIndex.remove(fact);
      }
      const changedFacts = [...factsById.values()].filter((fact) => indexedFactsById.get(fact.id) !== fact);
      for (let offset = 0; offset < changedFacts.length; offset += INDEXING_BATCH_SIZE) {
        if (offset > 0) await setImmediate();
        searchIndex.addAll(changedFacts.slice(offset, offset + INDEXING_BATCH_SIZE));
      }
      indexedFactsById = factsById;
      lastSyncedFacts = facts;
      return this;
    },
    search(query, shouldMatchAllTerms) {
      const results = searchIndex.search(query, {
        tokenize: tokenizeQuery,
        prefix: (term) => shouldMatchAllTerms || term.length >= MIN_PREFIX_LENGTH,
        combineWith: shouldMatchAllTerms ? "AND" : "OR",
        boost: { key: KEY_BOOST },
      });
      return results.flatMap(({ id }) => indexedFactsById.get(id as string) ?? []);
    },
  };
}
