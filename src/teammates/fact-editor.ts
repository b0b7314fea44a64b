import type { z } from "zod";
import type { RunInBackground } from "../base/background";
import type { saveFactRpc } from "../contracts/memory";
import type { Fact } from "../domain/memory";
import { searchFacts, type MemoryService } from "../knowledge/memory";
import type { TeammateCatalog } from "./catalog";
import type { CheckoutResolver } from "./checkouts";

interface FactEditorDependencies {
  checkouts: Pick<CheckoutResolver, "getHomeProjectId">;
  memoryService: Pick<MemoryService, "listFacts" | "loadIndex" | "saveFacts">;
  runInBackground: RunInBackground;
  teammateCatalog: Pick<TeammateCatalog, "getRow">;
}

type SaveFactRequest = z.output<typeof saveFactRpc.input>;

/** Searches and saves the facts that the user edits by hand. */
export class FactEditor {
  constructor(private readonly dependencies: FactEditorDependencies) {}

  /** Returns the best matches first, or all facts with the newest first if `query` is blank. */
  async listFacts(memberId: string, query: string): Promise<Fact[]> {
    const { memoryService, runInBackground } = this.dependencies;
    if (query.trim()) return searchFacts(await memoryService.loadIndex(memberId), query);
    // The user opens the list before typing a query, so the index is built in the meantime.
    runInBackground(memoryService.loadIndex(memberId));
    return memoryService.listFacts(memberId);
  }

  async saveFact(request: SaveFactRequest): Promise<void> {
    const { memoryService, teammateCatalog } = this.dependencies;
    const { memberId, key, content, replaces } = request;
    const projectId = await this.resolveProjectId(request);
    // This throws if the teammate does not exist, or was deleted during the wait.
    const { id } = teammateCatalog.getRow(memberId);
    memoryService.saveFacts(id, [{ key, content, projectId, replaces }]);
  }

  private async resolveProjectId({ memberId, projectId, replaces }: SaveFactRequest): Promise<string | null> {
    const { checkouts, memoryService, teammateCatalog } = this.dependencies;
    if (projectId !== undefined) return projectId;
    const editedFact = memoryService.listFacts(memberId).find(({ id }) => id === replaces?.id);
    if (editedFact) return editedFact.projectId;
    return checkouts.getHomeProjectId(teammateCatalog.getRow(memberId));
  }
}
