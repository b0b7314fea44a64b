import {
  deleteFactRpc,
  learnFactsRpc,
  listFactsRpc,
  saveFactRpc,
  saveSelectedFactsRpc,
} from "../../contracts/memory";
import type { MemoryService } from "../../knowledge/memory";
import type { FactEditor } from "../../teammates/fact-editor";
import type { FactLearner } from "../../teammates/learning";
import type { RpcRouter } from "../rpc-router";

interface MemoryHandlerDependencies {
  factEditor: Pick<FactEditor, "listFacts" | "saveFact">;
  factLearner: Pick<FactLearner, "proposeFacts" | "saveSelectedFacts">;
  memoryService: Pick<MemoryService, "removeFact">;
}

export function registerMemoryHandlers(router: RpcRouter, dependencies: MemoryHandlerDependencies): void {
  const { factEditor, factLearner, memoryService } = dependencies;

  router.handle(listFactsRpc, async ({ memberId, query, limit }) => {
    const facts = await factEditor.listFacts(memberId, query);
    return { facts: facts.slice(0, limit), totalCount: facts.length };
  });

  router.handle(saveFactRpc, (request) => factEditor.saveFact(request));
  router.handle(deleteFactRpc, ({ memberId, id }) => memoryService.removeFact(memberId, id));
  router.handle(learnFactsRpc, (request) => factLearner.proposeFacts(request));
  router.handle(saveSelectedFactsRpc, (request) => factLearner.saveSelectedFacts(request));
}
