import type { LeadScope, MemberResolver } from "../agents/members";
import type { SessionService } from "../agents/sessions";
import type { RunInBackground } from "../base/background";
import { createId, hashJson } from "../base/ids";
import { getTeamId, type Lead, type LeadMessage } from "../domain/lead";
import type { DelegationSettings } from "../domain/team";
import type { ConnectorRevoker } from "../engine/connector-revocation";
import type { ConversationRepository } from "../storage/repositories/conversations";
import type { JobRepository } from "../storage/repositories/jobs";
import type { LeadRepository } from "../storage/repositories/leads";
import { buildTeamUpdate, formatTeamDescription } from "./prompts";

interface TeamUpdatesDependencies {
  connectorRevoker: Pick<ConnectorRevoker, "archiveRevokedAgents">;
  conversations: Pick<ConversationRepository, "listByMember">;
  jobs: Pick<JobRepository, "listActive">;
  leads: Pick<LeadRepository, "get" | "list" | "update">;
  members: Pick<MemberResolver, "findTeam" | "getDelegationSettings" | "listLeadMembers">;
  runInBackground: RunInBackground;
  sessionService: Pick<SessionService, "archiveStaleWriter">;
}

/** Keeps each lead informed of its team and its delegation settings. */
export class TeamUpdates {
  constructor(private readonly dependencies: TeamUpdatesDependencies) {}

  describeTeam(lead: LeadScope): string {
    const { members } = this.dependencies;
    return formatTeamDescription(
      members.findTeam(lead),
      members.listLeadMembers(lead),
      members.getDelegationSettings(lead),
    );
  }

  /** If the team has changed, queues its description for when the lead is next idle. */
  enqueueTeamUpdate(leadId: string): Lead {
    const { leads } = this.dependencies;
    const lead = leads.get(leadId);
    const description = this.describeTeam(lead);
    const teamDescriptionHash = hashJson(description);
    if (teamDescriptionHash === lead.teamDescriptionHash) return lead;
    const otherMessages = lead.pendingMessages.filter(
      ({ kind, status }) => kind !== "teamUpdate" || status !== "pending",
    );
    const update: LeadMessage = {
      messageId: createId(),
      kind: "teamUpdate",
      status: "pending",
      text: buildTeamUpdate(description),
    };
    return leads.update(leadId, { teamDescriptionHash, pendingMessages: [...otherMessages, update] });
  }

  setDelegationSettings(leadId: string, delegationSettings: DelegationSettings): void {
    this.dependencies.leads.update(leadId, { delegationSettings });
    this.enqueueTeamUpdate(leadId);
  }

  /** A closed one-off lead is told of no change to the library, so it is told when its agent is revived. */
  setClosed(lead: Lead, isClosed: boolean): void {
    if (isClosed === Boolean(lead.isClosed)) return;
    this.dependencies.leads.update(lead.id, { isClosed });
    if (!isClosed) this.enqueueTeamUpdate(lead.id);
  }

  /** Omits the one-off leads that were closed with no work left, which accumulate over time. */
  listLeadsInUse(): Lead[] {
    const { jobs, leads } = this.dependencies;
    const busyLeadIds = new Set(jobs.listActive().map(({ leadId }) => leadId));
    return leads.list().filter((lead) => getTeamId(lead) || !lead.isClosed || busyLeadIds.has(lead.id));
  }

  /**
   * Call it after a library teammate is saved or deleted: its agents lose revoked permissions, and one-off leads are
   * told.
   */
  handleTeammateChange(memberId: string): void {
    const { connectorRevoker, conversations, runInBackground, sessionService } = this.dependencies;
    for (const { id } of conversations.listByMember(memberId)) {
      runInBackground(sessionService.archiveStaleWriter(id));
    }
    runInBackground(connectorRevoker.archiveRevokedAgents());
    for (const lead of this.listLeadsInUse()) {
      if (!getTeamId(lead)) this.enqueueTeamUpdate(lead.id);
    }
  }
}
