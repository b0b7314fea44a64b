// Searches 10,000 facts, half of them Korean, from a small vocabulary so that each word has many matches.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { searchFacts } from "../src/knowledge/memory";
import { createFactIndex } from "../src/knowledge/memory-index";
import { getMedian, measureDurationMs, roundTo } from "./support/statistics";

const FACT_COUNT = 10_000;
const WORDS_PER_FACT = 10;
const VOCABULARIES = [
  "배포는 테스트를 데이터베이스 마이그레이션은 금요일에 결제 서버에서 로그인 캐시를 리뷰가 필요합니다 금지합니다 스테이징 환경의 설정은 빌드",
  "deploy tests database migration friday payment server login cache review required forbidden staging settings build before",
].map((words) => words.split(" "));
const QUERIES = ["배포", "결제 서버", "마이그레이션을", "캐", "data", "payment server", "t", "없는말"];
const TASK_OBJECTIVE = "결제 서버의 캐시를 고치고 staging에 deploy 해 주세요";

/** The parameters of the MINSTD random number generator. */
const RANDOM_MULTIPLIER = 48_271;
const RANDOM_MODULUS = 2_147_483_647;
const NANOSECONDS_PER_MS = 1e6;

/** Returns the same facts in every run. */
function buildFacts() {
  let randomState = 1;
  function pickWord(words) {
    randomState = (randomState * RANDOM_MULTIPLIER) % RANDOM_MODULUS;
    return words[randomState % words.length];
  }
  return Array.from({ length: FACT_COUNT }, (_, index) => {
    const words = VOCABULARIES[index % VOCABULARIES.length];
    const content = Array.from({ length: WORDS_PER_FACT }, () => pickWord(words)).join(" ");
    return {
      id: `f${index}`,
      key: `${pickWord(words)} ${index}`,
      content,
      projectId: null,
      updatedAt: index,
    };
  });
}

export default async function runMemoryBenchmark() {
  const facts = buildFacts();
  const factIndex = createFactIndex();

  const eventLoopDelay = monitorEventLoopDelay({ resolution: 1 });
  eventLoopDelay.enable();
  const indexOnceMs = await measureDurationMs(() => factIndex.sync(facts));
  eventLoopDelay.disable();

  const searchDurationsMs = [];
  for (const query of QUERIES) {
    searchDurationsMs.push(await measureDurationMs(() => searchFacts(factIndex, query)));
  }
  const editThenSearchMs = await measureDurationMs(async () => {
    await factIndex.sync(facts.with(0, { ...facts[0], content: "새 내용" }));
    searchFacts(factIndex, "배포");
  });
  const rankForTaskMs = await measureDurationMs(() => factIndex.search(TASK_OBJECTIVE, false));

  return {
    facts: FACT_COUNT,
    indexOnceMs: roundTo(indexOnceMs, 1),
    longestPauseMs: Math.round(eventLoopDelay.max / NANOSECONDS_PER_MS),
    medianSearchMs: roundTo(getMedian(searchDurationsMs), 1),
    slowestSearchMs: roundTo(Math.max(...searchDurationsMs), 1),
    editThenSearchMs: roundTo(editThenSearchMs, 1),
    rankForTaskMs: roundTo(rankForTaskMs, 1),
  };
}
