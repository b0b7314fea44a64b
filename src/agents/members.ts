import { relative, sep } from "node:path";
import { throwError } from "../base/errors";
import { isPathInside, resolveRealPathOrLexical } from "../base/real-paths";
import type { Conversation } from "../domain/conversation";
import { getTeamId, type Lead } from "../domain/lead";
import { applyCeiling, toRoleMember, type Member } from "../domain/member";
import { delegationSettingsSchema, type DelegationSettings, type Team } from "../domain/team";
import { listMissingFields, type LibraryEntry, type Teammate } from "../domain/teammate";
import type { AppliedTeamRepository } from "../storage/repositories/applied-teams";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { LeadRepository } from "../storage/repositories/leads";
import type { LibraryRepository } from "../storage/repositories/library";

const DEFAULT_DELEGATION_SETTINGS = delegationSettingsSchema.parse({});

/** The fields of a lead that determine its members. */
export type LeadScope = Pick<Lead, "source" | "workspace" | "delegationSettings">;

interface MemberResolverDependencies {
  appliedTeams: Pick<AppliedTeamRepository, "find" | "findRole">;
  conversations: Pick<ConversationRepository, "find" | "get">;
  leads: Pick<LeadRepository, "find">;
  library: Pick<LibraryRepository, "find" | "listIds">;
}

/** `directories` are the one that the teammate would work in and, for a worktree, the project's main checkout. */
export function toLibraryMember(entry: LibraryEntry, ...directories: (string | null | undefined)[]): Member {
  const checkouts = directories.flatMap((directory) => directory ?? []);
  const allowedDirectories = entry.projectDirectories.map((directory) => resolveRealPathOrLexical(directory));
  const coversCheckout = checkouts.some((checkout) =>
    allowedDirectories.some((directory) => isPathInside(checkout, directory)),
  );
  const allowedPaths = checkouts.flatMap((checkout) =>
    allowedDirectories
      .filter((directory) => isPathInside(directory, checkout))
      .map((directory) => relative(checkout, directory).replaceAll(sep, "/")),
  );
  const isProjectless = !coversCheckout && allowedPaths.length === 0;
  const { id, teammate } = entry;
  return applyCeiling(
    { id, teammate, workspaceTitle: "", goal: "", checks: teammate.checks, colleagues: [], isProjectless },
    { ceiling: isProjectless ? "read-only" : "edit", ceilingFolders: coversCheckout ? [] : allowedPaths },
  );
}

/** Resolves ids to members from the current settings, so that nothing runs on permissions that were revoked. */
export class MemberResolver {
  constructor(private readonly dependencies: MemberResolverDependencies) {}

  /** Returns the definition of a library teammate or a role, without any ceiling. */
  findTeammate(memberId: string): Teammate | undefined {
    const { library, appliedTeams } = this.dependencies;
    return library.find(memberId)?.teammate ?? appliedTeams.findRole(memberId)?.role;
  }

  findTeam(lead: LeadScope | undefined): Team | undefined {
    return lead && this.dependencies.appliedTeams.find(getTeamId(lead))?.team;
  }

  getDelegationSettings(lead: LeadScope | undefined): DelegationSettings {
    return lead?.delegationSettings ?? this.findTeam(lead)?.delegation ?? DEFAULT_DELEGATION_SETTINGS;
  }

  /** Returns the member with the lead's ceiling applied, or undefined if the lead may not delegate to it. */
  findLeadMember({ source, workspace }: LeadScope, memberId: string): Member | undefined {
    const { library, appliedTeams } = this.dependencies;
    if ("teamId" in source) {
      const match = appliedTeams.findRole(memberId);
      if (match?.applied.id !== source.teamId) return undefined;
      const { team } = match.applied;
      return applyCeiling(toRoleMember(team, match.role, memberId), team.orchestrator);
    }
    const entry = library.find(memberId);
    if (!entry?.enabled || listMissingFields(entry.teammate).length > 0) return undefined;
    const { authority: ceiling, ...modelChoice } = source;
    const teammate = entry.teammate.provider ? entry.teammate : { ...entry.teammate, ...modelChoice };
    return applyCeiling(toLibraryMember({ ...entry, teammate }, workspace.directory, workspace.root), {
      ceiling,
    });
  }

  listLeadMembers(lead: LeadScope): Member[] {
    const { library, appliedTeams } = this.dependencies;
    const teamId = getTeamId(lead);
    const memberIds = teamId ? (appliedTeams.find(teamId)?.roleIds ?? []) : library.listIds();
    return memberIds.flatMap((memberId) => this.findLeadMember(lead, memberId) ?? []);
  }

  /** Returns undefined if the conversation or its member no longer exists. */
  findConversationMember(conversationId: string | null): Member | undefined {
    const { conversations, leads, library, appliedTeams } = this.dependencies;
    const conversation = conversations.find(conversationId);
    if (!conversation) return undefined;
    const { memberId, workspace } = conversation;
    if (conversation.isDelegated) {
      const lead = leads.find(conversation.leadId);
      return lead && this.findLeadMember(lead, memberId);
    }
    const entry = library.find(memberId);
    if (entry) return toLibraryMember(entry, workspace.directory, workspace.root);
    const match = appliedTeams.findRole(memberId);
    return match && toRoleMember(match.applied.team, match.role, memberId);
  }

  getConversationWithMember(conversationId: string | null): { conversation: Conversation; member: Member } {
    const conversation = this.dependencies.conversations.get(conversationId);
    const member = this.findConversationMember(conversationId) ?? throwError("memberNotFound");
    return { conversation, member };
  }
}
