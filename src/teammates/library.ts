import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import type { ConversationService } from "../agents/conversations";
import { toLibraryMember } from "../agents/members";
import { AppError, throwError } from "../base/errors";
import { createId } from "../base/ids";
import { createUniqueName, isSameName } from "../base/names";
import { expandHomeDirectory, resolveRealPathOrLexical } from "../base/real-paths";
import type { copyAsRoleRpc, saveRoleRpc, SaveTeammateResult, saveTeammateRpc } from "../contracts/library";
import { listMemberSubjects } from "../contracts/teammate-proposals";
import type { Role } from "../domain/team";
import type { LibraryEntry, Teammate } from "../domain/teammate";
import type { MemoryService } from "../knowledge/memory";
import type { TeamUpdates } from "../leads/team-updates";
import type { PlannerService } from "../planner/service";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { LibraryRepository } from "../storage/repositories/library";
import { normalizeTeammate } from "../team-file/validate";
import type { CheckoutResolver } from "./checkouts";

type EntrySettings = Omit<LibraryEntry, "id" | "revision">;

interface LibraryServiceDependencies {
  checkouts: Pick<CheckoutResolver, "getCheckout" | "getProjectRoot">;
  conversations: Pick<ConversationRepository, "listByMember">;
  conversationService: Pick<ConversationService, "remove">;
  library: Pick<LibraryRepository, "find" | "findByName" | "get" | "list" | "listNames" | "remove" | "save">;
  memoryService: Pick<MemoryService, "deleteMemberFacts">;
  planner: Pick<PlannerService, "endProposal">;
  teamUpdates: Pick<TeamUpdates, "handleTeammateChange">;
}

function hasSettings(entry: LibraryEntry, settings: Partial<EntrySettings>): boolean {
  return isDeepStrictEqual(entry, { ...entry, ...settings });
}

/** Returns a copy whose name is not one of `colleagueNames`, and whose handoff targets are all among them. */
function copyTeammate(teammate: Teammate, colleagueNames: string[]): Teammate {
  const isColleague = (name: string): boolean =>
    colleagueNames.some((colleagueName) => isSameName(colleagueName, name));
  return {
    ...teammate,
    name: createUniqueName(teammate.name, colleagueNames),
    handoff: teammate.handoff.filter(isColleague),
  };
}

/** Saves and deletes library teammates, and copies them from and to roles. A repeated save stores nothing new. */
export class LibraryService {
  constructor(private readonly dependencies: LibraryServiceDependencies) {}

  async saveEntry({
    id,
    revision,
    ...input
  }: z.output<typeof saveTeammateRpc.input>): Promise<SaveTeammateResult> {
    const { library, teamUpdates } = this.dependencies;
    const settings = await this.validateSettings(id, input);
    const { name } = settings.teammate;
    const currentEntry = id ? library.get(id) : undefined;
    const sameNameEntry = library.findByName(name);
    const existingEntry = currentEntry ?? sameNameEntry;
    if (existingEntry && hasSettings(existingEntry, settings)) {
      return { hasConflict: false, entry: existingEntry };
    }
    if (currentEntry && currentEntry.revision !== revision) return { hasConflict: true, entry: currentEntry };
    if (sameNameEntry && sameNameEntry !== currentEntry) throwError("nameInUse", { name });

    const entryId = id ?? createId();
    library.save({ id: entryId, revision: revision + 1, ...settings });
    if (currentEntry) this.replaceHandoffTarget(currentEntry.teammate.name, [name]);
    teamUpdates.handleTeammateChange(entryId);
    return { hasConflict: false, entry: library.get(entryId) };
  }

  /** Leaves the agents of its conversations in Paseo. The entry is removed last, so that a failure can be retried. */
  async deleteEntry(id: string): Promise<void> {
    const { conversations, conversationService, library, memoryService, planner, teamUpdates } =
      this.dependencies;
    await Promise.all(listMemberSubjects(id).map((subject) => planner.endProposal(subject)));
    const entry = library.find(id);
    if (!entry) return;
    for (const conversation of conversations.listByMember(id)) {
      await conversationService.remove(conversation.id, { shouldArchiveAgents: false });
    }
    memoryService.deleteMemberFacts(id);
    this.replaceHandoffTarget(entry.teammate.name, []);
    library.remove(id);
    teamUpdates.handleTeammateChange(id);
  }

  async saveRole({ role, projectId }: z.output<typeof saveRoleRpc.input>): Promise<LibraryEntry> {
    const { checkouts, library } = this.dependencies;
    const projectDirectories = projectId ? [await checkouts.getProjectRoot(projectId)] : [];
    const teammate = copyTeammate(role, library.listNames());
    const sameNameEntry = library.findByName(role.name);
    const isAlreadySaved =
      sameNameEntry &&
      hasSettings(sameNameEntry, { projectDirectories, teammate: { ...teammate, name: role.name } });
    if (isAlreadySaved) return sameNameEntry;
    const { entry } = await this.saveEntry({
      id: null,
      revision: 0,
      enabled: true,
      projectDirectories,
      teammate,
    });
    return entry;
  }

  /** A role has no project directories, so those that are subdirectories of the checkout become its `folders`. */
  async copyAsRole({
    id,
    existingNames,
    defaultProvider,
  }: z.output<typeof copyAsRoleRpc.input>): Promise<Role> {
    const { checkouts, library } = this.dependencies;
    const entry = library.get(id);
    const [homeDirectory] = entry.projectDirectories;
    const checkout = homeDirectory ? await checkouts.getCheckout(homeDirectory).catch(() => null) : null;
    const { teammate } = checkout ? toLibraryMember(entry, checkout.directory) : entry;
    return {
      ...copyTeammate(teammate, existingNames),
      provider: teammate.provider || defaultProvider,
      workspace: "",
    };
  }

  /** Returns `input` in normalized form. Throws if the teammate or a newly added directory is invalid. */
  private async validateSettings(id: string | null, input: EntrySettings): Promise<EntrySettings> {
    const { checkouts, library } = this.dependencies;
    const { teammate, problems } = normalizeTeammate(input.teammate);
    const error = problems.find(({ severity }) => severity === "error");
    if (error) throw new AppError("invalidTeammate", error.message);
    // A saved directory whose project has since been removed must not prevent other changes.
    const savedDirectories = id ? library.get(id).projectDirectories : [];
    for (const directory of input.projectDirectories) {
      if (!savedDirectories.includes(directory)) await checkouts.getCheckout(directory);
    }
    const realPaths = input.projectDirectories.map((directory) =>
      resolveRealPathOrLexical(expandHomeDirectory(directory)),
    );
    return { enabled: input.enabled, projectDirectories: [...new Set(realPaths)], teammate };
  }

  /** Replaces `previousName` with `replacementNames` in the handoff targets of every library teammate. */
  private replaceHandoffTarget(previousName: string, replacementNames: string[]): void {
    const { library } = this.dependencies;
    for (const entry of library.list()) {
      const { teammate, revision } = entry;
      const handoff = teammate.handoff.flatMap((name) =>
        isSameName(name, previousName) ? replacementNames : name,
      );
      if (isDeepStrictEqual(handoff, teammate.handoff)) continue;
      library.save({ ...entry, revision: revision + 1, teammate: { ...teammate, handoff } });
    }
  }
}
