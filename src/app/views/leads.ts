import type { LeadView, MemberView, SessionView } from "../../contracts/leads";
import type { Conversation } from "../../domain/conversation";
import { getTeamId, type Lead } from "../../domain/lead";
import type { Member } from "../../domain/member";
import type { DelegationSettings } from "../../domain/team";
import type { Teammate } from "../../domain/teammate";

function toMemberView({ id, teammate }: Member): MemberView {
  const { name, title, provider, model, effort, authority } = teammate;
  return { id, name, title, provider, model, effort, authority };
}

export function toLeadView(lead: Lead, members: Member[], delegationSettings: DelegationSettings): LeadView {
  return {
    id: lead.id,
    workspace: lead.workspace,
    pauseReason: lead.pauseReason,
    teamId: getTeamId(lead) ?? null,
    agentId: lead.session?.agentId ?? null,
    delegationSettings,
    members: members.map(toMemberView),
  };
}

/** `teammate` is undefined if the conversation's member was deleted. */
export function toSessionViews(conversation: Conversation, teammate: Teammate | undefined): SessionView[] {
  return conversation.sessions.map(({ agentId, permissions, requiredModeId, workspaceId }) => ({
    agentId,
    workspaceId: workspaceId ?? conversation.workspace.workspaceId,
    conversationId: conversation.id,
    memberId: conversation.memberId,
    role: teammate?.name ?? conversation.title,
    leadId: conversation.leadId,
    canWrite: permissions.canWrite,
    requiredModeId,
  }));
}
