import type { z } from "zod";
import type { MemberResolver } from "../agents/members";
import { throwError } from "../base/errors";
import { normalizeName } from "../base/names";
import { isPathInside } from "../base/real-paths";
import { quoteUntrustedText } from "../base/text";
import type { handOffConversationRpc, OpenedConversation } from "../contracts/conversations";
import type { TeammateRow } from "../contracts/library";
import type { WorkspaceRef } from "../domain/workspace";
import { requireRunnable, type TeammateCatalog } from "./catalog";
import type { CheckoutResolver } from "./checkouts";
import type { TeammateConversationService } from "./conversations";

const MAX_TRANSCRIPT_LENGTH = 8000;

interface HandoffServiceDependencies {
  checkouts: Pick<CheckoutResolver, "ensureDefaultWorkspace">;
  members: Pick<MemberResolver, "getConversationWithMember">;
  teammateCatalog: Pick<TeammateCatalog, "getRow" | "listRows">;
  teammateConversations: Pick<TeammateConversationService, "readTranscript" | "startConversation">;
}

/** A role hands off within its team, and a library teammate to the enabled teammates of the library. */
function isColleague(source: TeammateRow, candidate: TeammateRow): boolean {
  if (candidate.id === source.id) return false;
  if (source.kind === "library") return candidate.kind === "library" && candidate.enabled;
  return candidate.kind === "role" && candidate.teamId === source.teamId;
}

function canWorkInWorkspace(row: TeammateRow, workspace: WorkspaceRef): boolean {
  if (row.kind === "role") return true;
  const checkoutRoots = [workspace.directory, workspace.root ?? workspace.directory];
  return row.projectDirectories.some((directory) =>
    checkoutRoots.some((root) => isPathInside(directory, root) || isPathInside(root, directory)),
  );
}

/** Continues a conversation's work in a new conversation with another teammate, under that teammate's permissions. */
export class HandoffService {
  constructor(private readonly dependencies: HandoffServiceDependencies) {}

  listTargets(memberId: string): TeammateRow[] {
    const { teammateCatalog } = this.dependencies;
    const source = teammateCatalog.getRow(memberId);
    const allowedNames = source.teammate.handoff.map(normalizeName);
    return teammateCatalog
      .listRows()
      .filter((row) => isColleague(source, row) && allowedNames.includes(normalizeName(row.teammate.name)));
  }

  async handOffConversation(
    request: z.output<typeof handOffConversationRpc.input>,
  ): Promise<OpenedConversation> {
    const { checkouts, members, teammateConversations } = this.dependencies;
    const { conversationId, targetMemberId, objective, mode, shouldIncludeMessages } = request;
    const { conversation, member } = members.getConversationWithMember(conversationId);
    const sourceName = member.teammate.name;
    const target = this.listTargets(member.id).find(({ id }) => id === targetMemberId);
    if (!target) throwError("handoffNotAllowed", { name: sourceName });
    requireRunnable(target);

    const workspace = canWorkInWorkspace(target, conversation.workspace)
      ? conversation.workspace
      : await checkouts.ensureDefaultWorkspace(target);
    const transcript = shouldIncludeMessages
      ? await teammateConversations.readTranscript(conversation, MAX_TRANSCRIPT_LENGTH)
      : "";
    const context = transcript
      ? quoteUntrustedText(`conversation with ${sourceName}`, transcript)
      : undefined;
    const input = {
      memberId: targetMemberId,
      leadId: target.kind === "role" ? conversation.leadId : null,
      workspace,
      title: `${sourceName} → ${target.teammate.name}: ${objective}`,
      handedFrom: conversationId,
    };
    return teammateConversations.startConversation(input, { objective, mode, context });
  }
}
